"""Finds the forms of a language's dates.toml among words."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache

from sonia_tui.config.languages import Language, language_data
from sonia_tui.tools.reading.holidays import holiday_names, nations
from sonia_tui.tools.reading.meaning import Meaning, Standpoint
from sonia_tui.tools.reading.terms import terms_of
from sonia_tui.tools.reading.tokens import Token
from sonia_tui.tools.reading.when import Piece


def forms_in(tokens: Sequence[Token], text: str, standpoint: Standpoint) -> list[Piece]:
    """`tokens` are plain ones of `text`. At each place, the longest form counts."""
    terms = terms_of(tokens, text, standpoint.language)
    line = "".join(f"{term.word} " for term in terms)
    starts = [found.start() for found in re.finditer(r"\S+", line)]
    pieces, at = [], 0
    while at < len(terms):
        best: tuple[int, Piece] | None = None
        for form, kind in _forms(standpoint.language):
            found = form.match(line, starts[at])
            size = found[0].count(" ") if found else 0
            if found and size > (best[0] if best else 0):
                lengths = [term.seconds for term in terms[at : at + size] if term.seconds]
                groups = {name: words for name, words in found.groupdict().items() if words}
                start, end = terms[at].start, terms[at + size - 1].end
                role = "" if kind in ("sure", "weak") else kind
                with suppress(ValueError, OverflowError):
                    when = Meaning(groups, lengths, standpoint).when()
                    best = size, Piece(when, start, end, kind == "weak", role)
        pieces += [best[1]] if best else []
        at += best[0] if best else 1
    return pieces


@cache
def _forms(language: Language) -> list[tuple[re.Pattern[str], str]]:
    data = language_data(language, "dates")
    tables = data["words"] | {"holiday": holiday_names(language), "nation": nations(language)}
    macros = {
        name: "|".join(sorted(table, key=len, reverse=True)) for name, table in tables.items()
    } | data["macros"]

    def expanded(form: str) -> str:
        return re.sub(r"@(\w+)", lambda name: f"(?:{expanded(macros[name[1]])})", form)

    return [
        (re.compile(f"(?:{expanded(form)}) "), kind)
        for kind, forms in data["forms"].items()
        for form in forms
    ]
