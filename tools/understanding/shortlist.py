"""The few of the user's tools and skills that a model is told of in a turn. It has no effects."""

from collections.abc import Sequence

from sonia_tui.tools.contract import Request, Tool
from sonia_tui.tools.provider.classifier import Classifier

_MOST = 5
_LEAST_LIKENESS, _LEAST_FOR_CHAT = 0.2, 0.4
_SURELY_CHAT = 0.8
_BEHIND_THE_BEST = 0.3
_WORDS_WEIGHED = 60


def shortlist(
    tools: Sequence[Tool], classifier: Classifier | None, request: Request, earlier: str
) -> list[Tool]:
    """The likeliest first. The best for the `earlier` turn is there too, for a follow-up.

    Small talk is told of no others, since every line takes time to read.
    """
    chosen = request.tool.spec.name if request.tool else request.skill
    found = [tool for tool in tools if tool.spec.name == chosen]
    now, before = (_likely(tools, classifier, words, request) for words in (request.words, earlier))
    found += [*now[:2], *before[:1], *now[2:], *before[1:]]
    if len(tools) <= _MOST and request.talk not in ("remark", "fiction"):
        found += tools
    return list({id(tool): tool for tool in found}.values())[:_MOST]


def _likely(
    tools: Sequence[Tool], classifier: Classifier | None, words: str, request: Request
) -> list[Tool]:
    if not (tools and words):
        return []
    from sonia_tui.tools.understanding.choosing import likenesses

    opening = " ".join(words.split(maxsplit=_WORDS_WEIGHED)[:_WORDS_WEIGHED])
    scores = likenesses(tools, classifier, opening, request.language)
    least = 0.01  # with no embedding, any word in common counts
    if classifier and classifier.likeness(opening, [tools[0].spec.name]):
        odds = classifier.intents(opening)
        chat = sum(p for name, p in odds.items() if name.startswith("chat."))
        least = _LEAST_FOR_CHAT if chat > _SURELY_CHAT else _LEAST_LIKENESS
    bar = max(least, max(scores) - _BEHIND_THE_BEST)
    ranked = sorted(range(len(tools)), key=lambda at: -scores[at])
    return [tools[at] for at in ranked if scores[at] >= bar]
