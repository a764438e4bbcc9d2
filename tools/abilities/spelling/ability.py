"""Spells a word, which a word list must vouch for: the user may have typed it wrongly."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from sonia_tui.config.languages import Language
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.contract import Arguments, Tool, ToolCall, ToolResult
from sonia_tui.tools.defining import done, read_tool
from sonia_tui.tools.events import Source
from sonia_tui.tools.provider import Tier, ToolProvider
from sonia_tui.tools.reading import slots
from sonia_tui.tools.reading.said import Phrase, after_opening, grammar_words
from sonia_tui.tools.reading.sentences import first_call, follow_up_in

if TYPE_CHECKING:
    from spellchecker import SpellChecker

_LONGEST = 45
_WORD_LIST = "pyspellchecker"


class Spelling(ToolProvider):
    tier = Tier.EVERYDAY
    request_kind = "fact"

    def tools(self) -> list[Tool]:
        word = {"type": "string", "pattern": r"\S", "maxLength": _LONGEST}
        spell = read_tool("spell_word", "Spell a word.", self._spell, ["word"], word=word)
        return [replace(spell, offered=False, referents={"item": "word"})]

    def understand(self, words: str, language: Language) -> Sequence[ToolCall]:
        return first_call(self.name, words, language, word=_word)

    def follow_up(self, words: str, language: Language, earlier: ToolCall) -> Sequence[ToolCall]:
        openings = (after_opening(words, language, kind) for kind in ("more", "meant"))
        rest = next(filter(None, openings), None) if earlier.arguments else None
        return follow_up_in(self.name, rest, language, word=_word) if rest else []

    def _spell(self, arguments: Arguments, language: Language) -> ToolResult:
        word, known = arguments["word"], _word_list(language)
        if known and word in known:
            words = tr_in(language, "spelling.spelt", word=word, letters=_letters(word))
        elif known and (nearest := known.correction(word.lower())) not in (None, word.lower()):
            fields = {"word": word, "nearest": nearest, "letters": _letters(str(nearest))}
            words = tr_in(language, "spelling.nearest", **fields)
        else:
            return done(tr_in(language, "spelling.unknown", word=word, letters=_letters(word)))
        self.context.emit(Source("library", _WORD_LIST, words))
        return done(words)


def _word(phrase: Phrase) -> slots.Filled:
    is_one = len(phrase.text.split()) == 1 and len(phrase.text) <= _LONGEST
    is_a_pointer = phrase.text.lower() in grammar_words(phrase.language, "not_spelt")
    fits = is_one and phrase.text[0].isalpha() and not is_a_pointer
    return {"word": phrase.text} if fits else None


def _letters(word: str) -> str:
    return ", ".join(letter.upper() for letter in word if letter.isalnum())


@cache
def _word_list(language: Language) -> "SpellChecker | None":
    from spellchecker import SpellChecker

    return SpellChecker(language, distance=1) if language in SpellChecker.languages() else None
