"""What a bug report needs, with nothing in it that is the user's own."""

import os
import re
from contextlib import suppress
from importlib import metadata

from sonia_tui.config.catalogue import SETTING_OF, find_model
from sonia_tui.config.settings import Settings
from sonia_tui.config.settings.values import KINDS, Choice, Number, Switch
from sonia_tui.config.strings import tr
from sonia_tui.config.system import log
from sonia_tui.engines.models.machine import this_machine

_LIBRARIES = (
    "sonia-tui", "textual", "onnxruntime", "xllamacpp", "sherpa-onnx", "piper-tts", "sounddevice",
    "mcp", "httpx2", "mlx", "mlx-audio",
)  # fmt: skip
_FAILURES_SHOWN = 3


def bug_report(settings: Settings) -> str:
    machine = this_machine()
    terminal = " ".join(filter(None, map(os.environ.get, ("TERM", "TERM_PROGRAM"))))
    proxies = sorted(name for name in os.environ if name.lower().endswith("_proxy"))
    size = tr("doctor.machine", cores=machine.cores, threads=machine.threads, memory=machine.memory)
    lines = [
        ", ".join(filter(None, map(installed, _LIBRARIES))),
        ", ".join(filter(None, (log.this_install(), size, terminal, *proxies))),
        tr("doctor.settings", changed=", ".join(_changed(settings)) or "–"),
        tr("doctor.log", path=log.log_path()),
        *_last_failures(),
    ]
    return "\n    ".join([tr("doctor.report"), *lines])


def installed(name: str) -> str:
    try:
        return f"{name} {metadata.version(name)}"
    except metadata.PackageNotFoundError:
        return ""


def _changed(settings: Settings) -> list[str]:
    """Free text, such as an address, a path or a key, is only said to be set."""
    defaults, found = Settings(), []
    models = {
        name for role, name in SETTING_OF.items() if find_model(role, getattr(settings, name))
    }
    for name, kind in KINDS.items():
        if (value := getattr(settings, name)) != getattr(defaults, name):
            is_ours = isinstance(kind, Choice | Number | Switch) or name in ("engine", *models)
            found.append(f"{name}={value if is_ours else '…'}")
    return found


def _last_failures() -> list[str]:
    with suppress(OSError):
        text = log.log_path().read_text(errors="replace")
        found = re.findall(r"^(\S+ [\d:]+).*(failure in .*)\n (.*)((?:\n  .*)*)", text, re.M)
        return [
            f"  {when} {what}: {kind}{frames.rpartition(chr(10))[2][1:]}"
            for when, what, kind, frames in found[-_FAILURES_SHOWN:]
        ]
    return []
