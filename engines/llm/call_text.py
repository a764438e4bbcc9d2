"""Reads the calls in a piece of text, in the notations of many chat templates. Pure."""

import ast
import json
import re
import warnings
from collections.abc import Collection
from typing import Any

from sonia_tui.tools.contract import ToolCall

NAMESPACES = ("functions.", "function.", "default_api.", "tools.")
_NAME_KEYS = (
    "name", "tool", "tool_name", "toolName", "function", "function_name", "action",
    "recipient_name", "command", "method",
)  # fmt: skip
_ARGUMENT_KEYS = (
    "arguments", "parameters", "args", "params", "input", "tool_input", "action_input",
    "tool_args", "tool_arguments", "function_args", "kwargs",
)  # fmt: skip
_WRAPPERS = (
    "tool_calls", "tool_call", "function_call", "function_calls", "functionCall", "toolCalls",
    "tool_use", "tool_uses", "function", "tool", "action", "call", "calls",
)  # fmt: skip
_LABELS = ("id", "type", "index", "call_id", "tool_call_id", "thought", "reasoning")
_EVERYDAY_KEYS = ("command", "method", "input", "params")  # data has them as often as calls do
_CONSTANTS = {"true": True, "false": False, "null": None, "none": None}
_UNREADABLE = (ValueError, SyntaxError, TypeError, RecursionError, MemoryError)

_NAME = r"[A-Za-z_][\w.-]{0,99}"
_NAMED = re.compile(rf"""\b(?:{"|".join(_NAME_KEYS)})["']?\s*:\s*["']?([\w.-]*)(.?)""", re.S)
_CALL_KEY = re.compile(r"""\b(?:arguments|(?:tool|action)_input|(?:tool|function)_calls?)\b""")
_IN_TAG = re.compile(
    rf"""(?:<function[=:]|\bname=|\bto=|<(?:tool_|function_)?name>)\s*["']?({_NAME})"""
)
_TAG = re.compile(r"<[^<>]{1,200}(?:>|$)|\[[A-Z_]{4,20}\]|```\w*")
_PARAMETER = re.compile(
    r"""<(?:parameter|param|arg)(?:=|\s+name=)["']?([\w.-]+)[^<>]{0,80}>"""
    r"|<arg_key>([^<]{1,100})</arg_key>\s*<arg_value>"
)
_PARAMETER_END = re.compile(r"</(?:parameter|param|arg|arg_value|function|invoke)>")
_ELEMENT = re.compile(r"<([\w-]{1,60})>([^<]*)</\1>")
_ATTRIBUTE = re.compile(r"""\s([\w-]{1,60})=(?:"([^"]*)"|'([^']*)')""")


def calls_in_value(text: str, names: Collection[str], sure: bool = False) -> list[ToolCall] | None:
    """For JSON or Python. None: it is no call. With `sure`, the marks round it said that it is."""
    try:
        return _calls(_parsed(text), names, sure) or ([] if sure else None)
    except _UNREADABLE:
        return _broken(text, names, sure)


def calls_in_markup(text: str, names: Collection[str], closed: bool) -> list[ToolCall]:
    """For all from an opening mark to the end of its call."""
    bracket = re.search(r"[{(]|\[(?![A-Z_]{4,20}\])", text)
    parameter = _PARAMETER.search(text)
    first = min((each.start() for each in (bracket, parameter) if each), default=len(text))
    name = _name_in(text[:first], names)
    if bracket and bracket.start() == first and not re.search(r"<(parameters|input)>\s*<", text):
        end = max(map(text.rfind, ")]}")) + 1
        value = re.sub(r"\[/?[A-Z_]{4,20}\]$", "", text[first:end]) or text[first:]
        if not name:
            return calls_in_value(value, names, sure=True) or []
        return [call_with(name, value, names)]
    if not name:
        return []
    arguments = _parameters(text) if parameter else _elements(text, name)
    is_whole = arguments is not None and closed
    return [ToolCall(name, arguments or {}) if is_whole else ToolCall(name, {}, malformed=text)]


def call_with(name: str, arguments: str, names: Collection[str]) -> ToolCall:
    """`arguments` is an object, or Python's keywords, with its brackets."""
    name = _plain(name, names)
    try:
        if arguments.startswith("("):
            return _call(name, _parsed(f"f{arguments}")["arguments"], arguments)
        value = _parsed(arguments)
        own = [call for call in _calls(value, names, sure=False) if call.name == name]
        return own[0] if own else _call(name, value, arguments)
    except _UNREADABLE:
        return ToolCall(name, {}, malformed=arguments)


def _parsed(text: str) -> Any:
    try:
        value = json.loads(text, strict=False)
    except ValueError:
        text = re.sub(r'<escape>|<\|"\|>|[“”]', '"', text).strip()
        with warnings.catch_warnings(action="ignore"):  # of odd escapes, onto the user's screen
            value = _literal(ast.parse(f"({text})", mode="eval").body)
    json.dumps(value, allow_nan=False)  # refuses what no tool could be sent
    return value


