"""One server's tokens, in the SDK's own store, which several processes can share."""

import hashlib
import os
import shutil
from contextlib import suppress

from mcp.client.oauth import FileOAuthStore, StoredTokens, StoreKey

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.settings.paths import config_dir
from sonia_tui.config.strings import tr
from sonia_tui.config.system.storage import write_private


class TokenStore:
    """Under the settings folder, which no command may read unasked."""

    def __init__(self, url: str) -> None:
        # A folder for each server, so that a damaged file costs one sign-in.
        name = hashlib.sha256(url.encode(errors="replace")).hexdigest()[:16]
        self.folder = config_dir() / "mcp-tokens" / name
        self.secrets: frozenset[str] = frozenset()  # all that have passed through
        self._file = FileOAuthStore(self.folder, encryption_key=None)

    def prepare(self) -> None:
        """Raises SoniaError. Many people keep their settings folder in a repository."""
        write_private(self.folder.parent / ".gitignore", "*\n")
        try:
            self.folder.mkdir(mode=0o700, exist_ok=True)
            self.folder.chmod(0o700)
        except OSError as error:
            cause = error.strerror
            raise SoniaError(tr("storage.cannot_write", path=self.folder, cause=cause)) from error

    def erase(self) -> None:
        """Raises SoniaError."""
        try:
            with suppress(FileNotFoundError):
                shutil.rmtree(self.folder)
        except OSError as error:
            cause = error.strerror
            raise SoniaError(tr("storage.cannot_erase", path=self.folder, cause=cause)) from error

    def stamp(self) -> int:
        """Changes with each write, whichever process makes it."""
        with suppress(OSError):
            return max((file.stat().st_mtime_ns for file in self.folder.iterdir()), default=0)
        return 0

    async def get(self, key: StoreKey, /) -> str | None:
        # The SDK would make a file even for a server that never wants a sign-in.
        if not os.path.isdir(self.folder):  # noqa: PTH112  (Path raises if it may not look)
            return None
        return self._noted(key, await self._file.get(key))

    async def compare_and_set(
        self, key: StoreKey, expected: str | None, value: str | None, ttl: int | None, /
    ) -> bool:
        return await self._file.compare_and_set(key, expected, self._noted(key, value), ttl)

    def _noted(self, key: StoreKey, value: str | None) -> str | None:
        if key.kind == "tokens" and value:
            with suppress(ValueError):  # the SDK passes over such a value too
                if tokens := StoredTokens.model_validate_json(value).tokens:
                    ours = tokens.client.client_secret if tokens.client else None
                    self.secrets |= {
                        *filter(None, [tokens.access_token, tokens.refresh_token, ours])
                    }
        return value
