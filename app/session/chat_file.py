"""Writes chat.json. New lines go onto its end in place, so a turn costs the same at any length."""

import os
import stat
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from sonia_tui.app.session.chat_format import END, HEAD, document_of, rows_of
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.strings import tr
from sonia_tui.config.system.storage import erase, write_private
from sonia_tui.engines.conversation import Conversation, Entry

_PEEK_BYTES = 100


class ChatFile:
    def __init__(self, path: Path, conversation: Conversation) -> None:
        """`conversation` is what the file holds."""
        self._path = path
        self._conversation = conversation
        self._entries, self._count = conversation.log, len(conversation.log)
        self._state: tuple[int, ...] = ()  # of a file that is as we left it
        with suppress(OSError), path.open("rb") as file:
            is_ours = HEAD.match(file.read(_PEEK_BYTES))
            file.seek(-len(END), os.SEEK_END)
            if is_ours and file.read() == END:
                self._state = _state_of(path)

    def save(self) -> None:
        """Raises SoniaError, and leaves the file whole."""
        entries = self._conversation.log
        count = len(entries)
        is_longer = entries is self._entries and self._count > 0
        if is_longer and self._state and self._state == _state_of(self._path):
            self._append(entries[self._count : count])
        else:
            write_private(self._path, document_of(entries[:count], self._conversation.next_id))
        self._entries, self._count, self._state = entries, count, _state_of(self._path)

    @property
    def holds_what_was_cleared(self) -> bool:
        entries = self._conversation.log
        return self._count > 0 and (
            not entries or entries[0].id > self._entries[self._count - 1].id
        )

    def erase(self) -> None:
        erase(self._path)
        self._entries, self._count, self._state = [], 0, ()

    def _append(self, entries: Sequence[Entry]) -> None:
        if not entries:
            return
        added = f",\n{rows_of(entries)}".encode(errors="backslashreplace")
        try:
            with self._path.open("r+b", buffering=0) as file:
                size = file.seek(0, os.SEEK_END)
                try:
                    # Room first, as spaces: JSON allows them, so a full disk spoils nothing.
                    spaces = b" " * len(added)
                    while spaces:
                        spaces = spaces[file.write(spaces) :]
                    os.pwrite(file.fileno(), added + END, size - len(END))
                    os.fsync(file.fileno())
                except OSError:
                    os.pwrite(file.fileno(), END, size - len(END))
                    file.truncate(size)
                    self._state = _state_of(self._path)
                    raise
        except OSError as error:
            text = tr("storage.cannot_write", path=self._path, cause=error.strerror)
            raise SoniaError(text) from error


def _state_of(path: Path) -> tuple[int, ...]:
    """Empty for a file to be replaced: one that others may read, or that a backup links to."""
    try:
        found = path.stat()
    except OSError:
        return ()
    is_private = stat.S_IMODE(found.st_mode) == 0o600 and found.st_nlink == 1
    return (found.st_ino, found.st_size, found.st_mtime_ns) if is_private else ()
