"""Runs a tool that changes the schedule: locked, then saved, and with a way back."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from functools import partial

from sonia_tui.config.languages import Language
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.contract import Action, Arguments, ToolResult
from sonia_tui.tools.defining import Prepare, Run
from sonia_tui.tools.reading.saying import day_and_time
from sonia_tui.tools.schedule.clocks import local_time
from sonia_tui.tools.schedule.entries import Timer
from sonia_tui.tools.schedule.scheduler import Scheduler
from sonia_tui.tools.schedule.wording import name_of

_NAMED = 5


def changing(scheduler: Scheduler, run: Run) -> Prepare:
    """The `prepare` of such a tool."""

    def change(arguments: Arguments, language: Language) -> ToolResult:
        with scheduler.lock:
            before = {id: replace(timer) for id, timer in scheduler.timers.items()}
            result = run(arguments, language)
            after = {id: replace(timer) for id, timer in scheduler.timers.items()}
        old, now = ({id: vars(timer) for id, timer in each.items()} for each in (before, after))
        changed = [id for id in old | now if old.get(id) != now.get(id)]
        if not changed:
            return result
        was = {id: before[id] for id in changed if id in before}
        new = {id: after[id] for id in changed if id not in before}
        words = scheduler.saved(result.spoken, language)
        return replace(result, text=words, spoken=words, undo=partial(_undo, scheduler, was, new))

    return lambda arguments, turn: Action(partial(change, arguments, turn.language), writes=True)


def next_ring(scheduler: Scheduler, timer: Timer, language: Language) -> str:
    due, now = datetime.fromtimestamp(scheduler.due_at(timer)), local_time(scheduler.clocks)
    return tr_in(language, "schedule.next_ring", when=day_and_time(due, now, language))


def _undo(
    scheduler: Scheduler, was: Mapping[str, Timer], new: Mapping[str, Timer], language: Language
) -> str:
    words = []
    with scheduler.lock:
        for id, timer in new.items():
            if id in scheduler.timers:
                scheduler.cancel(scheduler.timers[id])
                words.append(tr_in(language, "schedule.cancelled", timer=name_of(timer, language)))
            else:
                words.append(tr_in(language, "undo.over", name=name_of(timer, language)))
        for timer in was.values():
            scheduler.put_back(timer)
            words.append(tr_in(language, "undo.restored", name=name_of(timer, language)))
            if timer.rule and len(was) == 1 and scheduler.left(timer) > 0:
                words.append(next_ring(scheduler, timer, language))
    if len(was) > _NAMED:
        words = [tr_in(language, "undo.restored_many", count=len(was))]
    return scheduler.saved(" ".join(words), language)
