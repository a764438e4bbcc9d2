"""A small model's answer to a question about the world, where it can be believed.

docs/talk.md has the calibration.
"""

import re
from collections.abc import Callable, Generator
from contextlib import closing

from sonia_tui.config.languages import Language, language_data
from sonia_tui.engines.conversation import Entry
from sonia_tui.engines.llm.contract import Prompt, Token
from sonia_tui.tools.reading.wording import patterns_of
from sonia_tui.tools.understanding.talk.patterns import content_words, says, stem, without_lead_in
from sonia_tui.tools.words import words_of

# The least probability of any word of the answer that is not in the question.
SURE = 0.73
_LONGEST_QUESTION = 25  # words
_NAME = re.compile(r"[A-Z]\w*(?: (?:of (?:the )?)?[A-Z]\w*)*")

Ask = Callable[[Prompt], Generator[Token, None, None]]


def recollection(question: str, language: Language, ask: Ask) -> str:
    """Empty unless it is sure of each word, and gives the same answer when asked another way."""
    data = language_data(language, "prompts")["recollection"]
    if not (data["is_believed"] and is_settled(question, language)):
        return ""
    asked = [Entry(0, {"role": "user", "content": question})]
    known = {stem(word) for word in words_of(question)}

    def answer(examples: list[list[str]], least: float) -> tuple[str, set[str]]:
        shown, use = [(q, a) for q, a in examples], f"recalling after {len(examples)}"
        prompt = Prompt(data["system"], asked, examples=shown, use=use)
        with closing(ask(prompt)) as tokens:
            text = _sure_sentence(tokens, known, language, least)
        return text, {stem(word) for word in content_words(text, language)} - known

    text, news = answer(data["examples"], SURE)
    lacks_a_figure = not any(says("figure", word, language) for word in news)
    if not news or (lacks_a_figure and says("wants_a_figure", question, language)):
        return ""
    if says("wants_a_doer", question, language) and not _names_a_doer(text, news, language):
        return ""
    if says("presuming", question, language) and _names_repeated(text, known, language) > 1:
        return ""  # it dates any deed that it is told of, whoever did it
    _, again = answer([], 0)
    return text if again and (news <= again or again <= news) else ""


def is_settled(question: str, language: Language) -> bool:
    """Whether it has one short answer, the same for everyone and at any time."""
    line = without_lead_in(question, language)
    found = patterns_of("talk", language, "closed")[0].match(line)
    if not found or len(line.split()) > _LONGEST_QUESTION:
        return False
    plain = patterns_of("talk", language, "impersonal")[0].sub("", found["it"])
    return not says("unsettled", plain, language)


def _names_a_doer(text: str, news: set[str], language: Language) -> bool:
    """Not knowing who played a part, it writes that the part played itself."""
    opening = content_words(text, language)[0]
    return stem(opening) in news or says("before_the_doer", text, language)


def _names_repeated(text: str, known: set[str], language: Language) -> int:
    names = (content_words(name, language) for name in _NAME.findall(text))
    return sum(any(stem(word) in known for word in name) for name in names)


def _sure_sentence(
    tokens: Generator[Token, None, None], known: set[str], language: Language, least: float
) -> str:
    """It stops at the first doubtful word, so that "I don't know" comes quickly."""
    text, odds = "", list[float]()

    def has_doubt(whole_words: str) -> bool:
        return any(
            min(odds[word.start() : word.end()]) < least
            for word in re.finditer(r"[^\W_]+", whole_words)
            if any(stem(each) not in known for each in content_words(word[0], language))
        )

    for token in tokens:
        if re.search(r"\w{3}[.!][\"”]?$", text) and token.text[:1].isspace():
            break
        if text.endswith(",") and says("aside", token.text, language):
            text = f"{text[:-1]}."  # what it adds unasked is where it errs
            break
        text, odds = text + token.text, odds + [token.probability] * len(token.text)
        if has_doubt(re.sub(r"[^\W_]+$", "", text)):
            return ""
    is_whole = re.search(r"[.!][\"”]?$", text.strip())
    return " ".join(text.split()) if is_whole and not says("hedging", text, language) else ""
