"""Applies a list of a language's own rules: a pattern, and what to put in its place."""

import re
from collections.abc import Callable
from functools import partial

from sonia_tui.engines.speech.spoken.lexicon import Lexicon
from sonia_tui.engines.speech.spoken.numbers import Numbers

_FIELD = re.compile(r"( ?)\{(\d)((?::\w+)*)\}")
_DIGIT = re.compile(r"\d")


class Rules:
    def __init__(self, lexicon: Lexicon, numbers: Numbers, name: str) -> None:
        self._months = lexicon.months
        self._readers: dict[str, Callable[[str], str]] = {
            **{k: partial(numbers.spelt, kind=k) for k in lexicon.data["numbers"]["rule_sets"]},
            "digits": numbers.digits,
            "dotted": numbers.dotted,
            "fraction": numbers.fraction,
            "part": numbers.part,
            "plural": numbers.plural,
            "month": self._month,
            "weekday": partial(_in_full, names=lexicon.weekdays),
            "bare": lambda number: re.sub(r"\D", "", number).lstrip("0") or "0",
        }
        self._rules = [
            (lexicon.compile(pattern), partial(self._filled, template))
            for pattern, template in lexicon.data[name]
        ]

    def __call__(self, text: str) -> str:
        for pattern, fill in self._rules:
            if not _DIGIT.search(text):
                break
            text = pattern.sub(fill, text)
        return text

    def _filled(self, template: str, found: re.Match[str]) -> str:
        def field(wanted: re.Match[str]) -> str:
            text = found[int(wanted[2])] or ""
            for reader in wanted[3].split(":")[1:] if text else ():
                text = self._readers[reader](text)
            return text and wanted[1] + text

        return _FIELD.sub(field, template)

    def _month(self, written: str) -> str:
        """From its number or its first letters."""
        if written.isdecimal():
            return self._months[int(written) - 1]
        return _in_full(written, self._months)


def _in_full(short: str, names: list[str]) -> str:
    start = short.rstrip(".").lower()
    return next((name for name in names if name.lower().startswith(start)), short)
