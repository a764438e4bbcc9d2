"""Finds the mode in which an agent asks before it acts."""

import re
from collections.abc import Iterable
from typing import Any

_USUAL_IDS = ("default", "ask", "manual", "approve")
_ASKS = re.compile(r"\bask|approv|permission|confirm|prompt", re.IGNORECASE)
_DOES_NOT = re.compile(
    r"bypass|yolo|auto|accept|skip|full.?access|\bplan|(without|never|no|not|n.?t) ?"
    r"(\w+ )?(ask|approv|permission|confirm|prompt)",
    re.IGNORECASE,
)


def change_to_asking(session: Any) -> tuple[str, dict[str, str]] | None:
    """The method and parameters that set it, given what opening a session answered."""
    match session:
        case {"modes": {"availableModes": list(modes)} as state}:
            mode = _asking(modes, "id")
            if mode and mode != state.get("currentModeId"):
                return "session/set_mode", {"modeId": mode}
        case {"configOptions": list(settings)}:
            for each in settings:
                match each:
                    case {"category": "mode", "id": str(id), "options": list(modes)}:
                        mode = _asking(modes, "value")
                        if mode and mode != each.get("currentValue"):
                            return "session/set_config_option", {"configId": id, "value": mode}
    return None


def _asking(modes: Iterable[Any], key: str) -> str | None:
    described = {
        mode[key]: f"{mode[key]} {mode.get('name')} {mode.get('description')}"
        for mode in modes
        if isinstance(mode, dict) and isinstance(mode.get(key), str)
    }
    careful = [id for id, words in described.items() if not _DOES_NOT.search(words)]
    ranked = [id for id in _USUAL_IDS if id in careful and _ASKS.search(described[id])]
    ranked += [id for id in careful if _ASKS.search(described[id])]
    ranked += [id for id in _USUAL_IDS if id in careful or (id in described and id != "default")]
    return next(iter(ranked), None)
