"""Tells a fault of the moment from a verdict on a model."""

from sonia_tui.config.errors import SoniaError


class PassingError(SoniaError):
    """The network, the hub or the disk failed, so the next start tries the same model again."""
