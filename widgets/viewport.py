"""Scrolling through items whose heights are known only once they are drawn.

The position is an item and a row within it, so nothing out of sight is ever measured.
"""

from collections.abc import Callable

Position = tuple[int, int]


class Viewport:
    def __init__(self, count: Callable[[], int], height_of: Callable[[int], int]) -> None:
        self._count = count
        self._height_of = height_of
        self.height = 1
        self.anchor: Position | None = None  # None follows the end

    def visible(self) -> list[Position]:
        top = self._top()
        positions: list[Position] = []
        for index in range(top[0], self._count()):
            first = top[1] if index == top[0] else 0
            positions += [(index, row) for row in range(first, self._height_of(index))]
            if len(positions) >= self.height:
                break
        return positions[: self.height]

    def scroll(self, rows: int) -> None:
        self.go_to(self._moved(self._top(), rows))

    def go_to(self, top: Position) -> None:
        self.anchor = top if top < self._last_top() else None

    def reveal(self, index: int, row: int = 0) -> None:
        """Scroll as little as shows the item from this row on."""
        last = min(self._height_of(index), row + self.height) - 1
        lowest_top = self._moved((index, last), 1 - self.height)
        self.go_to(min(max(self._top(), lowest_top), (index, row)))

    def _top(self) -> Position:
        last = self._last_top()
        if self.anchor is None or self.anchor >= last:
            return last
        return self._moved(self.anchor, 0)

    def _last_top(self) -> Position:
        return self._moved((self._count(), 0), -self.height)

    def _moved(self, start: Position, rows: int) -> Position:
        index, row = start[0], start[1] + rows
        while row < 0 and index > 0:
            index -= 1
            row += self._height_of(index)
        while index < self._count() and row >= self._height_of(index):
            row -= self._height_of(index)
            index += 1
        return index, max(row, 0)
