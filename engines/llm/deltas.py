"""A text that is streamed in pieces, by a server that may repeat all of it in each. Pure.

Nothing in a stream says which kind it is, and "ha", "ha", "haha" is an honest one. So pieces are
held while each starts with the one before, and are cut only once chance cannot explain that.
"""

import re
from itertools import pairwise

_SURE_STEPS, _SURE_CHARACTERS = 4, 16
_MOST_STEPS = 8  # nothing else grows so often, even where the text is "hahaha"
_MOST_REPEATS = 3
_MOST_HELD = 64


class Deltas:
    def __init__(self) -> None:
        self.text = ""  # all that was given out
        self._opening: list[str] = []  # the pieces that came while its kind was open
        self._is_cumulative: bool | None = None

    def push(self, piece: str) -> list[str]:
        """What is new in each piece that is no longer held, in their order."""
        if not piece:
            return []
        if self._is_cumulative is not None:
            return [self._add(piece)]
        self._opening.append(piece)
        if len(self._opening) == 1:
            return [self._add(piece)]
        if not piece.startswith(self._opening[-2]):
            return self._settle(is_cumulative=False)
        steps, held = len(set(self._opening)), len(self._opening)
        is_sure = steps >= _SURE_STEPS and len(piece) >= _SURE_CHARACTERS
        if is_sure and _is_cumulative(self._opening):
            return self._settle(is_cumulative=True)
        return self.flush() if held > (_MOST_HELD if steps > 1 else _MOST_REPEATS) else []

    def flush(self) -> list[str]:
        """As `push`, when no more is to be waited for."""
        return self._settle(_is_cumulative(self._opening)) if self._opening else []

    def whole(self) -> str:
        self.flush()
        return self.text

    def _settle(self, is_cumulative: bool) -> list[str]:
        held, self._opening, self._is_cumulative = self._opening[1:], [], is_cumulative
        return [self._add(piece) for piece in held]

    def _add(self, piece: str) -> str:
        new = piece.removeprefix(self.text) if self._is_cumulative else piece
        self.text += new
        return new


def _is_cumulative(pieces: list[str]) -> bool:
    """Of pieces that each start with the one before. In doubt they are not, which loses nothing."""
    growths = sum(before != after for before, after in pairwise(pieces))
    first, last = pieces[0], pieces[-1]
    if growths >= _MOST_STEPS:
        return True
    is_one_token = not re.search(r"[^\W_][\W_]", last)  # as "100" is, after "1" and "10"
    sound = re.sub(r"\W", "", first)
    is_an_echo = sound and re.fullmatch(rf"(?:{sound}){{2,}}", re.sub(r"\W", "", last))
    if not growths or is_one_token or is_an_echo:
        return False
    # "Yes", "Yes." makes no sense joined. "very ", "very good" and "ha", "ha!" do.
    is_glued = not first[-1].isspace() and any(map(str.isalpha, first))
    return growths > 1 or (is_glued and (first[0].isupper() or " " in last.strip()))
