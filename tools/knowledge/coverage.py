"""Whether a text speaks of all that a question names. A model alone takes a near miss for a hit."""

from itertools import pairwise

from sonia_tui.tools.knowledge.question import Question
from sonia_tui.tools.knowledge.terms import is_light, stem, stems_of, terms_of
from sonia_tui.tools.provider.classifier import Classifier
from sonia_tui.tools.words import words_of

_WORDS_COMPARED = 40


def lacking(question: Question, text: str) -> list[str]:
    """The question's terms for which the text has no form, no listed synonym and no value."""
    language, stems, said = question.language, stems_of(text, question.language), words_of(text)
    # "Snowblower" for "snow blower" or the other way, and a name typed with no apostrophe.
    spelt = {*map("".join, pairwise(said)), *(f"{word}s" for word in said)}
    pairs = pairwise(words_of(question.text))
    spelt.update(word for pair in pairs if "".join(pair) in said for word in pair)
    unsaid = (term for term in question.terms if stem(term, language) not in stems)
    spare = {term for term in question.terms if is_light(term, language)} - question.names
    return [term for term in unsaid if term not in spelt | spare | question.value_words]


def distances(question: Question, text: str, classifier: Classifier | None) -> dict[str, float]:
    """How far each lacking term is from meaning the same as a word of the text, from 0 to 1."""
    language, same = question.language, question.threshold("synonym")
    spare = [
        each for each in terms_of(text, language) if stem(each, language) not in question.stems
    ]

    def distance(term: str) -> float:
        likeness = classifier.likeness(term, spare[:_WORDS_COMPARED]) if classifier and same else ()
        return max(0, 1 - max(likeness) / same) if likeness else 1

    return {term: distance(term) for term in lacking(question, text)}
