"""What each key, click, palette entry and interface command does."""

import time
from collections.abc import Awaitable, Callable
from functools import partial

from sonia_tui.app.session.export import export_conversation, shareable
from sonia_tui.app.session.port import ChangeSettings, SessionPort
from sonia_tui.app.session.typed import command_in, read_line
from sonia_tui.app.tui.background import in_background
from sonia_tui.app.tui.keymap import INTERFACE_COMMANDS, USAGE, Keymap
from sonia_tui.app.tui.main_screen import MainScreen
from sonia_tui.app.tui.terminal import copy_by_program
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.strings import tr
from sonia_tui.engines import commands
from sonia_tui.engines.events import Assistant, Line, Notice, ToolUsed
from sonia_tui.widgets.items import text_of

TYPING_PAUSE_S = 1.0  # a key struck sooner than this after an edit belongs to the typing
READING_S = 0.4  # a key or click sooner than this was meant for whatever was there before


class Controls:
    """An action is in `_direct`, or is a method `do_name`. Dialogs are imported when opened."""

    def __init__(
        self,
        session: SessionPort,
        screen: MainScreen,
        keys: Keymap,
        change: ChangeSettings,
        quit: Callable[[], None],
    ) -> None:
        self._session = session
        self._screen = screen
        self._keys = keys
        self._change = change
        self._direct: dict[str, Callable[..., object]] = {
            "stop": partial(session.send, commands.Stop()),
            "retry": partial(session.send, commands.Retry()),
            "undo": partial(session.send, commands.Undo()),
            "clear": partial(session.send, commands.Clear()),
            "reload_servers": partial(session.send, commands.ReloadServers()),
            "browse": partial(screen.set_focus, screen.conversation),
            "follow": screen.resume_typing,
            "search": screen.open_search,
            "more_tasks": screen.tasks.turn_page,
            "quit": quit,
        }

    def press(self, key: str) -> bool:
        """Whether the key has an action here."""
        action = self._keys.action_for(key, self._screen.place)
        self.run(action or "")
        return action is not None

    def run(self, action: str, *arguments: str | int) -> None:
        if action:
            act = self._direct.get(action) or getattr(self, f"do_{action}")
            act(*arguments)

    def do_submit(self, line: str) -> None:
        name, rest = command_in(line), line.partition(" ")[2]
        if name and name not in USAGE:
            unknown = tr("session.bad_command", line=line[:60])
            known = tr("tui.commands", names=", ".join(f"/{each}" for each in USAGE))
            self._screen.show(Notice("warning", f"{unknown} {known}"))
        elif name not in INTERFACE_COMMANDS or (name == "mcp" and rest):
            self._session.submit(line)
        elif name in ("search", "export"):
            self.run(name, rest.strip())
        elif name == "source":
            self._open_typed_source(line)
        else:
            self.run(name)

    def do_mute(self) -> None:
        self._session.send(commands.Mute(not self._screen.status.state.muted))

    def do_always(self) -> None:
        self.do_approve(always=True)

    def do_approve(self, always: bool = False) -> None:
        screen = self._screen
        if screen.approval.pending is None:
            return
        edited_at = max(screen.message.edited_at, screen.search.edited_at)
        if screen.message.value or time.monotonic() - edited_at < TYPING_PAUSE_S:
            self._toast(tr("tui.not_while_typing"))
        else:
            self.do_confirm(screen.approval.pending.id, always)

    def do_confirm(self, id: str, always: bool = False) -> None:
        box = self._screen.approval
        if not box.pending or box.pending.id != id or time.monotonic() - box.shown_at < READING_S:
            return
        if box.unread:
            box.turn_page(1)
        else:
            self._session.send(commands.Decide(True, id, always))

    def do_deny(self) -> None:
        if pending := self._screen.approval.pending:
            self._session.send(commands.Decide(False, pending.id))

    def do_tasks(self) -> None:
        if self._screen.tasks.pending:
            self._screen.set_focus(self._screen.tasks)
        else:
            self._toast(tr("tui.no_tasks"))

    def do_cancel(self, id: str | None = None) -> None:
        if id is not None:
            self._session.send(commands.Cancel(id))
        elif task := self._screen.tasks.selected:
            self._session.send(commands.Cancel(task.id))

    def do_rewind(self, checkpoint: int | None = None) -> None:
        if line := self._line(checkpoint):
            self._session.send(commands.Rewind(line.checkpoint))

    def do_fold(self, checkpoint: int | None = None) -> None:
        if isinstance(line := self._line(checkpoint), ToolUsed):
            self._screen.conversation.fold(line.checkpoint)

    def do_copy(self, checkpoint: int | None = None) -> None:
        if line := self._line(checkpoint):
            text = shareable(text_of(line), self._session.settings)
            self._screen.app.copy_to_clipboard(text)
            self._start(in_background(lambda: copy_by_program(text)))
            self._toast(tr("tui.copied"))

    def do_export(self, destination: str = "") -> None:
        lines, settings = self._screen.conversation.lines, self._session.settings

        async def export() -> None:
            path = await in_background(lambda: export_conversation(lines, settings, destination))
            self._screen.show(Notice("info", tr("export.done", path=path)))

        self._start(export())

    def do_source(self, checkpoint: int | None = None, place: int = -1) -> None:
        """`place` is among that reply's sources. Without a reply, `cited` is opened."""
        from sonia_tui.app.tui.source_screen import SourceScreen

        conversation = self._screen.conversation
        reply = conversation.cited if checkpoint is None else self._line(checkpoint)
        if not (isinstance(reply, Assistant) and reply.sources):
            key = "sources.none" if checkpoint is None else "sources.none_at"
            self._toast(tr(key, checkpoint=checkpoint))
            return
        replies = (line for line in conversation.lines if isinstance(line, Assistant))
        cited = [(each, source) for each in replies for source in each.sources]
        at = [at for at, (each, _) in enumerate(cited) if each is reply][place]
        self._screen.app.push_screen(SourceScreen([source for _, source in cited], at))

    def do_models(self) -> None:
        from sonia_tui.app.tui.running_screens import ModelsScreen

        self._screen.app.push_screen(ModelsScreen(self._screen.report))

    def do_lists(self) -> None:
        from sonia_tui.app.tui.kept_screens import lists_screen

        self._screen.app.push_screen(lists_screen(self._session))

    def do_notes(self) -> None:
        from sonia_tui.app.tui.kept_screens import notes_screen

        self._screen.app.push_screen(notes_screen(self._session))

    def do_mcp(self) -> None:
        from sonia_tui.app.tui.running_screens import ServersScreen

        self._screen.app.push_screen(ServersScreen(lambda: self._screen.servers))

    def do_times(self) -> None:
        self._start(self._change({"show_times": not self._session.settings.show_times}))

    def do_suggest(self, line: str) -> None:
        self._screen.resume_typing()
        self._screen.message.offer(line)

    def do_change(self, setting: str, value: str) -> None:
        self._start(self._change({setting: value}))

    def do_settings(self) -> None:
        from sonia_tui.app.tui.settings_screen import SettingsScreen

        self._screen.app.push_screen(SettingsScreen(self._session, self._change))

    def do_palette(self) -> None:
        from sonia_tui.app.tui.palette import palette

        self._screen.app.push_screen(palette(self._keys, self._screen.tasks.pending, self.run))

    def do_help(self) -> None:
        from sonia_tui.app.tui.help_screen import HelpScreen

        self._screen.app.push_screen(HelpScreen(self._keys))

    def _open_typed_source(self, line: str) -> None:
        try:
            if isinstance(command := read_line(line), commands.ShowSources):
                self.do_source(command.checkpoint)
        except SoniaError as refusal:
            self._screen.show(Notice("warning", str(refusal)))

    def _line(self, checkpoint: int | None) -> Line | None:
        """The line that was clicked, or else the selected one."""
        conversation = self._screen.conversation
        if checkpoint is None:
            return conversation.selected
        return next((line for line in conversation.lines if line.checkpoint == checkpoint), None)

    def _toast(self, text: str) -> None:
        self._screen.notify(text, markup=False, timeout=3)

    def _start(self, work: Awaitable[object]) -> None:
        async def reporting() -> None:
            try:
                await work
            except SoniaError as error:
                self._screen.show(Notice("error", str(error)))

        self._screen.run_worker(reporting())
