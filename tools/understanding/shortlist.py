"""The few of the servers' tools that a model is offered in a turn."""

from collections.abc import Sequence

from sonia_tui.config.languages import Language
from sonia_tui.tools.contract import Tool
from sonia_tui.tools.provider.classifier import Classifier

_TOOLS_OFFERED = 5
_LEAST_LIKENESS, _LEAST_FOR_CHAT = 0.2, 0.4
_SURELY_CHAT = 0.8
_BEHIND_THE_BEST = 0.3
_WORDS_WEIGHED = 60


class Shortlist:
    """A tool stays until a likelier one needs its place.

    So a follow-up finds it still there, and mere chat leaves the server's prompt cache valid.
    """

    def __init__(self) -> None:
        self._names: list[str] = []  # the latest and likeliest first

    def of(self, tools: Sequence[Tool]) -> set[str]:
        known = [tool.spec.name for tool in tools]
        kept = [name for name in self._names if name in known]
        return set(list(dict.fromkeys([*kept, *known]))[:_TOOLS_OFFERED])

    def choose(
        self, tools: Sequence[Tool], classifier: Classifier | None, words: str, language: Language
    ) -> None:
        if len(tools) <= _TOOLS_OFFERED:
            return
        from sonia_tui.tools.understanding.choosing import likenesses

        opening = " ".join(words.split(maxsplit=_WORDS_WEIGHED)[:_WORDS_WEIGHED])
        scores = likenesses(tools, classifier, opening, language)
        least = 0.01  # with no embedding, any word in common counts
        if classifier and classifier.likeness(opening, [tools[0].spec.name]):
            odds = classifier.intents(opening)
            chat = sum(p for name, p in odds.items() if name.startswith("chat."))
            least = _LEAST_FOR_CHAT if chat > _SURELY_CHAT else _LEAST_LIKENESS
        bar = max(least, max(scores) - _BEHIND_THE_BEST)
        ranked = sorted(range(len(tools)), key=lambda at: -scores[at])
        likely = [tools[at].spec.name for at in ranked if scores[at] >= bar]
        self._names = list(dict.fromkeys([*likely, *self._names]))[:_TOOLS_OFFERED]
