"""Stands in for mcp-server-apple-events, with its reminder schemas and the form of its replies.

The schemas are those of `src/tools/definitions.ts` in FradSer/mcp-server-apple-events at c3f20cd,
before 1.5.0 dropped fields, without descriptions or the insides of alarms and recurrence rules.
"""

import json
import os
import re
import uuid

import jsonschema
from mcp_server import serve, text

STRING, BOOLEAN, OBJECT = {"type": "string"}, {"type": "boolean"}, {"type": "object"}
ACTION = {"type": "string", "enum": ["read", "create", "update", "delete"]}
PROPERTIES = {
    "reminders_tasks": {
        "action": ACTION,
        **dict.fromkeys(["id", "title", "startDate", "dueDate", "completionDate", "note"], STRING),
        **dict.fromkeys(["location", "url", "targetList", "filterList", "search"], STRING),
        **dict.fromkeys(["completed", "showCompleted", "clearAlarms", "clearRecurrence"], BOOLEAN),
        **dict.fromkeys(
            ["filterRecurring", "filterLocationBased", "clearLocationTrigger"], BOOLEAN
        ),
        **dict.fromkeys(["recurrence", "locationTrigger"], OBJECT),
        **dict.fromkeys(["alarms", "recurrenceRules"], {"type": "array", "items": OBJECT}),  # noqa: RUF024
        **{
            name: {"type": "array", "items": STRING}
            for name in ["filterTags", "tags", "addTags", "removeTags", "subtasks"]
        },
        "priority": {"type": "integer", "enum": [0, 1, 5, 9]},
        "dueWithin": {"enum": ["today", "tomorrow", "this-week", "overdue", "no-date"]},
        "filterPriority": {"type": "string", "enum": ["high", "medium", "low", "none"]},
    },
    "reminders_lists": {"action": ACTION, "name": STRING, "newName": STRING, "color": STRING},
}
SCHEMAS = {
    name: {"type": "object", "properties": properties, "required": ["action"]}
    for name, properties in PROPERTIES.items()
}
LISTS = ["Reminders", "Work", "Shopping", "Spesa"]
PRIORITIES = {0: "none", 1: "high", 5: "medium", 9: "low"}
REMINDERS = {str(uuid.uuid4()).upper(): each for each in json.loads(os.environ["REMINDERS"])}


def _markdown(id, reminder):
    priority = reminder.get("priority", 0)
    lines = [
        f"- [ ] {reminder['title']}{' 🏷️' if 'tags' in reminder else ''}",
        f"  - List: {reminder.get('targetList', LISTS[0])}",
        f"  - ID: {id}",
        f"  - Priority: {PRIORITIES[priority]} ({priority})",
    ]
    if "note" in reminder:
        lines.append("  - Notes: " + reminder["note"].replace("\n", "\n    "))
    if "dueDate" in reminder:
        lines.append(f"  - Due: {reminder['dueDate']}")
    return "\n".join(lines)


def _call(name, arguments):
    # Stricter than the real one, so that a field which it would ignore fails here.
    jsonschema.validate(arguments, {**SCHEMAS[name], "additionalProperties": False})
    assert re.fullmatch(
        r"\d{4}-\d\d-\d\d( \d\d:\d\d:\d\d)?", arguments.get("dueDate", "2000-01-01")
    )
    action = arguments.pop("action")
    if action == os.environ.get("REFUSE"):
        return text(f"Failed to {action} reminder: Reminder permission denied.", is_error=True)
    if action == "update" and "targetList" in arguments and os.environ.get("REFUSE") == "move":
        return text("Moving a reminder between lists is not supported.", is_error=True)  # 1.5.0
    if name == "reminders_lists":
        lines = [f"- {title} (Color: #FF9500) (ID: {uuid.uuid4()})" for title in LISTS]
        return text("\n".join([f"### Reminder Lists (Total: {len(LISTS)})", "", *lines]))
    if action == "read":
        items = [_markdown(*each) for each in REMINDERS.items() if not each[1].get("completed")]
        return text("\n".join([f"### Reminders (Total: {len(items)})", "", *items]))
    id = arguments.pop("id") if action == "update" else str(uuid.uuid4()).upper()
    REMINDERS[id] = {**(REMINDERS[id] if action == "update" else {}), **arguments}
    return text(f'Successfully {action}d reminder "{REMINDERS[id]["title"]}".\n- ID: {id}')


if __name__ == "__main__":
    tools = [{"name": name, "inputSchema": schema} for name, schema in SCHEMAS.items()]
    serve(lambda _cursor: {"tools": tools}, _call)
