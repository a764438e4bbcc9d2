"""A server's answer, short and plain enough to say."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from sonia_tui.config.languages import Language
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.mcp.failures import decoded
from sonia_tui.tools.mcp.wording import as_words

DIGEST_CHARACTERS = 300
_READ_CHARACTERS = 4000
_DEEPEST = 6
_UNSAID = re.compile(
    r"\b(id|uuid|sha|url|etag|cursor|token|secret|password|api key)$|^(ok|success)$"
)
_WRAPPERS = ("result", "results", "data", "items", "content", "text", "value")
_HINT = re.compile(r"^[ \t]*\(use .*$|^[-=#*`|+ \t]+", re.M)  # git's advice; rules and bullets
_HASH = re.compile(r"\b([0-9a-f]{7})[0-9a-f]{33}\b")


def digest(text: str, language: Language, characters: int = DIGEST_CHARACTERS) -> str:
    """Empty if the answer holds nothing."""
    body = decoded(text)
    if body is text and text.lstrip().startswith("{"):  # one object in each part of the result
        body = [decoded(part) for part in re.split(r"(?<=\})\n(?=\{)", text)]
    said = ", ".join(islice(_phrases(body, language, 0), characters))
    said = _HASH.sub(r"\1", " ".join(said.split()))
    if len(said) <= characters:
        return said
    # Whole words only: half of a key would no longer be recognised and hidden.
    return said[: characters + 1].rpartition(" ")[0].rstrip(",;:") + "…"


def _phrases(value: Any, language: Language, depth: int) -> Iterator[str]:
    if depth > _DEEPEST:
        return
    if isinstance(value, dict):
        for key, member in value.items():
            name = as_words(key[:100])
            if _UNSAID.search(name) and len(value) > 1:
                continue
            phrases = _phrases(member, language, depth + 1)
            if first := next(phrases, ""):
                yield first if name in _WRAPPERS else f"{name}: {first}"
                yield from phrases
    elif isinstance(value, list):
        for member in value:
            yield from _phrases(member, language, depth + 1)
    elif isinstance(value, bool):
        yield tr_in(language, "mcp.yes" if value else "mcp.no")
    elif value not in (None, "null"):
        plain = _HINT.sub("", str(value)[:_READ_CHARACTERS])
        lines = filter(None, map(str.strip, plain.split("\n")))
        if text := " ".join(each if each[-1] in ".,:;!?" else f"{each};" for each in lines):
            yield text.removesuffix(";")
