"""`sonia-tui models list|download|check`."""

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

from sonia_tui.app.console.printing import say
from sonia_tui.config.catalogue import (
    ALL_ROLES,
    PIPER_VOICES,
    RANKERS,
    READERS,
    SETTING_OF,
    Model,
    Role,
    find_model,
    is_off,
    models_for,
)
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.safe_text import inert
from sonia_tui.config.settings import Settings, usual_language
from sonia_tui.config.strings import tr
from sonia_tui.engines.classifier.learner import Learner
from sonia_tui.engines.comprehension.readers import Readers
from sonia_tui.engines.duplex.engine import DuplexEngine
from sonia_tui.engines.events import Emit, Event, Loading, Notice
from sonia_tui.engines.hearing.second_hearing import needs_larger, open_second, second_model
from sonia_tui.engines.llm.opening import open_language_model
from sonia_tui.engines.models import choosing
from sonia_tui.engines.models.cache import cached, folders_of, is_damaged, missing
from sonia_tui.engines.models.custom import named_model
from sonia_tui.engines.models.machine import this_machine
from sonia_tui.engines.models.runtime import onnx_session
from sonia_tui.engines.speech.contract import Voice
from sonia_tui.engines.speech.opening import best_recogniser, open_recogniser, open_voice
from sonia_tui.engines.speech.voices.opening import (
    best_voice,
    open_local_voice,
    open_piper,
    wanted_voice_model,
)
from sonia_tui.engines.worker.registry import engine_class
from sonia_tui.tools.cancellation import Cancellation


def run(settings: Settings, action: str) -> int:
    if settings.engine != "cascade":
        if action == "check" and issubclass(kind := engine_class(settings.engine), DuplexEngine):
            from sonia_tui.app.cli.subcommands import duplex_check

            return duplex_check.run(kind, settings)
        say(tr("models.other_engine", engine=settings.engine))
        settings = replace(settings, model="", voice="")  # those name that engine's own
    return {"list": _list, "download": _download, "check": _check}[action](settings)


def _list(settings: Settings) -> int:
    machine = this_machine()
    say(tr("models.machine", cores=machine.cores, memory=machine.memory))
    for role in ALL_ROLES:
        say(f"\n{choosing.role_name(role)}")
        if needless := _why_none_is_needed(role, settings):
            chosen = None
            say(f"→ {needless}")
        elif wanted := _wanted(role, settings):
            chosen = find_model(role, wanted)
            if not chosen:
                say(f"→ {wanted}")
        else:
            chosen = choosing.in_order_of_trial(role, settings)[0]
        for model in models_for(role):
            say(f"{'→' if model == chosen else ' '} {_row(model)}")
            if model != chosen and (why := choosing.why_passed_over(model, settings)):
                say(f"    {why}")
    say(f"\n{choosing.role_name('answering')}")
    for model in dict.fromkeys([*RANKERS.values(), *READERS.values()]):
        say(f"{'→' if model in _answering(settings) else ' '} {_row(model)}")
    return 0


def _answering(settings: Settings) -> list[Model]:
    return [
        each[language]
        for each in (RANKERS, READERS)
        if (language := usual_language(settings)) in each
    ]


def _row(model: Model) -> str:
    needs = tr("models.needs_gigabytes", memory=model.memory) if model.memory else ""
    state = tr("models.on_disk") if cached(model.repo, model.files) else ""
    size = f"{model.size / 1e6:.0f} MB"
    return f"{model.id:<23} {size:>7}  {model.licence:<12}  {needs:<5}  {state}".rstrip()


def _check(settings: Settings) -> int:
    """Exits with 1 unless the next start has every file that it would load."""
    is_whole = True
    for role in ALL_ROLES:
        heading = choosing.role_name(role)
        if needless := _why_none_is_needed(role, settings):
            say(f"{heading}: {needless}")
            continue
        try:
            model = _next_model(role, settings)
        except SoniaError as error:
            say(f"{heading}\n  ✗ {error}")
            is_whole = False
            continue
        say(f"{heading}: {model.id}")
        is_whole &= _check_files(model)
        for other in _other_voices(model):
            if _is_needed(other, settings) or cached(other.repo, other.files):
                is_whole &= _check_files(other)
            else:
                say(f"  - {other.id}: {tr('models.when_needed')}")
    for model in _answering(settings):
        say(f"{choosing.role_name('answering')}: {model.id}")
        if cached(model.repo, model.files):
            is_whole &= _check_files(model)
        else:
            say(f"  - {tr('models.when_needed')}")
    if not is_whole:
        say(tr("models.run_download"))
    return 0 if is_whole else 1


