"""What SearXNG found, in whichever of its shapes, as lines of text. Pure."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

from sonia_tui.tools.provider.online import plain

RESULTS = 5
_ROWS = 4  # of a table, or of a word's translations


@dataclass(frozen=True)
class Finding:
    text: str
    url: str


def findings_in(found: Any) -> list[Finding]:
    """An answer, an infobox and the top results. Raises KeyError if this is not SearXNG's."""
    answers = islice(_read(found.get("answers"), _answer), 1)
    boxes = list(islice(_read(found.get("infoboxes"), _infobox), 1))
    return [*answers, *boxes, *islice(_read(found["results"], _result), RESULTS)]


def _read(entries: Any, text_of: Callable[[Any], str]) -> Iterator[Finding]:
    """An entry of an unknown shape is passed over, and costs none of the others."""
    for entry in entries or ():
        with suppress(LookupError, TypeError, AttributeError):
            entry = {"answer": entry} if isinstance(entry, str) else entry  # in old releases
            if text := text_of(entry):
                yield Finding(text, plain(entry.get("url") or entry.get("id") or "", 200))


def _answer(answer: Any) -> str:
    words = "; ".join(each["text"] for each in (answer.get("translations") or ())[:_ROWS])
    weather = (answer.get("current") or {}).get("summary")
    return plain(answer.get("answer") or words or weather or "", 300)


def _infobox(box: Any) -> str:
    rows = {row.get("label"): row.get("value") for row in box.get("attributes") or ()}
    about = box.get("content") or _table(rows)
    return _titled(box.get("infobox"), about) if about else ""


def _result(result: Any) -> str:
    about = result.get("content") or _table(result.get("kvmap") or {})
    return _titled(result.get("title") or result.get("caption"), about)


def _table(rows: dict[Any, Any]) -> str:
    said = [f"{k}: {value}" for k, value in rows.items() if isinstance(value, str | int | float)]
    return "; ".join(said[:_ROWS])


def _titled(title: object, about: object) -> str:
    return ": ".join(filter(None, [plain(title or "", 100), plain(about, 300)]))