def _literal(node: ast.expr | None) -> Any:
    """Nothing is evaluated. A call becomes the object that JSON would have for it."""
    match node:
        case ast.Call(func=ast.Name(id="print"), args=[inner]):
            return _literal(inner)
        case ast.Call():
            name = ast.unparse(node.func).removesuffix(".call")
            given = {each.arg: _literal(each.value) for each in node.keywords}
            if len(node.args) == 1 and not given and isinstance(node.args[0], ast.Dict):
                return {"name": name, "arguments": _literal(node.args[0])}
            is_named = not node.args and None not in given
            return {"name": name, "arguments": given if is_named else ast.unparse(node)}
        case ast.Dict():
            keys = (key.id if isinstance(key, ast.Name) else _literal(key) for key in node.keys)
            return dict(zip(map(str, keys), map(_literal, node.values), strict=True))
        case ast.List() | ast.Tuple():
            return [_literal(each) for each in node.elts]
        case ast.Name() if node.id.lower() in _CONSTANTS:
            return _CONSTANTS[node.id.lower()]
        case None:
            raise ValueError("an unpacked dictionary")
    return ast.literal_eval(node)


def _calls(value: Any, names: Collection[str], sure: bool) -> list[ToolCall]:
    if isinstance(value, list):
        return [call for each in value for call in _calls(each, names, sure)]
    if not isinstance(value, dict):
        return []
    for wrapper in _WRAPPERS:
        says_so = wrapper.lower().endswith(("call", "calls"))
        if calls := _calls(value.get(wrapper), names, sure or says_so):
            return calls
    name_key = next((key for key in _NAME_KEYS if isinstance(value.get(key), str)), None)
    if name_key is None:
        is_keyed = value.keys() <= set(names) and all(isinstance(v, dict) for v in value.values())
        return [ToolCall(name, given) for name, given in value.items()] if is_keyed else []
    name = _plain(value[name_key], names)
    key = next((key for key in _ARGUMENT_KEYS if key in value), None)
    rest = {k: v for k, v in value.items() if k not in (name_key, key, *_LABELS)}
    given = value[key] if key else rest
    if not re.fullmatch(_NAME, name) or _is_schema(given):
        return []
    if sure or name in names:
        is_listing = not sure and not key and "description" in rest
        return [] if is_listing else [_call(name, given, json.dumps(given))]
    call = _call(name, given, json.dumps(given))
    is_shaped = key and not rest and key not in _EVERYDAY_KEYS and name_key not in _EVERYDAY_KEYS
    return [call] if is_shaped and (call.malformed is None or key == "action_input") else []


def _is_schema(value: Any) -> bool:
    return isinstance(value, dict) and value.get("type") == "object" and "properties" in value


def _call(name: str, given: Any, source: str) -> ToolCall:
    if isinstance(given, str) and given.strip().startswith("{"):
        try:
            given = _parsed(given)
        except _UNREADABLE:
            return ToolCall(name, {}, malformed=given)
    if given in (None, "", []):
        return ToolCall(name, {})
    return (
        ToolCall(name, given) if isinstance(given, dict) else ToolCall(name, {}, malformed=source)
    )


def _broken(text: str, names: Collection[str], sure: bool) -> list[ToolCall] | None:
    sure = sure or bool(_CALL_KEY.search(text))
    for found in _NAMED.finditer(text):
        name, is_cut = _plain(found[1], names), not found[2]
        if name in names or (sure and name and not is_cut):
            return [ToolCall(name, {}, malformed=text)]
        sure = sure or (is_cut and any(each.startswith(name) for each in names))
    first = re.match(rf"""[\s\[{{"']*(?:print\()?({_NAME})""", text)
    if first and (name := _plain(first[1], names)) in names:
        return [ToolCall(name, {}, malformed=text)]
    return [] if sure else None


def _plain(name: str, names: Collection[str]) -> str:
    name = name.strip().removesuffix(".call")
    for namespace in () if name in names else NAMESPACES:
        name = name.removeprefix(namespace)
    return name.lower() if name not in names and name.lower() in names else name


def _name_in(head: str, names: Collection[str]) -> str:
    if found := _IN_TAG.search(head):
        return _plain(found[1], names)
    if (found := re.match(rf"<({_NAME})", head)) and found[1] in names:
        return found[1]
    words = [_plain(word, names) for word in re.findall(_NAME, _TAG.sub(" ", head))]
    words = [word for word in words if word not in ("function", "call", "json", "print")]
    return next((word for word in words if word in names), words[0] if len(words) == 1 else "")


def _parameters(text: str) -> dict[str, Any] | None:
    """None if the last one was cut off."""
    found = list(_PARAMETER.finditer(text))
    ends = [each.start() for each in found[1:]] + [len(text)]
    values = [_PARAMETER_END.split(text[a.end() : b]) for a, b in zip(found, ends, strict=True)]
    if len(values[-1]) == 1:
        return None
    return {a[1] or a[2]: _typed(value[0]) for a, value in zip(found, values, strict=True)}


def _elements(text: str, name: str) -> dict[str, Any]:
    pairs = [(key, a or b) for key, a, b in _ATTRIBUTE.findall(text)] + _ELEMENT.findall(text)
    own = (name, *_WRAPPERS, *_ARGUMENT_KEYS)
    return {key: _typed(value) for key, value in pairs if value.strip() != name and key not in own}


def _typed(text: str) -> Any:
    """Markup has only text. It is read as JSON where that loses nothing, so "1.10" stays."""
    text = text.strip()
    try:
        value = json.loads(text)
        is_exact = json.dumps(value, allow_nan=False) == text
    except _UNREADABLE:
        return text
    return value if is_exact or isinstance(value, list | dict) else text
