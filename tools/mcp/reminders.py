"""Three tools fit for speech, over the many-sided ones of `mcp-server-apple-events`."""

import re
import time
from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Any

from sonia_tui.config.errors import UsageError
from sonia_tui.config.strings import Language, tr, tr_in
from sonia_tui.tools.builtin.defining import acting, listed, tool
from sonia_tui.tools.contract import Action, Arguments, Tool, ToolResult, Turn
from sonia_tui.tools.mcp import dates
from sonia_tui.tools.mcp.connection import Connection
from sonia_tui.tools.mcp.grounding import Grounding
from sonia_tui.tools.mcp.outcomes import read_result, refusal, write_result
from sonia_tui.tools.mcp.reminder_items import (
    PRIORITIES,
    Reminder,
    for_server,
    list_names,
    open_reminders,
    recited,
    without_ids,
)
from sonia_tui.tools.mcp.replies import Reply
from sonia_tui.tools.mcp.speech import Heard, key_words

CACHE_SECONDS = 30.0

_TASKS, _LISTS = "reminders_tasks", "reminders_lists"
_SAYS_DONE = re.compile(r"\b(done|complet|finish|check|tick|cross|fatt[oa]|finit|spunt)", re.I)

_DETAILS: dict[str, Arguments] = {
    "due": {"type": "string", "description": "YYYY-MM-DD or YYYY-MM-DD HH:MM, only if said"},
    "list": {"type": "string", "description": "only if said"},
    "priority": {"type": "string", "enum": list(PRIORITIES), "description": "only if said"},
    "note": {"type": "string", "description": "only if said"},
}
_CHANGES: dict[str, Arguments] = {
    "reminder": {"type": "string", "description": "its name, as the user said it"},
    "current_list": {"type": "string", "description": "the list it is in, only if said"},
    "new_title": {"type": "string"},
    "completed": {"type": "boolean"},
    **_DETAILS,
}


class Question(Exception):
    """What has to be said to the user before anything can be changed."""


