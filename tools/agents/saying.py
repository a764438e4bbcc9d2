"""What is said of an agent's text: its questions and a short end, and never code."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

from sonia_tui.config.languages import Language
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.defining import brief

END_CHARACTERS = 240
_END_SENTENCES, _QUESTIONS = 2, 3
_READ_CHARACTERS = 20_000
_PARSER = MarkdownIt("commonmark").enable("table")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
_NAME = re.compile(r"[\w./-]{1,40}(\(\))?")
_CODE = re.compile(
    r"[{}=<>|\\$]|\w\([^)]|\w\[|;$|&&|::|^\s*(def|class|import|return|from \S+ import|const|fn) "
    r"|^[-+@]|\s--?[a-z]|\S{60}"
)


def short_end(markdown: str, language: Language) -> str:
    """Empty if it has no prose."""
    sentences = list(_sentences(markdown, language))
    questions = [at for at, each in enumerate(sentences) if each.endswith("?")][-_QUESTIONS:]
    end: list[int] = []
    for at in reversed(range(len(sentences))[-_END_SENTENCES:]):
        if end and sum(len(sentences[each]) for each in (at, *end)) > END_CHARACTERS:
            break
        end.append(at)
    return " ".join(brief(sentences[at], END_CHARACTERS) for at in sorted({*questions, *end}))


def sayable(title: str) -> str:
    """A step's or a call's title, unless it is code."""
    return "" if _CODE.search(title) or "`" in title else brief(title, 120).rstrip(".")


def _sentences(markdown: str, language: Language) -> Iterator[str]:
    before, after = markdown[:-_READ_CHARACTERS], markdown[-_READ_CHARACTERS:]
    tokens = _PARSER.parse("```\n" * (before.count("```") % 2) + after)
    stand_in = tr_in(language, "agents.code")
    for opening, token in zip(tokens, tokens[1:], strict=False):  # noqa: RUF007
        if opening.type == "paragraph_open":
            text = "".join(_words(part, stand_in) for part in token.children or ())
            lines = " ".join(line for line in text.split("\n") if not _is_code_line(line))
            for sentence in map(str.strip, _SENTENCE_END.split(lines)):
                is_prose = any(map(str.isalpha, sentence)) and not _CODE.search(sentence)
                if is_prose and sentence.rstrip(".:") != stand_in:
                    yield sentence if sentence[-1] in ".!?" else f"{sentence.rstrip(':')}."


def _is_code_line(line: str) -> bool:
    return bool(_CODE.search(line)) and not _SENTENCE_END.search(line)


def _words(part: Token, stand_in: str) -> str:
    if part.type == "code_inline":
        return part.content.removesuffix("()") if _NAME.fullmatch(part.content) else stand_in
    return part.content if part.type == "text" else "\n" if part.type.endswith("break") else ""
