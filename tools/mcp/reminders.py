"""Three tools fit for speech, over the many-sided ones of `mcp-server-apple-events`."""

import re
import time
from collections.abc import Callable
from datetime import date, datetime
from functools import partial
from typing import Any

from sonia_tui.config.errors import UsageError
from sonia_tui.config.languages import Language, words_in_any
from sonia_tui.config.strings import tr, tr_in
from sonia_tui.tools.contract import Action, Arguments, Tool, ToolResult, Turn
from sonia_tui.tools.defining import both_ends, listed, read_tool, tool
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
from sonia_tui.tools.reading.heard import Heard, key_words

CACHE_SECONDS = 30.0

_TASKS, _LISTS = "reminders_tasks", "reminders_lists"
_CANNOT_MOVE = "between lists"  # from 1.5.0 on, it then refuses the whole update
_SAYS_DONE = re.compile(rf"\b({'|'.join(words_in_any('completing'))})", re.I)
_LIST_WORD = re.compile(rf"\b({'|'.join(words_in_any('list'))})\b", re.I)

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
    "completed": {"type": "boolean", "description": "true to mark it as done"},
    **_DETAILS,
}


class Question(Exception):
    """What has to be said to the user before anything can be changed."""


class Reminders:
    house = None

    def __init__(self, connection: Connection, write_policy: str) -> None:
        self._connection = connection
        self._server = connection.config.name
        self._write_policy = write_policy
        self._cache: dict[str, tuple[float, Reply]] = {}

    def tools(self) -> list[Tool]:
        if not {_TASKS, _LISTS} <= self._connection.offered().keys():
            raise UsageError(tr("mcp.reminders.wrong_server", server=self._server))
        create, update = partial(self._prepare, self._create), partial(self._prepare, self._update)
        title = {"type": "string"}
        return [
            read_tool("list_reminders", "List the open reminders of all lists.", self._list),
            tool("create_reminder", "Add a reminder.", create, ["title"], title=title, **_DETAILS),
            tool("update_reminder", "Edit a reminder.", update, ["reminder"], **_CHANGES),
        ]

    def _list(self, _arguments: Arguments, language: Language) -> ToolResult:
        reply = self._read(_TASKS)
        if reply.ok:
            lines = [reminder.described(language) for reminder in open_reminders(reply.text)]
            reply = Reply("done", "\n".join(lines) or tr_in(language, "mcp.reminders.none"))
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
        language, title = turn.language, arguments.get("title", "")
        grounding = Grounding(turn, dates.local_now())
        if not grounding.said(title):
            raise Question(tr_in(language, "mcp.reminders.ask_title"))
        own_words = f"{title} {arguments.get('note', '')}"  # "Send Monday's report" is not due
        if _days_in(turn.words, language) - _days_in(own_words, language):
            arguments = {"due": "", **arguments}  # small models leave it out
        details = self._details(arguments, grounding)
        what = recited(title, details, language)
        request = {"action": "create", "title": title, **for_server(details)}
        return self._saving(request, what, {"title": title, **details}, grounding)

    def _update(self, arguments: Arguments, turn: Turn) -> Action:
        language, grounding = turn.language, Grounding(turn, dates.local_now())
        reminder = self._named(arguments, turn)
        unchanged = {"list": reminder.list, "new_title": reminder.title, "completed": False}
        changes = {key: value for key, value in arguments.items() if value != unchanged.get(key)}
        details = self._details(changes, grounding, reminder.due)
        if "new_title" in changes:
            if not grounding.said(changes["new_title"]):
                raise Question(tr_in(language, "mcp.reminders.ask_title"))
            details["new_title"] = changes["new_title"]
        said_done = any(map(_SAYS_DONE.search, [turn.words, *turn.earlier_words]))
        if "completed" in changes and said_done:
            details["completed"] = True
        if not details:
            raise Question(tr_in(language, "mcp.reminders.ask_change", title=reminder.title))
        what = recited(reminder.title, details, language)
        request = {"action": "update", "id": reminder.id, **for_server(details)}
        shown = {"reminder": reminder.title, "current_list": reminder.list, **details}
        return self._saving(request, what, shown, grounding)

    def _saving(
        self, request: Arguments, what: str, shown: Arguments, grounding: Grounding
    ) -> Action:
        language, is_new = grounding.language, request["action"] == "create"
        phrase = tr_in(language, f"mcp.reminders.{request['action']}", what=what)
        key = "mcp.reminders.created" if is_new else "mcp.reminders.updated"
        done = tr_in(language, key, what=what)
        confirm = phrase if self._write_policy == "confirm" or grounding.indirect else None
        save = partial(self._save, request, done, language)
        return Action(save, writes=True, confirm=confirm, arguments=shown)

    def _details(
        self, arguments: Arguments, grounding: Grounding, old_due: dates.Moment | None = None
    ) -> dict[str, Any]:
        """The optional fields, each as the user said it."""
        language = grounding.language
        details = {key: arguments[key] for key in _DETAILS if key in arguments}
        if "due" in details:
            details["due"] = _due(details["due"], old_due, grounding)
        if "list" in details:
            details["list"] = self._list_named(details["list"], grounding, language)
        if details.get("priority") == "none":
            if not grounding.said(tr_in(language, "mcp.reminders.priority_word")):
                del details["priority"]
        elif "priority" in details and not grounding.said(details["priority"]):
            raise Question(tr_in(language, "mcp.reminders.ask_priority"))
        if "note" in details and not grounding.said(details["note"]):
            raise Question(tr_in(language, "mcp.reminders.ask_note"))
        return details

    def _list_named(self, name: str, grounding: Grounding, language: Language) -> str:
        names = list_names(self._text(_LISTS, language))
        spoken = _LIST_WORD.sub("", name).strip() or name
        found = _called(spoken, names, language)
        if len(found) != 1 or not grounding.said(spoken):
            raise Question(tr_in(language, "mcp.reminders.ask_list", names=listed(names, language)))
        return found[0]

    def _named(self, arguments: Arguments, turn: Turn) -> Reminder:
        """Only the words that the user really said may tell two reminders apart."""
        language, name = turn.language, arguments.get("reminder", "")
        heard = Heard([turn.words, *turn.earlier_words], language)
        said = " ".join(filter(heard.has, key_words(name)))
        if not said:
            raise Question(tr_in(language, "mcp.reminders.ask_name"))
        reminders = open_reminders(self._text(_TASKS, language))
        titles = [each.title for each in reminders]
        if not (fitting := _called(name, titles, language)):
            raise Question(tr_in(language, "mcp.reminders.not_found", name=name))
        fitting += _called(said, titles, language)
        found = [each for each in reminders if each.title in fitting]
        if heard.holds(where := arguments.get("current_list", "")):
            found = [each for each in found if _called(where, [each.list], language)] or found
        if "due" not in arguments:  # "the one due tomorrow"
            days = _days_in(turn.words, language)
            found = [each for each in found if each.due and dates.day_of(each.due) in days] or found
        if len(found) > 1:
            choices = "; ".join(each.described(language) for each in found[:4])
            question = tr_in(language, "mcp.reminders.ask_which", count=len(found), choices=choices)
            raise Question(question)
        return found[0]

    def _save(self, request: Arguments, done: str, language: Language) -> ToolResult:
        reply = self._connection.call(_TASKS, request)
        self._cache.clear()
        unconfirmed = reply.ok and not reply.text.startswith("Successfully")
        if reply.outcome == "failed" and _CANNOT_MOVE in reply.text:
            return refusal(tr_in(language, "mcp.reminders.cannot_move"))
        reply = Reply("failed" if unconfirmed else reply.outcome, without_ids(reply.text))
        if reply.ok:
            return ToolResult(True, f"{done}\n{both_ends(reply.text, language)}", done, final=True)
        return write_result(reply, _TASKS, self._server, language)

    def _read(self, name: str) -> Reply:
        expires, reply = self._cache.get(name, (0.0, Reply("unsent")))
        if not reply.ok or time.monotonic() >= expires:
            reply = self._connection.call(name, {"action": "read"})
            self._cache[name] = (time.monotonic() + CACHE_SECONDS, reply)
        return reply

    def _text(self, name: str, language: Language) -> str:
        reply = self._read(name)
        if not reply.ok:
            raise Question(tr_in(language, "mcp.reminders.cannot_read"))
        return reply.text


def _called(spoken: str, names: list[str], language: Language) -> list[str]:
    """The names that are just those words, or failing that, the ones that contain them."""
    containing = [name for name in names if Heard([name], language).holds(spoken)]
    return [name for name in containing if Heard([spoken], language).holds(name)] or containing


def _days_in(words: str, language: Language) -> set[date]:
    return set(map(dates.day_of, dates.named_moments([words], language, dates.local_now())))


def _due(proposed: str, old: dates.Moment | None, grounding: Grounding) -> str:
    """A new time keeps the old day, and a new day the old time."""
    moments = grounding.moments(dates.day_of(old) if old else None)
    due = dates.nearest(dates.read_iso(proposed[:16]), moments)
    if due and isinstance(old, datetime) and not isinstance(due, datetime):
        due = datetime.combine(due, old.time())
    if due is None or dates.is_past(due, grounding.now):
        raise Question(tr_in(grounding.language, "mcp.reminders.ask_due"))
    return str(due)
