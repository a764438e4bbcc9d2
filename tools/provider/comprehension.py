"""What answering needs of the small models that the worker keeps for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from sonia_tui.config.languages import Language


@dataclass(frozen=True)
class Span:
    """The words of a text that best answer a question."""

    text: str
    margin: float  # the log-odds of that, against there being no answer


class Comprehension(Protocol):
    def prepare(self, language: Language) -> None:
        """Begin to load its models, which a first question would otherwise wait for."""

    def relevance(self, question: str, texts: Sequence[str], language: Language) -> Sequence[float]:
        """The log-odds that each text answers it. Empty while there is no model."""

    def span(self, question: str, context: str, text: str, language: Language) -> Span | None:
        """Within `text`, read after `context`. None if the language has no such model."""
