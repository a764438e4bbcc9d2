"""Which of the user's notes, or passages of their documents, answers a question.

They are terse, and many are alike but for a name, so the models' opinion is only part of the
evidence. A word of the question that the passage lacks weighs the most.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from sonia_tui.tools.knowledge.candidate import Candidate
from sonia_tui.tools.knowledge.coverage import distances, lacking
from sonia_tui.tools.knowledge.passages import Passage
from sonia_tui.tools.knowledge.question import Question
from sonia_tui.tools.knowledge.saying import sentence
from sonia_tui.tools.knowledge.terms import grammar, is_light, is_listed, stem, stems_of, terms_of
from sonia_tui.tools.provider.classifier import Classifier
from sonia_tui.tools.reading.wording import is_said, patterns_of
from sonia_tui.tools.words import words_of

_READ = 4


class OwnWords:
    def __init__(
        self, question: Question, ranked: Sequence[Candidate], classifier: Classifier | None
    ) -> None:
        self._question, self._classifier, self._language = question, classifier, question.language
        self._grammar = grammar(question.language)
        heavy = (
            t for t in question.terms if t in question.names or not is_light(t, self._language)
        )
        self._telling = stems_of(" ".join(heavy), question.language) or question.stems
        self._counts = Counter(each for one in ranked for each in self._shared(one.passage))
        self._names = self._names_in([each.passage.text for each in ranked])
        self._possible = [each for each in ranked if self._is_possible(each.passage)]

    def best(self, read: Callable[[Candidate], Candidate]) -> Candidate | None:
        likeliest = map(read, sorted(self._possible, key=self._odds, reverse=True)[:_READ])
        best = max(likeliest, key=self._odds, default=None)
        if not best or (odds := self._odds(best)) < self._question.threshold("offer"):
            return None
        if odds < 0 or self._is_vetoed(best):
            return replace(best, is_doubtful=True) if best.passage.document.number else None
        if self._question.says("cumulative") and best.passage.document.origin == "note":
            return self._with_the_others(best)
        later = (each for each in self._possible if self._restates(each.passage, best.passage))
        return max([best, *later], key=lambda each: each.passage.document.number)

    def _with_the_others(self, best: Candidate) -> Candidate:
        """A new allergy does not replace an old one. The newest comes first."""
        others = (x.passage for x in self._possible if not lacking(self._question, x.passage.text))
        notes = sorted({best.passage, *others}, key=lambda each: -each.document.number)
        text = " ".join(sentence(each.text) for each in notes) if notes[1:] else notes[0].text
        return Candidate(replace(notes[0], text=text))

    def _evidence(self, candidate: Candidate) -> Mapping[str, float]:
        """By the names of `[weights]` in the grammar."""
        question, passage, classifier = self._question, candidate.passage, self._classifier
        missing = distances(question, passage.whole, classifier)
        likeness = classifier.likeness(question.text, [passage.whole]) if classifier else ()
        is_lacking = any(far for term, far in missing.items() if term not in question.categories)
        verbs = question.verbs - question.categories
        return {
            "rank": candidate.rank or 0,
            "margin": 0 if question.topic else candidate.margin,
            "likeness": sum(likeness),
            "rare_word": max((1 / self._counts[each] for each in self._shared(passage)), default=0),
            "lacks_any": is_lacking,
            "lacks_category": sum(missing.get(term, 0) for term in question.categories),
            "lacks_verb": sum(missing.get(term, 0) for term in verbs),
            "lacks_other": sum(missing[t] for t in missing.keys() - verbs - question.categories),
            "only_a_name": is_lacking and self._shared(passage) <= self._names,
            "says_where": self._says_where(passage),
            "always": 1,
        }

    def _odds(self, candidate: Candidate) -> float:
        if candidate.rank is None:  # with no model, every word must be there
            is_whole = not lacking(self._question, candidate.passage.whole)
            return len(self._shared(candidate.passage)) - 1 if is_whole else -math.inf
        weights = self._grammar["weights"]
        return float(sum(weights[name] * x for name, x in self._evidence(candidate).items()))

    def _is_vetoed(self, candidate: Candidate) -> bool:
        """Where only a name is shared, or only the reader can tell an instance of "which make"."""
        question, passage = self._question, candidate.passage
        categories = stems_of(" ".join(question.categories), self._language)
        lacks_category = bool(categories - stems_of(passage.whole, self._language))
        if lacks_category and self._only_qualifies(passage):
            return True
        is_thin = lacks_category or self._shared(passage) <= self._names
        return is_thin and candidate.margin < question.threshold("veto") and not question.topic

    def _only_qualifies(self, passage: Passage) -> bool:
        """As "dishwasher" does in "the dishwasher salt is ...", which is about the salt."""
        subject, *rest = self._cut_at_is(passage)
        stems = [stem(term, self._language) for term in terms_of(subject, self._language)]
        is_asked = [each in self._telling for each in stems[-2:]]
        return bool(rest) and is_asked == [True, False]

    def _shared(self, passage: Passage) -> frozenset[str]:
        return self._telling & stems_of(passage.whole, self._language)

    def _names_in(self, texts: Sequence[str]) -> frozenset[str]:
        """The stems of the question's names. Typed in lower case, the passages show them."""
        text = "\n".join(texts)
        capitals = Counter(word for word in re.findall(r"[^\W\d_]+", text) if word.istitle())
        inner = {*re.findall(r"(?<=[\w,] )\w+|\w+(?=['’]s )", text)}
        opening = (w for w, n in capitals.items() if n > 1 and not is_listed(w, self._language))
        names = {word.lower() for word in (*inner.intersection(capitals), *opening)}
        names = (names - {*re.findall(r"\w+", text)}) | self._question.names
        forms = " ".join(f"{name} {name}s" for name in names)
        return stems_of(forms, self._language) & self._telling

    def _is_possible(self, passage: Passage) -> bool:
        question = self._question
        if not question.has_value(passage.text) or self._is_anothers(passage.text):
            return False
        missing = distances(question, passage.whole, self._classifier)
        if any(stem(term, self._language) in self._names for term in missing):
            return False
        return not any(missing.get(term) for term in question.essentials)

    def _says_where(self, passage: Passage) -> bool:
        is_asked = self._question.says("whereabouts") and not lacking(self._question, passage.whole)
        return is_asked and is_said("knowledge", "putting", passage.text, self._language)

    def _is_anothers(self, text: str) -> bool:
        """As "Anna's passport" is, for "my passport"."""
        question, language = self._question, self._language
        own = stems_of(" ".join(re.findall(self._grammar["own"], question.text)), language)
        return any(
            stems_of(found["it"], language) & own
            and not stems_of(found["owner"], language) & question.stems
            for found in re.finditer(self._grammar["anothers"], text)
        )

    def _restates(self, new: Passage, old: Passage) -> bool:
        """Whether a later note says the same thing anew, with another value."""
        if new.document.number <= old.document.number:
            return False
        was, now = stems_of(old.text, self._language), stems_of(new.text, self._language)
        lost = {*lacking(self._question, new.text)} - {*lacking(self._question, old.text)}
        if lost - self._question.verbs or not self._shared(new) & was:
            return False
        is_change = is_said("knowledge", "changing", new.text, self._language)
        if is_change and len(was & now) >= min(2, len(self._telling)):
            return True
        is_alike = len(was & now) >= len(was | now) / 2 or self._telling <= self._subject(
            new
        ) == self._subject(old)
        return is_alike or self._says_where(new)

    def _subject(self, passage: Passage) -> frozenset[str]:
        """What stands before its "is". With none, all of it."""
        return stems_of(self._cut_at_is(passage)[0], self._language)

    def _cut_at_is(self, passage: Passage) -> list[str]:
        line = " ".join(words_of(passage.text))
        return patterns_of("knowledge", self._language, "copula")[0].split(line)
