"""A conversion, in any wording."""

from dataclasses import replace

from sonia_tui.config.languages import Language
from sonia_tui.tools.abilities.conversions import wording
from sonia_tui.tools.contract import ToolCall
from sonia_tui.tools.provider.reader import Reader, Reading, is_bare, reading
from sonia_tui.tools.reading.accounting import known_to
from sonia_tui.tools.reading.wording import Wording


class ConversionReader(Reader):
    def read(self, intent: str, words: Wording) -> Reading:
        arguments = wording.measures_among(words.said.text, words.language)
        if not arguments or ("to" not in arguments and words.has("asks_for_unit")):
            return Reading([ToolCall(intent, {})], unread="conversions.unread")
        found = reading(intent, "" if "to" in arguments else "unit", **arguments)
        return replace(found, used=known_to(words, wording.vocabulary(words.language)))

    def amend(self, call: ToolCall, words: Wording, before: Wording) -> Reading | None:
        if not is_bare(words, most=3):
            return None
        said = wording.measures_among(words.said.text, words.language)
        if said and (said["amount"] != 1 or words.numbers() or words.has("an_amount")):
            given = dict(said)
        elif words.numbers():
            given = dict(wording.bare_amount(words.said.text, words.language))
        else:
            given = {"to": said["from"]} if said and "to" not in said else {}
        arguments = {**call.arguments, **given}
        if "to" not in given and arguments.get("to") == arguments["from"]:  # the other way round
            arguments["to"] = call.arguments["from"]
        if not given or arguments.get("to") in (None, arguments["from"]):
            return None
        used = known_to(words, wording.vocabulary(words.language))
        return replace(reading(call.name, **arguments), used=used)

    def described(self, call: ToolCall, language: Language) -> str:
        return wording.described(call.arguments, language)
