"""What the language model is shown of the conversation, and which tools.

Each use has a cache of its own, whose start stays the same from turn to turn.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace

from sonia_tui.config.languages import Language, language_data, starting_with
from sonia_tui.config.prompts import system_prompt
from sonia_tui.config.settings import Settings, usual_language
from sonia_tui.engines.contract import EngineContext
from sonia_tui.engines.conversation import (
    Entry,
    last_user_line,
    names_called,
    without_old_fetched_text,
)
from sonia_tui.engines.llm.client import ChatModel
from sonia_tui.engines.llm.contract import LanguageModel, Prompt
from sonia_tui.engines.llm.messages import NO_WORDS
from sonia_tui.engines.serving.small_talk import recent_openings
from sonia_tui.tools.contract import Request, Tool, Turn
from sonia_tui.tools.defining import brief
from sonia_tui.tools.understanding.health.topics import is_referral
from sonia_tui.tools.understanding.relay import wrapped
from sonia_tui.tools.understanding.talk.patterns import says

_FICTION_ENTRIES = 21
_STORY_WORDS = 60
_SCHEMA_CHARACTERS = 1500
_NEXT_TURN = {"role": "user", "content": NO_WORDS}


def prompt_for(
    context: EngineContext, model: LanguageModel, entries: Sequence[Entry], note: str = ""
) -> Prompt:
    """Its start is in the usual language, whichever is spoken."""
    language, menu = usual_language(context.settings), context.toolbox.menu
    system = system_prompt(context.settings, language)
    shown = _only_talk(entries) if is_restricted(model) else _all_answered(entries)
    if not model.calls_tools:
        return Prompt(system, shown, note=note)
    shown = _as_relayed(without_old_fetched_text(shown, menu.fetching_tools()), menu.relayed())
    start, rules = menu.start(), language_data(language, "prompts")["tools"]
    system = "\n\n".join(filter(None, [system, rules, start.words]))
    return Prompt(system, shown, start.specs, start.spare, note)


def note_for(context: EngineContext, model: LanguageModel, request: Request, turn: Turn) -> str:
    """What the start of the prompt leaves out. The user's own prompt settles the language."""
    settings, earlier = context.settings, "".join(turn.earlier_words[-1:])
    offers = context.toolbox.menu.note(request, earlier) if model.calls_tools else ""
    may_stray = offers or turn.language != usual_language(settings)
    if may_stray and not settings.system_prompt_text:
        return f"{offers}\n{language_data(turn.language, 'prompts')['answer_in']}".strip()
    return offers


def makes_small_talk(language: Language) -> bool:
    """Whether a restricted model makes sense in it."""
    return bool(language_data(language, "prompts")["small_talk"]["suits_small_models"])


def talk_prompt(settings: Settings, entries: Sequence[Entry], language: Language) -> Prompt:
    """For a restricted model's small talk. The user's own prompt is used as it is."""
    system = system_prompt(settings, language)
    own = language_data(language, "prompts")["small_talk"]
    talk, use = _only_talk(entries, language), f"talking {language}"
    if settings.system_prompt_text:
        return Prompt(system, talk, use=use)
    examples = [(remark, reply) for remark, reply in own["examples"]]
    said = [reply for _, reply in examples] + [e.message["content"] for e in talk if e.free]
    # Such a sentence would not be let through, and writing it would delay the next.
    avoided = [*own["avoided_openings"], *recent_openings(said)]
    system = f"{system} {own['system']}"
    return Prompt(system, talk, examples=examples, avoided_openings=avoided, use=use)


def skill_prompt(settings: Settings, entries: Sequence[Entry], language: Language) -> Prompt:
    """For a restricted model that has just read a skill."""
    turn = _only_talk(entries)
    return Prompt(system_prompt(settings, language), turn[last_user_line(turn) :], use="skill")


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
    # With the next turn in place, what that would push out goes now, while nobody waits.
    coming = [*entries, Entry(entries[-1].id + 1 if entries else 0, _NEXT_TURN)]
    if not is_restricted(model):
        return [prompt_for(context, model, coming)]
    in_use = {language, *(entry.language for entry in _only_talk(entries))}
    talked = [each for each in starting_with(language) if makes_small_talk(each)]
    languages = [each for each in talked if each in in_use] or talked[:1]
    prompts = [talk_prompt(context.settings, coming, each) for each in languages]
    return [*prompts, prompt_for(context, model, coming)] if model.calls_tools else prompts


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


def _as_relayed(entries: Sequence[Entry], relayed: Mapping[str, Tool]) -> list[Entry]:
    """A note has only the gist of a tool, so a failure in this turn comes with the whole schema."""
    shown, asked_at = list(entries), last_user_line(entries)
    for at, entry in enumerate(entries[:-1] if relayed else ()):
        if tool := next((relayed[name] for name in names_called(entry) if name in relayed), None):
            calls, result = [*map(wrapped, entry.message["tool_calls"])], entries[at + 1]
            shown[at] = replace(entry, message={**entry.message, "tool_calls": calls})
            if at > asked_at and not result.ok:
                schema = brief(json.dumps(tool.spec.parameters), _SCHEMA_CHARACTERS)
                text = f"{result.message['content']}\nIts arguments: {schema}"
                shown[at + 1] = replace(result, message={**result.message, "content": text})
    return shown


def _only_talk(entries: Sequence[Entry], language: Language | None = None) -> list[Entry]:
    """The exchanges that it answered freely, and the present turn. It copies whatever it sees.

    Given a `language`, the exchanges in another are left out.
    """
    shown: list[Entry] = []
    turn: list[Entry] = []
    for entry in (entry for entry in entries if not entry.aside):
        if entry.message["role"] == "user":
            turn = [entry]
        elif entry.free:
            if not (language and turn and turn[0].language not in (None, language)):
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
