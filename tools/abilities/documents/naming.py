"""The documents, or sections of one, that a spoken name stands for."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from sonia_tui.config.languages import Language
from sonia_tui.tools.abilities.documents.index.terms import covers
from sonia_tui.tools.abilities.documents.kinds import KINDS
from sonia_tui.tools.abilities.documents.outline import Outline, outline_of
from sonia_tui.tools.abilities.documents.patterns import found_in, has
from sonia_tui.tools.knowledge.pages import one_line
from sonia_tui.tools.words import words_of

if TYPE_CHECKING:
    from sonia_tui.tools.abilities.documents.index.collection import Collection
    from sonia_tui.tools.abilities.documents.index.database import Hit

# How a name is taken: as any that has its words, as a whole title, or as a thing to make or do.
Manner = Literal["loosely", "title", "how"]
_MOST_WEIGHED = 20


@dataclass(frozen=True)
class Target:
    path: str
    title: str
    section: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.section[-1] if self.section else self.title

    def outline(self, collection: "Collection") -> Outline:
        depth, chunks = len(self.section), (hit.chunk for hit in collection.whole(self.path))
        return outline_of([each for each in chunks if each.headings[:depth] == self.section], depth)


def telling_words(name: str) -> list[str]:
    """Less "the", "recipe" and the like."""
    words = words_of(name)
    return [w for w in words if not (has(w, "small") or has(w, "document") or w in KINDS)]


def targets_of(
    name: str, manner: Manner, language: Language, collection: "Collection"
) -> list[Target]:
    """Those that fit best, if several fit equally well."""
    words, fits = telling_words(name), dict[Target, str]()
    if not words:  # "the manual" may be all of a title
        words = [word for word in words_of(name) if has(word, "document")]
    for hit in collection.named(words):
        if fit := _fit(hit, words):
            fits.setdefault(*fit)
    exact = [target for target, own in fits.items() if covers(words, telling_words(own))]
    if manner == "title":
        return [target for target in exact if not target.section]
    others = [target for target in fits if target not in exact]
    if manner == "how":
        others = [target for target in others if _is_a_kind_of(fits[target], words, language)]
    if manner == "how" or has(name, "stepwise"):
        for group in (exact, others):
            outlines = {target: target.outline(collection) for target in group[:_MOST_WEIGHED]}
            is_sure = group is exact or manner != "how"
            if found := [
                t for t, it in outlines.items() if it.steps and (is_sure or it.ingredients)
            ]:
                return found + group[_MOST_WEIGHED:]
    if manner == "how":
        return []
    best = exact or others
    return [target for target in best if not target.section] or best


def labels_of(targets: Sequence[Target]) -> list[str]:
    """The shortest names that tell them apart."""

    def ways(target: Target) -> tuple[str, ...]:
        path, name = Path(target.path), target.name
        details = (target.title if target.section else path.name, f"{path.parent.name}/{path.name}")
        return name, *(one_line(f"{name}, {detail}") for detail in details)

    columns = list(zip(*map(ways, targets), strict=True))
    return list(next((each for each in columns if len(set(each)) == len(each)), columns[-1]))


def picked(name: str, labels: Sequence[str]) -> list[int]:
    """The places of the labels that an answer fits."""
    words = [word for word in words_of(name) if not has(word, "small")]
    words = telling_words(name) if not any(covers(words_of(e), words) for e in labels) else words
    fitting = [at for at, label in enumerate(labels) if words and covers(words_of(label), words)]
    return [at for at in fitting if covers(words, telling_words(labels[at]))] or fitting


def _fit(hit: "Hit", words: Sequence[str]) -> tuple[Target, str] | None:
    """The largest part around the chunk that the words name, and the name that it has."""
    own = [name for name in (hit.title, hit.name) if covers(_forms(name), words)]
    if own:
        return Target(hit.path, hit.title), min(own, key=lambda name: len(telling_words(name)))
    names, headings = [hit.title, hit.name], hit.chunk.headings
    for depth in range(len(headings) + 1):
        if covers(_forms(" ".join([*names, *headings[:depth]])), words):
            target = Target(hit.path, hit.title, headings[:depth])
            return target, target.name
    return None


def _forms(name: str) -> list[str]:
    return words_of(f"{name} {name.replace('-', '')}")


def _is_a_kind_of(name: str, words: Sequence[str], language: Language) -> bool:
    """Fluffy pancakes are pancakes, but coffee cake is not coffee."""
    bare = " ".join(word for word in words_of(name) if not has(word, "document"))
    return any(covers(words, [head]) for head in found_in(bare, "head", [language]))
