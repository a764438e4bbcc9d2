"""Answers about text that was piped in. It is only ever quoted: no reader of requests sees it."""

from sonia_tui.config.languages import Language
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.blotting.secrets import blotted
from sonia_tui.tools.defining import brief
from sonia_tui.tools.events import Source
from sonia_tui.tools.knowledge.first_error import first_error
from sonia_tui.tools.knowledge.given_text import answer_from, document_of, told_failure
from sonia_tui.tools.provider.context import ProviderContext
from sonia_tui.tools.reading.wording import is_said

_PROSE_WORDS = 8  # in an average line


def about_piped(
    text: str, words: str, language: Language, context: ProviderContext
) -> tuple[str, Source | None]:
    """What she says, and what that rests on."""
    text, title = blotted(text, context.settings), tr_in(language, "knowledge.piped.title")
    lines = [line for line in text.splitlines() if line.strip()]
    is_open = is_said("knowledge", "asking_what_it_is", words, language)
    asks_why = is_said("knowledge", "asking_what_failed", words, language)
    if (is_open or asks_why) and (failure := first_error(text)):
        return told_failure(failure, title, language)
    if asks_why:
        return tr_in(language, "knowledge.piped.no_error"), None
    is_prose = len(text.split()) >= _PROSE_WORDS * len(lines)
    document = document_of(title, text, is_prose=is_prose)
    if is_open and document.blocks:
        first = brief(document.blocks[0].text)
        said = tr_in(language, "knowledge.piped.opening", lines=len(lines), first=first)
        return said, Source("document", title, first)
    if answer := answer_from(document, words, language, context.host):
        return tr_in(language, "knowledge.piped.quote", quote=answer.words), answer.source
    return tr_in(language, "knowledge.piped.unknown"), None
