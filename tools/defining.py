"""Shorthand for defining a tool and its results."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from sonia_tui.config import limits
from sonia_tui.config.languages import Language, abilities
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.contract import (
    Action,
    Arguments,
    Tool,
    ToolCall,
    ToolResult,
    ToolSpec,
    Trait,
    Turn,
)
from sonia_tui.tools.words import words_of

Item = TypeVar("Item")
Run = Callable[[Arguments, Language], ToolResult]
Prepare = Callable[[Arguments, Turn], Action]

SPOKEN_CHARACTERS = 200
LABEL = {"type": "string", "maxLength": 200}
FLAG = {"type": "boolean"}
NAMES = {"type": "array", "items": LABEL, "maxItems": 200}


def tool(
    name: str,
    description: str,
    prepare: Callable[[Arguments, Turn], Action | ToolResult],
    required: Sequence[str] = (),
    **properties: Mapping[str, object],
) -> Tool:
    # An unknown argument is an error: ignoring `minutes` beside `seconds` would set a wrong timer.
    schema = {"type": "object", "properties": properties, "additionalProperties": False}
    parameters = {**schema, "required": list(required)} if required else schema
    return Tool(ToolSpec(name, description, parameters), prepare)


def read_tool(
    name: str, description: str, run: Run, required: Sequence[str] = (),
    **properties: Mapping[str, object],
) -> Tool:  # fmt: skip
    """One that changes nothing, and so never asks."""
    return replace(tool(name, description, acting(run), required, **properties), risk="read")


def marked(tool: Tool, traits: Trait) -> Tool:
    return replace(tool, traits=tool.traits | traits)


def acting(run: Run, writes: bool = False) -> Prepare:
    """The `prepare` of a tool that never asks."""
    return lambda arguments, turn: Action(lambda: run(arguments, turn.language), writes)


def done(words: str, undo: Callable[[Language], str] | None = None) -> ToolResult:
    return ToolResult(True, words, words, undo=undo)


def failed(words: str, final: bool = False) -> ToolResult:
    return ToolResult(False, words, words, final)


def named(label: str, items: Iterable[Item], name: Callable[[Item], str]) -> list[Item]:
    """The items with exactly this name, or else those whose name has all its words."""
    wanted = words_of(label)
    known = [(item, words_of(name(item))) for item in items]
    exactly = [item for item, its in known if wanted == its]
    partly = [item for item, its in known if set(wanted) <= set(its)]
    return (exactly or partly) if wanted else []


def listed(parts: Sequence[str], language: Language) -> str:
    if len(parts) == 1:
        return parts[0]
    return tr_in(language, "toolbox.and", first=", ".join(parts[:-1]), last=parts[-1])


def brief(text: str, characters: int = SPOKEN_CHARACTERS) -> str:
    """The start of a text on one line, short enough to say."""
    line = " ".join(text.split())
    return line if len(line) <= characters else line[:characters].rstrip() + "…"


def both_ends(text: str, language: Language) -> str:
    """As much of a long text as the model is shown."""
    omitted = len(text) - limits.TOOL_OUTPUT_CHARACTERS_SHOWN
    if omitted <= 0:
        return text
    half = limits.TOOL_OUTPUT_CHARACTERS_SHOWN // 2
    return f"{text[:half]}\n{tr_in(language, 'toolbox.omitted', count=omitted)}\n{text[-half:]}"


def doing(call: ToolCall, language: Language) -> str:
    """As in "set the timer (eggs)", from the `[doing]` table of an ability's strings."""
    action = tr_in(language, "toolbox.use", tool=brief(call.name.replace("_", " ")))
    for ability in abilities():
        with suppress(KeyError, ValueError, OSError):
            action = tr_in(language, f"{ability}.doing.{call.name}")
            break
    texts = (call.arguments.get(name) for name in ("command", "label", "text", "title"))
    detail = next((text for text in texts if isinstance(text, str) and text.strip()), "")
    return f"{action} ({brief(detail)})" if detail else action
