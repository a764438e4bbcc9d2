"""Timers as timers.json holds them, and alarms and reminders as alarms.json does."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from sonia_tui.config import limits
from sonia_tui.config.languages import LANGUAGES, Language
from sonia_tui.config.strings import current_locale
from sonia_tui.config.system.sieve import Sieve, number_in, text_in
from sonia_tui.tools.schedule.entries import PREFIXES, Kind, Timer
from sonia_tui.tools.schedule.rules import FIELDS_OF_FORMAT_2, moment_from, rule_from

Records = dict[str, Mapping[str, Any]]  # by id

FILES = ("timers", "alarms")
NEWEST_FORMAT = 2
_NAMES = ("id", "kind", "language")
_NUMBERS = ("seconds", "due_at", "paused_with", "since")


def file_of(timer: Timer) -> str:
    return "timers" if timer.kind == "timer" else "alarms"


def record_of(timer: Timer, due_at: float) -> dict[str, object]:
    fields = ("id", "label", "seconds", "language", "paused_with")
    record = {name: getattr(timer, name) for name in fields} | {"due_at": due_at}
    if timer.kind != "timer":
        record["kind"] = timer.kind
    if timer.then:
        record["then"] = timer.then
    if timer.rule and timer.next:
        record |= {"rule": timer.rule.record(), "next": timer.next.isoformat()}
        record |= {"since": timer.since, "snoozed": timer.snoozed}
    return record


def format_of(records: Sequence[Mapping[str, Any]]) -> int:
    """The oldest that can hold them, so that an earlier release still opens what it could."""
    is_new = any("then" in r or FIELDS_OF_FORMAT_2 & r.get("rule", {}).keys() for r in records)
    return NEWEST_FORMAT if is_new else 1


def records_in(file: str, document: Any) -> Records:
    return {record["id"]: record for record in document[file]}


def usable(file: str, document: Any, sieve: Sieve) -> dict[str, Any]:
    """An entry that was copied, id and all, is given an id of its own."""
    records = sieve.each(document[file], partial(_completed, file))
    for record in records[limits.STORED_TIMERS :]:
        sieve.leave_out(record["id"], record)
    del records[limits.STORED_TIMERS :]
    highest, taken = Counter[str](), set[str]()
    for prefix, number in map(_parts_of_id, records):
        highest[prefix] = max(highest[prefix], number)
    for record in records:
        prefix, number = _parts_of_id(record)
        if not number or record["id"] in taken:
            highest[prefix] += 1
            record["id"] = f"{prefix}{highest[prefix]}"
        taken.add(record["id"])
    return {file: records}


def _parts_of_id(record: Mapping[str, Any]) -> tuple[str, int]:
    prefix = record["id"].rstrip("0123456789")
    return prefix, int(record["id"].removeprefix(prefix))


def _completed(file: str, written: Any) -> dict[str, Any]:
    """With what a person may leave out or put in quotes. When it rings is never guessed."""
    given = {name: value for name, value in written.items() if value is not None}
    record: dict[str, Any] = {"id": "new0", "label": "", "language": current_locale()} | given
    record |= {name: number_in(record[name]) for name in _NUMBERS if name in given}
    record |= {name: record[name].strip().lower() for name in _NAMES if name in given}
    record["label"] = text_in(record["label"])
    if file == "alarms":
        is_reminder = record["id"].startswith(PREFIXES["reminder"])
        record.setdefault("kind", "reminder" if is_reminder else "alarm")
    if rule := record.get("rule"):
        days = [number_in(day) for day in rule["weekdays"]]
        record["rule"] = rule | {"step": number_in(rule.get("step", 1)), "weekdays": days}
        record.setdefault("seconds", 0)
    timer = timer_from(0, **record)
    if file_of(timer) != file or not isinstance(record.get("snoozed", False), bool):
        raise ValueError(file)
    return record | {"id": timer.id}


def timer_from(
    wall_ahead: float, /, id: str, label: str, seconds: int, language: Language, due_at: float,
    paused_with: float | None = None, kind: Kind = "timer", rule: Any = None, next: str = "",
    since: float = 0, snoozed: bool = False, then: Sequence[Any] = (),
) -> Timer:  # fmt: skip
    """`wall_ahead` is the wall clock less the steady one. Raises as `Store` expects."""
    times = (1 if rule else seconds, due_at, paused_with or 1, since or 1)
    number = re.fullmatch(r"[a-zA-Z]+(\d{1,12})", id)
    if language not in LANGUAGES or not number or not all(0 < value < 1e11 for value in times):
        raise ValueError(id)
    id = f"{PREFIXES[kind]}{int(number[1])}"
    due = due_at - wall_ahead
    timer = Timer(id, str(label), int(seconds), language, due, paused_with, kind=kind)
    timer.then = tuple((int(length), str(name)) for length, name in then)
    if not all(0 < length <= limits.TIMER_SECONDS for length, _ in timer.then):
        raise ValueError(id)
    if rule:
        timer.rule, timer.next = rule_from(rule), moment_from(next)
        timer.since, timer.snoozed = since, bool(snoozed)
    return timer
