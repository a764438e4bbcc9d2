"""Server-sent events, out of a body that was fetched in any way."""

from collections.abc import Iterable, Iterator
from itertools import chain

import httpx2

EVENT_BYTES = 1_000_000


def events_in(body: Iterable[bytes]) -> Iterator[httpx2.ServerSentEvent]:
    """Those that have data, each as soon as it is whole. Raises httpx2.SSEError at a huge one."""
    response = httpx2.Response(
        200,
        headers={"Content-Type": "text/event-stream"},  # whatever the server called it
        content=chain(body, [b"\n\n"]),  # some leave out the last event's blank line
        default_encoding="utf-8-sig",
        request=httpx2.Request("GET", "/"),
    )
    return (event for event in httpx2.EventSource(response, EVENT_BYTES) if event.data.strip())
