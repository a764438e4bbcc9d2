"""lists.json: which of its entries can be used, and the words that only its undo still holds."""

import json
from pathlib import Path
from typing import Any

from sonia_tui.config.system.sieve import Sieve, number_in, text_in
from sonia_tui.config.system.storage import StoredFile, write_shorter


def usable(document: Any, sieve: Sieve) -> dict[str, Any]:
    lists = {}
    for name, items in dict(document["lists"]).items():
        if isinstance(items, list):
            lists[name] = sieve.each(items, text_in, within=name)
        else:
            sieve.leave_out(name, items)
    if not isinstance(changes := document.get("undo") or [], list):
        sieve.leave_out("undo", changes)
        changes = []
    return {"lists": lists, "undo": sieve.each(changes, _change, within="undo")}


def undo_holds_more(path: Path) -> bool:
    """Whether it names an item or a list that is gone. Raises SoniaError."""
    document = StoredFile(path, 1, lambda _: None, writable=False).load(dict, usable)
    if not document:
        return False
    words = set[str]()
    for change in document["undo"]:
        words |= {change["name"], *change["added"], *(item for _, item in change["removed"])}
    return bool(words.difference(document["lists"], *document["lists"].values()))


def erase_undo(path: Path) -> None:
    """Raises SoniaError."""
    file = StoredFile(path, 1, lambda _: None)
    if document := file.load(dict, usable):
        file.keep_original()
        write_shorter(path, json.dumps({"v": 1, **document, "undo": []}, ensure_ascii=False))


def _change(change: Any) -> dict[str, Any]:
    if not isinstance(change["added"], list):
        raise TypeError
    return {
        "name": text_in(change["name"]),
        "added": [text_in(item) for item in change["added"]],
        "removed": [[int(number_in(place)), text_in(item)] for place, item in change["removed"]],
    }
