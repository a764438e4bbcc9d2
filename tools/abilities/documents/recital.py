"""The place in a document that is being read aloud, and what is said at each move."""

from collections.abc import Sequence
from dataclasses import dataclass

from sonia_tui.config.languages import Language
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.abilities.documents.outline import Outline, Part, ended
from sonia_tui.tools.abilities.documents.patterns import has

OPENING = -1  # the place before the first part, where the ingredients are said
_AROUND = 2  # parts on each side, in a source's passage


@dataclass(frozen=True)
class Recited:
    at: int  # the place afterwards
    words: str
    quote: str = ""  # what they have of the document
    passage: str = ""
    is_over: bool = False


class Recital:
    """Has no state: each move is given the place, and gives the next."""

    def __init__(self, name: str, outline: Outline, language: Language) -> None:
        self._name, self._outline, self._language = name, outline, language
        self._parts = outline.parts
        # What stands before the first step, such as "Serves four", belongs to a recipe's opening.
        is_lead = len(self._parts) > 1 and self._parts[1].step and not self._parts[0].step
        self._first = 1 if outline.ingredients and is_lead else 0

    def opening(self) -> Recited:
        language, outline = self._language, self._outline
        steps = outline.steps
        size = tr_in(language, "documents.steps", count=steps) if steps > 1 else ""
        if not outline.ingredients:
            first = self._part(0)
            hint = tr_in(language, "documents.say_next") if self._parts[1:] else ""
            words = _joined(ended(self._name), size, first.words, hint)
            return Recited(0, words, first.quote, first.passage)
        listed = self.ingredients(OPENING)
        lead = [part.text for part in self._parts[: self._first]]
        hint = tr_in(language, "documents.say_next") if self._parts else ""
        words = _joined(ended(self._name), *lead, listed.words, size, hint)
        return Recited(OPENING, words, listed.quote, "\n".join([*lead, listed.passage]))

    def ingredients(self, at: int, wanted: str = "") -> Recited:
        if not (each := self._outline.ingredients_with(wanted)):
            return Recited(at, tr_in(self._language, "documents.no_ingredients"))
        listed = ", ".join(each).replace(":,", ":")
        words = tr_in(self._language, "documents.ingredients", listed=listed)
        return Recited(at, words, listed, "\n".join(self._outline.ingredients))

    def again(self, at: int) -> Recited:
        return self.opening() if at < self._first else self._part(min(at, len(self._parts) - 1))

    def next(self, at: int) -> Recited:
        if (following := max(at + 1, self._first)) < len(self._parts):
            return self._part(following)
        words = tr_in(self._language, "documents.end", name=self._name)
        return Recited(len(self._parts) - 1, words, is_over=True)

    def back(self, at: int) -> Recited:
        return self.again(at - 1)

    def step(self, at: int, number: int) -> Recited:
        """Counted from the end if negative. Where numbers repeat, the one in this section."""
        steps = [(place, part) for place, part in enumerate(self._parts) if part.step]
        numbered = [(place, part.step) for place, part in steps]
        numbered = numbered or [(place, place + 1) for place in range(len(self._parts))]
        places = [place for place, own in numbered if own == number]
        places = [place for place, _ in numbered[number:][:1]] if number < 0 else places
        if not places:
            most = max((own for _, own in numbered), default=0)
            return Recited(at, tr_in(self._language, "documents.no_such_step", most=most))
        here = [part.section for part in self._parts[max(at, 0) :][:1]]
        return self._part(next((p for p in places if self._parts[p].section in here), places[0]))

    def left(self, at: int) -> Recited:
        rest = self._parts[at + 1 :]
        count = sum(bool(part.step) for part in rest) if self._outline.steps else len(rest)
        return Recited(at, tr_in(self._language, "documents.left", count=count))

    def _part(self, at: int) -> Recited:
        part, language = self._parts[at], self._language
        before = self._parts[at - 1].section if at else ()
        entered = [
            name
            for depth, name in enumerate(part.section)
            if part.section[: depth + 1] != before[: depth + 1]
        ]
        headings = [ended(name) for name in entered if not has(name, "method")]
        number = tr_in(language, "documents.step", number=part.step) if part.step else ""
        is_last = part.step and at == len(self._parts) - 1 and at > 0
        closing = tr_in(language, "documents.last_step") if is_last else ""
        passage = _passage(self._parts[max(0, at - _AROUND) : at + _AROUND + 1])
        return Recited(at, _joined(*headings, number, part.text, closing), part.text, passage)


def _passage(parts: Sequence[Part]) -> str:
    return "\n".join(f"{part.step}. {part.text}" if part.step else part.text for part in parts)


def _joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))
