"""An answer as she gives it, and how "tell me more" and "when did he die?" go on from it."""

import re
from dataclasses import dataclass, replace

from sonia_tui.config.languages import Language
from sonia_tui.tools.events import Source
from sonia_tui.tools.knowledge.candidate import Candidate
from sonia_tui.tools.knowledge.passages import Passage, passages_of
from sonia_tui.tools.knowledge.question import Question
from sonia_tui.tools.knowledge.saying import said, sentence, without_brackets
from sonia_tui.tools.knowledge.terms import grammar, is_generic
from sonia_tui.tools.understanding.health.topics import matches
from sonia_tui.tools.understanding.talk.patterns import is_a_question

_BLOCKS_AROUND = 6  # for the screen
_ONE_NAME = re.compile(r"[A-Z][^\s,]*(?: [A-Z\"“][^\s,]*){0,3}")
_MORE_WORDS = 25  # she goes on to the end of the sentence that passes this


@dataclass(frozen=True)
class Answer:
    question: Question
    passage: Passage
    words: str  # as she says it
    person: str = ""  # whom "he" or "she" now means
    told: frozenset[str] = frozenset()  # of its document, so far

    @classmethod
    def of(cls, question: Question, found: Candidate) -> "Answer":
        passage = found.passage
        person = _person(question, found)
        return cls(question, passage, said(question, found), person, frozenset([passage.quote]))

    @property
    def is_sayable(self) -> bool:
        """The health rule allows a dose only from the user's own note."""
        return self.passage.document.origin == "note" or not any(matches("dose", self.words))

    def after(self, last: "Answer | None") -> "Answer":
        is_same = last and last.passage.document.title == self.passage.document.title
        return replace(self, told=self.told | last.told) if last and is_same else self

    @property
    def source(self) -> Source:
        document, at = self.passage.document, self.passage.block
        lines = [f"{b.label}: {b.text}" if b.label else b.text for b in document.blocks]
        text = "\n".join(lines[max(at - _BLOCKS_AROUND, 0) : at + _BLOCKS_AROUND])
        return Source(document.origin, document.title, self.passage.quote, text, document.place)

    def more(self) -> "Answer | None":
        """The sentences that follow it, and then those that were passed over."""
        every = passages_of(self.passage.document, self.question.language)
        untold = (each for each in every if not each.label and each.quote not in self.told)
        untold = (each for each in untold if not any(matches("dose", each.text)))
        prose = [each for each in untold if each.kind != "paragraph" or each.is_a_sentence]
        start = 0 if self.passage.label else self.passage.order
        chosen = list[Passage]()
        for each in sorted(prose, key=lambda each: each.order < start):
            is_apart = chosen and each.order != chosen[-1].order + 1
            if is_apart or sum(len(one.text.split()) for one in chosen) >= _MORE_WORDS:
                break
            chosen.append(each)
        if not chosen:
            return None
        text = " ".join(each.text for each in chosen)
        words = " ".join(sentence(without_brackets(each.text)) for each in chosen)
        told = self.told.union(each.quote for each in chosen)
        return replace(self, passage=replace(chosen[0], text=text), words=words, told=told)

    def outlives(self, words: str, language: Language) -> bool:
        """Whether a turn with these words leaves it the subject."""
        asked = Question.of(words, language)
        return asked.says("reacting") or (asked.leans and is_a_question(words, language))

    def completed(self, question: Question) -> Question | None:
        """With a name in place of its "he" or "it". None if she cannot tell whose."""
        data, document = grammar(question.language), self.passage.document
        thing = without_brackets(document.title) if document.origin != "note" else ""
        for pronouns, name in ((data["he"], self.person), (data["it"], thing or self._noted)):
            if found := re.search(pronouns, question.text):
                name = data["possessive"].format(name=name) if name and found["own"] else name
                text = question.text[: found.start()] + name + question.text[found.end() :]
                return replace(question, text=text) if name else None
        name = self.person or thing or self._noted
        return replace(question, text=f"{question.text} {name}") if name else None

    @property
    def _noted(self) -> str:
        language = self.question.language
        return " ".join(term for term in self.question.terms if not is_generic(term, language))


def _person(question: Question, found: Candidate) -> str:
    document, span = found.passage.document, found.span
    is_opening = question.subject and not (found.passage.order or found.passage.label)
    if "person" in question.wants and not is_opening:
        row = found.passage.text if found.passage.label else ""
        name = span.text if span and span.margin > 0 else row
        return name if _ONE_NAME.fullmatch(name) else ""
    if document.origin == "note":
        return " ".join(sorted(question.names))
    opening = [block.label or block.text[:200] for block in document.blocks[:12]]
    life = grammar(question.language)["life"]
    return without_brackets(document.title) if any(re.search(life, x) for x in opening) else ""
