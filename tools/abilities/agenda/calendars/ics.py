"""Cuts an iCalendar file into its events, so that each is parsed, or fails, by itself."""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from sonia_tui.tools.abilities.agenda.calendars import zones
from sonia_tui.tools.abilities.agenda.calendars.series import Heading, Series, as_text, block_of

_EDGE = re.compile(r"\n\ufeff?((?:BEGIN|END):V(?:CALENDAR|EVENT|TIMEZONE))(?=\n)", re.I)
# It has a UID and a DURATION of its own, which would pass for its event's.
_ALARM = re.compile(r"\nBEGIN:VALARM(?:\n(?!(?:BEGIN|END):V(?:ALARM|EVENT)).*)*+\nEND:VALARM", re.I)
_FOLD = re.compile(rb"\n+[ \t]")


@dataclass(frozen=True)
class Contents:
    series: list[Series]
    fault: str = ""  # the key of why it may have more events than these


def contents_of(data: bytes, name: str, horizon: date) -> Contents:
    """`name` is for a calendar that gives itself none."""
    # A line may be folded in the middle of a letter, so it is joined before it is decoded.
    joined = _FOLD.sub(b"", b"\n".join(data.strip().splitlines()))
    lines = (line.rstrip() for line in joined.decode(errors="replace").split("\n"))
    text = _ALARM.sub("", "\n".join(["", *lines, ""]))
    edges = [*_EDGE.finditer(text)]
    parts, is_whole = defaultdict[str, list[str]](list), True
    for edge, following in pairwise(edges):
        (way, kind), closing = edge[1].upper().split(":"), following[1].upper()
        if way == "BEGIN":
            parts[kind].append(text[edge.end() : following.start()])
        is_whole &= (edge[1].upper() == "BEGIN:VEVENT") or closing != "END:VEVENT"
    if not parts:
        return Contents([], "not_a_calendar")
    is_whole &= edges[-1][1].upper() == edges[0][1].upper().replace("BEGIN", "END")

    head = "".join(parts["VCALENDAR"])
    defined = {zones.name_of(each): _wrapped("VTIMEZONE", each) for each in parts["VTIMEZONE"]}
    title = as_text(_value(head, "X-WR-CALNAME").replace("\\", "")) or name
    heading = Heading(title, zones.if_known(_value(head, "X-WR-TIMEZONE")), defined, horizon)
    series = defaultdict[object, Series](lambda: Series(heading))
    for at, event in enumerate(() if _value(head, "METHOD") == "CANCEL" else parts["VEVENT"]):
        series[_value(event, "UID") or at].blocks.append(block_of(_wrapped("VEVENT", event)))
    return Contents([*series.values()], "" if is_whole else "cut_short")


def _wrapped(kind: str, lines: str) -> str:
    return f"BEGIN:{kind}{lines}\nEND:{kind}\n"


def _value(lines: str, name: str) -> str:
    found = re.search(rf"\n{name}(?:;[^:\n]*)?:(.*)", lines, re.I)
    return found[1].strip() if found else ""
