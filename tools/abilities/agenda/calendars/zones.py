"""The time zones that a calendar's events name."""

import hashlib
import re
import warnings
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from zoneinfo import ZoneInfo

from icalendar import Timezone
from icalendar.timezone import tzp

_NAMED = re.compile(r'(?im)^((?:DT(?:START|END)|\w+DATE|RECURR)[^:\n]*?;TZID=)("[^"\n]*"|[^;:\n]*)')
_OWN_NAME = re.compile(r"^TZID[^:\n]*:(.*)", re.I | re.M)
_NOT_YEARLY = re.compile(r"^RRULE(?!.*FREQ=YEARLY)", re.I | re.M)

# It would be printed over the screen, for a name such as /mozilla.org/20050126_1/Europe/Rome.
warnings.filterwarnings("ignore", "Timezone .* is a globally unique TZID")


def name_of(definition: str) -> str:
    found = _OWN_NAME.search(definition)
    return _bare(found[1]) if found else ""


def if_known(name: str) -> str:
    """Empty unless the tz database has it."""
    with suppress(ValueError, KeyError, OSError):
        return ZoneInfo(name).key
    return ""


def with_known_zones(event: str, definitions: Mapping[str, str]) -> str:
    """Raises ValueError for a zone that nothing defines, which icalendar would take for ours."""

    def known(found: re.Match[str]) -> str:
        if tzp.timezone(name := _bare(found[2])):  # the tz database's name, or Windows's
            return found[0]
        if name not in definitions:
            raise ValueError(name)
        return found[1] + _defined(definitions[name])

    return _NAMED.sub(known, event)


@lru_cache(maxsize=256)
def _defined(definition: str) -> str:
    """icalendar keeps the first zone of each name, and Outlook gives many zones the same one."""
    if _NOT_YEARLY.search(definition):
        raise ValueError(definition)
    name = hashlib.sha256(definition.encode()).hexdigest()
    Timezone.from_ical(_OWN_NAME.sub(f"TZID:{name}", definition))  # parsing it makes it known
    return name


def _bare(name: str) -> str:
    return re.sub(r'["\\]', "", name).strip()
