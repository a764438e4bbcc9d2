"""The id of each agent's last session in each folder, so that a restart can take it up."""

from hashlib import sha256
from pathlib import Path
from typing import Any

from sonia_tui.config.errors import SoniaError
from sonia_tui.tools.events import Notice
from sonia_tui.tools.provider.context import ProviderContext

_KEPT = 100


class Remembered:
    def __init__(self, context: ProviderContext) -> None:
        self._context, self._store = context, context.store("agents", _parse)

    def session(self) -> str | None:
        return (self._store.read() or {}).get(self._key)

    def keep(self, id: str | None) -> None:
        if id == self.session():
            return
        others = [each for each in (self._store.read() or {}).items() if each[0] != self._key]
        sessions = dict(others[-_KEPT:]) | ({self._key: id} if id else {})
        try:
            self._store.write({"sessions": sessions})
        except SoniaError as error:
            self._context.emit(Notice("warning", str(error)))

    @property
    def _key(self) -> str:
        """A command line may hold a key, so it is not stored."""
        both = f"{self._context.settings.agent}\0{Path.cwd()}"
        return sha256(both.encode(errors="replace")).hexdigest()[:16]


def _parse(document: Any) -> dict[str, str]:
    return {key: id for key, id in dict(document["sessions"]).items() if isinstance(id, str)}
