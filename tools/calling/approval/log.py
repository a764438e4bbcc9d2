"""A private record of what was asked, what was decided and how it went."""

import json
import os
import threading
from datetime import datetime
from pathlib import Path

from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr
from sonia_tui.tools.blotting.secrets import without_secrets
from sonia_tui.tools.events import Emit, Notice

FILE_BYTES = 1_000_000  # then it becomes the one older file that is kept


def log_files(folder: Path) -> tuple[Path, Path]:
    return folder / "approvals.jsonl", folder / "approvals.1.jsonl"


class ApprovalLog:
    def __init__(self, settings: Settings, emit: Emit) -> None:
        self.settings = settings
        self._emit = emit
        self._lock = threading.Lock()

    def write(self, id: str, event: str, **fields: object) -> None:
        if not self.settings.chat_persist:
            return
        path, older = log_files(self.settings.data_dir)
        stamp = datetime.now().astimezone().isoformat(timespec="seconds")
        line = json.dumps({"at": stamp, "id": id, "event": event, **fields})
        try:
            with self._lock:
                _append(path, older, without_secrets(line, self.settings))
        except OSError as error:
            cause = error.strerror
            self._emit(Notice("warning", tr("storage.cannot_write", path=path, cause=cause)))


def _append(path: Path, older: Path, line: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    if path.exists() and path.stat().st_size + len(line) >= FILE_BYTES:
        path.replace(older)
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600), "w") as log:
        log.write(line + "\n")
