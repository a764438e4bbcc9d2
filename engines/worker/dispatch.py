"""Obeys each command: takes it to the microphone, the engine, the toolbox or the conversation."""

from collections.abc import Callable
from typing import Literal

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.strings import tr
from sonia_tui.engines import commands
from sonia_tui.engines.contract import Engine
from sonia_tui.engines.events import Emit, Notice, Passages, Transcript
from sonia_tui.engines.worker.loader import Loader
from sonia_tui.engines.worker.mute import MuteSwitch
from sonia_tui.engines.worker.outside.visits import Visits
from sonia_tui.engines.worker.typed import TypedCalls, say

_END_DICTATION = (
    commands.Stop,
    commands.Say,
    commands.Retry,
    commands.Run,
    commands.Watch,
    commands.AskAgent,
)


class Dispatcher:
    """Used on the worker's thread. Without an engine, all that needs none still works."""

    def __init__(
        self, loader: Loader, mute: MuteSwitch, visits: Visits, typed_calls: TypedCalls, emit: Emit
    ) -> None:
        self._loader, self._mute, self._visits = loader, mute, visits
        self._typed_calls, self._emit = typed_calls, emit

    def obey(self, command: commands.Command) -> None:
        if isinstance(command, _END_DICTATION):
            self._visits.stop_dictation()
        try:
            self._route(command, self._loader.engine)
        except SoniaError as refusal:
            self._emit(Notice("warning", str(refusal)))

    def _route(self, command: commands.Command, engine: Engine | None) -> None:
        context = self._loader.context
        conversation, toolbox = context.conversation, context.toolbox
        match command:
            case commands.Mute() if self._mute.is_by_key and self._visits.dictation:
                self._visits.dictation.finish()
            case commands.Mute(muted):
                self._mute.muted = muted
            case commands.Retry() if self._loader.failure:
                self._loader.must_load = True
            case commands.Run() | commands.Watch() | commands.AskAgent():
                self._typed_calls.start(command, context, engine)
            case commands.Decide(approve, approval, always):
                toolbox.approvals.decide(approve, approval, always)
            case commands.Cancel(task):
                toolbox.cancel(task)
            case commands.ActivateSkills(names):
                toolbox.skills.activate(names)
                if engine:
                    engine.settings_changed()
            case commands.ReloadServers():
                toolbox.servers.reload_soon()
            case commands.Rewind(checkpoint):
                conversation.index_of(checkpoint)  # a wrong number must not stop the reply
                if engine and "rewind" not in engine.capabilities.features:
                    raise SoniaError(tr("engine.no_rewind", name=context.settings.engine))
                self._revise("rewound", lambda: conversation.rewind(checkpoint))
            case commands.ShowSources():
                self._show_sources(command.checkpoint)
            case commands.Clear(traces):
                self._revise("cleared", conversation.clear)
                context.emit(commands.Cleared(traces))
            case commands.Undo():
                conversation.require_undo()
                self._revise("undone", conversation.undo)
            case commands.Stop():
                if engine:
                    engine.stop()
                toolbox.dismiss()
            case _ if engine is None:
                raise SoniaError(tr("engine.not_running"))
            case commands.Say(text) if engine:
                say(text, engine)
            case commands.EndTurn() if engine:
                engine.end_turn()
            case commands.Retry() if engine:
                engine.retry()
            case commands.PreviewVoice() if engine:
                engine.preview_voice()

    def _show_sources(self, checkpoint: int | None) -> None:
        for entry in reversed(self._loader.context.conversation.log):
            if entry.sources and checkpoint in (None, entry.id):
                self._emit(Passages(entry.id, entry.sources))
                return
        key = "sources.none" if checkpoint is None else "sources.none_at"
        self._emit(Notice("info", tr(key, checkpoint=checkpoint)))

    def _revise(
        self, reason: Literal["rewound", "cleared", "undone"], change: Callable[[], None]
    ) -> None:
        context, engine = self._loader.context, self._loader.engine
        context.toolbox.approvals.drop()
        if engine:
            engine.stop()
        change()
        context.toolbox.forget()
        context.emit(Transcript(reason, context.conversation.lines()))
        if engine:
            engine.history_changed()
