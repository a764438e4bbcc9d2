"""Every action of the interface, and the keys that the user gave it."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Literal, NamedTuple

from textual.keys import Keys, format_key, key_to_character

from sonia_tui.config.strings import tr

Place = Literal["anywhere", "conversation", "tasks"]


class Action(NamedTuple):
    keys: str
    place: Place = "anywhere"


# No Alt, which macOS keeps for accents, and no Ctrl+B or Ctrl+A, which tmux and screen take.
ACTIONS = {
    "mute": Action("ctrl+t"),
    "stop": Action("escape"),
    "retry": Action("ctrl+r"),
    "approve": Action("ctrl+y"),
    "deny": Action("ctrl+n"),
    "always": Action("f6"),
    "tasks": Action("ctrl+x"),
    "browse": Action("ctrl+g"),
    "search": Action("ctrl+f"),
    "source": Action("f4"),
    "undo": Action("ctrl+z"),
    "clear": Action("f8"),
    "export": Action("ctrl+s"),
    "models": Action("f3"),
    "settings": Action("f2,ctrl+o"),
    "palette": Action("ctrl+p"),
    "help": Action("f1"),
    "quit": Action("ctrl+q"),
    "rewind": Action("r", "conversation"),
    "copy": Action("c", "conversation"),
    "fold": Action("enter,space", "conversation"),
    "cancel": Action("x,delete", "tasks"),
}
SESSION_COMMANDS = (
    "approve", "deny", "cancel", "rewind", "clear", "undo", "retry", "over", "stop", "mute",
    "unmute", "run", "watch", "agent", "always",
)  # fmt: skip
INTERFACE_COMMANDS = (
    "search",
    "source",
    "export",
    "models",
    "settings",
    "help",
    "quit",
    "lists",
    "notes",
    "mcp",
    "times",
)
_ARGUMENTS = {
    "cancel": " ID", "rewind": " N", "export": " [FILE]", "search": " […]", "run": " COMMAND",
    "watch": " COMMAND", "source": " [N]", "agent": " […]",
}  # fmt: skip
# Help comes first, so that a stray Tab and Enter approve nothing.
USAGE = {
    name: _ARGUMENTS.get(name, "")
    for name in sorted(SESSION_COMMANDS + INTERFACE_COMMANDS, key=lambda n: (n != "help", n))
}

# Terminals send Ctrl+H, I and M as Backspace, Tab and Enter.
_RESERVED = {"ctrl+c", "ctrl+h", "ctrl+i", "ctrl+m", "tab", "shift+tab", "up", "down"}
_RESERVED |= {"left", "right", "home", "end", "pageup", "pagedown"}
_TYPING = {"enter", "backspace", "delete"}
_MODIFIERS = re.compile(r"^((ctrl|alt|shift|super)\+)+")


class Keymap:
    """A wrong entry keeps its default keys, and is described in `problems`."""

    def __init__(self, chosen: Mapping[str, str]) -> None:
        self.problems: list[str] = []
        self._keys = {id: _split(action.keys) for id, action in ACTIONS.items()}
        changed = []
        for id, text in chosen.items():
            if problem := _problem(id, _split(text)):
                self.problems.append(problem)
            else:
                self._keys[id] = _split(text)
                changed.append(id)
        while clash := next(filter(None, map(self._clash, changed)), None):
            id, key, other = clash
            self.problems.append(tr("keys.taken", id=id, key=key, other=other))
            self._keys[id] = _split(ACTIONS[id].keys)
            changed.remove(id)

    def action_for(self, key: str, place: Place) -> str | None:
        found = (id for id, keys in self._keys.items() if key in keys or _typed(key) in keys)
        return next((id for id in found if ACTIONS[id].place in (place, "anywhere")), None)

    def label(self, id: str) -> str:
        return _label(self._keys[id][0])

    def labels(self, id: str) -> str:
        return " ".join(map(_label, self._keys[id]))

    def _clash(self, id: str) -> tuple[str, str, str] | None:
        for other, keys in self._keys.items():
            places = {ACTIONS[id].place, ACTIONS[other].place}
            shared = [key for key in self._keys[id] if key in keys]
            if other != id and shared and (len(places) == 1 or "anywhere" in places):
                return id, shared[0], other
        return None


def _split(text: str) -> list[str]:
    keys = (key.strip() for key in text.split(","))
    return [key if len(key) == 1 else key.lower() for key in keys]


def _typed(key: str) -> str | None:
    character = key_to_character(key)
    return character if character and character.isprintable() else None


def _problem(id: str, keys: list[str]) -> str | None:
    if id not in ACTIONS:
        nearest = get_close_matches(id.lower(), ACTIONS, n=1, cutoff=0)[0]
        return tr("keys.unknown_action", id=id, nearest=nearest)
    for key in keys:
        if not (_typed(bare := _MODIFIERS.sub("", key)) or bare in {known.value for known in Keys}):
            return tr("keys.unknown_key", id=id, key=key)
        types = key in _TYPING or _typed(key)
        if key in _RESERVED or (types and ACTIONS[id].place == "anywhere"):
            return tr("keys.reserved", id=id, key=key)
    return None


def _label(key: str) -> str:
    if re.fullmatch(r"f\d+", key):
        return key.upper()
    return key.replace("ctrl+", "^") if "+" in key else format_key(key).replace("⏎", "enter")
