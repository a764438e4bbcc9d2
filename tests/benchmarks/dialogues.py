"""Whether short dialogues leave the timers, alarms, lists and notes as their speaker meant.

    uv run python -m tests.benchmarks.dialogues [--misses] [--part seen|unseen]

A miss is silent if she took every turn with no question and no refusal.
"""

import argparse
import json
import os
import tempfile
import time
import tomllib
from collections import Counter
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from unittest.mock import patch

from sonia_tui.config.settings import Settings
from sonia_tui.engines.classifier.learner import Learner
from sonia_tui.tools import toolbox
from tests.support.workbench import StillClocks, Workbench

CASES = Path(__file__).with_suffix(".toml")
WEEKDAYS = "mo tu we th fr sa su".split()


def pairs_off(wanted, found, fits):
    found = list(found)
    for each in sorted(wanted, key=lambda each: -len(str(each))):
        if (match := next((other for other in found if fits(each, other)), None)) is None:
            return False
        found.remove(match)
    return not found


def holds(part, whole):
    return part.lower() in whole.lower()


def is_timer(wanted, timer):
    return holds(wanted[0], timer[0]) and wanted[1] == timer[1]


def is_alarm(wanted, alarm):
    return wanted[0] == alarm[0] and holds(wanted[1], alarm[1]) and wanted[2] == alarm[2]


def state_of(bench, language):
    scheduler = bench.toolbox.scheduler
    timers, alarms = [], []
    for entry in scheduler.timers.values():
        if entry.kind == "timer":
            timers.append((entry.label, round(scheduler.left(entry))))
            continue
        rule, due = entry.rule, datetime.fromtimestamp(scheduler.due_at(entry))
        days = {"day": range(7), "week": rule.weekdays}.get(rule.unit, ()) if rule else ()
        alarms.append((f"{due:%F %H:%M}", entry.label, " ".join(WEEKDAYS[day] for day in days)))
    lists = {name: items for name, items in bench.lists(language).items() if items}
    notes = bench.notes()
    return {"timers": timers, "alarms": alarms, "lists": lists, "notes": notes}


def is_right(case, state, reply):
    def is_list(wanted, found):
        return holds(wanted[0], found[0]) and pairs_off(wanted[1], found[1], holds)

    return (
        pairs_off(case.get("timers", ()), state["timers"], is_timer)
        and pairs_off(case.get("alarms", ()), state["alarms"], is_alarm)
        and pairs_off(case.get("lists", {}).items(), state["lists"].items(), is_list)
        and pairs_off(case.get("notes", ()), state["notes"], holds)
        and any(holds(part, reply) for part in case.get("reply", [""]))
    )


def play(case, learner):
    """The verdict, and what was said and left."""
    clocks = StillClocks()
    clocks.set_to("2027-01-02 10:00")
    with tempfile.TemporaryDirectory() as folder, patch.object(toolbox, "Clocks", lambda: clocks):
        bench = Workbench(replace(Settings(), data_dir=Path(folder)), learner)
        bench.language = case["language"]
        bench.toolbox.start()
        lines, has_spoken_up = [], False
        for words in case["turns"]:
            reply, request = bench.hear(words) or "", bench.request
            has_failed = not all(result.ok for result in bench.results)
            has_spoken_up |= bool(request.reply) or has_failed or request.kind == "unclear"
            lines.append(f"> {words}\n    [{request.kind}] {reply}")
        state = state_of(bench, case["language"])
        bench.toolbox.close()
    verdict = "right" if is_right(case, state, reply) else "told" if has_spoken_up else "silent"
    return verdict, "\n".join([*lines, str(state)])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--misses", action="store_true")
    parser.add_argument("--part", choices=["seen", "unseen"], help="every third was kept unseen")
    parser.add_argument("--cases", type=Path, default=CASES)
    options = parser.parse_args()
    os.environ["TZ"] = "Europe/Rome"
    time.tzset()
    learner = Learner(Settings(), lambda _: None)
    learner.prepare()
    counts = Counter(right=0, told=0, silent=0)
    for number, case in enumerate(tomllib.loads(options.cases.read_text("utf-8"))["dialogue"]):
        if options.part in (None, "unseen" if number % 3 == 2 else "seen"):
            verdict, story = play(case, learner)
            counts[verdict] += 1
            if options.misses and verdict != "right":
                print(f"{number}: {verdict}\n{story}\n")
    print(json.dumps(counts))


if __name__ == "__main__":
    main()
