"""Where a streaming reply must not be cut, since the words on both sides are read as one."""

import re
from functools import cache

from sonia_tui.config.languages import LANGUAGES
from sonia_tui.engines.speech.spoken.lexicon import lexicon

# A number with no mark after it, a sign, or the dash of a range.
_UNFINISHED = re.compile(
    r"(?:[\d¼-¾⅐-⅞]\S*(?<![.,;:!?…\"'”’»)*_`])[\"'”’»)*_`]*"
    r"|[$€£¥₹+=×÷<>~≈/−-]|\d\S*(?: \S+)? [–—])$"
)
_LONGEST_WORD = 24


def may_go_on(words: list[str]) -> bool:
    """Whether the next word could change how the last of these are read, in any language."""
    tail = " ".join(word.strip()[-_LONGEST_WORD:] for word in words[-3:])
    plain = re.sub("[*_`]", "", tail)
    return bool(_UNFINISHED.search(tail)) or any(each.search(plain) for each in _patterns())


@cache
def _patterns() -> list[re.Pattern[str]]:
    return [lexicon(language).compile(r"(?<![^\W\d])@unfinished$") for language in LANGUAGES]
