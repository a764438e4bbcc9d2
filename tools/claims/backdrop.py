"""What is known of a turn beside its words: what it was taken for, and what was said before."""

from dataclasses import dataclass

from sonia_tui.tools.contract import Request

# A model knows nothing of these by itself. It may well know a sum, or what a skill is about.
_NEED_A_CALL = frozenset(
    "timer alarm reminder agenda list note machine weather command unavailable".split()
)
_NEED_WORDS = frozenset({"sum", "convert", "health", "help"})
_SORTS_OF_WORDS = frozenset({"task", "fiction", "translation", "herself"})
_EVEN, _LIKELY, _SURE = 0.4, 0.6, 0.85


@dataclass(frozen=True)
class Backdrop:
    understood: Request | None = None
    told: tuple[str, ...] = ()  # the user's earlier turns, oldest first
    last_reply: str = ""  # to the last of those, if no call came with it

    @property
    def kind(self) -> str:
        return self.understood.kind if self.understood else ""

    @property
    def talk(self) -> str:
        return (self.understood and self.understood.talk) or ""

    @property
    def needs_a_call(self) -> bool:
        return self.kind in _NEED_A_CALL and self._sureness >= _LIKELY and not self.talk

    @property
    def needs_words(self) -> bool:
        """Advice is also what a question is taken for when nothing else fits."""
        is_advice = self.talk in ("advice", "more") and self.is_sure
        is_known = is_advice or (self.talk == "world" and not self.is_doubtful)
        return is_known or self.talk in _SORTS_OF_WORDS or self.kind in _NEED_WORDS

    @property
    def is_sure(self) -> bool:
        return self._sureness >= _SURE

    @property
    def is_doubtful(self) -> bool:
        """An ability nearly took it, or nothing could be made of it."""
        is_near = self.talk in ("advice", "more") and self._sureness < _LIKELY
        is_near = is_near or (self.talk == "world" and 0 < self._sureness < _EVEN)
        return is_near or self.talk == "unclear"

    @property
    def _sureness(self) -> float:
        return self.understood.sureness if self.understood else 0