def _check_files(model: Model) -> bool:
    faults = _faults(model)
    for file in model.files:
        say(f"  ✗ {file}: {faults[file]}" if file in faults else f"  ✓ {file}")
    return not faults


def _faults(model: Model) -> dict[str, str]:
    folders = folders_of(model.repo)
    if not folders:
        return dict.fromkeys(model.files, tr("models.missing"))
    folder = min(folders, key=lambda folder: len(missing(folder, model.files)))
    absent = missing(folder, model.files)
    damaged = [file for file in model.files if file not in absent and is_damaged(folder / file)]
    faults = dict.fromkeys(absent, tr("models.missing"))
    return faults | dict.fromkeys(damaged, tr("models.damaged"))


def _download(settings: Settings) -> int:
    """Opens each role as a start would, so that conversions are done too."""
    report = _Report()
    # Not `open_voice` for a local one, which would fetch the other language in the background.
    voice = cache(lambda: (open_voice if settings.tts_url else open_local_voice)(settings, report))
    openers: dict[Role, Callable[[], object]] = {
        "voice": lambda: _download_voices(voice, settings, report),
        "recognition": lambda: _download_recognisers(voice, settings, report),
        "turn": lambda: choosing.choose("turn", settings.turn_model, settings, report, _open_turn),
        "language": lambda: open_language_model(settings, report, Cancellation()).close(),
        "embedding": lambda: Learner(settings, report).prepare(),
        "answering": lambda: Readers(settings, report).open(usual_language(settings), report),
    }
    status = 0
    for role, open_role in openers.items():
        say(choosing.role_name(role))
        if needless := _why_none_is_needed(role, settings):
            say(f"  {needless}")
            continue
        try:
            if role in ALL_ROLES:
                choosing.start_afresh(role, _wanted(role, settings), settings)
            open_role()
        except SoniaError as error:
            report(Notice("error", str(error)))
            status = max(status, error.exit_status)
    return status


def _download_recognisers(voice: Callable[[], Voice], settings: Settings, report: Emit) -> None:
    first = best_recogniser(open_recogniser(settings, report, voice), settings, report, voice)
    is_wanted = settings.asr_second_model or needs_larger(usual_language(settings))
    if is_wanted and (second := second_model(settings, first.name)):
        open_second(settings, second, report, voice)


def _open_turn(model: Model, folder: Path) -> object:
    return onnx_session(folder / model.files[0], threads=1)


def _download_voices(open_first: Callable[[], Voice], settings: Settings, report: Emit) -> None:
    best_voice(open_first(), settings, report)
    for model in _other_voices(_next_model("voice", settings)):
        try:
            open_piper(model, settings, report)
        except SoniaError:  # already reported
            if _is_needed(model, settings):
                raise


def _other_voices(model: Model) -> list[Model]:
    """Piper has a model for each language."""
    if model.backend != "piper":
        return []
    return [voice for code, voice in PIPER_VOICES.items() if not model.id.startswith(f"{code}_")]


def _is_needed(voice: Model, settings: Settings) -> bool:
    return voice == PIPER_VOICES[usual_language(settings)]


def _next_model(role: Role, settings: Settings) -> Model:
    wanted = _wanted(role, settings)
    return named_model(role, wanted) if wanted else choosing.in_order_of_trial(role, settings)[0]


def _wanted(role: Role, settings: Settings) -> str:
    if role == "voice":
        return wanted_voice_model(settings)
    if role == "language":
        return settings.llm_model or settings.model
    return str(getattr(settings, SETTING_OF[role]))


def _why_none_is_needed(role: Role, settings: Settings) -> str:
    if role == "turn" and is_off(settings.turn_model):
        return tr("models.off")
    return tr("models.served") if choosing.is_served(role, settings) else ""


class _Report:
    """Prints events. A terminal gets one line for a download, and a pipe one for each tenth."""

    def __init__(self) -> None:
        self._last = ""

    def __call__(self, event: Event) -> None:
        if isinstance(event, Notice):
            line = event.text
        elif isinstance(event, Loading):
            line = f"{event.model}: {_stage(event)}"
        else:
            return
        if line == self._last:
            return
        self._last = line
        if isinstance(event, Loading) and event.stage == "downloading" and sys.stdout.isatty():
            end = "\n" if event.done_bytes == event.total_bytes else "\r"
            print(f"  {inert(line)}", end=end, flush=True)
        else:
            say(f"  {line}")


def _stage(event: Loading) -> str:
    if event.stage == "skipped":
        return event.detail
    step = 1 if sys.stdout.isatty() else 10
    percent = 100 * event.done_bytes // max(event.total_bytes, 1) // step * step
    return tr(f"models.{event.stage}", percent=percent, size=event.total_bytes / 1e6)
