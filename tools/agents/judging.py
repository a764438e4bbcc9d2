"""What an agent's call would do, in the words and the classes of her own actions."""

import json
from dataclasses import dataclass
from pathlib import Path

from sonia_tui.config.languages import Language
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.agents.calls import Call, Clean
from sonia_tui.tools.agents.saying import sayable
from sonia_tui.tools.blotting.files import has_sensitive_name, own_secrets, real
from sonia_tui.tools.defining import brief, listed
from sonia_tui.tools.shell.policy.classify import Risk, classify
from sonia_tui.tools.shell.provider import pronounced, unfit

_NAMED_FILES = 3
_INPUT_CHARACTERS = 20_000


@dataclass(frozen=True)
class Judged:
    action: str  # "edit calc.py"
    arguments: dict[str, str]  # for the approval box
    risk: Risk
    refusal: str = ""  # why nobody is asked


def judged(call: Call, settings: Settings, language: Language, clean: Clean) -> Judged:
    command, paths = call.command, call.paths
    shown = {"action": call.text("title"), "command": command or "", "file": ", ".join(paths)}
    if call.folder != Path.cwd():
        shown["folder"] = str(call.folder)
    if call.input and command is None and not call.edits:
        shown["input"] = json.dumps(call.input, ensure_ascii=False)[:_INPUT_CHARACTERS]
    arguments = {name: clean(value) for name, value in shown.items() if value}
    if call.edits:
        arguments["diff"] = call.diff(clean)
    refusal = ""
    if call.runs and settings.cmd_mode == "off":
        refusal = tr_in(language, "shell.off")
    elif command is not None and (fault := unfit(command, language)):
        refusal = fault.spoken
    return Judged(_action(call, language, clean), arguments, _risk(call, settings), refusal)


def _action(call: Call, language: Language, clean: Clean) -> str:
    if call.command is not None:
        return tr_in(language, "shell.confirm", command=pronounced(clean(call.command), language))
    if call.changes_files and call.paths:
        names = [brief(clean(path)) for path in call.paths[:_NAMED_FILES]]
        if more := len(call.paths[_NAMED_FILES:]):
            names.append(tr_in(language, "storage.more", count=more))
        keys = {"delete": "agents.delete", "move": "agents.move"}
        key = keys.get(call.text("kind"), "agents.edit")
        return tr_in(language, key, files=listed(names, language))
    if title := sayable(clean(call.text("title"))):
        return tr_in(language, "agents.use", title=title)
    return tr_in(language, "agents.do_what_is_shown")


def _risk(call: Call, settings: Settings) -> Risk:
    own = own_secrets(settings.mcp_config)
    risks = [Risk.WRITE if call.changes_files else Risk.READ_ONLY]
    try:
        if call.command is not None:
            risks.append(classify(call.command, call.folder, (), own))
        elif call.runs:
            risks.append(Risk.OPAQUE)
        for path in (real(call.folder / Path(each).expanduser()) for each in call.paths):
            if has_sensitive_name(str(path)) or any(map(path.is_relative_to, own)):
                risks.append(Risk.SENSITIVE)
    except (OSError, ValueError, RuntimeError):  # a path that can be none
        risks.append(Risk.OPAQUE)
    return Risk.DESTRUCTIVE if call.text("kind") == "delete" else max(risks)
