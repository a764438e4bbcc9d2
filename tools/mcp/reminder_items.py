"""Reminders as `mcp-server-apple-events` writes them, and as they are said."""

import re
from dataclasses import dataclass
from typing import Any

from sonia_tui.config.languages import Language
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.contract import Arguments
from sonia_tui.tools.mcp import dates

PRIORITIES = {"none": 0, "high": 1, "medium": 5, "low": 9}

_ITEM = re.compile(r"^- \[ \] (.*?)(?: [🔄📍🏷\ufe0f📋]+)?$((?:\n  .*)*)", re.MULTILINE)
_FIELD = re.compile(r"^  - (\w+): (.*)", re.MULTILINE)
_LIST_NAME = re.compile(r"^- (.*?)(?: \(Color: [^)]*\))? \(ID: .*\)$", re.MULTILINE)
_ID = re.compile(r"\n\s*- ID: .*|\b[0-9A-F]{8}-[0-9A-F-]{27}\b", re.IGNORECASE)


@dataclass(frozen=True)
class Reminder:
    id: str
    title: str
    list: str
    due: dates.Moment | None
    priority: str

    def described(self, language: Language) -> str:
        priority = self.priority if PRIORITIES.get(self.priority) else ""
        details = {"list": self.list, "due": str(self.due or ""), "priority": priority}
        return recited(self.title, {key: text for key, text in details.items() if text}, language)


def open_reminders(markdown: str) -> list[Reminder]:
    items = [(title, dict(_FIELD.findall(lines))) for title, lines in _ITEM.findall(markdown)]
    return [
        Reminder(
            fields["ID"],
            title,
            fields.get("List", ""),
            dates.read_iso(fields.get("Due", "")),
            fields.get("Priority", "").partition(" ")[0],
        )
        for title, fields in items
        if "ID" in fields
    ]


def list_names(markdown: str) -> list[str]:
    return list(dict.fromkeys(_LIST_NAME.findall(markdown)))


def without_ids(text: str) -> str:
    return _ID.sub("", text)


def for_server(details: Arguments) -> dict[str, Any]:
    names = {"due": "dueDate", "list": "targetList", "new_title": "title"}
    return {
        names.get(key, key): PRIORITIES[value] if key == "priority" else value
        for key, value in details.items()
    }


def recited(title: str, details: Arguments, language: Language) -> str:
    parts = [f"“{title}”"]
    for key, value in details.items():
        if key == "due" and (moment := dates.read_iso(value)):
            value = dates.say(moment, language, dates.local_now())
        name = f"priority_{value}" if key == "priority" else f"with_{key}"
        parts.append(tr_in(language, f"mcp.reminders.{name}", value=value))
    return ", ".join(parts)
