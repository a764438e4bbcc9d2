"""Whether the microphone is closed: by the user, by a released key, or while she speaks."""

from sonia_tui.config.settings import Settings
from sonia_tui.engines.audio.ports import AUDIBLE
from sonia_tui.engines.contract import Frame


class MuteSwitch:
    def __init__(self, settings: Settings) -> None:
        self._mode = settings.listen_mode
        self._sleeps_half_duplex = False  # sent to sleep from that mode, she keeps its guard
        self.muted = self.is_by_key

    @property
    def is_by_key(self) -> bool:
        return self._mode == "push-to-talk"

    @property
    def is_closed_by_user(self) -> bool:
        return self.muted and not self.is_by_key

    def silences(self, frame: Frame) -> bool:
        is_half_duplex = self._sleeps_half_duplex or self._mode == "half-duplex"
        return self.muted or (is_half_duplex and frame.playback > AUDIBLE)

    def doze(self) -> None:
        self._sleeps_half_duplex |= self._mode == "half-duplex"

    def adopt(self, settings: Settings) -> None:
        if settings.listen_mode != self._mode:
            was_by_key, self._mode = self.is_by_key, settings.listen_mode
            if was_by_key or self.is_by_key:
                self.muted = self.is_by_key
            self._sleeps_half_duplex &= self._mode == "name"
