"""The one way in to every tool, for every engine and front end."""

import json
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.languages import DEFAULT_LANGUAGE, language_data
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import Language, tr, tr_in
from sonia_tui.config.system import log
from sonia_tui.tools.abilities.lists.ability import Lists
from sonia_tui.tools.abilities.notes.ability import Notes
from sonia_tui.tools.abilities.rings.ability import is_dismissal
from sonia_tui.tools.blotting.secrets import OWN_WORDS, blotted, without_secrets
from sonia_tui.tools.calling.approval.desk import ApprovalDesk
from sonia_tui.tools.calling.approval.log import ApprovalLog
from sonia_tui.tools.calling.checks import Checks
from sonia_tui.tools.calling.short_specs import shortened
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.contract import (
    Announcement,
    Deed,
    Gate,
    Request,
    Tool,
    ToolCall,
    ToolResult,
    ToolSpec,
    Turn,
)
from sonia_tui.tools.defining import failed
from sonia_tui.tools.events import Emit, Notice
from sonia_tui.tools.mcp.provider import Mcp
from sonia_tui.tools.provider import ToolProvider
from sonia_tui.tools.provider.host import Host, House
from sonia_tui.tools.provider.registry import Providers
from sonia_tui.tools.provider.topic import Topic
from sonia_tui.tools.schedule.entries import Clocks
from sonia_tui.tools.schedule.scheduler import Scheduler
from sonia_tui.tools.skills.provider import Skills
from sonia_tui.tools.understanding.shortlist import Shortlist

if TYPE_CHECKING:
    from sonia_tui.tools.understanding.interpreter import Stage

GUIDANCE: str = language_data(DEFAULT_LANGUAGE, "prompts")["tools"]
_OPEN = frozenset({"run_command", "read_skill", "search_web"})


