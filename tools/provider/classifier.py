"""What understanding needs of the small models that the worker keeps for it."""

from collections.abc import Mapping, Sequence
from typing import Protocol


class Classifier(Protocol):
    def intents(self, words: str) -> Mapping[str, float]:
        """The probability of each "ability.intent" that has examples. Empty if nothing is known."""

    def neighbours(self, words: str) -> Mapping[str, float]:
        """Each intent's share of the examples nearest in meaning. What they lack of 1 is the share
        of none being near. Empty until the examples are known.
        """

    def likeness(self, words: str, texts: Sequence[str]) -> Sequence[float]:
        """How close each text is in meaning, up to 1. Empty without an embedding."""

    def wholeness(self, words: str) -> float | None:
        """The log-odds that they are a whole sentence. None until that is learnt."""
