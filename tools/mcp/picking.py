"""The part of a read's result that answers the question."""

import json
import re

from sonia_tui.config.languages import Language
from sonia_tui.tools.contract import ToolSpec
from sonia_tui.tools.mcp.failures import decoded
from sonia_tui.tools.mcp.wording import as_words, wording
from sonia_tui.tools.understanding.choosing import in_english, is_a_question, stems_of

_CHARACTERS = 20_000
_MOST_SECTIONS = 12  # more are a document or a listing, and no report
_STARRED = re.compile(r"^\* (.+)", re.M)
_SECTION = re.compile(r"^\S.*(?:\n[ \t]+.*)*", re.M)  # a line, with those indented below it


def answering_part(text: str, spec: ToolSpec, words: str, language: Language) -> str:
    """All of `text`, unless the question plainly singles some of it out."""
    starred = _STARRED.findall(text)  # as a list marks the one that is in use
    is_a_list = all(line.startswith(("* ", "  ")) for line in text.splitlines()[1:])
    if len(starred) == 1 and is_a_list and wording("current").search(words):
        return str(starred[0])
    if len(text) > _CHARACTERS or not is_a_question(words, language):
        return text
    # The tool's own words say what the whole result is about.
    subject = stems_of(f"{as_words(spec.name)} {spec.title} {spec.description}")
    wanted = stems_of(in_english(words, language)) - subject
    sections = _sections(text)
    counts = [len(wanted & stems_of(as_words(heading))) for heading, _ in sections]
    best = [body for (_, body), count in zip(sections, counts, strict=True) if count == max(counts)]
    has_content = any(not body.rstrip().endswith(":") for body in best)
    return "\n".join(best) if has_content and max(counts) else text


def _sections(text: str) -> list[tuple[str, str]]:
    """Each with its heading. None for a list of records, which must stay whole."""
    body = decoded(text)
    if isinstance(body, dict):
        plain = all(isinstance(value, str | int | float) for value in body.values())
        pairs = body.items() if plain else ()
        return [(key, json.dumps({key: value}, ensure_ascii=False)) for key, value in pairs]
    found = [(each.partition("\n")[0], each) for each in _SECTION.findall(text)]
    labels = [heading.partition(":")[0] for heading, _ in found if ":" in heading]
    is_records = len(set(labels)) < len(labels) or any(h.startswith(("{", "[")) for h, _ in found)
    return [] if is_records or len(found) > _MOST_SECTIONS else found
