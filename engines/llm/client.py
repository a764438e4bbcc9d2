"""A language model behind any OpenAI-compatible endpoint."""

import json
import re
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import Any

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr
from sonia_tui.engines.events import Emit, Notice
from sonia_tui.engines.llm.contract import Prompt, ReplyPart, Text
from sonia_tui.engines.llm.endpoint import Endpoint
from sonia_tui.engines.llm.faults import Refusal
from sonia_tui.engines.llm.messages import chat_messages, tool_definitions
from sonia_tui.engines.llm.stream import StreamParser
from sonia_tui.engines.llm.survey import ASSUMED_CONTEXT, Survey, survey
from sonia_tui.engines.llm.window import Window, estimate_tokens, tokens_of
from sonia_tui.tools.cancellation import Cancellation

Body = dict[str, Any]

# Below this many parameters a model's verdicts are no better than chance.
JUDGE_PARAMETERS = 1_000_000_000
_VERDICT_TOKENS = 4
_VERDICT_SECONDS = 15.0
# A prefill leaves this much for the question, so that a trim falls while the user still speaks.
_QUESTION_TOKENS = 100
# llama.cpp and vLLM heed the first, Ollama the second.
_NO_THINKING = {"chat_template_kwargs": {"enable_thinking": False}, "reasoning_effort": "none"}
# Fields that a request can do without, and how a server says that it will not have them.
_DISPENSABLE = {
    "tools": r"not support tools|tool choice requires|tools param requires|support tool use",
    "chat_template_kwargs": r"chat_template_kwargs",
    "reasoning_effort": r"reasoning.effort|(reasoning|think) value|not support thinking",
    "temperature": r"unsupported.*temperature",
    "max_tokens": r"unsupported.*max_tokens",
}


