"""Ties each source to the call that emitted it, so that it can reach no other turn's reply."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from sonia_tui.config.settings import Settings
from sonia_tui.tools.blotting.secrets import blotted, without_secrets
from sonia_tui.tools.events import Emit, Event, Source

_OWN_WORDS = ("note", "model")  # the user's or hers, so no secret is looked for
_cited: ContextVar[list[Source] | None] = ContextVar("cited", default=None)


@contextmanager
def collected_sources() -> Iterator[list[Source]]:
    """Those that this thread emits meanwhile, which are held back."""
    sources: list[Source] = []
    token = _cited.set(sources)
    try:
        yield sources
    finally:
        _cited.reset(token)


def is_in_a_call() -> bool:
    return _cited.get() is not None


def emit_or_collect(emit: Emit, settings: Settings, event: Event) -> None:
    if not isinstance(event, Source):
        emit(event)
    elif (sources := _cited.get()) is None:
        emit(fit_to_keep(event, settings))
    else:
        sources.append(fit_to_keep(event, settings))


def fit_to_keep(source: Source, settings: Settings) -> Source:
    """Less its secrets, and only then shortened."""
    clean = without_secrets if source.origin in _OWN_WORDS else blotted
    texts = (source.title, source.quote, source.passage, source.place)
    return Source(source.origin, *(clean(text, settings) for text in texts)).shortened()
