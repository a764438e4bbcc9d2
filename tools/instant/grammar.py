"""Matches a whole utterance against one language's sentences, and builds the call."""

import re
import tomllib
import unicodedata
from importlib.resources import files
from typing import Any

from hassil import Intents, RecognizeResult, recognize_all
from hassil.models import MatchEntity

from sonia_tui.config.strings import LANGUAGES, Language
from sonia_tui.tools.builtin.clock import spoken_duration
from sonia_tui.tools.contract import ToolCall
from sonia_tui.tools.instant.durations import DURATION, Durations
from sonia_tui.tools.instant.tokens import Token, respelt, spells, tokens_of

LONGEST_CHARACTERS = 1_000
LABEL_WORDS = 4
TASK_CHARACTERS = 200
_LEADING_MARKS = re.compile(r"^[,.:;!?…]*\s*(?:[-—–:]\s+)?")
_QUOTED = re.compile(r"""["“«'‘]([^"“”«»]*)["”»'’]""")


def load_grammars() -> dict[Language, "Grammar"]:
    return {language: Grammar(language) for language in LANGUAGES}


class Grammar:
    """The file's layout is explained at the top of en.toml."""

    def __init__(self, language: Language) -> None:
        source = files("sonia_tui.tools.instant") / f"{language}.toml"
        data = tomllib.loads(source.read_text(encoding="utf-8"))
        self._language = language
        self._spellings: dict[str, str] = data["spellings"]
        self._places: dict[str, int] = data["places"]
        self._words = {name: text.split("|") for name, text in data["words"].items()}
        self._durations = Durations(language, data["durations"])
        wildcards = ("label", "which", "task", "text", "dictated", "statement", "about", "index")
        self._intents = Intents.from_dict(
            {
                "language": language,
                "intents": {name: {"data": groups} for name, groups in data["tools"].items()},
                "expansion_rules": {**data["rules"], "duration": DURATION},
                "lists": {name: {"wildcard": True} for name in wildcards},
            }
        )
        # hassil parses and indexes a sentence on first use.
        for intent in self._intents.intents.values():
            for sentence in (each for group in intent.data for each in group.sentences):
                sentence.get_required_clauses(self._intents.expansion_rules)

    def match(self, utterance: str) -> ToolCall | None:
        if len(utterance) > LONGEST_CHARACTERS:
            return None
        text = unicodedata.normalize("NFC", utterance)
        tokens, closing = self._without_courtesies(respelt(tokens_of(text), self._spellings))
        tokens = self._durations.marked(tokens)
        words = " ".join(token.word for token in tokens)
        if any(f" {phrase} " in f" {words} " for phrase in self._words["retractions"]):
            return None
        text = text[: self._end_of_request(text, tokens, closing)]
        results = sorted(recognize_all(words, self._intents), key=_wildcard_length)
        calls = (self._call(result, tokens, text) for result in results)
        return next(filter(None, calls), None)

    def _without_courtesies(self, tokens: list[Token]) -> tuple[list[Token], list[Token]]:
        """The request, and the courtesies that came after it."""
        openers = [phrase.split() for phrase in self._words["openers"]]
        closers = [phrase.split() for phrase in self._words["closers"]]
        while sizes := [len(each) for each in openers if spells(tokens[: len(each)], each)]:
            tokens = tokens[max(sizes) :]
        request = tokens
        while sizes := [len(each) for each in closers if spells(request[-len(each) :], each)]:
            request = request[: -max(sizes)]
        return [token for token in request if token.word != "please"], tokens[len(request) :]

    def _end_of_request(self, text: str, request: list[Token], closing: list[Token]) -> int:
        """A note can end in "call Sonia": only a pause or a final "please" sets a courtesy off."""
        for before, token in zip([*request[-1:], *closing], closing, strict=False):
            if token.word == "please" or re.search("[,.!?]", text[before.end : token.start]):
                return token.start
        return len(text)

    def _call(self, result: RecognizeResult, tokens: list[Token], text: str) -> ToolCall | None:
        arguments: dict[str, Any] = dict(result.intent_data.slots)
        fixed = set(range(len(tokens)))
        for slot in (entity for entity in result.entities_list if entity.is_wildcard):
            span = _span(slot, tokens)
            if span is None or (filled := self._fill(slot.name, span, tokens, text)) is None:
                return None
            arguments |= filled
            fixed -= set(span)
        if lengths := [tokens[at].seconds for at in fixed if tokens[at].word == DURATION]:
            arguments = {"seconds": lengths[0], **arguments}
        return ToolCall(result.intent.name, arguments)

    def _fill(
        self, slot: str, span: range, tokens: list[Token], text: str
    ) -> dict[str, Any] | None:
        """The argument that a wildcard's words make, or None if they cannot be one."""
        if slot in ("label", "which", "about"):
            while len(span) > 1 and tokens[span.start].word in self._words["articles"]:
                span = span[1:]
        own = tokens[span.start : span.stop]
        words = [token.word for token in own]
        if slot == "index":
            number = self._places.get(" ".join(words)) or self._durations.number(" ".join(words))
            return {"index": int(number)} if number and number == int(number) else None
        if slot == "which" and words == [DURATION]:
            return {"label": spoken_duration(own[0].seconds or 0, self._language)}
        if not self._is_content(words):
            return None
        if slot in ("label", "which", "about"):
            phrase = text[own[0].start : own[-1].end]
            if slot == "about":
                return {"text": phrase}
            # With no verb before it, only one word: "Tom wants timer for 5 minutes" is no request.
            fits = len(words) <= (LABEL_WORDS if span.start else 1)
            return {"label": phrase} if fits and self._is_label(words, phrase) else None
        end = tokens[span.stop].start if span.stop < len(tokens) else len(text)
        return self._free_text(slot, words, text[tokens[span.start - 1].end : end])

    def _free_text(self, slot: str, words: list[str], said: str) -> dict[str, Any] | None:
        text = _trimmed(said)
        if slot == "task":
            fits = len(text) <= TASK_CHARACTERS and not self._is_quantity(words[0])
            return {"label": text.rstrip("?!")} if fits else None
        if slot == "dictated" and not said.startswith((",", ":", ".")):
            return None
        return None if slot == "statement" and text.endswith("?") else {"text": text}

    def _is_label(self, words: list[str], phrase: str) -> bool:
        return not (
            re.search(r"[,.;!?]", phrase)
            or len(phrase) > TASK_CHARACTERS
            or {DURATION, *self._words["never_in_labels"]}.intersection(words)
            or self._is_quantity(words[0])
        )

    def _is_quantity(self, word: str) -> bool:
        return not word[0].isalpha() or self._durations.number(word) is not None

    def _is_content(self, words: list[str]) -> bool:
        """Not just "that", nor something with a second request in it."""
        joined = f" {' '.join(words)} "
        if any(f" {phrase} " in joined for phrase in self._words["second_requests"]):
            return False
        return not set(words) <= {*self._words["empty"], *self._words["articles"]}


def _wildcard_length(result: RecognizeResult) -> int:
    return sum(len(slot.value.strip()) for slot in result.entities_list if slot.is_wildcard)


def _span(slot: MatchEntity, tokens: list[Token]) -> range | None:
    """The wildcard's tokens. hassil can end one inside a word, and that is no match."""
    assert slot.text_span
    words = slot.value.split()
    before = " ".join(token.word for token in tokens)[: slot.text_span[0]]
    start = len(before.split())
    span = range(start, start + len(words))
    return span if spells(tokens[span.start : span.stop], words) else None


def _trimmed(said: str) -> str:
    """The user's own wording, less the marks that set it off from the request."""
    text = _LEADING_MARKS.sub("", said).strip().rstrip(".,;: ")
    quoted = _QUOTED.fullmatch(text)
    return quoted[1].rstrip(".") if quoted else text
