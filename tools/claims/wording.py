"""The patterns of claims.toml and errands.toml, and text in the form that they are written for."""

import re
from collections.abc import Iterable
from functools import cache

from sonia_tui.config.languages import LANGUAGES, language_data

_MARKS = re.compile(r"[,;!?…—–()]|[.:](?!\w)|(?<!\S)-(?!\S)")
_ELIDED = re.compile(r"(?<=\w)'(?!(?:s|t|m|d|ve|ll|re)\b)(?=\w)")
_UNSPOKEN = re.compile(r"[^\w\s,;!?…—–().:'§-]|(?<![^\W_])_|_(?![^\W_])")
_KEY = re.compile(r"\{([a-z]+)\}")
_VERB_FORMS = ("past", "doing", "future", "base")
_SAME_MARK = {";": ",", "—": ",", "–": ",", "-": ",", "(": ",", ")": ",", "…": "."}


def plain(text: str) -> str:
    """Lower case, with no markup, and with spaces round marks and after an elision."""
    text = _UNSPOKEN.sub("", text.lower().replace("’", "'"))
    text = _MARKS.sub(lambda mark: f" {_SAME_MARK.get(mark[0], mark[0])} ", text)
    return " ".join(_ELIDED.sub("' ", text).split())


class Wording:
    """One language's. Its words are not mixed with another's, where "i" and "a" differ."""

    def __init__(self, language: str) -> None:
        data = language_data(language, "claims")
        verbs, things = data["verbs"], data["things"]
        words = data["words"] | language_data(language, "errands")
        self._parts = {key: _any([text]) for key, text in words.items()}
        self._parts["thing"] = _any(things.values())
        for form in _VERB_FORMS:
            self._parts[form] = _any(each.get(form, "") for each in verbs.values())
        self._compiled: dict[str, re.Pattern[str]] = {}
        self.forms = {key: self._compile(_any([text])) for key, text in data["forms"].items()}
        self.things = {key: self._compile(_any([text])) for key, text in things.items()}
        self.plain = {key: self._compile(_any([each["plain"]])) for key, each in verbs.items()}
        self.tools = {key: self._compile(_any([each["tools"]])) for key, each in verbs.items()}
        self.sorts = {
            key: self._compile(_any(each.get(form, "") for form in _VERB_FORMS))
            for key, each in verbs.items()
        }

    def __getitem__(self, template: str) -> re.Pattern[str]:
        """For a key such as "hedge", or a pattern with keys in braces."""
        if template not in self._compiled:
            source = f"{{{template}}}" if template.isalpha() else template
            self._compiled[template] = self._compile(source)
        return self._compiled[template]

    def _compile(self, source: str) -> re.Pattern[str]:
        while (filled := _KEY.sub(lambda key: self._parts[key[1]], source)) != source:
            source = filled
        return re.compile(rf"(?<![\w-])(?:{source})(?!\w|'t|-\w)")


def _any(texts: Iterable[str]) -> str:
    return f"(?:{'|'.join(choice for text in texts for choice in text.splitlines()) or '(?!)'})"


@cache
def wordings() -> tuple[Wording, ...]:
    return tuple(map(Wording, LANGUAGES))


def holds(key: str, text: str) -> bool:
    """In any language."""
    return any(each[key].search(text) for each in wordings())


def topics_in(text: str) -> frozenset[str]:
    return frozenset(k for each in wordings() for k, its in each.things.items() if its.search(text))
