"""Chooses the one sentence or row that answers a question, or none.

docs/knowledge.md describes the steps, and how the thresholds were set.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sonia_tui.config.languages import Language, language_data
from sonia_tui.tools.knowledge.checks import Candidate, answers, is_asked_for, is_restated
from sonia_tui.tools.knowledge.definitions import definition
from sonia_tui.tools.knowledge.passages import Passage, passages_of
from sonia_tui.tools.knowledge.question import Question
from sonia_tui.tools.knowledge.terms import stems_of
from sonia_tui.tools.provider.host import Host
from sonia_tui.tools.provider.sources import Document

_RANKED = {"note": 8, "document": 8, "library": 12}  # the origins, most trusted first
_READ = 3
_SHOWN = 5
_OPENING_BONUS = 1.5  # an article's first sentences say what most people ask
_ROW_BONUS = 1.5
_SPAN_WEIGHT = {"note": 0.5, "document": 0.3, "library": 0.15}


@dataclass(frozen=True)
class Finding:
    answer: Candidate | None = None
    passages: Sequence[Passage] = ()  # the likeliest, for a model that can judge for itself


def find(question: Question, documents: Sequence[Document], host: Host) -> Finding:
    opening, likely = definition(question, documents), list[Candidate]()
    answer = None
    for origin, most in _RANKED.items():
        own = [document for document in documents if document.origin == origin]
        passages = [each for document in own for each in passages_of(document, question.language)]
        if opening and (origin == "library" or not _defines(question, passages)):
            continue
        ranked = _ranked(question, _likeliest(question, passages)[:most], host)
        likely += (each for each in ranked if each.rank is None or each.rank > 0)
        if answer := _best(question, ranked, own, host):
            break
    answer = answer or (Candidate(opening) if opening else None)
    passages = [each.passage for each in ([answer] if answer else []) + likely]
    return Finding(answer, list(dict.fromkeys(passages))[:_SHOWN])


def _defines(question: Question, passages: Sequence[Passage]) -> bool:
    """As "Dave is the plumber" does for "who is Dave", whatever an encyclopedia has."""
    opening = re.compile(rf"(?i)(?:\w+ )?{re.escape(' '.join(question.terms))}\b")
    return question.says("particular") and any(opening.match(each.quote) for each in passages)


def _likeliest(question: Question, passages: Sequence[Passage]) -> list[Passage]:
    """By the words that they share with the question, so that a model need see only a few."""
    if not passages or passages[0].document.origin == "note":
        return list(passages)  # their source has put them in order of meaning
    language, asked = question.language, question.stems
    shared = {each: asked & stems_of(each.quote, language) for each in passages}
    counts = Counter(stem for stems in shared.values() for stem in stems)
    weight = {stem: math.log(2 + len(passages) / (1 + counts[stem])) for stem in asked}
    total = sum(weight.values()) or 1
    places = {id: at for at, id in enumerate(dict.fromkeys(id(each.document) for each in passages))}

    def promise(passage: Passage) -> float:
        titled = asked & stems_of(passage.context, language)
        covered = sum(weight[stem] for stem in shared[passage] | titled) / total
        own = sum(weight[stem] for stem in shared[passage] - titled) / total
        early = 0.1 if passage.label else 0.2 / (1 + passage.order)
        return covered + 0.2 * own + early - 0.07 * places[id(passage.document)]

    fitting = (each for each in passages if question.has_value(each.text))
    return sorted(fitting, key=promise, reverse=True)


def _ranked(question: Question, passages: Sequence[Passage], host: Host) -> list[Candidate]:
    model, language = host.comprehension, question.language
    texts = ["".join(_for_a_model(each, language)) for each in passages]
    if not (ranks := model and texts and model.relevance(question.text, texts, language)):
        return [Candidate(each) for each in passages]
    found = (
        Candidate(each, rank, rank + _bonus(question, each))
        for each, rank in zip(passages, ranks, strict=True)
    )
    return sorted(found, key=lambda each: -each.score)


def _bonus(question: Question, passage: Passage) -> float:
    if passage.label:
        return _ROW_BONUS * is_asked_for(question, passage)
    return _OPENING_BONUS / (1 + passage.order) if passage.document.origin == "library" else 0


def _best(
    question: Question, ranked: Sequence[Candidate], documents: Sequence[Document], host: Host
) -> Candidate | None:
    def read(candidate: Candidate) -> Candidate:
        passage, model, language = candidate.passage, host.comprehension, question.language
        context, text = _for_a_model(passage, language)
        span = model.span(question.written, context, text, language) if model else None
        gain = span.margin * _SPAN_WEIGHT[passage.document.origin] if span else 0
        return replace(candidate, span=span, score=candidate.score + gain)

    sound = answers(question, ranked, documents, read, host.classifier, _READ)
    if not (best := max(sound, key=lambda each: each.score, default=None)):
        return None
    later = (each for each in ranked if is_restated(question, best, each, host.classifier))
    return max([best, *later], key=lambda each: each.passage.document.number)


def _for_a_model(passage: Passage, language: Language) -> tuple[str, str]:
    """What it is about, and its text. The models know sentences, so a row is put as one."""
    if passage.document.origin == "note":
        return "", passage.text
    if not passage.label:
        return f"{passage.context}: ", passage.text
    rows, label = language_data(language, "grammar/knowledge")["rows"], passage.plain_label
    forms = (form for names, form in rows.items() if re.fullmatch(names, label.lower()))
    return next(forms).format(title=passage.context, label=label.lower()), f"{passage.text}."
