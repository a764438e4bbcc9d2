"""Written text to the words that a voice says. docs/speaking.md tells what is read how.

Each step rewrites what it knows and leaves plain digits to the last, so `$5-10` goes by way of
`5‥10 dollars` and `5 to 10 dollars`. Patterns are bounded or possessive, to keep the time linear.
"""

import re
import threading
from collections.abc import Callable
from functools import cache

from sonia_tui.config.languages import Language
from sonia_tui.engines.speech.spoken.addresses import Addresses
from sonia_tui.engines.speech.spoken.amounts import Amounts
from sonia_tui.engines.speech.spoken.codes import Codes
from sonia_tui.engines.speech.spoken.joints import may_go_on
from sonia_tui.engines.speech.spoken.lexicon import lexicon
from sonia_tui.engines.speech.spoken.marks import Marks, plain_digits
from sonia_tui.engines.speech.spoken.numbers import Numbers
from sonia_tui.engines.speech.spoken.rules import Rules

_MORE_THAN_WORDS = re.compile(r"""[^a-zA-ZÀ-ÖØ-öø-ž\s.,;:!?'"’‘“”«»()…—–-]|\.\w""")
_CONTEXT = re.compile(r"(?<!\S)(?:[^\W\d_]++(?:['’][^\W\d_]++)? ){1,3}$")
_CONTEXT_CHARACTERS = 60
_SPARE_SPACE = re.compile(r"(?<=[ (]) | (?=[.,;:!?)](?: |$))")


def spoken_form(text: str, language: Language, before: str = "") -> str:
    """`before` was said just now, and may tell what a number is: "version", "at"."""
    if not _MORE_THAN_WORDS.search(text):
        return text
    if context := _CONTEXT.search(f"{before[-_CONTEXT_CHARACTERS:]} "):
        words = _rewritten(context[0] + text, language)
        if words.startswith(context[0]):
            return words.removeprefix(context[0])
    return _rewritten(text, language)


@cache
def prepare_spoken_form(language: Language) -> None:
    """Start compiling the language's patterns, so that neither Ready nor a reply waits for them."""

    def compile_all() -> None:
        may_go_on([])
        _steps(language)

    threading.Thread(target=compile_all, name="spoken-form", daemon=True).start()


def _rewritten(text: str, language: Language) -> str:
    words = spaced = " ".join(text.split())
    for step in _steps(language):
        words = step(words)
    return text if words == spaced else _SPARE_SPACE.sub("", " ".join(words.split()))


@cache
def _steps(language: Language) -> list[Callable[[str], str]]:
    words = lexicon(language)
    numbers = Numbers(words)
    marks = Marks(words, numbers)
    return [
        Addresses(words, numbers),
        plain_digits,
        Rules(words, numbers, "first"),
        Codes(words, numbers),
        marks.dashes,
        Amounts(words, numbers),
        Rules(words, numbers, "last"),
        marks.signs,
        numbers.all_in,
    ]