class Toolbox:
    """`announce` is called from any thread, with locks held: it must only queue the words."""

    def __init__(
        self,
        settings: Settings,
        emit: Emit,
        announce: Callable[[Announcement], None],
        host: Host | None = None,
    ) -> None:
        self._settings = settings
        self._emit = emit
        self._host = host or Host()
        self._closing = Cancellation()
        self._lock = threading.Lock()
        self._log = ApprovalLog(settings, emit)
        self._desk = ApprovalDesk(emit, announce, self._log)
        self._skills = Skills(settings, emit)
        self._scheduler = Scheduler(settings, emit, self.announce, Clocks())
        self._topic = Topic()
        self._providers = Providers()
        self._house = House(
            settings, emit, self.announce, self._scheduler.clocks, self._closing, self._host,
            self._topic, self._scheduler, self._skills, self._providers,
        )  # fmt: skip
        self._providers.open(self._house)
        self._servers = next(each for each in self._providers if isinstance(each, Mcp))
        self._checks = Checks(self._house, self._desk, self._log, self.specs)
        self._shortlist = Shortlist()
        self._stage: Stage | None = None
        self._is_deaf = False

    def start(self) -> None:
        self._providers.each(lambda provider: provider.start())
        self._scheduler.start()  # last, since a start that failed is tried again

    def warm_up(self) -> None:
        """Load in the background what the first request would wait for."""
        threading.Thread(target=self._warm_up, name="grammars", daemon=True).start()

    def close(self) -> None:
        self._closing.cancel()
        self._desk.close()
        self._scheduler.close()
        self._providers.each(lambda provider: provider.close())

    def reconfigure(self, settings: Settings) -> None:
        self._settings = self._log.settings = settings
        self._house.settings = self._scheduler.settings = settings
        self._providers.each(lambda provider: provider.reconfigure(settings))

    def specs(self, words: str = "", language: Language = DEFAULT_LANGUAGE) -> tuple[ToolSpec, ...]:
        """With at most five of the servers' tools: those for `words`, or else the last five.

        Given `words`, keep it off the audio thread.
        """
        spare, theirs = self.spare_tools(), self._servers.tools()
        if words:
            self._shortlist.choose(theirs, self._host.sense, words, language)
        left_out = {tool.spec.name for tool in theirs} - self._shortlist.of(theirs)
        offered = (t.spec for n, t in self._tools().items() if t.offered and n not in left_out)
        return tuple(shortened(spec) if spec.name in spare else spec for spec in offered)

    def wait_for_servers(self) -> bool:
        """For some seconds after the start at most. Returns whether any was still starting."""
        return self._servers.wait()

    def reload_servers(self) -> None:
        """Returns at once."""
        self._servers.soon(self._servers.reload)

    def spare_tools(self) -> frozenset[str]:
        """Those that a model with little room can do without, since plain wordings reach them."""
        owners = self._providers.tools().items()
        return frozenset(n for n, (owner, _) in owners if owner._rank > ToolProvider._rank)

    def fetching_tools(self) -> frozenset[str]:
        """The names of those whose results hold text from the internet."""
        return frozenset(name for name, tool in self._tools().items() if tool.risk == "fetch")

    def prompt(self, language: Language = DEFAULT_LANGUAGE) -> str:
        own = self._providers.each(lambda provider: provider.prompt())
        return "\n\n".join(filter(None, [language_data(language, "prompts")["tools"], *own]))

    def understand(self, words: str, language: Language, before: str = "") -> Request:
        """Has no effects. It takes some milliseconds, so keep it off the audio thread.

        `before` is an unanswered turn, which a pause may have cut from these words.
        """
        return self._understanding().understand(words, language, before)

    def commit(self, request: Request, turn: Turn) -> None:
        """The user's turn is certain. Call it just before emitting that, and then act."""
        self._understanding().commit(request, turn)
        self._host.committed(request)

    def has_open_tools(self) -> bool:
        """Whether a model could do more than the built-in abilities."""
        return bool(self._providers.theirs()) or any(spec.name in _OPEN for spec in self.specs())

    def tool(self, name: str) -> Tool | None:
        return self._tools().get(name)

    def instant(self, text: str, language: Language) -> tuple[ToolCall, Language] | None:
        """The one call that the whole of `text` asks for, and the language that it asks in."""
        calls, language = self.instant_calls(text, language) or ((), language)
        return (calls[0], language) if len(calls) == 1 else None

    def instant_calls(
        self, text: str, language: Language
    ) -> tuple[Sequence[ToolCall], Language] | None:
        """As `instant`, but also for words that ask for several calls."""
        return self._providers.understand(text, language)

    def foretell(self, instant: ToolCall, language: Language) -> str:
        """The likely answer to an instant command, if that can be told without running it."""
        tool = self._tools().get(instant.name)
        return tool.foretell(instant.arguments, language) if tool and tool.foretell else ""

    def call(self, call: ToolCall, turn: Turn, gate: Gate | None = None) -> ToolResult:
        """Blocks while an approval waits or a command runs. Never raises.

        Once a call has ended in a final failure, no other runs with the same `turn`.
        """
        ended = self._host.began(call, turn)
        try:
            result = self._checks.attempt(call, turn, gate)
        except SoniaError as error:
            result = failed(str(error), final=True)
        except Exception as error:  # a tool's fault must not end the conversation
            spoken = tr_in(turn.language, "toolbox.broken")
            text = tr("toolbox.crashed", name=call.name, cause=type(error).__name__)
            self._emit(Notice("warning", log.unexpected("a tool", error, text)))
            result = ToolResult(False, f"{spoken} ({type(error).__name__}: {error})", spoken)
        if result.final and not result.ok and not turn.halted:
            turn.halted = True
            result = replace(result, spoken=" ".join([*turn.account, result.spoken]))
        owner, _ = self._providers.tools().get(call.name, (None, None))
        clean = without_secrets if owner and owner._ability in OWN_WORDS else blotted
        result = replace(
            result,
            text=clean(result.text, self._settings),
            spoken=clean(result.spoken, self._settings),
        )
        if result.ok:
            turn.deeds.append(self.deed(call, result.text))
        ended(result)
        return result

    def deed(self, call: ToolCall, result: str) -> Deed:
        tool = self._tools().get(call.name)
        text = f"{json.dumps(dict(call.arguments), ensure_ascii=False)} {result}"
        return Deed(call.name, text, changes=not tool or tool.risk == "write")

    @property
    def awaiting_approval(self) -> bool:
        return self._desk.waiting

    def announce(self, announcement: Announcement) -> None:
        """Have fixed words said, by whichever engine runs when their turn comes."""
        self._desk.announce(announcement)

    def announced(self, announcement: Announcement, complete: bool = True) -> None:
        self._desk.announced(announcement, complete)
        self._scheduler.announced(announcement, complete)
        self._host.announced(announcement, complete)
        if complete:
            self._providers.each(lambda provider: provider.announced(announcement))

    def answer(self, words: str, began: float | None, language: Language = "") -> bool:
        """Offer an utterance to the pending approval or ring. False: it is an ordinary turn.

        True does not mean decided: an echo, an early or late yes, a bare "okay", and a yes
        where the word on the screen is needed all leave it waiting. `began` is when the speech
        did, by `time.monotonic`, and None only for typed words.
        With the `language` that the words are in, a yes must be in that or in the question's.
        """
        if not self._is_deaf and self._desk.answer(words, began, language):
            return True
        if self.dismisses(words):
            self.dismiss()
            return True
        return False

    @property
    def is_ringing(self) -> bool:
        return bool(self._scheduler.ringing())

    def dismisses(self, words: str) -> bool:
        """Whether something rings, and these words would end it."""
        return self.is_ringing and is_dismissal(words)

    def dismiss(self) -> None:
        """End the rings, and any announcement that was cut short. Stop the engine first."""
        self._scheduler.dismiss()
        self._host.dismiss()

    def forget(self) -> None:
        """The conversation was cleared or rewound, so nothing refers to it any more."""
        self._topic.drop()
        if self._stage:
            self._stage.forget()
        self._host.forget()
        self._providers.each(lambda provider: provider.forget())

    def decide(self, approve: bool, id: str | None) -> None:
        self._desk.decide(approve, id)

    def drop_approval(self) -> None:
        self._desk.drop()

    def cancel(self, id: str) -> None:
        task = id.strip().lower()
        outcome = next(filter(None, self._providers.each(lambda each: each.cancel(task))), None)
        if not outcome:
            raise SoniaError(tr("toolbox.no_task", id=id))
        if isinstance(outcome, str):  # a command's own result says that it was stopped
            self._emit(Notice("info", outcome))

    def lists(self, language: Language) -> Mapping[str, Sequence[str]]:
        """The items of each of the user's lists, by its name. Reads the disk."""
        return next(each for each in self._providers if isinstance(each, Lists)).shown(language)

    def notes(self) -> Sequence[str]:
        """Reads the disk."""
        return next(each for each in self._providers if isinstance(each, Notes)).saved

    def erase_list_undo(self) -> None:
        """From the disk, with --no-persist too. Raises SoniaError."""
        next(each for each in self._providers if isinstance(each, Lists)).erase_undo()

    def skills(self) -> Mapping[str, bool]:
        return self._skills.states()

    def activate_skills(self, names: Iterable[str]) -> None:
        self._skills.activate(frozenset(names))

    @contextmanager
    def _deaf_to_approvals(self) -> Iterator[None]:
        """While the engine is given words that are not the user's."""
        self._is_deaf = True
        try:
            yield
        finally:
            self._is_deaf = False

    def _added_tools(self) -> list[str]:
        """The names of those that the user has turned on, by a server or a plug-in."""
        return [tool.spec.name for tool in self._providers.theirs() if tool.offered]

    def _understand_patiently(self, words: str, language: Language, before: str) -> Request:
        """As `understand`, but a request that a starting server might take waits for it."""
        known, request = self._servers.tools(), self.understand(words, language, before)
        is_ours = request.sureness == 1 or request.kind in ("timer", "alarm", "health")
        if is_ours and request.kind not in ("reminder", "weather", "search"):
            return request
        self.wait_for_servers()
        is_stale = self._servers.tools() is not known and bool(self._servers.tools())
        return self.understand(words, language, before) if is_stale else request

    def _understanding(self) -> "Stage":
        """Imported late, since nothing before Ready needs it."""
        from sonia_tui.tools.understanding.interpreter import Stage

        with self._lock:
            self._stage = self._stage or Stage(self._house)
            return self._stage

    def _warm_up(self) -> None:
        from sonia_tui.tools.reading.sentences import prepare_all

        prepare_all()
        self._understanding().warm_up()
        import_module("sonia_tui.tools.claims.guard").prepare()
        import_module("sonia_tui.tools.calling.validation")
        self.wait_for_servers()
        Shortlist().choose(self._servers.tools(), self._host.sense, "", DEFAULT_LANGUAGE)

    def _tools(self) -> dict[str, Tool]:
        return {name: tool for name, (_, tool) in self._providers.tools().items()}
