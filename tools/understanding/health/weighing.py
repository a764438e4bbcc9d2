"""How likely some words are to be about health, and about which topic."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass

from sonia_tui.tools.provider.classifier import Classifier
from sonia_tui.tools.understanding.health.topics import TOPICS

WORDS_WEIGHED = 40
_SENTENCES_WEIGHED = 8
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
_WORTH_A_VOTE = 0.005
_SHARE_OF_THE_VOTE = 0.3
_SUREST = 0.999


@dataclass(frozen=True)
class Weight:
    probability: float
    highest: float  # of the two opinions that it joins
    topic: str
    support: float  # low where the words are like no example of health, so that all this is a guess


def weigh(text: str, classifier: Classifier | None) -> Weight | None:
    """Its start, its end and its last sentences count apart, since a question is lost among other
    words. None with no classifier.
    """
    words, sentences = text.split(), _SENTENCE_END.split(text)[-_SENTENCES_WEIGHED:]
    spans = [words, words[-WORDS_WEIGHED:], *(each.split() for each in sentences)]
    pieces = dict.fromkeys(" ".join(span[:WORDS_WEIGHED]) for span in spans if span)
    weights = (_weight(piece, classifier) for piece in pieces) if classifier else ()
    return max(filter(None, weights), key=lambda weight: weight.probability, default=None)


def _weight(piece: str, classifier: Classifier) -> Weight | None:
    """The regression alone takes any talk of family for a crisis. The nearest examples do not."""
    if not (intents := classifier.intents(piece)):
        return None
    opinions, support = [intents], 1.0
    if _share(intents) >= _WORTH_A_VOTE and (votes := classifier.neighbours(piece)):
        cast, support = sum(votes.values()), _share(votes)
        opinions.append({intent: share / cast for intent, share in votes.items()})
    each = [math.log(p / (1 - p)) for p in map(_share, opinions)]
    log_odds = each[0] + _SHARE_OF_THE_VOTE * (each[-1] - each[0])
    topic = max(TOPICS, key=lambda t: sum(o.get(f"health.{t}", 0) / _share(o) for o in opinions))
    return Weight(1 / (1 + math.exp(-log_odds)), max(map(_share, opinions)), topic, support)


def _share(intents: Mapping[str, float]) -> float:
    total = sum(intents.get(f"health.{topic}", 0) for topic in TOPICS)
    return min(max(total, 1 - _SUREST), _SUREST)
