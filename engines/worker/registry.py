"""Finds engines, ours like anyone else's, by their entry points."""

from importlib.metadata import entry_points

from sonia_tui.config.errors import SoniaError, UsageError
from sonia_tui.config.strings import tr
from sonia_tui.engines.contract import Engine

GROUP = "sonia_tui.engines"


def engine_names() -> tuple[str, ...]:
    return tuple(sorted(entry_points(group=GROUP).names))


def engine_class(name: str) -> type[Engine]:
    found = entry_points(group=GROUP, name=name)
    if not found:
        raise UsageError(tr("engine.unknown", name=name, names=", ".join(engine_names())))
    try:
        loaded: type[Engine] = found[name].load()
    except (ImportError, AttributeError) as error:
        raise SoniaError(tr("engine.cannot_import", name=name, cause=error)) from error
    return loaded
