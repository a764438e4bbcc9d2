"""What the model reads first: its role, and the few tools that it may call itself."""

import re

from sonia_tui.config.prompts import role_prompt
from sonia_tui.config.strings import tr
from sonia_tui.engines.contract import EngineContext
from sonia_tui.engines.duplex.voicechat.tool_format import tool_list, tools_prompt
from sonia_tui.engines.events import Notice
from sonia_tui.tools.contract import ToolSpec
from sonia_tui.tools.skills.provider import READ_SKILL

RELIABLE_TOOLS = 5
GREETING = "Open the conversation yourself, with a short greeting."
_MANNER = "Talk as people do aloud, and do not say the same thing twice."
_NO_TOOLS = (
    "You have no tools. The app around you does what it can of such requests, so never say that "
    "you have set, sent or changed anything."
)
_TOOL_LIST = re.compile(r"<AVAILABLE_TOOLS>.*?</AVAILABLE_TOOLS>", re.DOTALL)


def whole_prompt(context: EngineContext) -> str:
    settings, specs = context.settings, offered_tools(context)
    role = role_prompt(settings)
    if _TOOL_LIST.search(role):  # the user's own has a place for the tools
        return _TOOL_LIST.sub(lambda _: tool_list(specs), role)
    if not settings.system_prompt_text:
        role = f"{role} {_MANNER}" if specs else f"{role} {_MANNER} {_NO_TOOLS}"
    parts = (
        f"{role} {GREETING}" if settings.greet else role,
        context.toolbox.skills.overview() if any(s.name == READ_SKILL for s in specs) else "",
        tools_prompt(specs) if specs else "",
    )
    return "\n\n".join(filter(None, parts))


def offered_tools(context: EngineContext) -> list[ToolSpec]:
    return _specs(context, _wanted(context))[:RELIABLE_TOOLS]


def report_left_out(context: EngineContext) -> None:
    wanted = _wanted(context)
    names = [spec.name for spec in _specs(context, wanted)]
    if unknown := [name for name in wanted if name not in names]:
        context.emit(Notice("warning", tr("voicechat.unknown_tools", names=", ".join(unknown))))
    if len(names) > RELIABLE_TOOLS:
        offered = ", ".join(names[:RELIABLE_TOOLS])
        text = tr("voicechat.many_tools", count=len(names), reliable=RELIABLE_TOOLS, names=offered)
        context.emit(Notice("info", text))


def _wanted(context: EngineContext) -> list[str]:
    named = context.settings.voicechat_tools.replace(",", " ").split()
    found = (name if context.toolbox.providers.tool(name) else name.lower() for name in named)
    return list(dict.fromkeys(found)) or context.toolbox.menu.added_tools()


def _specs(context: EngineContext, names: list[str]) -> list[ToolSpec]:
    return [
        tool.spec
        for name in names
        if (tool := context.toolbox.providers.tool(name)) and tool.offered
    ]
