"""Takes each command to the engine, the toolbox or the conversation."""

from collections.abc import Callable
from typing import Literal

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.strings import tr
from sonia_tui.engines import commands
from sonia_tui.engines.contract import Engine, EngineContext
from sonia_tui.engines.events import Transcript


def route(command: commands.Command, context: EngineContext, engine: Engine | None) -> None:
    """Raises SoniaError to refuse. Without an engine, all that needs none still works."""
    conversation, toolbox = context.conversation, context.toolbox

    def revise(reason: Literal["rewound", "cleared", "undone"], change: Callable[[], None]) -> None:
        toolbox.approvals.drop()
        if engine:
            engine.stop()
        change()
        toolbox.forget()
        context.emit(Transcript(reason, conversation.lines()))
        if engine:
            engine.history_changed()

    match command:
        case commands.Decide(approve, approval):
            toolbox.approvals.decide(approve, approval)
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
            revise("rewound", lambda: conversation.rewind(checkpoint))
        case commands.Clear(traces):
            revise("cleared", conversation.clear)
            context.emit(commands.Cleared(traces))
        case commands.Undo():
            conversation.require_undo()
            revise("undone", conversation.undo)
        case commands.Stop():
            if engine:
                engine.stop()
            toolbox.dismiss()
        case _ if engine is None:
            raise SoniaError(tr("engine.not_running"))
        case _:
            _to_engine(command, engine)


def _to_engine(command: commands.Command, engine: Engine) -> None:
    match command:
        case commands.Say(text):
            if "typed_text" not in engine.capabilities.features:
                raise SoniaError(tr("engine.no_typing", name=engine.context.settings.engine))
            engine.say(text)
        case commands.Retry():
            engine.retry()
        case commands.PreviewVoice():
            engine.preview_voice()
