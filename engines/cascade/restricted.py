"""The reply of a model under 3 billion parameters to words that no ability takes."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import replace

from sonia_tui.config.strings import tr_in
from sonia_tui.engines.cascade.prompting import (
    fiction_prompt,
    makes_small_talk,
    skill_prompt,
    talk_prompt,
)
from sonia_tui.engines.contract import EngineContext
from sonia_tui.engines.conversation import Entry
from sonia_tui.engines.events import Source
from sonia_tui.engines.llm.client import ChatModel
from sonia_tui.engines.llm.contract import Prompt, Retract, Text, Token
from sonia_tui.engines.llm.roles import without_roles
from sonia_tui.engines.llm.written import without_written_calls
from sonia_tui.engines.serving.fixed_answers import fixed_answer
from sonia_tui.engines.serving.recollection import recollection
from sonia_tui.engines.serving.small_talk import (
    SmallTalk,
    courtesy,
    new_fiction,
    stock_reply,
    with_nothing_new,
)
from sonia_tui.engines.serving.truth import without_advice
from sonia_tui.tools.contract import Request, Turn
from sonia_tui.tools.defining import brief
from sonia_tui.tools.understanding.health.guard import AdviceGuard
from sonia_tui.tools.understanding.health.topics import is_referral, referral

_TRIES = {"remark": 2, "fiction": 4}  # it knows few jokes, and tells the same one first
_REPLIES_RECALLED = 100


class RestrictedReply:
    """`entries` end with the turn, and any calls that it has made."""

    def __init__(
        self, context: EngineContext, model: ChatModel, request: Request, turn: Turn,
        entries: Sequence[Entry], on_token: Callable[[], None],
    ) -> None:  # fmt: skip
        self.is_free = request.talk in ("remark", "fiction")  # so the model may see it again
        self.source: Source | None = None
        self._context, self._model, self._request, self._turn = context, model, request, turn
        self._entries = list(entries)
        self._has_result = entries[-1].message["role"] == "tool"
        if request.talk:  # a pause may have cut its words into two turns
            message = {"role": "user", "content": request.words}
            self._entries[-1] = replace(entries[-1], message=message)
        self._in_its_place: str | None = None  # what followed, if the model's words were taken back
        self._on_token = on_token

    @property
    def may_call(self) -> bool:
        """Whether the model should be offered its tools. Its words are then not used."""
        is_open = self._request.talk in (None, "unclear", "personal", "task")
        return self._model.calls_tools and is_open and not self._has_result

    def fixed_words(self) -> str:
        request = self._request
        if request.talk or request.skill:
            return fixed_answer(request, self._entries, self._context.settings)
        if self._has_result:  # its reply was lost, and is asked for again
            return brief(self._entries[-1].message["content"])
        return request.reply or tr_in(request.language, "cascade.not_done")

    def parts(self) -> Iterator[Text | Retract]:
        request = self._request
        write = {"remark": self._small_talk, "fiction": self._fiction}.get(request.talk or "")
        write = self._from_the_skill if request.skill and self._has_result else write
        for _ in range(_TRIES.get(request.talk or "", 1) if write else 0):
            assert write
            has_spoken, self._in_its_place = False, None
            for text in write():
                has_spoken = has_spoken or bool(text.strip())
                yield Text(text)
            if self._in_its_place is not None:
                yield Retract()
                if is_referral(self._in_its_place):
                    self.is_free = False
                    yield Text(self._in_its_place)
                    return
            elif has_spoken or self._turn.cancellation.cancelled:
                return
        self.is_free = request.talk == "remark"
        if self.is_free:
            yield Text(stock_reply(request.words, request.language, self._said()))
        else:
            yield Text(self._believed() or self.fixed_words())

    def _believed(self) -> str:
        words, language = self._request.words, self._request.language
        # What the sources leave open on a subject of theirs is too obscure for its memory.
        if self._request.talk != "world" or self._request.briefing:
            return ""
        answer = recollection(words, language, self._tokens)
        advice = AdviceGuard(words, [])
        advice.push(answer)
        advice.flush()
        if advice.caught or not answer:
            return referral(advice.caught, language) if advice.caught else ""
        self.source = Source("model", self._model.name, answer)
        return tr_in(language, "talk.unchecked", answer=answer)

    def _tokens(self, prompt: Prompt) -> Generator[Token, None, None]:
        with closing(self._model.tokens(prompt, self._turn.cancellation)) as tokens:
            for token in tokens:
                self._on_token()
                yield token

    def _small_talk(self) -> Iterator[str]:
        words, language = self._request.words, self._request.language
        if reply := courtesy(words, language, self._said()):
            return iter([reply])
        if not makes_small_talk(language):
            return iter([])
        prompt = talk_prompt(self._context.settings, self._entries, language)
        asked = [e.message["content"] for e in prompt.entries if e.message["role"] == "user"]
        # Not her own name, even if it was said: the model would call the user by it.
        given = " ".join(asked[-_REPLIES_RECALLED:]).casefold()
        given = given.replace(self._context.settings.name.casefold(), "")
        said = [*(answer for _, answer in prompt.examples), *self._said()]
        return SmallTalk(words, language, given, said).filtered(self._without_claims(prompt))

    def _fiction(self) -> Iterator[str]:
        settings, language = self._context.settings, self._request.language
        prompt = fiction_prompt(settings, self._entries, language)
        return new_fiction(self._without_claims(prompt), language, self._said())

    def _from_the_skill(self) -> Iterator[str]:
        """One that has only words to follow."""
        language = self._request.language
        prompt = skill_prompt(self._context.settings, self._entries, language)
        given = f"{self._request.words} {self._entries[-1].message['content']}"
        return with_nothing_new(self._without_claims(prompt), given, language)

    def _without_claims(self, prompt: Prompt) -> Iterator[str]:
        from sonia_tui.tools.claims.guard import ClaimGuard  # its patterns would delay Ready

        guard = ClaimGuard(self._request.words, [], [], False)
        for text in self._written(prompt):
            yield guard.push(text)
        yield guard.flush()

    def _written(self, prompt: Prompt) -> Iterator[str]:
        """Up to where it turns out to be thinking, or health advice."""
        with closing(self._model.reply(prompt, self._turn.cancellation)) as written:
            parts = without_written_calls(without_roles(written), [])
            parts = without_advice(parts, self._turn, prompt.entries, self._context.toolbox)
            for part in parts:
                self._on_token()
                if isinstance(part, Retract):
                    self._in_its_place = "".join(x.delta for x in parts if isinstance(x, Text))
                elif isinstance(part, Text):
                    yield part.delta

    def _said(self) -> list[str]:
        said = [entry.message["content"] for entry in self._entries if entry.free]
        return said[-_REPLIES_RECALLED:]
