"""Reads a typed line as a message or a /command."""

import re

from sonia_tui.config import limits
from sonia_tui.config.errors import UsageError
from sonia_tui.config.strings import tr
from sonia_tui.engines import commands
from sonia_tui.engines.events import Notice

_COMMAND = re.compile(r"/[^\W\d_]+(\s|$)")  # a line that starts with a path is a message
_CHECKPOINT = re.compile(r"#?\d{1,18}")
_WATCH = re.compile(
    r"""(?:(?:-n|--every)[ =]?(?P<every>\d{1,7})\s+
    |--until[ =](?:(?P<mark>["'])(?P<quoted>.{1,200}?)(?P=mark)|(?P<word>[^\s"']{1,200}))\s+){0,2}
    (?P<command>[^\s-].*)""",
    re.VERBOSE | re.DOTALL,
)


def command_in(line: str) -> str:
    """Its name, if the line is written as a /command."""
    return found[0].strip()[1:].lower() if (found := _COMMAND.match(line.strip())) else ""


def read_line(line: str) -> commands.Command | Notice | None:
    """None for a blank line. Raises UsageError."""
    if len(line) > limits.TYPED_MESSAGE_CHARACTERS:
        raise UsageError(tr("session.too_long", limit=limits.TYPED_MESSAGE_CHARACTERS))
    text = line.strip()
    if not _COMMAND.match(text):
        return commands.Say(text) if text else None
    name, *arguments = text.split()
    rest = text[len(name) :].strip()
    match name.lower(), arguments:
        case "/run", [_, *_]:
            return commands.Run(rest)
        case "/watch", [_, *_] if watch := _WATCH.fullmatch(rest):
            match = watch["quoted"] or watch["word"] or ""
            return commands.Watch(watch["command"], int(watch["every"] or 5), match)
        case "/mcp", [word] if word.lower() == "reload":
            return commands.ReloadServers()
        case "/approve" | "/deny" | "/always" as verdict, [] | [_]:
            return commands.Decide(verdict != "/deny", rest or None, verdict == "/always")
        case "/agent", _:
            return commands.AskAgent(rest)
        case "/cancel", [task]:
            return commands.Cancel(task)
        case "/rewind", [checkpoint] if _CHECKPOINT.fullmatch(checkpoint):
            return commands.Rewind(int(checkpoint.lstrip("#")))
        case "/source", []:
            return commands.ShowSources()
        case "/source", [checkpoint] if _CHECKPOINT.fullmatch(checkpoint):
            return commands.ShowSources(int(checkpoint.lstrip("#")))
        case "/clear", []:
            return commands.Clear()
        case "/clear", [word] if word.lower() == "traces":
            return commands.Clear(traces=True)
        case "/undo", []:
            return commands.Undo()
        case "/retry", []:
            return commands.Retry()
        case "/over", []:
            return commands.EndTurn()
        case "/stop", []:
            return commands.Stop()
        case "/mute" | "/unmute" as switch, []:
            return commands.Mute(switch == "/mute")
        case "/help", _:
            return Notice("info", tr("session.help"))
    raise UsageError(f"{tr('session.bad_command', line=text[:60])}\n{tr('session.help')}")
