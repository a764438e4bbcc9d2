"""The main screen: its layout, and which widget shows which event."""

from collections.abc import Callable

from textual import events, on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Input

from sonia_tui.app.tui.keymap import Keymap, Place
from sonia_tui.app.tui.message_line import MessageLine
from sonia_tui.app.tui.suggestions import suggestions
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr
from sonia_tui.engines.events import (
    AgentAnswer,
    AgentWork,
    Approval,
    ApprovalClosed,
    Assistant,
    Caption,
    ContextUsed,
    Event,
    Latency,
    Levels,
    Loading,
    Metrics,
    Notice,
    Outside,
    Partial,
    Ready,
    Servers,
    State,
    Task,
    Timeline,
    ToolUsed,
    Transcript,
    User,
)
from sonia_tui.widgets.agent import AgentPanel
from sonia_tui.widgets.approval import ApprovalBox
from sonia_tui.widgets.bars import Hint, KeyBar, TitleBar
from sonia_tui.widgets.big_clock import BigClock
from sonia_tui.widgets.conversation import ConversationView
from sonia_tui.widgets.items import Step
from sonia_tui.widgets.latency import LatencyCard, Replies
from sonia_tui.widgets.models import ModelList, ModelReport
from sonia_tui.widgets.prompt import Prompt
from sonia_tui.widgets.rows import Pressed, Rows
from sonia_tui.widgets.status import StatusPanel
from sonia_tui.widgets.tasks import TaskList

_SIDE_FROM = (110, 30)  # columns and rows
_CLOCK_AND_APPROVAL_FROM = 48  # rows


