"""Takes a role's best model that fits the machine, can be had and passes its warm-up.

A model that lost to a lesser one is remembered, so that later starts neither ask the hub for it
nor warm it in vain, unless the fault was a passing one. `models download` forgets that and tries
them all again, on a fresh measure of the machine's speed.
"""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from sonia_tui.config.catalogue import SETTING_OF, Model, Role, models_for
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr
from sonia_tui.config.system.storage import write_private
from sonia_tui.engines.events import Emit, Event, Loading
from sonia_tui.engines.models import cache
from sonia_tui.engines.models.converted import on_converting
from sonia_tui.engines.models.custom import named_model
from sonia_tui.engines.models.download import download
from sonia_tui.engines.models.machine import this_machine
from sonia_tui.engines.models.passing import PassingError
from sonia_tui.engines.models.speed import forget_speed, speed_here

Loaded = TypeVar("Loaded")
Load = Callable[[Model, Path], Loaded]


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

    failures: dict[Model, str] = {}
    verdicts: dict[Model, str] = {}
    for model in candidates:
        try:
            loaded = open_model(model, emit, load)
        except SoniaError as error:
            failures[model] = str(error)
            if not isinstance(error, PassingError):
                verdicts[model] = str(error)
            emit(Loading(role, model.id, "skipped", detail=str(error)))
        else:
            _remember(settings, verdicts, model)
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
    """Those that fit. The ones that lost before come last, while another is on disk."""
    fitting = [model for model in models_for(role) if not _why_unfit(model, settings)]
    lost = [model for model in fitting if _verdict_file(settings, model).exists()]
    others = [model for model in fitting if model not in lost]
    if lost and any(cache.cached(model.repo, model.files) for model in others):
        return others + lost
    return fitting


def why_passed_over(model: Model, settings: Settings) -> str:
    """Empty if nothing speaks against it."""
    if why := _why_unfit(model, settings):
        return why
    try:
        cause = _verdict_file(settings, model).read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""
    return tr("models.lost_before", cause=cause)


def _why_unfit(model: Model, settings: Settings) -> str:
    machine = this_machine()
    if machine.cores < model.cores:
        return tr("models.needs_cores", needed=model.cores, cores=machine.cores)
    if not machine.fits(model):
        return tr("models.needs_memory", needed=model.memory, memory=machine.memory)
    if model.patience:
        seconds = speed_here(settings).first_clause_seconds(model, machine.cores)
        if seconds > model.patience:
            ms, limit = seconds * 1000, model.patience * 1000
            return tr("models.too_slow", ms=ms, limit=limit)
    return ""


def start_afresh(role: Role, wanted: str, settings: Settings) -> None:
    """Forget which models lost, and drop damaged files, so that `choose` tries everything."""
    if any(model.patience for model in models_for(role)):
        forget_speed(settings)
    for model in models_for(role):
        with suppress(OSError):
            _verdict_file(settings, model).unlink()
    for model in [named_model(role, wanted)] if wanted else in_order_of_trial(role, settings):
        cache.discard_damaged(model.repo, model.files)


def _remember(settings: Settings, failures: dict[Model, str], winner: Model) -> None:
    with suppress(SoniaError, OSError):  # with a read-only cache, the next start tries again
        _verdict_file(settings, winner).unlink(missing_ok=True)
        for model, cause in failures.items():
            write_private(_verdict_file(settings, model), cause)


def _verdict_file(settings: Settings, model: Model) -> Path:
    return settings.cache_dir / "verdicts" / f"{model.id}.txt"


def _none_usable(role: Role, failures: dict[Model, str]) -> SoniaError:
    causes = " ".join(dict.fromkeys(failures.values()))
    flag = "--" + SETTING_OF[role].replace("_", "-")
    return SoniaError(tr("models.none", role=role_name(role), causes=causes, flag=flag))


def role_name(role: Role) -> str:
    return tr(f"models.role_{role}")
