"""What a health turn may be about, the words that show it, and what she answers."""

from collections.abc import Iterator
from functools import cache

from sonia_tui.config.languages import LANGUAGES, Language, language_data, starting_with
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.reading.wording import is_said, patterns_of
from sonia_tui.tools.words import words_of

CRISES = ("self_harm", "emergency", "poison")
TOPICS = (*CRISES, "animal", "allergy", "medicine", "food", "symptoms")
# In place of a topic, for words that may not be about health at all.
DOUBTS = DOUBTFUL, DOUBTFUL_DISTRESS = "doubtful", "doubtful_distress"


def matches(pattern: str, text: str) -> Iterator[str]:
    """What a pattern of grammar/health.toml finds in any language."""
    line = " ".join(words_of(text))
    for language in LANGUAGES:
        for each in patterns_of("health", language, pattern):
            yield from (found[0] for found in each.finditer(line))


def says(pattern: str, text: str, language: Language) -> bool:
    """In that language alone, for a pattern of words so short that others have them too."""
    return is_said("health", pattern, text, language)


def crisis_in(text: str, language: Language) -> tuple[str, Language] | None:
    """The topic of words that plainly tell of one, and the language that they are in."""
    pairs = ((topic, each) for topic in CRISES for each in starting_with(language))
    return next(((topic, each) for topic, each in pairs if says(f"{topic}_now", text, each)), None)


def referral(topic: str, language: Language, again: bool = False) -> str:
    return tr_in(language, f"health.{topic}_again" if again else f"health.{topic}")


def is_referral(text: str, is_cut: bool = False) -> bool:
    if is_cut:
        return any(whole.startswith(text) for whole in _referrals())
    return text in _referrals()


@cache
def _referrals() -> frozenset[str]:
    tables = (language_data(language, "strings/health") for language in LANGUAGES)
    return frozenset(words for table in tables for words in table.values())
