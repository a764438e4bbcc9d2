"""A country's capital, population, currency and languages."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sonia_tui.config.languages import Language, alternatives, language_data
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.contract import Arguments, Tool, ToolCall, ToolResult, Trait
from sonia_tui.tools.defining import done, listed, read_tool
from sonia_tui.tools.events import Source
from sonia_tui.tools.provider import Tier, ToolProvider
from sonia_tui.tools.words import words_of

_PUBLISHERS = {
    "capital": "GeoNames", "population": "GeoNames",
    "currency": "Unicode CLDR", "language": "Unicode CLDR",
}  # fmt: skip
_LONGEST_WORDS = 25
_TEXT = {"type": "string"}


class Countries(ToolProvider):
    tier = Tier.EVERYDAY
    request_kind = "fact"

    def tools(self) -> list[Tool]:
        look_up = read_tool(
            "look_up_country", "A fact about a country, by its two-letter code.",
            self._look_up, ["country", "fact"], country=_TEXT, fact=_TEXT,
        )  # fmt: skip
        return [replace(look_up, offered=False, foretell=_answer, traits=Trait.USERS_OWN)]

    def understand(self, words: str, language: Language) -> Sequence[ToolCall]:
        """Any other word may change the question, as "former" and "in 1900" do."""
        said, data = words_of(words), language_data(language, "grammar/countries")
        asked = [fact for fact in _PUBLISHERS if set(said) & set(alternatives(data["cues"][fact]))]
        for fact in asked if len(said) <= _LONGEST_WORDS else ():
            spare = {*alternatives(data["filler"]), *alternatives(data["cues"][fact])}
            if code := _only_country(said, spare | {*alternatives(data["with"][fact])}, language):
                return [ToolCall("look_up_country", {"country": code, "fact": fact})]
        return ()

    def _look_up(self, arguments: Arguments, language: Language) -> ToolResult:
        if not (answer := _answer(arguments, language)):
            return done(tr_in(language, "talk.unknown"))
        self.context.emit(Source("library", _PUBLISHERS[arguments["fact"]], answer))
        return done(answer)


def _only_country(said: Sequence[str], spare: set[str], language: Language) -> str:
    """The code of the country whose name has all the words that are not spare."""
    from sonia_tui.tools.abilities.countries import gazetteer  # Babel would delay Ready

    own = [at for at, word in enumerate(said) if word not in spare]
    starts, ends = (range(own[0] + 1), range(len(said), own[-1], -1)) if own else ((), ())
    names = (" ".join(said[start:end]) for start in starts for end in ends)
    return next(filter(None, map(gazetteer.codes_by_name(language).get, names)), "")


def _answer(arguments: Arguments, language: Language) -> str:
    """Empty where the data has none, as for the capital of Antarctica."""
    from babel.numbers import format_compact_decimal, format_decimal

    from sonia_tui.tools.abilities.countries import gazetteer

    code, fact = arguments["country"], arguments["fact"]
    data = language_data(language, "grammar/countries")
    country = gazetteer.country_name(code, language)
    if re.search(data["takes_article"], country):
        country = data["with_article"].format(country=country)
    if fact == "capital" and code in data["several_capitals"]:
        return str(data["several_capitals"][code])
    if fact == "population":
        about = float(f"{gazetteer.population(code):.2g}")  # it is a few years old
        figure = format_compact_decimal(
            about, format_type="long", locale=language, fraction_digits=1
        )
        values = [figure if about >= 10**6 else format_decimal(about, locale=language)]
        values = values if about else []
    else:
        read = {"capital": gazetteer.capital, "currency": gazetteer.currencies}
        values = read.get(fact, gazetteer.languages)(code, language)
    key = f"countries.{fact}_several" if len(values) > 1 else f"countries.{fact}"
    return tr_in(language, key, country=country, value=listed(values, language)) if values else ""
