"""The Textual app: it joins a session to the screens, and wears the chosen theme and language."""

import asyncio
import os
import signal
import threading
import time
from collections.abc import Callable, Mapping

from textual import events
from textual.app import App
from textual.binding import Binding
from textual.message import Message

from sonia_tui.app.session.alerts import calls_for_alert
from sonia_tui.app.session.export import shareable
from sonia_tui.app.session.port import SessionPort
from sonia_tui.app.session.unrung import Unrung
from sonia_tui.app.tui.background import in_background
from sonia_tui.app.tui.controls import Controls
from sonia_tui.app.tui.driver import PasteAwareDriver
from sonia_tui.app.tui.inbox import Inbox
from sonia_tui.app.tui.keymap import Keymap
from sonia_tui.app.tui.main_screen import MainScreen
from sonia_tui.app.tui.theme_files import load_theme
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.safe_text import inert
from sonia_tui.config.strings import set_locale, tr
from sonia_tui.config.system import log
from sonia_tui.engines.events import Approval, Event, Notice, Outside, Task
from sonia_tui.themes.palettes import STYLESHEET, built_in_palette, make_theme
from sonia_tui.widgets.items import visitor_words
from sonia_tui.widgets.prompt import Prompt
from sonia_tui.widgets.rows import SHORT_BELOW, Pressed

_BETWEEN_UPDATES_S = 0.05
QUIT_QUESTION_S = 30.0  # how long it is shown, and a second quit confirms


class EventsWaiting(Message):
    pass


class SoniaApp(App[int], inherit_bindings=False):
    TITLE = "Sonia"
    CSS_PATH = STYLESHEET
    ENABLE_COMMAND_PALETTE = False  # Textual's own cannot be translated
    BINDINGS = [Binding("ctrl+c", "interrupt", priority=True)]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (SHORT_BELOW, "-medium"), (30, "-tall")]  # noqa: RUF012

    def __init__(self, session: SessionPort, clock: Callable[[], float] = time.time) -> None:
        if not os.environ.get("NO_COLOR"):
            os.environ.pop("NO_COLOR", None)  # empty means unset, though not to Textual
        # With the terminal's own colours, NO_COLOR gives none, where it would give greys.
        super().__init__(PasteAwareDriver, ansi_color=True if "NO_COLOR" in os.environ else None)
        self.animation_level = "none"
        set_locale(session.settings.locale)
        self._session = session
        self._keys = Keymap(session.settings.keymap)
        self.main = MainScreen(self._keys, lambda: session.settings, clock)
        self._controls = Controls(
            session, self.main, self._keys, self.change_settings, self.ask_to_quit
        )
        self.unrung = Unrung()
        self._quit_asked: tuple[frozenset[str], float] = (frozenset(), 0.0)
        self._inbox = Inbox(lambda: self.post_message(EventsWaiting()))
        self._next_update = 0.0
        self._changing = asyncio.Lock()
        self._problems = list(self._keys.problems)
        try:
            theme = load_theme(session.settings.theme)
        except SoniaError as error:
            self._problems.append(str(error))
            theme = make_theme("dark", built_in_palette("dark"))
        self.register_theme(theme)
        self.theme = theme.name

    @property
    def crash(self) -> Exception | None:
        return self._exception

    def report_dead_thread(self, death: threading.ExceptHookArgs) -> None:
        """Its traceback would go where nobody sees it."""
        cause = shareable(repr(death.exc_value), self._session.settings)
        text = tr("tui.thread_died", cause=cause)
        if death.exc_value:
            text = log.unexpected("a thread", death.exc_value, text)
        self._inbox.put(Notice("error", text), 0)

    def get_default_screen(self) -> MainScreen:
        return self.main

    def on_ready(self) -> None:
        """The first screen has been painted."""
        for problem in self._problems:
            self.main.show(Notice("warning", problem))
        self._session.subscribe(self.unrung.see)
        self._session.subscribe(self._inbox.put)
        self._session.start()

    def on_events_waiting(self) -> None:
        if (wait := self._next_update - time.monotonic()) > 0 and not self._inbox.is_urgent:
            asyncio.get_running_loop().call_later(wait, self.post_message, EventsWaiting())
            return
        self._next_update = time.monotonic() + _BETWEEN_UPDATES_S
        if self.is_running and self.return_code is None:
            for event, seconds in self._inbox.take():
                self.main.show(event, seconds)
                if calls_for_alert(event, self._session.settings):
                    self.bell()
                if self.screen is not self.main:
                    self._tell_over_dialog(event)

    async def on_event(self, event: events.Event) -> None:
        is_new_paste = isinstance(event, events.Paste) and not event.is_forwarded
        if is_new_paste and self.screen is self.main and not isinstance(self.focused, Prompt):
            self.main.resume_typing()
        await super().on_event(event)

    def on_key(self, event: events.Key) -> None:
        if self.screen is self.main:
            if self._controls.press(event.key):
                event.prevent_default()
        elif self._keys.action_for(event.key, "anywhere") == "quit":
            self.ask_to_quit()

    def on_pressed(self, pressed: Pressed) -> None:
        self._controls.run(pressed.action, *pressed.arguments)

    def action_interrupt(self) -> None:
        self.ask_to_quit(128 + signal.SIGINT, "^c")

    def ask_to_quit(self, status: int = 0, key: str = "") -> None:
        """At once, unless something is set to ring that the user has not just been told of."""
        (told_of, until), ids = self._quit_asked, self.unrung.ids
        if not ids or (ids <= told_of and time.monotonic() < until):
            self.exit(status)
            return
        self._quit_asked = ids, time.monotonic() + QUIT_QUESTION_S
        warning = self.unrung.warning(self._session.settings)
        question = tr("tui.really_quit", warning=warning, key=key or self._keys.label("quit"))
        self.clear_notifications()
        self.notify(question, severity="warning", markup=False, timeout=QUIT_QUESTION_S)

    async def change_settings(self, changes: Mapping[str, object]) -> None:
        """Raises SoniaError. What took effect is shown even if it could not be saved."""
        async with self._changing:
            theme = load_theme(str(changes["theme"])) if "theme" in changes else None
            try:
                await in_background(lambda: self._session.apply(changes))
            finally:
                if theme and self._session.settings.theme == changes["theme"]:
                    self.register_theme(theme)
                    self.theme = theme.name
                set_locale(self._session.settings.locale)
                self.main.retranslate()

    def _tell_over_dialog(self, event: Event) -> None:
        if isinstance(event, Approval):
            self.notify(tr("tui.approval_behind"), severity="warning", markup=False, timeout=15)
        elif isinstance(event, Task) and event.state == "ringing":
            self.notify(
                f"{inert(event.label)}: {tr('tui.ringing')}", severity="warning", markup=False
            )
        elif isinstance(event, Outside) and event.action == "listen":
            self.notify(inert(visitor_words(event)), severity="warning", markup=False, timeout=15)
        elif isinstance(event, Notice) and event.level != "info":
            self.notify(inert(event.text), severity=event.level, markup=False)
