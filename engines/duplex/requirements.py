"""What a duplex engine needs of the machine, checked before anything is downloaded."""

from importlib.util import find_spec

import psutil

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.strings import tr
from sonia_tui.engines.events import Emit, Notice

EXTRA_MODULES = ("mlx", "mlx_audio", "sentencepiece")


def require_mlx(engine: str, memory_gb: float) -> None:
    """Raise SoniaError without the extra `duplex`, or with less memory than `memory_gb` in all."""
    if not all(map(find_spec, EXTRA_MODULES)):
        raise SoniaError(tr("duplex.no_extra", engine=engine))
    has_gb = installed_gb()
    if has_gb < memory_gb:
        raise SoniaError(tr("duplex.no_memory", engine=engine, needed=memory_gb, installed=has_gb))


def warn_of_memory(engine: str, peak_gb: float, emit: Emit) -> None:
    if round(has_gb := installed_gb()) < peak_gb:
        text = tr("duplex.little_memory", engine=engine, peak=peak_gb, installed=has_gb)
        emit(Notice("warning", text))


def installed_gb() -> float:
    return float(psutil.virtual_memory().total / 2**30)
