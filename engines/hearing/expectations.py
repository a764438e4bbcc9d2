"""What the conversation and the settings lead her to expect of the next words."""

from functools import partial

from sonia_tui.config.languages import Language
from sonia_tui.config.settings import Settings
from sonia_tui.engines.contract import EngineContext
from sonia_tui.engines.speech.language import language_of
from sonia_tui.engines.speech.name_calls import (
    find_call,
    holds_name,
    without_misheard_name,
    without_name_at_edge,
)
from sonia_tui.engines.speech.recognisers.expecting import Expected


def last_language(context: EngineContext) -> Language:
    if context.settings.language != "auto":
        return context.settings.language
    entries = reversed(context.conversation.recent)
    spoken = (entry.language for entry in entries if entry.language and not entry.aside)
    return next(spoken, context.settings.locale)


def typed_language(context: EngineContext, text: str) -> Language:
    last = last_language(context)
    return language_of(text, last) if context.settings.language == "auto" else last


def expected_by(context: EngineContext) -> Expected:
    return Expected(
        last_language(context),
        partial(is_request, context),
        _name_to_mind(context.settings),
        is_asked=context.toolbox.approvals.is_waiting,
    )


def is_request(
    context: EngineContext, words: str, language: Language, in_any: bool = False
) -> bool:
    """By the grammars alone, which no model is part of."""
    found = context.toolbox.providers.understand(words, language)
    return found is not None and (in_any or found[1] == language)


def without_name(
    context: EngineContext, words: str, language: Language, was_called: bool, called_for: str = ""
) -> str:
    """After a call, any talk before it goes too. In the name mode, the name alone is no words."""
    if not (name := _name_to_mind(context.settings)):
        return words
    call = find_call(
        words, name, language, partial(is_request, context, language=language, in_any=True)
    )
    if was_called and not holds_name(words, name):
        return without_misheard_name(words, called_for)
    if not call:
        return without_name_at_edge(words, name) if was_called else words
    request = call.request if was_called else f"{call.earlier.strip()} {call.request}".strip()
    return request if request or context.settings.listen_mode == "name" else words


def _name_to_mind(settings: Settings) -> str:
    """With the microphone open to all, her usual name is only a courtesy that the grammars know."""
    return settings.name if settings.listen_mode == "name" or settings.name != Settings.name else ""
