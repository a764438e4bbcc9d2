"""One run of `pi --mode rpc`: commands in, events out."""

import json
import os
import queue
import shlex
import tempfile
import threading
import time
import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from sonia_tui.config.errors import SoniaError, UsageError
from sonia_tui.config.safe_text import quoted
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr
from sonia_tui.config.system.storage import write_private
from sonia_tui.engines.llm.messages import Message
from sonia_tui.engines.llm.tool_calls import json_object
from sonia_tui.engines.models.children import Child
from sonia_tui.tools.cancellation import Cancellation

Record = Mapping[str, Any]

_COMMAND_SECONDS = 60.0
_WAITING_RECORDS = 10_000  # past this, pi is made to wait
_DIALOGS = ("select", "confirm", "input", "editor")


class PiProcess:
    def __init__(self, settings: Settings, closing: Cancellation) -> None:
        self.is_gone = False
        self._folder = tempfile.TemporaryDirectory(prefix="sonia-pi-", ignore_cleanup_errors=True)
        self._system_file = Path(self._folder.name) / "system.txt"
        self._cwd = Path.cwd() if settings.pi_tools else Path(self._folder.name)
        self._records: queue.Queue[Record] = queue.Queue(_WAITING_RECORDS)
        write_private(self._system_file, "")
        try:
            command = _command_line(settings, self._system_file)
            self.child = Child(command, settings, {"PI_TELEMETRY": "0"}, self._cwd)
        except (OSError, ValueError, IndexError) as error:
            self._folder.cleanup()
            raise UsageError(tr("llm.pi_missing", command=quoted(settings.pi_command))) from error
        threading.Thread(target=self._read, args=(closing,), name="pi", daemon=True).start()

    def ask(self, command: str, **fields: object) -> Record:
        """The data of the command's response. Events from before it are stale, and skipped."""
        id = uuid.uuid4().hex
        self.child.send({"id": id, "type": command, **fields})
        try:
            while (response := self.next_record(_COMMAND_SECONDS)).get("id") != id:
                pass
        except SoniaError:
            self.end()
            raise
        if not response.get("success"):
            raise SoniaError(tr("llm.pi_failed", detail=quoted(str(response.get("error")))))
        return response.get("data") or {}

    def next_record(self, seconds: float | None) -> Record:
        try:
            record = self._records.get(timeout=seconds)
        except queue.Empty:
            raise SoniaError(tr("llm.stalled", seconds=seconds)) from None
        if not record:
            self._records.put(record)  # for whoever asks next
            raise SoniaError(tr("llm.pi_died", cause=self.child.last_words()))
        return record

    def abort(self) -> None:
        """Returns at once, and wakes a thread that waits for a record."""
        self.child.send({"type": "abort"})
        with suppress(queue.Full):
            self._records.put_nowait({"type": "wake"})

    def replace_history(self, system: str, messages: Sequence[Message], model: Record) -> None:
        """pi cannot edit a session, so it is given a new one."""
        path = self._system_file.with_name("session.jsonl")
        path.unlink(missing_ok=True)
        write_private(self._system_file, system)
        write_private(path, _session_text(messages, model, self._cwd))
        self.ask("switch_session", sessionPath=str(path))
        # pi has read it, and what it appends from now on is not to stay on disk.
        path.unlink()
        path.symlink_to(os.devnull)

    def end(self) -> None:
        self.is_gone = True
        self.child.end()
        self._folder.cleanup()

    def _read(self, closing: Cancellation) -> None:
        with closing.calling(self.end):
            for record in filter(None, map(json_object, self.child.lines())):
                if record.get("type") == "extension_ui_request" and record["method"] in _DIALOGS:
                    refusal = {"type": "extension_ui_response", "id": record["id"]}
                    self.child.send(refusal | {"cancelled": True})
                else:
                    self._records.put(record)
        self.end()
        self._records.put({})


def _command_line(settings: Settings, system_file: Path) -> list[str]:
    program, *own_flags = shlex.split(settings.pi_command)
    own_flags = [flag for flag in own_flags if flag not in ("-c", "--continue")]  # ours is the past
    # --no-approve: a cloned folder's own extensions are code that nobody agreed to run.
    flags = ["--mode", "rpc", "--offline", "--no-session", "--no-approve", "--thinking", "off"]
    if settings.pi_model:
        flags += ["--model", settings.pi_model]
    if settings.pi_tools:
        flags += ["--append-system-prompt", str(system_file)]
    else:
        flags += ["--system-prompt", str(system_file)]
        flags += ["--no-tools", "--no-mcp", "--no-skills", "--no-context-files"]
    return [str(Path(program).expanduser()), *own_flags, *flags]


def _session_text(messages: Sequence[Message], model: Record, cwd: Path) -> str:
    """pi's session format, version 3: a header, then a chain of entries."""
    now = {"timestamp": datetime.now(UTC).isoformat()}
    rows: list[Record] = [
        {"type": "session", "version": 3, "id": str(uuid.uuid4()), "cwd": str(cwd), **now}
    ]
    for number, message in enumerate(messages):
        chain = {"id": f"{number:08x}", "parentId": f"{number - 1:08x}" if number else None}
        rows.append({"type": "message", **chain, **now, "message": _as_pi_has_it(message, model)})
    return "".join(json.dumps(row) + "\n" for row in rows)


def _as_pi_has_it(message: Message, model: Record) -> Record:
    content = [{"type": "text", "text": message["content"]}]
    said = {"role": message["role"], "content": content, "timestamp": int(time.time() * 1000)}
    if message["role"] == "user":
        return said
    nothing = dict.fromkeys(("input", "output", "cacheRead", "cacheWrite"), 0)
    usage = {**nothing, "totalTokens": 0, "cost": {**nothing, "total": 0}}
    author = {"api": model["api"], "provider": model["provider"], "model": model["id"]}
    return {**said, **author, "usage": usage, "stopReason": "stop"}
