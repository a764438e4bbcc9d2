"""Smart Turn: judges from the sound of a turn whether the speaker has finished."""

from pathlib import Path

import numpy as np

from sonia_tui.config.catalogue import Model
from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.models.runtime import onnx_session, unusable
from sonia_tui.engines.speech.contract import HEARING_RATE
from sonia_tui.engines.speech.recognisers.whisper.features import HOP, log_mel

WINDOW = 8 * HEARING_RATE


class SmartTurn:
    def __init__(self, model: Model, folder: Path) -> None:
        path = folder / model.files[0]
        self.name = model.id
        self._session = onnx_session(path, threads=1)
        try:
            self.finished(np.zeros(HEARING_RATE, np.float32))
        except Exception as error:  # another model's file loads, and fails only here
            raise unusable(path, error) from error

    def finished(self, audio: Audio) -> float:
        """The probability that the turn is over."""
        window = np.pad(audio[-WINDOW:], (max(0, WINDOW - len(audio)), 0))
        window = (window - window.mean()) / np.sqrt(window.var() + 1e-7)
        features = log_mel(window, WINDOW // HOP)
        return float(self._session.run(None, {"input_features": features})[0].item())
