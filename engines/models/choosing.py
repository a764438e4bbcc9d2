"""Takes a role's best model that fits the machine, can be had and passes its warm-up.

A model that lost to a lesser one is remembered, so that later starts neither ask the hub for it
nor warm it in vain, unless the fault was a passing one. `models download` forgets that and tries
them all again, on a fresh measure of the machine's speed. A larger recogniser or voice fits once
it has passed its trial, which is in `trials`.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from sonia_tui.config.catalogue import SETTING_OF, Model, Role, models_for
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr
from sonia_tui.config.system.storage import write_private
from sonia_tui.engines.events import Emit, Event, Loading, Notice
from sonia_tui.engines.models import cache
from sonia_tui.engines.models.converted import on_converting
from sonia_tui.engines.models.custom import named_model
from sonia_tui.engines.models.download import download
from sonia_tui.engines.models.machine import this_machine
from sonia_tui.engines.models.passing import PassingError
from sonia_tui.engines.models.records import BENCHED_DAYS, forget_record, keep_record, record_of
from sonia_tui.engines.models.speed import LONGEST_FIRST_READ, forget_speed, speed_here

Loaded = TypeVar("Loaded")
Load = Callable[[Model, Path], Loaded]

_GAIN_FROM_TWICE_THE_THREADS = 1.7


def choose(
    role: Role, wanted: str, settings: Settings, emit: Emit, load: Load[Loaded]
) -> tuple[Model, Loaded]:
    """`load` converts and warms a model, whose weights are `folder / model.files[0]`, and raises
    SoniaError to pass it over. A `wanted` model is taken whatever the machine, or not at all.
    """
    if wanted:
        model = named_model(role, wanted)
        return model, open_model(model, emit, load)

    candidates = in_order_of_trial(role, settings)
    for model in models_for(role):
        if model == candidates[0]:
            break
        emit(Loading(role, model.id, "skipped", detail=why_passed_over(model, settings)))

    failures: dict[Model, SoniaError] = {}
    for model in candidates:
        try:
            loaded = open_model(model, emit, load)
        except SoniaError as error:
            failures[model] = error
            emit(Loading(role, model.id, "skipped", detail=str(error)))
        else:
            _remember(settings, failures, model)
            _tell_who_gave_way(model, settings, emit)
            return model, loaded
    raise _none_usable(role, failures)


def open_model(model: Model, emit: Emit, load: Load[Loaded]) -> Loaded:
    """Fetch and load it. If that fails on files that were damaged in the cache, do it again."""
    folder = download(model.repo, model.files, model.role, emit, model.id)
    emit(Loading(model.role, model.id, "warming"))
    listening = on_converting.set(lambda: emit(Loading(model.role, model.id, "converting")))
    try:
        loaded = load(model, folder)
    except SoniaError:
        if not cache.discard_damaged(model.repo, model.files):
            raise
        loaded = load(model, download(model.repo, model.files, model.role, emit, model.id))
    finally:
        on_converting.reset(listening)
    emit(Loading(model.role, model.id, "ready"))
    return loaded


def only_downloads(emit: Emit) -> Emit:
    """For a model that loads after Ready, which is news only if it has to be fetched."""
    has_fetched = False

    def tell(event: Event) -> None:
        nonlocal has_fetched
        has_fetched |= isinstance(event, Loading) and event.stage == "downloading"
        if has_fetched:
            emit(event)

    return tell


def in_order_of_trial(role: Role, settings: Settings) -> list[Model]:
    """Those that fit. The ones that lost before come later, while another is on disk.

    A slow one is better than none, so those that are on disk come last.
    """
    fitting = [model for model in models_for(role) if not _why_unfit(model, settings)]
    lost = [model for model in fitting if _verdict_file(settings, model).exists()]
    others = [model for model in fitting if model not in lost]
    if lost and any(cache.cached(model.repo, model.files) for model in others):
        fitting = others + lost
    slow = (each for each in reversed(models_for(role)) if each not in fitting and _has_room(each))
    return fitting + [model for model in slow if cache.cached(model.repo, model.files)]


def deserves_a_trial(model: Model, settings: Settings) -> bool:
    record, expected = record_of(model, settings), expected_delay(model, settings)
    is_out = record.is_fresh or record.is_benched or _verdict_file(settings, model).exists()
    return _has_room(model) and not is_out and 0 < expected <= model.patience


def expected_delay(model: Model, settings: Settings) -> float:
    """Of a recogniser or a voice, by the latest trial of a lesser one. 0 if there was none."""
    lesser = (each for each in models_for(model.role) if each.cost < model.cost)
    records = [(record_of(each, settings), each.cost) for each in lesser]
    record, cost = max(records, key=lambda pair: pair[0].tried_at)
    # Where there are cores to spare, Kokoro gets twice Piper's threads.
    has_more_threads = model.backend == "kokoro" and this_machine().speech_threads > 2
    gain = _GAIN_FROM_TWICE_THE_THREADS if has_more_threads else 1
    return record.trial * model.cost / cost / gain


def is_served(role: Role, settings: Settings) -> bool:
    """By another program, so that no model of ours is needed."""
    language = settings.llm_base_url or settings.llm_via_pi
    servers = {"recognition": settings.asr_url, "voice": settings.tts_url, "language": language}
    return bool(servers.get(role))


def why_passed_over(model: Model, settings: Settings) -> str:
    """Empty if nothing speaks against it."""
    if why := _why_unfit(model, settings):
        return why
    try:
        cause = _verdict_file(settings, model).read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""
    return tr("models.lost_before", cause=cause)


def _has_room(model: Model) -> bool:
    return this_machine().memory >= model.memory


def _why_unfit(model: Model, settings: Settings) -> str:
    machine = this_machine()
    if not _has_room(model):
        return tr("models.needs_memory", needed=model.memory, memory=machine.memory)
    if why := _why_benched(model, settings):
        return why
    if model.cost and model.patience:
        return _why_unproven(model, settings)
    if model.patience:
        seconds = speed_here(settings).first_clause_seconds(model, machine.cores)
        if seconds > model.patience:
            ms, limit = seconds * 1000, model.patience * 1000
            return tr("models.too_slow", ms=ms, limit=limit)
        seconds = speed_here(settings).first_read_seconds(model, machine.cores)
        if seconds > LONGEST_FIRST_READ:
            return tr("models.slow_first_read", seconds=seconds, limit=LONGEST_FIRST_READ)
    return ""


def _why_unproven(model: Model, settings: Settings) -> str:
    """A trial that it passed stands until it proves slow in use."""
    seconds, limit = record_of(model, settings).trial, model.patience * 1000
    if seconds:
        is_quick = seconds <= model.patience
        return "" if is_quick else tr("models.slow_in_trial", ms=seconds * 1000, limit=limit)
    if (expected := expected_delay(model, settings)) > model.patience:
        return tr("models.expected_slow", ms=expected * 1000, limit=limit)
    return tr("models.untried", limit=limit)


def _why_benched(model: Model, settings: Settings) -> str:
    """A language model that is no smaller than a slow one would do no better."""
    for each in models_for(model.role):
        is_as_slow = each == model or 0 < each.loaded_size <= model.loaded_size
        if is_as_slow and each.patience and (record := record_of(each, settings)).is_benched:
            return tr("models.slow_in_use", model=each.id, ms=record.benched * 1000)
    return ""


def _tell_who_gave_way(winner: Model, settings: Settings, emit: Emit) -> None:
    ranked = models_for(winner.role)
    for model in ranked[: ranked.index(winner)]:
        if (record := record_of(model, settings)).is_benched and not record.was_told:
            keep_record(model, settings, replace(record, was_told=True))
            text = tr(
                "models.gave_way", model=model.id, ms=record.benched * 1000, other=winner.id,
                days=BENCHED_DAYS, flag=_flag(model.role),
            )  # fmt: skip
            emit(Notice("warning", text))


def start_afresh(role: Role, wanted: str, settings: Settings) -> None:
    """Forget which models lost or were slow, and drop damaged files, so that all are tried."""
    if any(model.parameters for model in models_for(role)):
        forget_speed(settings)
    for model in models_for(role):
        with suppress(OSError):
            _verdict_file(settings, model).unlink()
        forget_record(model, settings)
    fitting = (each for each in models_for(role) if each.cost or not _why_unfit(each, settings))
    for model in [named_model(role, wanted)] if wanted else fitting:
        cache.discard_damaged(model.repo, model.files)


def hold_against(model: Model, error: SoniaError, settings: Settings) -> None:
    if not isinstance(error, PassingError):
        with suppress(SoniaError):  # with a read-only cache, the next start tries again
            write_private(_verdict_file(settings, model), str(error))


def _remember(settings: Settings, failures: dict[Model, SoniaError], winner: Model) -> None:
    with suppress(OSError):
        _verdict_file(settings, winner).unlink()
    for model, error in failures.items():
        hold_against(model, error, settings)


def _verdict_file(settings: Settings, model: Model) -> Path:
    return settings.cache_dir / "verdicts" / f"{model.id}.txt"


def _none_usable(role: Role, failures: dict[Model, SoniaError]) -> SoniaError:
    causes = " ".join(dict.fromkeys(map(str, failures.values())))
    return SoniaError(tr("models.none", role=role_name(role), causes=causes, flag=_flag(role)))


def _flag(role: Role) -> str:
    return "--" + SETTING_OF[role].replace("_", "-")


def role_name(role: Role) -> str:
    return tr(f"models.role_{role}")
