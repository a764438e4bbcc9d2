"""Speaks one message of the model's as it is written, behind the guards on what it may say."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from sonia_tui.config.errors import SoniaError
from sonia_tui.engines.background import in_background
from sonia_tui.engines.cascade.prompting import next_prompts
from sonia_tui.engines.cascade.reply import Reply
from sonia_tui.engines.cascade.restricted import RestrictedReply
from sonia_tui.engines.contract import EngineContext
from sonia_tui.engines.conversation import Entry
from sonia_tui.engines.events import Notice
from sonia_tui.engines.llm.client import ChatModel
from sonia_tui.engines.llm.contract import CutShort, LanguageModel, Prompt, ReplyPart, Retract, Text
from sonia_tui.engines.llm.roles import without_roles
from sonia_tui.engines.llm.written import without_written_calls
from sonia_tui.engines.serving.truth import backdrop_of, deeds_in, what_happened, without_advice
from sonia_tui.engines.speaking.speech import Keep, Speech
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.contract import Request, ToolCall

if TYPE_CHECKING:
    from sonia_tui.tools.claims.guard import ClaimGuard


def may_advise(reply: Reply) -> bool:
    """On health: only a model on the user's own server that is known to be large."""
    model, is_theirs = reply.parts.model, bool(reply.context.settings.llm_base_url)
    return is_theirs and isinstance(model, ChatModel) and model.is_large


def acts_unseen(reply: Reply) -> bool:
    """Pi's own tools do things of which no call comes back."""
    return reply.context.settings.llm_via_pi and reply.context.settings.pi_tools


def talk(reply: Reply, restricted: RestrictedReply) -> None:
    speech: Speech | None = None
    try:
        for part in restricted.parts():
            if isinstance(part, Retract):
                if speech:
                    speech.abandon()
                speech = None
            elif part.delta and not reply.is_cancelled:
                reply.source = restricted.source
                speech = speech or reply.new_speech()
                speech.keep = Keep.FREE if restricted.is_free else Keep.LINE
                speech.write(part.delta)
    except SoniaError:
        if speech:
            speech.abandon()
        raise
    if speech:
        speech.end().over.wait()


def speak_message(
    reply: Reply, model: LanguageModel, prompt: Prompt, request: Request, is_muted: bool
) -> list[ToolCall]:
    """To its end. Returns the calls that came with it."""
    toolbox, turn = reply.context.toolbox, reply.turn
    speech: Speech | None = None
    said: list[str] = []
    calls: list[ToolCall] = []
    warnings: list[Notice] = []
    guard = _guard(reply, prompt, request)

    def speak(text: str) -> None:
        nonlocal speech
        if text and not is_muted:
            speech = speech or reply.new_speech()
            speech.write(text)
            said.append(text)

    def written() -> Iterator[ReplyPart]:
        for part in model.reply(prompt, turn.cancellation):
            if isinstance(part, CutShort):
                warnings.append(Notice("warning", part.why))
            else:
                yield part

    names = [spec.name for spec in (*toolbox.menu.specs(), *prompt.tools)]
    parts = without_written_calls(without_roles(written()), names)
    if not may_advise(reply):
        parts = without_advice(parts, turn, prompt.entries, toolbox)
    try:
        for part in parts:
            if isinstance(part, ToolCall):
                calls.append(toolbox.menu.meant_by(part))
            elif isinstance(part, Text):
                reply.note_token()
                speak(part.delta if acts_unseen(reply) else guard.push(part.delta))
            elif isinstance(part, Retract):
                if speech:
                    speech.abandon()
                speech, guard = None, _guard(reply, prompt, request)
                said.clear()
    except SoniaError:
        if speech:  # half an answer would stand between the question and its retry
            speech.abandon()
        if not (is_muted and request.kind == "unavailable"):
            raise
    speak(guard.flush())
    was_dropped = not model.calls_tools and bool(calls)
    calls = [] if was_dropped else calls
    if not calls and not reply.is_cancelled and (guard.caught or was_dropped or not speech):
        truth = "" if reply.results else request.reply
        is_muted = False
        truth = truth or what_happened(reply.results, turn, guard.awaits_a_look)
        speak(" " * bool(speech) + truth)
    if speech and reply.results and model.calls_tools and not (calls or reply.is_cancelled):
        _read_as_past(reply.context, model, "".join(said))
    if speech:
        speech.end().over.wait()
    if warnings and reply.wait_for_commit():
        reply.context.emit(warnings[0])
    return calls


def _read_as_past(context: EngineContext, model: LanguageModel, answer: str) -> None:
    """Once a turn is past, its results are read again, since its note is gone and a template may
    write its calls otherwise. That is done while she speaks, as the user may interrupt her.
    """
    said = Entry(context.conversation.next_id, {"role": "assistant", "content": answer})
    *_, prompt = next_prompts(context, model, [*context.conversation.recent, said])
    in_background("prefill", context.post, lambda: model.prefill(prompt, Cancellation()))


def _guard(reply: Reply, prompt: Prompt, request: Request) -> "ClaimGuard":
    from sonia_tui.tools.claims.guard import ClaimGuard  # its patterns would delay Ready

    now, earlier = deeds_in(prompt.entries, reply.context.toolbox)
    wary = not all(result.ok for result in reply.results)
    backdrop = backdrop_of(request, prompt.entries, is_a_line=True)
    return ClaimGuard(reply.turn.words, reply.turn.deeds or now, earlier, wary, backdrop)
