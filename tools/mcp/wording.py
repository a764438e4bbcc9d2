"""The words by which results and the names of tools are read, in every language at once."""

import re
from functools import cache

from sonia_tui.config.languages import LANGUAGES, language_data


@cache
def wording(kind: str) -> re.Pattern[str]:
    """A key of results.toml."""
    choices = (c for each in LANGUAGES for c in language_data(each, "results")[kind].splitlines())
    return re.compile(rf"(?:\b|(?=n't))(?:{'|'.join(choices)})(?:(?!\w)|(?<=\W))", re.I)


def as_words(name: str) -> str:
    return re.sub(r"[_.-]+|(?<=[a-z])(?=[A-Z])", " ", name).lower().strip()


def only_reads(tool: str) -> bool:
    """Going by its name, so this may choose words but never skip an approval."""
    words = as_words(tool)
    read, write = wording("reads").search(words), wording("writes").search(words)
    if not (read and write):
        return bool(read)
    # In "get_commit" and "list_pull_requests" the second verb is a noun; in "list_add" it is not.
    is_joined = re.search(r"\b(and|or)\b", words)
    is_verb_first = words[read.start() :].startswith(("get ", "show ", "search ", "read "))
    return read.start() < write.start() and not is_joined and (is_verb_first or words[-1] == "s")
