"""What the language model is shown of the conversation, and which tools."""

from collections.abc import Sequence

from sonia_tui.config.prompts import system_prompt
from sonia_tui.config.strings import Language
from sonia_tui.engines._host import without_old_fetched_text
from sonia_tui.engines.contract import EngineContext
from sonia_tui.engines.conversation import Entry
from sonia_tui.engines.llm.contract import LanguageModel, Prompt
from sonia_tui.engines.speech.language import usual_language
from sonia_tui.tools.health.topics import is_referral


def prompt_for(
    context: EngineContext, model: LanguageModel, entries: Sequence[Entry], language: Language = "",
    words: str = "",
) -> Prompt:  # fmt: skip
    """With no `language`, in that of the user's last turn. `words` choose the servers' tools."""
    spoken = (entry.language for entry in reversed(entries) if entry.language and not entry.aside)
    language = language or next(spoken, usual_language(context.settings))
    system, for_model = system_prompt(context.settings, language), list[Entry]()
    for entry in (entry for entry in entries if not entry.aside):
        if _leaves_unanswered(entry):
            # Joined to the next question, or pressed by it, the last would get an answer after all.
            while for_model and for_model[-1].message["role"] == "user":
                for_model.pop()
        else:
            for_model.append(entry)
    if not model.calls_tools:
        return Prompt(system, for_model)
    toolbox = context.toolbox
    for_model = without_old_fetched_text(for_model, toolbox.fetching_tools())
    system = f"{system}\n\n{toolbox.prompt(language)}"
    return Prompt(system, for_model, toolbox.specs(words, language), toolbox.spare_tools())


def _leaves_unanswered(entry: Entry) -> bool:
    """Whether it was stopped before any answer, or only says where to turn."""
    text = entry.message["content"]
    if not text:
        return entry.interrupted
    return entry.message["role"] == "assistant" and is_referral(text, entry.interrupted)
