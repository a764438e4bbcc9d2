"""A language model behind any OpenAI-compatible endpoint."""

import math
import re
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from itertools import takewhile

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.languages import Language
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr
from sonia_tui.engines.events import Emit, Notice
from sonia_tui.engines.llm.contract import CutShort, Prompt, ReplyPart, Text, Token
from sonia_tui.engines.llm.endpoint import Endpoint
from sonia_tui.engines.llm.faults import HungUp, Refusal, wait_before_retry
from sonia_tui.engines.llm.filling import call_from, instruction_for, schema_of
from sonia_tui.engines.llm.manners import Body
from sonia_tui.engines.llm.requests import RequestWriter
from sonia_tui.engines.llm.saved_start import SavedStart
from sonia_tui.engines.llm.stream import StreamParser
from sonia_tui.engines.llm.survey import ASSUMED_CONTEXT, Survey, busy_slot, survey
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.contract import ToolCall, ToolSpec

_VERDICT_SECONDS = 15.0
_FILLING = "filling"  # it names its slot, as a judge's instruction does
_RECURRENT = re.compile(r"qwen-?3\.5|granite-?4.*[-:]h\b|lfm|mamba|rwkv", re.I)


class ChatModel:
    def __init__(
        self, endpoint: Endpoint, settings: Settings, emit: Emit, closing: Cancellation
    ) -> None:
        self.may_speculate = endpoint.is_local
        self.drafts = False  # whether its server can verify a draft
        self._endpoint = endpoint
        self._settings = settings
        self._emit = emit
        self._closing = closing
        self._closed = Cancellation()
        self._writer = RequestWriter(settings, Survey(settings.llm_model, ASSUMED_CONTEXT))
        self._knows_server = False
        self._begins_thinking = self._has_told_of_a_cut = False
        self._saved_start = SavedStart(settings.cache_dir / "start-on-your-server.txt", slot=0)
        self._prefilling = threading.Lock()  # llama-server would give a second one a cold slot
        self._instructions_read: set[tuple[Endpoint, str]] = set()

    @property
    def name(self) -> str:
        model = self._writer.survey.model
        return self._endpoint.label if model in ("", "default_model") else model.rsplit("/", 1)[-1]

    @property
    def calls_tools(self) -> bool:
        return self._writer.calls_tools

    @property
    def is_small(self) -> bool:
        return self._writer.survey.is_small

    @property
    def is_restricted(self) -> bool:
        """Known to have under 3 billion parameters, as of the last `meet`."""
        return self._writer.survey.is_restricted

    @property
    def is_large(self) -> bool:
        """Known to have 3 billion parameters or more. After a fault, it may be another model."""
        found = self._writer.survey
        return found.is_large and (self._knows_server or not found.settled)

    def meet(self, cancellation: Cancellation) -> None:
        """Learn what the server runs, unless that is known. Raises SoniaError."""
        if self._knows_server:
            return
        found = survey(self.reach(cancellation), self._settings.llm_model, cancellation)
        if not cancellation.cancelled:
            if found != self._writer.survey:
                self._writer = RequestWriter(self._settings, found)
            self._knows_server = found.settled
            self.may_speculate = self._endpoint.is_local and not found.is_relayed

    def meet_for_a_turn(self, cancellation: Cancellation) -> None:
        """As `meet`, but it ends quietly when cancelled or closed."""
        with self._ended_by(cancellation) as ended:
            self.meet(ended)

    def announce_limits(self) -> None:
        if self._writer.survey.is_relayed:
            self._emit(Notice("warning", tr("llm.cloud", model=self.name)))
        if not self.calls_tools and self._settings.llm_tools:
            name = self.name
            text = tr("llm.small", model=name) if self.is_small else tr("llm.no_tools", model=name)
            self._emit(Notice("info", text))

    def reply(self, prompt: Prompt, cancellation: Cancellation) -> Generator[ReplyPart, None, None]:
        parser = StreamParser(wary=self._begins_thinking)
        try:
            parts = self._ask(lambda: self._writer.reply(prompt), parser, cancellation, prompt.use)
            with closing(parts):
                yield from _briefly(parts, prompt.most_words) if self.is_small else parts
        except SoniaError:
            self._knows_server = False  # it may come back with another model
            raise
        if not cancellation.cancelled:
            self._begins_thinking = parser.thinking.began_thinking
            if not self._has_told_of_a_cut and self._writer.is_cut(prompt):
                self._has_told_of_a_cut = True
                self._emit(Notice("warning", tr("llm.start_cut")))
            if parser.cut_by:
                why = tr("llm.too_long") if parser.cut_by == "length" else tr("llm.filtered")
                yield CutShort("", why)

    def tokens(self, prompt: Prompt, cancellation: Cancellation) -> Generator[Token, None, None]:
        """Its likeliest answer. Closing the generator ends the request. Raises SoniaError."""
        parser = StreamParser()
        parts = self._ask(lambda: self._writer.scored(prompt), parser, cancellation, prompt.use)
        with closing(parts):
            for _ in parts:
                yield from parser.tokens
                parser.tokens.clear()

    def prefill(self, prompt: Prompt, cancellation: Cancellation, caption: str = "") -> None:
        def body() -> Body:
            return self._writer.prefill(prompt, caption)

        # Captions change, and a recurrent model such as Qwen3.5 cannot cheaply step back.
        takes_captions = self.is_small and not _RECURRENT.search(self.name)
        is_useful = self._writer.survey.caches_prompts and (takes_captions or not caption)
        if self.may_speculate and is_useful:
            with self._prefilling, suppress(SoniaError):
                seconds = self._settings.llm_timeout_seconds
                list(self._ask(body, StreamParser(), cancellation, prompt.use, seconds))

    def prefill_judge(self, instruction: str) -> None:
        """Its examples are as long as many turns. Never raises."""
        if self.may_speculate and self._writer.survey.build and not self.is_small:
            with suppress(SoniaError):
                read = self.reach(self._closed), instruction
                if read not in self._instructions_read:
                    self._instructions_read.add(read)
                    body = partial(self._writer.before_a_verdict, instruction)
                    seconds = self._settings.llm_timeout_seconds
                    list(self._ask(body, StreamParser(), Cancellation(), instruction, seconds))

    def fullness(self, prompt: Prompt) -> tuple[int, int]:
        return self._writer.fullness(prompt)

    def choose(
        self, instruction: str, case: str, options: Sequence[str], cancellation: Cancellation
    ) -> str | None:
        def question() -> Body:
            return self._writer.verdict(instruction, case, options)

        if self.is_small:
            return None
        try:
            parts = self._ask(question, StreamParser(), cancellation, instruction, _VERDICT_SECONDS)
            said = "".join(part.delta for part in parts if isinstance(part, Text))
        except SoniaError:
            return None
        named = [option for option in options if re.search(rf"\b{re.escape(option)}\b", said, re.I)]
        return named[0] if len(named) == 1 and not self.is_small else None

    def fill(
        self,
        spec: ToolSpec,
        words: str,
        language: Language,
        cancellation: Cancellation,
        context: str = "",
    ) -> ToolCall | None:
        """See `Filler`."""
        schema, instruction = schema_of(spec), instruction_for(spec, context)

        def request() -> Body:
            return self._writer.arguments(instruction, words, schema)

        if not schema["properties"]:
            return None if cancellation.cancelled else ToolCall(spec.name, {})
        parser = StreamParser()
        try:
            parts = list(self._ask(request, parser, cancellation, _FILLING))
        except SoniaError:
            if parser.done:  # the server did its part, and the model wrote nothing
                return None
            self._knows_server = False
            raise
        return None if cancellation.cancelled else call_from(parts, spec, words, language)

    def close(self) -> None:
        self._closed.cancel()

    def reach(self, cancellation: Cancellation) -> Endpoint:
        """Where the server is now."""
        return self._endpoint

    def slot_for(self, judge: str, cancellation: Cancellation) -> int | None:
        """llama-server restores a saved cache only to a slot of its own choice. But while
        a prefill or a cancelled reply still holds the conversation's, it would choose a cold one.
        """
        if judge or not (self._writer.survey.is_llama_cpp and self.may_speculate):
            return None
        return busy_slot(self._endpoint, (1, 2, self._settings.llm_max_tokens), cancellation)

    def _ask(
        self,
        write: Callable[[], Body],
        parser: StreamParser,
        cancellation: Cancellation,
        judge: str = "",
        patience: float = math.inf,
    ) -> Generator[ReplyPart, None, None]:
        """Send a request, and again for as long as a refusal shows how to mend it.

        Only one of endless `patience` waits for a passing fault to end.
        """
        seconds = min(self._settings.llm_timeout_seconds, patience)
        may_shrink, retries = True, 0
        is_awaited = patience == math.inf
        with self._ended_by(cancellation) as ended:
            self.meet(ended)
            while True:
                endpoint, body = self.reach(ended), write()
                if (slot := self.slot_for(judge, ended)) is not None:
                    body["id_slot"] = slot
                data = self._send(endpoint, body, seconds, ended)
                try:
                    with closing(data):
                        parts = parser.read(_until_stalled(data, parser, seconds))
                        for part in takewhile(lambda _: not ended.cancelled, parts):
                            if parser.proof:
                                self._writer.manners.recall(parser.proof)
                                parser.proof = None
                            yield part
                    return
                except (Refusal, HungUp) as fault:
                    wait = wait_before_retry(fault, retries) if is_awaited else None
                    if isinstance(fault, HungUp):
                        if wait is None:
                            raise
                    elif not parser.has_written and self._mend(body, fault, may_shrink):
                        may_shrink &= not fault.is_overflow
                        wait = None
                    elif parser.has_written or wait is None:
                        raise fault.explained(endpoint.label, endpoint.key) from None
                    retries += wait is not None
                    if ended.wait(wait or 0):
                        return

    def _send(
        self, endpoint: Endpoint, body: Body, seconds: float, cancellation: Cancellation
    ) -> Generator[bytes, None, None]:
        if self._writer.survey.build and self.may_speculate:
            return self._saved_start.stream(endpoint, body, seconds, cancellation)
        return endpoint.stream(f"{endpoint.api}/chat/completions", body, seconds, cancellation)

    def _mend(self, body: Body, refusal: Refusal, may_shrink: bool) -> bool:
        if refusal.is_overflow:
            return self._writer.shrink(body, refusal) and may_shrink
        dropped = self._writer.do_without(body, refusal)
        if "tools" in dropped:
            self.announce_limits()
        return bool(dropped)

    @contextmanager
    def _ended_by(self, cancellation: Cancellation) -> Iterator[Cancellation]:
        """One request, which ends quietly with its caller's cancellation or with the model."""
        ended = Cancellation()
        with ExitStack() as stack:
            for cause in (cancellation, self._closing, self._closed):
                stack.enter_context(cause.calling(ended.cancel))
            try:
                yield ended
            except SoniaError:
                if not ended.cancelled:
                    raise


def _briefly(parts: Iterable[ReplyPart], words: int) -> Iterator[ReplyPart]:
    """A small model ignores a request to be brief, and says less the longer it goes on."""
    said = ""
    for part in parts:
        if isinstance(part, Text):
            has_ended = re.search(r"[^\W\d]{3}[.!?]$", said) and part.delta[:1].isspace()
            if has_ended and len(said.split()) >= words:
                return
            said += part.delta
        yield part


def _until_stalled(data: Iterable[bytes], parser: StreamParser, seconds: float) -> Iterator[bytes]:
    progress, deadline = parser.progress, time.monotonic() + seconds
    for piece in data:
        yield piece
        if parser.progress > progress:
            progress, deadline = parser.progress, time.monotonic() + seconds
        elif time.monotonic() > deadline:  # only keep-alives have come
            raise SoniaError(tr("llm.stalled", seconds=seconds))