class Reminders:
    def __init__(self, connection: Connection, write_policy: str) -> None:
        self._connection = connection
        self._server = connection.config.name
        self._write_policy = write_policy
        self._cache: dict[str, tuple[float, Reply]] = {}

    def tools(self) -> list[Tool]:
        if not {_TASKS, _LISTS} <= self._connection.offered().keys():
            raise UsageError(tr("reminders.wrong_server", server=self._server))
        create, update = partial(self._prepare, self._create), partial(self._prepare, self._update)
        title = {"type": "string"}
        return [
            tool("list_reminders", "List the open reminders of all lists.", acting(self._list)),
            tool("create_reminder", "Add a reminder.", create, ["title"], title=title, **_DETAILS),
            tool(
                "update_reminder",
                "Change or complete a reminder.",
                update,
                ["reminder"],
                **_CHANGES,
            ),
        ]

    def _list(self, _arguments: Arguments, language: Language) -> ToolResult:
        reply = self._read(_TASKS)
        if reply.ok:
            lines = [reminder.described(language) for reminder in open_reminders(reply.text)]
            reply = Reply("done", "\n".join(lines) or tr_in(language, "reminders.none"))
        return read_result(reply, self._server, language)

    def _prepare(
        self, plan: Callable[[Arguments, Turn], Action], arguments: Arguments, turn: Turn
    ) -> Action | ToolResult:
        if self._write_policy == "deny":
            return refusal(tr_in(turn.language, "mcp.denied"))
        try:
            return plan({k: v for k, v in arguments.items() if v not in ("", None)}, turn)
        except Question as question:
            return refusal(str(question))

    def _create(self, arguments: Arguments, turn: Turn) -> Action:
        title, now = arguments.get("title", ""), datetime.now()
        if not Grounding(turn, now).said(title):
            raise Question(tr_in(turn.language, "reminders.ask_title"))
        own_words = [f"{title} {arguments.get('note', '')}"]  # "Send Monday's report" is not due
        named = partial(dates.named_moments, language=turn.language, now=now)
        if named([turn.words]) - named(own_words):
            arguments = {"due": "", **arguments}  # small models leave it out
        details = self._details(arguments, turn)
        if details.get("priority") == "none":
            del details["priority"]
        what = recited(title, details, turn.language)
        return self._saving(
            {"action": "create", "title": title, **for_server(details)},
            {"title": title, **details},
            tr_in(turn.language, "reminders.create", what=what),
            tr_in(turn.language, "reminders.created", what=what),
            turn.language,
        )

    def _update(self, arguments: Arguments, turn: Turn) -> Action:
        language, heard = turn.language, Heard([turn.words, *turn.earlier_words], turn.language)
        reminder = self._named(arguments, heard, turn)
        unchanged = {"list": reminder.list, "new_title": reminder.title, "completed": False}
        changes = {key: value for key, value in arguments.items() if value != unchanged.get(key)}
        details = self._details(changes, turn, reminder.due)
        if details.get("priority") == "none" and not heard.holds(
            tr_in(language, "reminders.priority_word")
        ):
            del details["priority"]
        if "new_title" in changes:
            if not heard.holds(changes["new_title"]):
                raise Question(tr_in(language, "reminders.ask_title"))
            details["new_title"] = changes["new_title"]
        if "completed" in changes and _SAYS_DONE.search(
            " ".join([turn.words, *turn.earlier_words])
        ):
            details["completed"] = True
        if not details:
            raise Question(tr_in(language, "reminders.ask_change", title=reminder.title))
        what = recited(reminder.title, details, language)
        return self._saving(
            {"action": "update", "id": reminder.id, **for_server(details)},
            {"reminder": reminder.title, "current_list": reminder.list, **details},
            tr_in(language, "reminders.update", what=what),
            tr_in(language, "reminders.updated", what=what),
            language,
        )

    def _details(
        self, arguments: Arguments, turn: Turn, old_due: dates.Moment | None = None
    ) -> dict[str, Any]:
        """The optional fields, each as the user said it."""
        grounding, language = Grounding(turn, now := datetime.now()), turn.language
        details = {key: arguments[key] for key in _DETAILS if key in arguments}
        if "due" in details:
            details["due"] = _due(details["due"], grounding.moments(), old_due, now, language)
        if "list" in details:
            details["list"] = self._list_named(details["list"], grounding, language)
        if details.get("priority", "none") != "none" and not grounding.said(details["priority"]):
            raise Question(tr_in(language, "reminders.ask_priority"))
        if "note" in details and not grounding.said(details["note"]):
            raise Question(tr_in(language, "reminders.ask_note"))
        return details

    def _list_named(self, name: str, grounding: Grounding, language: Language) -> str:
        names = list_names(self._text(_LISTS, language))
        spoken = re.sub(r"(?i)\blista?\b", "", name).strip() or name
        found = _called(spoken, names, language)
        if len(found) != 1 or not grounding.said(spoken):
            raise Question(tr_in(language, "reminders.ask_list", names=listed(names, language)))
        return found[0]

    def _named(self, arguments: Arguments, heard: Heard, turn: Turn) -> Reminder:
        """Only the words that the user really said may tell two reminders apart."""
        language, name = turn.language, arguments.get("reminder", "")
        said = " ".join(filter(heard.has, key_words(name)))
        if not said:
            raise Question(tr_in(language, "reminders.ask_name"))
        reminders = open_reminders(self._text(_TASKS, language))
        titles = [each.title for each in reminders]
        if not (fitting := _called(name, titles, language)):
            raise Question(tr_in(language, "reminders.not_found", name=name))
        fitting += _called(said, titles, language)
        found = [each for each in reminders if each.title in fitting]
        if heard.holds(where := arguments.get("current_list", "")):
            found = [each for each in found if _called(where, [each.list], language)] or found
        if "due" not in arguments:  # "the one due tomorrow"
            days = set(
                map(dates.day_of, dates.named_moments([turn.words], language, datetime.now()))
            )
            found = [each for each in found if each.due and dates.day_of(each.due) in days] or found
        if len(found) > 1:
            choices = "; ".join(each.described(language) for each in found[:4])
            raise Question(
                tr_in(language, "reminders.ask_which", count=len(found), choices=choices)
            )
        return found[0]

    def _saving(
        self, request: Arguments, shown: Arguments, confirm: str, done: str, language: Language
    ) -> Action:
        def run() -> ToolResult:
            reply = self._connection.call(_TASKS, request)
            self._cache.clear()
            saved = reply.text.startswith("Successfully")
            outcome = "failed" if reply.ok and not saved else reply.outcome
            text = without_ids(reply.text)
            return write_result(Reply(outcome, text), done, self._server, language)

        asks = self._write_policy == "confirm"
        return Action(run, writes=True, confirm=confirm if asks else None, arguments=shown)

    def _read(self, name: str) -> Reply:
        expires, reply = self._cache.get(name, (0.0, Reply("unsent")))
        if not reply.ok or time.monotonic() >= expires:
            reply = self._connection.call(name, {"action": "read"})
            self._cache[name] = (time.monotonic() + CACHE_SECONDS, reply)
        return reply

    def _text(self, name: str, language: Language) -> str:
        reply = self._read(name)
        if not reply.ok:
            raise Question(tr_in(language, "reminders.cannot_read"))
        return reply.text


def _called(spoken: str, names: list[str], language: Language) -> list[str]:
    """The names that are just those words, or failing that, the ones that contain them."""
    containing = [name for name in names if Heard([name], language).holds(spoken)]
    return [name for name in containing if Heard([spoken], language).holds(name)] or containing


def _due(
    text: str,
    moments: set[dates.Moment],
    old: dates.Moment | None,
    now: datetime,
    language: Language,
) -> str:
    proposed = dates.read_iso(text[:16])
    if old and isinstance(proposed, datetime) and proposed.date() == dates.day_of(old):
        # "Make it six" keeps the day.
        times = [moment.time() for moment in moments if isinstance(moment, datetime)]
        moments = moments | {datetime.combine(proposed.date(), clock) for clock in times}
    due = dates.nearest(proposed, moments)
    if due and isinstance(old, datetime) and not isinstance(due, datetime):
        due = datetime.combine(due, old.time())  # and "move it to Friday" keeps the time
    if due is None or dates.is_past(due, now):
        raise Question(tr_in(language, "reminders.ask_due"))
    return str(due)
