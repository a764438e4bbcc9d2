"""A reply's thread: serves the request, or lets the model write, call and write again."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from sonia_tui.config import limits
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.strings import tr_in
from sonia_tui.engines.cascade.message import acts_unseen, may_advise, speak_message, talk
from sonia_tui.engines.cascade.prompting import is_restricted, note_for, prompt_for
from sonia_tui.engines.cascade.reply import Reply
from sonia_tui.engines.cascade.restricted import RestrictedReply
from sonia_tui.engines.contract import EngineContext
from sonia_tui.engines.conversation import Entry, unanswered_words
from sonia_tui.engines.events import Notice
from sonia_tui.engines.llm.client import ChatModel
from sonia_tui.engines.llm.contract import LanguageModel
from sonia_tui.engines.llm.filling import Filler
from sonia_tui.engines.llm.judges import tool_gate
from sonia_tui.engines.serving.server import SURE
from sonia_tui.tools.calling.account import closing_words
from sonia_tui.tools.contract import Request
from sonia_tui.tools.skills.provider import READ_SKILL


def answer(reply: Reply, entries: Sequence[Entry]) -> None:
    """`entries` is the conversation as it will be with this turn in it."""
    context, turn = reply.context, reply.turn
    request = Request("chat", turn.language, turn.words)
    try:
        if entries[-1].message["role"] == "user":
            before = unanswered_words(entries[-2:-1])
            request = context.toolbox.understand_patiently(turn.words, turn.language, before)
        if _is_for_the_model(reply, request):  # then nothing of ours is asked or done
            unserved = "" if request.calls or request.waiting else request.reply
            request = replace(request, calls=(), waiting=(), missing="", reply=unserved)
        turn.language = request.language
        context.post(partial(reply.understood, request))
        _serve(reply, request, entries)
    except SoniaError as error:
        if reply.wait_for_commit():
            context.emit(Notice("error", str(error), can_retry=True))
            reply.say(request.reply if request.health_topic else "")
    finally:
        context.post(reply.finish)


def _serve(reply: Reply, request: Request, entries: Sequence[Entry]) -> None:
    if _is_for_the_model(reply, request):
        _converse(reply, request, entries)
        return
    reply.obey(request)
    if request.calls and request.rest and not (reply.is_cancelled or reply.turn.halted):
        conversation = reply.context.conversation
        rest = Entry(conversation.next_id, {"role": "user", "content": request.rest})
        _converse(reply, replace(request, words=request.rest), (*conversation.recent, rest))


def _is_for_the_model(reply: Reply, request: Request) -> bool:
    if request.kind == "health":
        return may_advise(reply) and not request.calls
    if request.briefing:
        return not (request.calls or request.reply) or _takes_passages(reply.parts.model)
    if not (request.is_open and (request.calls or request.reply)):
        return not (request.calls or request.reply)
    model, toolbox = reply.parts.model, reply.context.toolbox
    has_means = request.kind != "unavailable" or toolbox.menu.has_open_tools()
    return bool(model and (acts_unseen(reply) or (model.calls_tools and has_means)))


def _takes_passages(model: LanguageModel | None) -> bool:
    return bool(model and model.calls_tools and not is_restricted(model))


def _converse(reply: Reply, request: Request, entries: Sequence[Entry]) -> None:
    context, turn, loaded = reply.context, reply.turn, reply.parts.model
    if not (loaded and loaded.may_speculate) and not reply.wait_for_commit():
        return
    model = reply.parts.require_model()
    if isinstance(model, ChatModel):
        model.meet_for_a_turn(turn.cancellation)
    turn.model_is_small = isinstance(model, Filler) and model.is_small
    if isinstance(model, Filler) and _is_to_fill_in(context, model, request):
        if not request.tool and not reply.wait_for_commit():  # reading a skill is a call
            return
        if whole := reply.fill_in(request, lambda: model):
            reply.obey(whole)
            return
        entries = context.conversation.recent
    if isinstance(model, ChatModel) and model.is_restricted:
        restricted = RestrictedReply(context, model, request, turn, entries, reply.note_token)
        if not restricted.may_call:
            talk(reply, restricted)
            return
        request = replace(request, reply=restricted.fixed_words())
    elif request.briefing and _takes_passages(model):
        if not reply.wait_to_call():
            return
        reply.call_all([request.briefing])
        entries = context.conversation.recent
    _take_rounds(reply, model, request, entries)


def _is_to_fill_in(context: EngineContext, model: LanguageModel, request: Request) -> bool:
    """A restricted model does better with one schema than with a note and the relay."""
    if not (context.settings.llm_tools and (request.tool or request.skill)):
        return False
    if not model.calls_tools:
        return True
    is_relayed = not request.tool or request.tool.spec.name in context.toolbox.menu.relayed()
    return is_restricted(model) and is_relayed


def _take_rounds(
    reply: Reply, model: LanguageModel, request: Request, entries: Sequence[Entry]
) -> None:
    context, turn, is_held = reply.context, reply.turn, is_restricted(model)
    # With no call, whatever it says of a door or a bank is made up.
    is_muted = request.kind == "unavailable" and request.sureness >= SURE and not acts_unseen(reply)
    note = note_for(context, model, request, turn)
    for rounds in range(limits.TOOL_ROUNDS + 1):
        prompt = prompt_for(context, model, entries, note)
        calls = speak_message(reply, model, prompt, request, is_held or (is_muted and not rounds))
        if not calls or not reply.wait_to_call():
            return
        if rounds == limits.TOOL_ROUNDS:
            reply.say(tr_in(turn.language, "cascade.too_many_rounds"))
            return
        results = reply.call_all(calls, tool_gate(context.settings, model))
        if reply.is_cancelled or any(result.final for result in results):
            reply.say(closing_words(results, turn))
            return
        if is_held and calls[-1].name != READ_SKILL and all(each.ok for each in results):
            reply.say(reply.outcome_of(results))
            return
        entries = context.conversation.recent
