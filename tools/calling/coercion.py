"""Turns a value into the type that its schema wants, where the meaning is plain."""

import json
import math
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

Fits = Callable[[Any, Any], bool]
_NUMBER = re.compile(r"[+-]?(?:\d{1,30}(?:\.\d{0,30})?|\.\d{1,30})(?:[eE][+-]?\d{1,3})?", re.A)
_DEEPEST = 24
_STEPS = 20_000  # a schema that refers to itself can branch without end


class Coercion:
    """For one call. `fits` takes a value and a part of the `root` schema."""

    def __init__(self, root: Mapping[str, Any], fits: Fits) -> None:
        self._root, self._fits, self._steps = root, fits, 0

    def of(self, value: Any, schema: Any, depth: int = 0) -> Any:
        """A value that fits already, or has no plain reading, comes back as it was."""
        self._steps += 1
        is_spent = depth > _DEEPEST or self._steps > _STEPS
        if is_spent or not isinstance(schema, Mapping) or self._fits(value, schema):
            return value
        for part in [self._referred(schema), *schema.get("allOf", ())]:
            value = self.of(value, part, depth + 1)
        value = self._members(value, schema, depth + 1)
        if self._fits(value, schema):
            return value
        readings = list(self._readings(value, schema, depth + 1))
        # Failing that, the right type, so that the model is told of the limit that it broke.
        for wanted in (schema, {"type": schema["type"]} if "type" in schema else False):
            for each in readings:
                if self._fits(each, wanted):
                    return each
        return value

    def _referred(self, schema: Mapping[str, Any]) -> Any:
        start, *steps = str(schema.get("$ref", "")).split("/")
        target: Any = self._root if start == "#" else None
        for step in steps:
            key = step.replace("~1", "/").replace("~0", "~")
            target = target.get(key) if isinstance(target, Mapping) else None
        return target

    def _members(self, value: Any, schema: Mapping[str, Any], depth: int) -> Any:
        if isinstance(value, dict):
            known, other = schema.get("properties", {}), schema.get("additionalProperties")
            return {key: self.of(each, known.get(key, other), depth) for key, each in value.items()}
        if isinstance(value, list):
            items = schema.get("items")
            first = items if isinstance(items, list) else schema.get("prefixItems", [])
            return [
                self.of(each, first[at] if at < len(first) else items, depth)
                for at, each in enumerate(value)
            ]
        return value

    def _readings(self, value: Any, schema: Mapping[str, Any], depth: int) -> Iterator[Any]:
        """The nearest first: "3" is a number before it is a list of one."""
        if isinstance(value, str):
            choices = schema.get("enum", [schema.get("const")])
            said = value.strip().lower()
            alike = [each for each in choices if isinstance(each, str) and each.lower() == said]
            yield from alike if len(alike) == 1 else ()
            yield from (self._members(each, schema, depth) for each in _decoded(value.strip()))
        elif type(value) is int or (type(value) is float and math.isfinite(value)):
            yield str(value)
        for branch in [*schema.get("anyOf", ()), *schema.get("oneOf", ())]:
            yield self.of(value, branch, depth)
        kind = schema.get("type")
        wants_list = kind == "array" or (isinstance(kind, list) and "array" in kind)
        # A list that could not be read, or nothing at all, is not an item.
        is_item = not isinstance(value, str) or value.strip()[:1] not in ("", "[")
        if wants_list and is_item and value is not None and not isinstance(value, list):
            yield self._members([value], schema, depth)


def _decoded(text: str) -> Iterator[Any]:
    if text.lower() in ("true", "false"):
        yield text.lower() == "true"
    elif _NUMBER.fullmatch(text):
        whole, _, fraction = text.partition(".")
        if whole.lstrip("+-").isdigit() and not fraction.strip("0"):
            yield int(whole)  # exact, however long
        elif math.isfinite(number := float(text)):
            yield int(number) if number.is_integer() else number
    elif text.startswith(("[", "{")):
        try:  # Python's quotes are plain only where there are no others
            value = json.loads(text if '"' in text else text.replace("'", '"'))
            json.dumps(value, allow_nan=False)
        except (ValueError, RecursionError):
            return
        yield value
