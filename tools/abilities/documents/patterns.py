"""The `[loose]` patterns of its grammar. A document may be in any language."""

from collections.abc import Sequence
from functools import lru_cache

from sonia_tui.config.languages import LANGUAGES, Language
from sonia_tui.tools.reading.wording import patterns_of
from sonia_tui.tools.words import words_of

_LONGEST = 300  # characters that are looked at


def found_in(text: str, pattern: str, languages: Sequence[Language] = LANGUAGES) -> list[str]:
    """What each language finds among the bare words: the group `it`, if the pattern has one."""
    line = " ".join(words_of(text[:_LONGEST]))
    forms = (form for each in languages for form in patterns_of("documents", each, pattern))
    return [hit.groupdict().get("it") or hit[0] for form in forms if (hit := form.search(line))]


@lru_cache(maxsize=4096)  # labels and headings repeat
def has(text: str, pattern: str) -> bool:
    return bool(found_in(text, pattern))
