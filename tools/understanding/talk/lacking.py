"""Which service that she lacks some words ask for, where she can be sure of that."""

from collections.abc import Sequence

from sonia_tui.config.languages import LANGUAGES, Language
from sonia_tui.tools.reading.wording import is_said
from sonia_tui.tools.understanding.talk.patterns import content_words, says, without_lead_in

# Probabilities of the subject itself, with one of its words said and with none.
_SURE_WITH_CUE, _SURE = 0.15, 0.85
_FEWEST_WITHOUT_CUE = 3  # words that carry meaning. "Next step" could be about anything
_ALSO_TRIVIA = ("media", "social", "booking", "orders", "calls")


def sure_subject(text: str, language: Language, subjects: Sequence[tuple[str, float]]) -> str:
    """`subjects` are the keys of lacks.toml with their probabilities, the likeliest first."""
    for subject, probability in subjects:
        cues = (is_said("unavailable", subject, text, each) for each in LANGUAGES)
        if probability >= _SURE_WITH_CUE and any(cues):
            return subject
    subject, probability = subjects[0]
    is_telling = len(content_words(text, language)) >= _FEWEST_WITHOUT_CUE
    return subject if probability >= _SURE and is_telling else ""


def is_trivia(text: str, language: Language, subject: str) -> bool:
    """As "who sang Jolene", which is no request for music."""
    is_question = says("closed", without_lead_in(text, language), language)
    is_known = is_question and subject in _ALSO_TRIVIA
    return is_known and not is_said("unavailable", "at_hand", text, language)
