"""One cache of the model's: reads only what is new in a prompt, and writes on from there."""

import secrets
import threading
from collections.abc import Callable, Iterator, Sequence

from sonia_tui.engines.llm.small.network import Floats, Network

_BATCH = 32  # a cancelled request goes on to the end of one
_SHORTEST_MOVED = 32


class Slot:
    def __init__(self, network: Network) -> None:
        self.lock = threading.Lock()
        self.draft: list[int] = []  # the reply to the last caption
        self.seed = secrets.randbits(32)  # that it was written with
        self._network, self._past = network, network.new_past()

    def keep_for(self, prompt: Sequence[int], may_move: bool) -> int:
        """Drops what `prompt` does not begin with. Returns how many tokens are left to read."""
        tokens = self._past.tokens
        same = _shared(tokens, prompt[:-1])
        if may_move and len(ahead := prompt[same:-1][:_SHORTEST_MOVED]) == _SHORTEST_MOVED:
            # Old exchanges have gone if the prompt goes on as the past does further on.
            places = (at for at in range(same, len(tokens)) if tokens[at] == ahead[0])
            if end := next((at for at in places if tokens[at : at + len(ahead)] == ahead), 0):
                self._network.remove(self._past, same, end)
                same = _shared(tokens, prompt[:-1])
        del tokens[same:]
        return len(prompt) - same

    def read(self, prompt: Sequence[int], spare: int) -> Iterator[None]:
        """All but a last batch of `spare` tokens at most, with a stop after each batch."""
        while len(rest := prompt[len(self._past.tokens) :]) > spare:
            self._network.read(self._past, rest[: min(_BATCH, len(rest) - bool(spare))], 0)
            yield

    def write(
        self, prompt: Sequence[int], choose: Callable[[Floats, Sequence[int]], int],
        guess: Callable[[Sequence[int]], Sequence[int]],
    ) -> Iterator[int]:  # fmt: skip
        """Tokens, until the context is full. `guess` gives those that may come next.

        They are read along in one pass, and stand only as far as `choose` gives the same.
        """
        text, past = [*prompt], self._past
        while (room := self._network.context - len(text)) > 0:
            guessed = [*guess(text)][:room]
            del past.tokens[len(text) - 1 :]
            rows = self._network.read(past, text[len(past.tokens) :] + guessed, 1 + len(guessed))
            for logits, expected in zip(rows, [*guessed, None], strict=True):
                text.append(choose(logits, text))
                yield text[-1]
                if text[-1] != expected:
                    break


def _shared(one: Sequence[int], other: Sequence[int]) -> int:
    """The length of their common beginning."""
    differing = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))
