"""Timers as timers.json holds them, and alarms and reminders as alarms.json does."""

import re
from collections.abc import Mapping
from typing import Any

from sonia_tui.config import limits
from sonia_tui.config.strings import LANGUAGES, Language
from sonia_tui.tools._schedule.entries import PREFIXES, Kind, Timer
from sonia_tui.tools._schedule.rules import moment_from, rule_from

Records = dict[str, Mapping[str, Any]]  # by id

FILES = ("timers", "alarms")


def file_of(timer: Timer) -> str:
    return "timers" if timer.kind == "timer" else "alarms"


def record_of(timer: Timer, due_at: float) -> dict[str, object]:
    fields = ("id", "label", "seconds", "language", "paused_with")
    record = {name: getattr(timer, name) for name in fields} | {"due_at": due_at}
    if timer.kind != "timer":
        record["kind"] = timer.kind
    if timer.rule and timer.next:
        record |= {"rule": timer.rule.record(), "next": timer.next.isoformat()}
        record |= {"since": timer.since, "snoozed": timer.snoozed}
    return record


def records_in(file: str, document: Any) -> Records:
    records = document[file]
    if len(records) > limits.STORED_TIMERS:
        raise ValueError(file)
    timers = [timer_from(0, **record) for record in records]
    if any(file_of(timer) != file for timer in timers):
        raise ValueError(file)
    return {timer.id: record for timer, record in zip(timers, records, strict=True)}


def timer_from(
    wall_ahead: float, /, id: str, label: str, seconds: int, language: Language, due_at: float,
    paused_with: float | None = None, kind: Kind = "timer", rule: Any = None, next: str = "",
    since: float = 0, snoozed: bool = False,
) -> Timer:  # fmt: skip
    """`wall_ahead` is the wall clock less the steady one. Raises as `Store` expects."""
    times = (1 if rule else seconds, due_at, paused_with or 1, since or 1)
    number = re.fullmatch(r"[a-zA-Z]+(\d{1,12})", id)
    if language not in LANGUAGES or not number or not all(0 < value < 1e11 for value in times):
        raise ValueError(id)
    id = f"{PREFIXES[kind]}{int(number[1])}"
    timer = Timer(
        id, str(label), int(seconds), language, due_at - wall_ahead, paused_with, kind=kind
    )
    if rule:
        timer.rule, timer.next = rule_from(rule), moment_from(next)
        timer.since, timer.snoozed = since, bool(snoozed)
    return timer
