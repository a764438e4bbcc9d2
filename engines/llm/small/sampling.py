"""Chooses a token from logits, as llama.cpp does by default. Pure."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sonia_tui.engines.llm.small.network import Floats

_TOP_K, _TOP_P, _MIN_P = 40, 0.95, 0.05
_REPEAT_BASE, _LONGEST_REPEAT = 1.75, 50


@dataclass(frozen=True)
class Sampler:
    temperature: float
    seed: int
    repeat_penalty: float = 0  # for a token that goes on with a run that was written before
    allowed_repeat: int = 0

    def choose(self, logits: Floats, before: Sequence[int], place: int) -> int:
        """Chance depends on the seed, the token and its `place` in the reply alone.

        So a draft is what the model would write for as long as the same tokens win.
        """
        if not (self.temperature or self.repeat_penalty):
            return int(logits.argmax())
        likeliest = np.argpartition(logits, -_TOP_K)[-_TOP_K:]
        runs = _repeats(before) if self.repeat_penalty else {}
        scores = logits[likeliest] - [self._penalty(runs.get(int(t), 0)) for t in likeliest]
        order = np.argsort(-scores)
        tokens, scores = likeliest[order], scores[order]
        odds = np.exp(scores - scores[0])
        is_kept = (np.cumsum(odds) - odds < _TOP_P * odds.sum()) & (odds >= _MIN_P)
        chance = [np.random.default_rng([self.seed, place, t]).gumbel() for t in tokens[is_kept]]
        return int(tokens[np.argmax(scores[is_kept] + self.temperature * np.array(chance))])

    def _penalty(self, run: int) -> float:
        excess = run - self.allowed_repeat
        return self.repeat_penalty * _REPEAT_BASE**excess if run and excess >= 0 else 0


def _repeats(tokens: Sequence[int]) -> dict[int, int]:
    """For each token that once followed the present ending, how long that ending was."""
    runs: dict[int, int] = {}
    for end in (at for at, token in enumerate(tokens[:-1]) if token == tokens[-1]):
        most = min(end + 1, _LONGEST_REPEAT)
        run = next((n for n in range(most) if tokens[end - n] != tokens[-1 - n]), most)
        runs[tokens[end + 1]] = max(run, runs.get(tokens[end + 1], 0))
    return runs
