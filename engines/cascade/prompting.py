"""What the language model is shown of the conversation, and which tools."""

from collections.abc import Sequence

from sonia_tui.config.languages import Language, language_data
from sonia_tui.config.prompts import system_prompt
from sonia_tui.config.settings import Settings, usual_language
from sonia_tui.engines.contract import EngineContext
from sonia_tui.engines.conversation import Entry, without_old_fetched_text
from sonia_tui.engines.llm.client import ChatModel
from sonia_tui.engines.llm.contract import LanguageModel, Prompt
from sonia_tui.engines.serving.small_talk import recent_openings
from sonia_tui.tools.understanding.health.topics import is_referral
from sonia_tui.tools.understanding.talk.patterns import says

_FICTION_ENTRIES = 21
_STORY_WORDS = 60


def prompt_for(
    context: EngineContext, model: LanguageModel, entries: Sequence[Entry], language: Language,
    words: str = "",
) -> Prompt:  # fmt: skip
    """`words` choose the servers' tools."""
    system = system_prompt(context.settings, language)
    shown = _only_talk(entries) if is_restricted(model) else _all_answered(entries)
    if not model.calls_tools:
        return Prompt(system, shown)
    toolbox = context.toolbox
    shown = without_old_fetched_text(shown, toolbox.menu.fetching_tools())
    system = f"{system}\n\n{toolbox.menu.prompt(language)}"
    return Prompt(system, shown, toolbox.menu.specs(words, language), toolbox.menu.spare_tools())


def talk_prompt(settings: Settings, entries: Sequence[Entry], language: Language) -> Prompt:
    """For a restricted model's small talk. The user's own prompt is used as it is."""
    system = system_prompt(settings, language)
    own = language_data(language, "prompts")["small_talk"]
    if settings.system_prompt_text:
        return Prompt(system, _only_talk(entries))
    examples = [(remark, reply) for remark, reply in own["examples"]]
    talk = _only_talk(entries)
    said = [reply for _, reply in examples] + [e.message["content"] for e in talk if e.free]
    # Such a sentence would not be let through, and writing it would delay the next.
    avoided = [*own["avoided_openings"], *recent_openings(said)]
    return Prompt(f"{system} {own['system']}", talk, examples=examples, avoided_openings=avoided)


def fiction_prompt(settings: Settings, entries: Sequence[Entry], language: Language) -> Prompt:
    """Shown more of the past, a restricted model would only remark on the request, or refuse it."""
    talk = _only_talk(entries)[-_FICTION_ENTRIES:]
    orders = [
        entry
        for entry in talk
        if entry.message["role"] == "user" and says("making_up", entry.message["content"], language)
    ]
    is_anew = says("once_more", talk[-1].message["content"], language) or talk[-1] in orders
    shown = talk[-1:] if not orders else orders[-1:] if is_anew else [orders[-1], *talk[-2:]]
    return Prompt(system_prompt(settings, language), shown, most_words=_STORY_WORDS, use="fiction")


def next_prompts(
    context: EngineContext, model: LanguageModel, entries: Sequence[Entry]
) -> list[Prompt]:
    """Those that the user's next turn may extend, the likeliest first."""
    spoken = (entry.language for entry in reversed(entries) if entry.language and not entry.aside)
    language = next(spoken, usual_language(context.settings))
    prompts = [talk_prompt(context.settings, entries, language)] if is_restricted(model) else []
    if model.calls_tools or not prompts:
        prompts.append(prompt_for(context, model, entries, language))
    return prompts


def is_restricted(model: LanguageModel) -> bool:
    return isinstance(model, ChatModel) and model.is_restricted


def _all_answered(entries: Sequence[Entry]) -> list[Entry]:
    shown: list[Entry] = []
    for entry in (entry for entry in entries if not entry.aside):
        if _leaves_unanswered(entry):
            # Joined to the next question, or pressed by it, the last would get an answer after all.
            while shown and shown[-1].message["role"] == "user":
                shown.pop()
        else:
            shown.append(entry)
    return shown


def _only_talk(entries: Sequence[Entry]) -> list[Entry]:
    """The exchanges that it answered freely, and the present turn. It copies whatever it sees."""
    shown: list[Entry] = []
    turn: list[Entry] = []
    for entry in (entry for entry in entries if not entry.aside):
        if entry.message["role"] == "user":
            turn = [entry]
        elif entry.free:
            shown += [*turn[:1], entry]
            turn = []
        elif turn and (entry.message["role"] == "tool" or entry.message.get("tool_calls")):
            turn.append(entry)
        else:
            turn = []
    return shown + turn


def _leaves_unanswered(entry: Entry) -> bool:
    """Whether it was stopped before any answer, or only says where to turn."""
    text = entry.message["content"]
    if not text:
        return entry.interrupted
    return entry.message["role"] == "assistant" and is_referral(text, entry.interrupted)
