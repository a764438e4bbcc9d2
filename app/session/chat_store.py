"""Keeps the conversation in chat.json, written off every thread that changes it."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from filelock import FileLock, Timeout

from sonia_tui.app.session.chat_file import ChatFile
from sonia_tui.app.session.chat_format import VERSION, from_document, usable
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr
from sonia_tui.config.system.storage import DRAFT, StoredFile, drafts_of
from sonia_tui.engines.conversation import Conversation, RequestIn, as_said
from sonia_tui.engines.events import Emit, Notice

RETRY_SECONDS = 2.0
USERS_OWN = ("notes.json", "lists.json", "timers.json", "alarms.json")


class ChatStore:
    def __init__(self, settings: Settings, emit: Emit, request_in: RequestIn = as_said) -> None:
        self._persist = settings.chat_persist
        self._folder = settings.data_dir
        self._emit = emit
        self._path = self._folder / "chat.json"
        self._stored = StoredFile(self._path, VERSION, lambda text: emit(Notice("warning", text)))
        self._file: ChatFile | None = None
        self._lock = FileLock(self._folder / "lock", timeout=0, mode=0o600, thread_local=False)
        self._holder = self._folder / "lock.pid"
        self._request_in = request_in
        self._state = threading.Condition()
        self._changes = self._tried = 0  # changes made, and how many of them a write has covered
        self._failing = self._writing = False
        self._writer: threading.Thread | None = None

    def open(self) -> Conversation:
        """Raises SoniaError if another instance has the folder, or the file cannot be used."""
        if not self._persist:
            return Conversation(request_in=self._request_in)
        with suppress(OSError):  # a read-only folder can still be read; the first save says so
            self._take_folder()
        try:
            stored = self._stored.load(from_document, usable) or Conversation()
        except SoniaError:
            self._lock.release()
            raise
        conversation = Conversation(stored.entries, stored.next_id, self._changed, self._request_in)
        self._file = ChatFile(self._path, conversation)
        self._writing = True
        self._writer = threading.Thread(
            target=self._write_changes, args=[self._file], name="chat-store", daemon=True
        )
        self._writer.start()
        return conversation

    @property
    def keeps_the_file(self) -> bool:
        """False where chat.json is not this conversation's to replace."""
        return self._persist and not self._stored.is_only_original

    def failed_to_clear(self) -> bool:
        """Whether the file still holds a conversation that was cleared. Blocks."""
        self.flush()
        return bool(self.keeps_the_file and self._file and self._file.holds_what_was_cleared)

    @contextmanager
    def alone_in_the_folder(self) -> Iterator[None]:
        """Raises SoniaError while another instance uses it."""
        is_borrowed = not self._persist and self._folder.is_dir()
        if is_borrowed:
            with suppress(OSError):
                self._take_folder()
        try:
            yield
        finally:
            if is_borrowed:
                self._lock.release()

    def flush(self) -> None:
        """Block until every change so far is on disk, or a notice has said that it is not."""
        with self._state:
            self._changes += self._failing
            wanted = self._changes
            self._state.notify_all()
            self._state.wait_for(lambda: self._tried >= wanted or not self._writing)

    def close(self) -> None:
        self.flush()
        with self._state:
            self._writing = False
            self._state.notify_all()
        if self._writer:
            self._writer.join()  # nothing may be written once the folder is free
        self._lock.release()

    def _take_folder(self) -> None:
        self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        try:
            self._lock.acquire()
        except Timeout:
            pid = "?"
            with suppress(OSError, ValueError):
                pid = str(int(self._holder.read_bytes()))
            raise SoniaError(tr("chat.in_use", folder=self._folder, pid=pid)) from None
        drafts = drafts_of(self._path)  # first, as the disk may have no room for what follows
        drafts += (each for own in USERS_OWN for each in drafts_of(self._folder / own, DRAFT))
        for draft in drafts:
            draft.unlink()
        self._holder.touch(0o600)
        self._holder.write_text(str(os.getpid()))

    def _changed(self) -> None:
        with self._state:
            self._changes += 1
            self._state.notify_all()

    def _write_changes(self, file: ChatFile) -> None:
        while True:
            with self._state:
                self._state.wait_for(
                    lambda: self._changes > self._tried or not self._writing,
                    RETRY_SECONDS if self._failing else None,
                )
                if not self._writing:
                    return
                covered = self._changes
            self._save(file)
            with self._state:
                self._tried = covered
                self._state.notify_all()

    def _save(self, file: ChatFile) -> None:
        try:
            if not self._lock.is_locked:
                with suppress(OSError):
                    self._take_folder()
            self._stored.keep_original()
            self._write(file)
        except SoniaError as error:
            if not self._failing:
                self._emit(Notice("error", tr("chat.not_saved", cause=error)))
            self._failing = True
        else:
            if self._failing:
                self._emit(Notice("info", tr("chat.saved_again")))
            self._failing = False

    def _write(self, file: ChatFile) -> None:
        try:
            file.save()
        except SoniaError:
            if not file.holds_what_was_cleared:
                raise
            file.erase()  # which needs no room, and makes some
            file.save()