class ChatModel:
    def __init__(
        self, endpoint: Endpoint, settings: Settings, emit: Emit, closing: Cancellation
    ) -> None:
        self.may_speculate = endpoint.is_local
        self._endpoint = endpoint
        self._settings = settings
        self._emit = emit
        self._closing = closing
        self._closed = Cancellation()
        self._survey = Survey(settings.llm_model, ASSUMED_CONTEXT, settled=False)
        self._window = Window()
        self._overflowed_at = 0
        self._refused: set[str] = set()
        self._begins_thinking = False
        self._instructions: dict[str, int] = {}

    @property
    def name(self) -> str:
        return self._survey.model.rsplit("/", 1)[-1] or self._endpoint.label

    @property
    def calls_tools(self) -> bool:
        return self._survey.calls_tools and "tools" not in self._refused

    @property
    def judges(self) -> bool:
        return not 0 < self._survey.parameters < JUDGE_PARAMETERS

    def meet(self, cancellation: Cancellation) -> None:
        """Learn what the server runs, unless that is known. Raises SoniaError."""
        if not self._survey.settled:
            found = survey(self._endpoint, self._settings.llm_model, cancellation)
            if not cancellation.cancelled:
                self._survey = found

    def reply(self, prompt: Prompt, cancellation: Cancellation) -> Iterator[ReplyPart]:
        parser = StreamParser(wary=self._begins_thinking)
        seconds = self._settings.llm_timeout_seconds
        yield from self._ask(lambda: self._chat_body(prompt, 0), parser, seconds, cancellation)
        if not cancellation.cancelled:
            self._begins_thinking = parser.thinking.began_thinking

    def prefill(self, prompt: Prompt, cancellation: Cancellation) -> None:
        def body() -> Body:
            return self._chat_body(prompt, _QUESTION_TOKENS) | {"max_tokens": 1}

        if self.may_speculate:
            with suppress(SoniaError):
                seconds = self._settings.llm_timeout_seconds
                list(self._ask(body, StreamParser(), seconds, cancellation))

    def choose(
        self, instruction: str, case: str, options: Sequence[str], cancellation: Cancellation
    ) -> str | None:
        if not self.judges:
            return None
        try:
            parts = self._ask(
                lambda: self._judge_body(instruction, case, options),
                StreamParser(),
                min(_VERDICT_SECONDS, self._settings.llm_timeout_seconds),
                cancellation,
            )
            said = "".join(part.delta for part in parts if isinstance(part, Text))
        except SoniaError:
            return None
        words = re.findall(r"\w+", said.upper())
        named = [option for option in options if option.upper() in words]
        return named[0] if len(named) == 1 and self.judges else None

    def close(self) -> None:
        self._closed.cancel()

    def _reach(self, cancellation: Cancellation) -> Endpoint:
        """Where the server is now."""
        return self._endpoint

    def _chat_body(self, prompt: Prompt, spare_tokens: int) -> Body:
        context = self._settings.llm_context_window or self._survey.context
        context = min(context, self._overflowed_at or context)
        tools = tool_definitions(prompt.tools) if self.calls_tools else []
        fixed = estimate_tokens(prompt.system + json.dumps(tools))
        reserved = min(self._settings.llm_max_tokens, context // 2) + spare_tokens
        entries = self._window.fit(prompt.entries, context - fixed - reserved, context)
        if fixed + tokens_of(entries) > 2 * context:  # too long by any count: Ollama would not say
            raise SoniaError(tr("llm.overflow"))
        return {
            "messages": chat_messages(prompt.system, entries, self.calls_tools),
            "max_tokens": self._settings.llm_max_tokens,
            "temperature": self._settings.llm_temperature,
            **({"tools": tools} if tools else {}),
            # Progress reports let llama.cpp notice a hang-up while it still reads the prompt.
            **({"id_slot": 0, "return_progress": True} if self._survey.slots else {}),
        }

    def _judge_body(self, instruction: str, case: str, options: Sequence[str]) -> Body:
        body: Body = {
            "messages": [
                {"role": "system", "content": instruction},
                {"role": "user", "content": case},
            ],
            "max_tokens": _VERDICT_TOKENS,
            "temperature": 0,
        }
        if self._survey.slots:
            body["grammar"] = "root ::= " + " | ".join(map(json.dumps, options))
        if self._survey.slots > 1:  # each judge keeps its own cache, and off the conversation's
            number = self._instructions.setdefault(instruction, len(self._instructions))
            body["id_slot"] = 1 + number % (self._survey.slots - 1)
        return body

    def _ask(
        self,
        build: Callable[[], Body],
        parser: StreamParser,
        seconds: float,
        cancellation: Cancellation,
    ) -> Iterator[ReplyPart]:
        """Send a request, and again for as long as a refusal shows how to mend it."""
        may_shrink = True
        with self._ended_by(cancellation) as ended:
            self.meet(ended)
            while True:
                endpoint, body = self._reach(ended), self._completed(build())
                data = endpoint.stream(f"{endpoint.api}/chat/completions", body, seconds, ended)
                try:
                    yield from _read(data, parser, seconds, ended)
                    return
                except Refusal as refusal:
                    if parser.has_written:
                        mended = False
                    elif refusal.is_overflow:
                        mended, may_shrink = may_shrink and self._shrink(body), False
                    else:
                        mended = self._do_without(body, refusal)
                    if not mended:
                        raise refusal.explained(endpoint.label, endpoint.key) from None

    def _completed(self, body: Body) -> Body:
        whole = {"model": self._survey.model, "stream": True, **_NO_THINKING, **body}
        return {field: value for field, value in whole.items() if field not in self._refused}

    def _shrink(self, body: Body) -> bool:
        """Believe in a smaller context, if the request has an old exchange to lose."""
        if sum(message["role"] == "user" for message in body["messages"]) < 2:
            return False
        sent = json.dumps(body.get("tools", [])) + "".join(m["content"] for m in body["messages"])
        self._overflowed_at = estimate_tokens(sent)
        return True

    def _do_without(self, body: Body, refusal: Refusal) -> bool:
        fields = {
            field
            for field, wording in _DISPENSABLE.items()
            if field in body and re.search(wording, refusal.said, re.I)
        }
        if "tools" in fields:
            self._emit(Notice("warning", tr("llm.no_tools", model=self.name)))
        self._refused |= fields
        return bool(fields)

    @contextmanager
    def _ended_by(self, cancellation: Cancellation) -> Iterator[Cancellation]:
        """One request, which ends with its caller's cancellation or with the model."""
        ended = Cancellation()
        with ExitStack() as stack:
            for cause in (cancellation, self._closing, self._closed):
                stack.enter_context(cause.calling(ended.cancel))
            try:
                yield ended
            except SoniaError:
                if not ended.cancelled:
                    raise


def _read(
    data: Generator[bytes, None, None], parser: StreamParser, seconds: float, ended: Cancellation
) -> Iterator[ReplyPart]:
    def parts() -> Iterator[ReplyPart]:
        progress, deadline = parser.progress, time.monotonic() + seconds
        for piece in data:
            yield from parser.push(piece)
            if parser.done:
                break
            if parser.progress > progress:
                progress, deadline = parser.progress, time.monotonic() + seconds
            elif time.monotonic() > deadline:
                raise SoniaError(tr("llm.stalled", seconds=seconds))
        yield from parser.finish()

    with closing(data):
        for part in parts():
            if ended.cancelled:
                return
            yield part