class MainScreen(Screen[None]):
    AUTO_FOCUS = "#message"

    def __init__(
        self, keys: Keymap, settings: Callable[[], Settings], clock: Callable[[], float]
    ) -> None:
        super().__init__()
        self._keys = keys
        self._settings = settings
        self._can_retry = False
        self.last_error = ""
        self.report = ModelReport()
        self.replies = Replies()
        self.status = StatusPanel(self.replies)
        self.servers = Servers(())
        self.tasks = TaskList(clock)
        self._big_clock = BigClock(clock, keys.label("stop"))
        self.approval = ApprovalBox(clock, *map(keys.label, ("approve", "deny", "always")))
        self.agent = AgentPanel()
        self.conversation = ConversationView(keys.label("retry"), keys.label("source"))
        self.message = MessageLine()
        self.search = Prompt(id="search", boxed=True)
        self._title_bar = TitleBar(self.report)
        self._loading_card = ModelList(self.report, "card loading", keys.label("models"))
        self._side_models = ModelList(self.report, "card", keys.label("models"))
        self._latency_card = LatencyCard(self.replies)
        self._side = Vertical(self._latency_card, self._side_models, id="side")
        self._key_bar = KeyBar()

    def compose(self) -> ComposeResult:
        yield self._title_bar
        yield Vertical(self.status, self._big_clock, self.tasks, id="panel", classes="card")
        yield self.agent
        yield self.approval
        yield self._loading_card
        yield Horizontal(self.conversation, self._side, id="middle")
        yield self.message.completions
        yield self.message
        yield self.search
        yield self._key_bar

    def on_mount(self) -> None:
        self.retranslate()

    def on_resize(self) -> None:
        self._arrange()

    @property
    def place(self) -> Place:
        if self.focused is self.conversation:
            return "conversation"
        return "tasks" if self.focused is self.tasks else "anywhere"

    def show(self, event: Event, seconds: float = 0) -> None:
        match event:
            case Levels() | Caption() | Metrics():
                self.status.show(event)
            case Latency():
                self.status.show(event)
                self._latency_card.redraw()
            case State():
                self._show_state(event)
            case Loading() | Ready():
                self._show_models(event)
            case Partial():
                self.conversation.show_partial(event.text)
            case Assistant():
                self.conversation.show_partial("")
                self.conversation.add(event)
            case User():
                self.conversation.add(event)
                self.message.history.add(event.text)
            case AgentWork():
                self._show_agent(event)
            case ToolUsed() | AgentAnswer():
                self.conversation.add(event)
            case Outside():
                self.status.show(event)
                if event.action in ("say", "ask", "listen"):
                    self.conversation.add(event)
            case ContextUsed():
                self._title_bar.show_context(event)
            case Servers():
                self.servers = event
            case Timeline():
                self.conversation.add(Step(event, seconds))
            case Notice():
                self._show_notice(event)
            case Transcript():
                self._show_transcript(event)
            case Task():
                self.tasks.show(event)
                if self.agent.work and self.agent.work.id == event.id:
                    self.agent.show(None)
                if self.place == "tasks" and not self.tasks.pending:
                    self.message.focus()
                self._arrange()
                self._show_keys()
            case Approval():
                self.approval.show(event)
                self._arrange()
            case ApprovalClosed() if self.approval.pending and self.approval.pending.id == event.id:
                self.approval.show(None)
                self._arrange()

    def retranslate(self) -> None:
        """Also after any other change of the settings."""
        self.conversation.shows_times = self._settings().show_times
        self._suggest()
        for widget in self.query(Rows):
            widget.retranslate()
        self.message.placeholder = tr("tui.message_hint")
        self.search.placeholder = tr("tui.search_hint")
        self.search.border_title = Content(tr("keys.search"))
        self._show_keys()

    def open_search(self, words: str = "") -> None:
        self.message.display, self.search.display = False, True
        self.search.value = words
        self.search.cursor_position = len(words)
        self.set_focus(self.search)

    def resume_typing(self) -> None:
        self.message.display = True
        self.set_focus(self.message)
        self.conversation.release()

    def on_descendant_focus(self) -> None:
        if self.focused is not self.search:
            self.message.display, self.search.display = True, False
        if self.focused is not self.message:
            self.message.completions.follow("")
        if self.focused is self.message:
            self.conversation.release()
        self._show_keys()

    def on_key(self, event: events.Key) -> None:
        """The keys that move about, which cannot be remapped."""
        match event.key:
            case "pageup" | "pagedown":
                self._turn_page(-1 if event.key == "pageup" else 1)
            case "up" | "down" if self.focused is self.search:
                self._find(-1 if event.key == "up" else 1)
            case key if self.focused is self.message and self.message.press(key):
                event.prevent_default()
            case "up" if self.focused is self.message:
                self.set_focus(self.conversation)
            case "escape" if self.focused is not self.message:
                self.resume_typing()
            case _:
                return
        event.stop()

    @on(Input.Submitted, "#message")
    def _send(self, event: Input.Submitted) -> None:
        if line := event.value.strip():
            self.conversation.release()
            self.message.history.submitted(line)
            self.post_message(Pressed("submit", (line,)))
        elif self._settings().patience == "over":
            self.post_message(Pressed("submit", ("/over",)))

    @on(Input.Changed, "#search")
    def _search_changed(self) -> None:
        self._find(0)

    @on(Input.Submitted, "#search")
    def _keep_match(self) -> None:
        if self.conversation.selected:
            self.set_focus(self.conversation)

    def _find(self, step: int) -> None:
        rank, total = self.conversation.find(self.search.value, step)
        outcome = f"{rank}/{total}" if total else tr("tui.no_match")
        self.search.border_subtitle = Content(outcome if self.search.value else "")

    def _turn_page(self, pages: int) -> None:
        if self.approval.paged:
            self.approval.turn_page(pages)
        else:
            self.conversation.scroll_rows(pages * max(self.conversation.size.height - 1, 1))

    def _arrange(self) -> None:
        """Nothing is shown twice, and nothing pushes an approval out of sight."""
        width, height = self.app.size
        self._side.display = width >= _SIDE_FROM[0] and height >= _SIDE_FROM[1]
        self._side_models.display = not self._loading_card.display
        self.status.shows_breakdown = not self._side.display
        is_small, is_asking = height < _SIDE_FROM[1], self.approval.pending is not None
        self._big_clock.makes_room = is_asking and height < _CLOCK_AND_APPROVAL_FROM
        self.agent.display = bool(self.agent.work) and not self._big_clock.makes_room
        self._big_clock.show(self.tasks.pending)
        has_tasks = self._big_clock.display or (self.status.short and bool(self.tasks.pending))
        self.status.makes_room = is_small and (is_asking or has_tasks or self.agent.display)
        self.status.redraw()

    def _show_agent(self, work: AgentWork) -> None:
        is_new = self.agent.work is None
        self.agent.show(work)
        if is_new:
            self._arrange()

    def _show_state(self, state: State) -> None:
        before = self.status.state.activity
        self.status.show(state)
        if state.activity != before and "loading" in (state.activity, before):
            if state.activity == "loading":
                self.report.forget()
                self._title_bar.show_context(None)
            self._loading_card.display = state.activity == "loading"
            self._redraw_models()
            self._arrange()
        self._can_retry &= state.activity not in ("loading", "thinking")
        self._show_keys()

    def _show_models(self, event: Loading | Ready) -> None:
        self.report.take(event)
        if isinstance(event, Ready):
            self.status.show(event)
            self._suggest()
            self._show_keys()
        self._redraw_models()

    def _suggest(self) -> None:
        self.conversation.suggest(suggestions(self._settings(), self.status.ready))

    def _redraw_models(self) -> None:
        for widget in (self._title_bar, self._loading_card, self._side_models):
            widget.redraw()

    def _show_notice(self, notice: Notice) -> None:
        self.conversation.add(notice)
        if notice.level == "error":
            self.last_error = notice.text
        self._can_retry |= notice.can_retry
        self._show_keys()

    def _show_transcript(self, transcript: Transcript) -> None:
        self.conversation.replace(transcript)
        if transcript.reason != "rewound":  # what was taken back may be worth saying again
            self.message.history.reset(e.text for e in transcript.lines if isinstance(e, User))
        if transcript.reason != "restored":
            done = tr(f"tui.{transcript.reason}", key=self._keys.label("undo"))
            self.conversation.add(Notice("info", done))
        if self.place == "conversation":
            self.message.focus()

    def _show_keys(self) -> None:
        back = Hint("esc", tr("keys.back"), "follow")
        if self.focused is self.search:
            hints = [Hint("↑↓", tr("keys.matches"), ""), Hint("enter", tr("keys.choose"), ""), back]
        elif self.place == "conversation":
            hints = [*map(self._hint, ("rewind", "copy", "fold")), back]
        elif self.place == "tasks":
            hints = [self._hint("cancel"), Hint("↑↓", tr("keys.choose"), ""), back]
        else:
            hints = [self._hint(id) for id in self._usual_actions()]
        self._key_bar.show([*hints, self._hint("help"), self._hint("quit")])

    def _usual_actions(self) -> list[str]:
        offered = {
            "retry": self._can_retry or self.status.state.activity == "failed",
            "mute": self.status.ready is None or self.status.ready.hears,
            "stop": True,
            "tasks": bool(self.tasks.pending),
        }
        urgent = [id for id, wanted in offered.items() if wanted]
        return [*urgent, "palette", "browse", "settings", "search", "export"]

    def _hint(self, id: str) -> Hint:
        label = id
        if id == "mute" and self._settings().listen_mode == "push-to-talk":
            label = "talk" if self.status.state.muted else "done_talking"
        elif id == "mute" and self.status.state.muted:
            label = "unmute"
        elif id == "stop" and any(task.state == "ringing" for task in self.tasks.pending):
            label = "dismiss"
        return Hint(self._keys.label(id), tr(f"keys.{label}"), id)
