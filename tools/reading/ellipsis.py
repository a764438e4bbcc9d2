"""Takes apart a short turn that leans on earlier ones: "put the Priya one an hour later".

Its words may come in any order. They are a verb, a value, and at most one name.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from sonia_tui.config.languages import language_data
from sonia_tui.tools.reading.said import Phrase
from sonia_tui.tools.reading.wording import Wording

_LONGEST_WORDS = 16
_NAME_WORDS = 4
_VAGUE_VERB = "change"  # "make it five minutes longer" is no change to five minutes
IT = "it"


@dataclass(frozen=True)
class Ellipsis:
    verb: str  # empty if none was said
    name: Phrase | None
    place: Phrase | None  # "the first"
    is_pointing: bool  # "it"
    used: Sequence[Phrase]

    def which(self, is_latest: bool) -> str | None:
        """The label of a call. "It" can only be what the last request was about."""
        named = self.name or self.place
        return named.text if named else IT if is_latest else None


def ellipsis_in(words: Wording, verbs: Sequence[str], values: Sequence[Phrase]) -> Ellipsis | None:
    """Each verb is the `[loose]` pattern then_VERB. None if the words could be read two ways."""
    if len(words.words) > _LONGEST_WORDS or words.has("telling"):
        return None
    found = {verb: words.wholes(f"then_{verb}") for verb in verbs}
    said = [verb for verb in verbs if found[verb]]
    said = [verb for verb in said if verb != _VAGUE_VERB] or said
    if len(said) > 1 or (words.has("question") and said != ["ask"]):
        return None
    used = [*values, *(phrase for each in found.values() for phrase in each)]
    used += [whole for each in ("small_words", "nouns") for whole in words.wholes(each)]
    taken = [at for phrase in values for at in phrase.span]
    places = [each for each in places_in(words) if each.span.start not in taken]
    known = {at for phrase in (*used, *places) for at in phrase.span}
    rest = [at for at in range(len(words.words)) if at not in known]
    names = [words.between(rest[0], rest[-1] + 1)] if rest else []
    if len(names) + len(places) > 1 or any(len(name.span) > _NAME_WORDS for name in names):
        return None
    name, place = next(iter(names), None), next(iter(places), None)
    return Ellipsis("".join(said), name, place, words.has("pointer"), [*used, *names, *places])


def places_in(words: Wording) -> list[Phrase]:
    """As in "the first" and "the other"."""
    data = language_data(words.language, "grammar/common")
    others = (word for word, kind in data["pointers"].items() if kind == "other")
    places = {*data["places"], *others}
    return [words.between(at, at + 1) for at, word in enumerate(words.words) if word in places]


def phrase_between(words: Wording, start: int, end: int) -> Phrase:
    """Of the tokens that start among those characters."""
    inside = [at for at, token in enumerate(words.said.tokens) if start <= token.start < end]
    return Phrase(words.said, range(inside[0], inside[-1] + 1) if inside else range(0))
