"""Whether a text speaks of all that a question names. A model alone takes a near miss for a hit."""

import re
from collections.abc import Iterable
from itertools import pairwise

from sonia_tui.tools.knowledge.question import Question
from sonia_tui.tools.knowledge.terms import is_light, stem, stems_of, terms_of
from sonia_tui.tools.provider.classifier import Classifier
from sonia_tui.tools.words import folded, words_of

_WORDS_COMPARED = 40


def lacking(question: Question, text: str, classifier: Classifier | None = None) -> list[str]:
    """The question's terms for which the text has no form, no synonym and no value."""
    language, stems = question.language, stems_of(text, question.language)
    asked, said = words_of(question.text), words_of(text)
    compounds = _joined(said) | {
        part for pair in pairwise(asked) if "".join(pair) in said for part in pair
    }
    spare = [
        term for term in terms_of(text, language) if stem(term, language) not in question.stems
    ]
    synonyms = question.threshold("synonym")

    def has_synonym(term: str) -> bool:
        if not classifier or term in question.names or synonyms > 1:
            return False
        return max(classifier.likeness(term, spare[:_WORDS_COMPARED]), default=0) >= synonyms

    unsaid = (term for term in question.terms if stem(term, language) not in stems)
    heavy = (term for term in unsaid if not is_light(term, language) and term not in compounds)
    return [term for term in heavy if term not in question.value_words and not has_synonym(term)]


def names_in(texts: Iterable[str]) -> set[str]:
    """The words that are written with a capital inside a sentence, and never without."""
    text = ". ".join(texts)
    inner = re.findall(r"(?<=[\w,] )[^\W\d_]+", text)
    return {folded(word) for word in inner if word.istitle()} - {*re.findall(r"\w+", text)}


def _joined(words: list[str]) -> set[str]:
    return {first + second for first, second in pairwise(words)}
