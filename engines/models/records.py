"""What was measured of each model on this hardware: in its trial, and in use."""

import json
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from sonia_tui.config.catalogue import Model
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.settings import Settings
from sonia_tui.config.system.storage import write_private
from sonia_tui.engines.models.speed import hardware

DAY_S = 24 * 3600
BENCHED_DAYS = 7
_TRIAL_DAYS, _BUSY_TRIAL_DAYS = 30, 1


@dataclass(frozen=True)
class Record:
    """Delays are in seconds, and moments on the wall clock. Zero is none."""

    trial: float = 0.0
    tried_at: float = 0.0
    was_busy: bool = False  # in that trial
    turns: tuple[float, ...] = ()  # the latest delays in use
    excused_at: float = 0.0  # when a slow turn on a busy machine last counted
    benched: float = 0.0  # the usual delay for which it gives way
    benched_at: float = 0.0
    was_told: bool = False  # that it gave way

    @property
    def is_fresh(self) -> bool:
        """A machine may have been busy, hot or on its battery, so no trial stands for good."""
        days = _BUSY_TRIAL_DAYS if self.was_busy else _TRIAL_DAYS
        return bool(self.trial) and is_within(self.tried_at, days * DAY_S)

    @property
    def is_benched(self) -> bool:
        return bool(self.benched) and is_within(self.benched_at, BENCHED_DAYS * DAY_S)


def is_within(moment: float, seconds: float) -> bool:
    return 0 <= time.time() - moment < seconds


def record_of(model: Model, settings: Settings) -> Record:
    """Blank if it is damaged, or of other hardware."""
    with suppress(OSError, ValueError, TypeError, KeyError):
        kept, blank = json.loads(_file(model, settings).read_bytes()), asdict(Record())
        if kept["hardware"] == hardware():
            record = Record(**{name: type(zero)(kept[name]) for name, zero in blank.items()})
            return replace(record, turns=tuple(map(float, record.turns)))
    return Record()


def keep_record(model: Model, settings: Settings, record: Record) -> None:
    with suppress(SoniaError):  # a read-only cache learns nothing
        write_private(
            _file(model, settings), json.dumps({"hardware": hardware(), **asdict(record)})
        )


def forget_record(model: Model, settings: Settings) -> None:
    with suppress(OSError):
        _file(model, settings).unlink()


def _file(model: Model, settings: Settings) -> Path:
    return settings.cache_dir / "records" / f"{model.id}.json"
