"""The sentences that are for the agent, or about it.

`name` is empty while no agent is set, and then only the plain wordings count.
"""

import re
import unicodedata
from functools import lru_cache

from sonia_tui.config.languages import Language, language_data
from sonia_tui.tools.words import folded, words_of

_OPENING_CHARACTERS = 200


def is_said(form: str, words: str, language: Language, name: str, means_it: bool) -> bool:
    """Whether the words, less their marks, are all of that form. With `means_it`, so does "it"."""
    line = " ".join(words_of(words[:_OPENING_CHARACTERS]))
    return bool(_pattern(form, language, name, means_it, r"{closer}$").match(line))


def starts_with(form: str, words: str, language: Language) -> bool:
    return bool(_pattern(form, language, "", False, r"\b").match(_opening(words)))


def handed_over(words: str, language: Language, name: str, means_it: bool) -> str | None:
    """What follows "ask the agent to", as it was written."""
    words = unicodedata.normalize("NFC", words).strip()
    found = _pattern("ask", language, name, means_it, r"\b(?!['’]s\b)").match(_opening(words))
    if not found:
        return None
    rest = re.sub(r"^[,:;.!?…]*(\s+|$)", "", words[found.end() :])
    joint = _pattern("joint", language, "", False, r"\b", opens=False).match(_opening(rest))
    return rest[joint.end() if joint else 0 :].lstrip(" ,:")


def _opening(words: str) -> str:
    """Its places are those of the words."""
    return folded(words[:_OPENING_CHARACTERS])


@lru_cache(maxsize=128)
def _pattern(
    form: str, language: Language, name: str, means_it: bool, end: str, opens: bool = True
) -> re.Pattern[str]:
    grammar = language_data(language, "grammar/agents")
    forms = [*grammar["forms"][form], *(grammar["of_it"].get(form, ()) if means_it else ())]
    others = [grammar["misheard"], re.escape(name)] if name else []
    agent = "|".join([grammar["agent"], *others])
    text = f"{grammar['opener'] if opens else ''}(?:{'|'.join(forms)}){end}"
    text = text.replace("{agent}", f"(?:{agent})").replace("{closer}", grammar["closer"])
    return re.compile(text.replace(" ", r"[\s,'’]+"))
