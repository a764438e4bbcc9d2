"""A passage with the models' opinions of it."""

from dataclasses import dataclass

from sonia_tui.tools.knowledge.passages import Passage
from sonia_tui.tools.provider.comprehension import Span


@dataclass(frozen=True)
class Candidate:
    passage: Passage
    rank: float | None = None  # the ranker's log-odds, while there is a ranker
    span: Span | None = None  # the reader's, once it has read it
    is_doubtful: bool = False  # a note that she only offers to read

    @property
    def margin(self) -> float:
        return self.span.margin if self.span else 0
