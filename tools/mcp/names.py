"""Gives each server's tools names that every model server takes, and that no other tool has."""

import hashlib
import re
from collections import Counter
from collections.abc import Collection, Sequence

_LONGEST = 64

Owned = tuple[str, str]  # a server, and its own name for a tool


def names_for(tools: Sequence[Owned], taken: Collection[Owned], ours: Collection[str]) -> list[str]:
    """`taken` are those whose own name one of `ours` keeps.

    Tools that share a name all give it up, so that it never passes from one server to another.
    """
    plain = [_plain(tool) for _, tool in tools]
    servers = Counter(name for name, _ in set(zip(plain, (s for s, _ in tools), strict=True)))
    names = [
        _plain("_".join(owned)) if servers[name] > 1 or owned in taken else name
        for owned, name in zip(tools, plain, strict=True)
    ]
    uses = Counter(names)

    def is_free(name: str, own: str) -> bool:
        return len(name) <= _LONGEST and (name == own or (uses[name] == 1 and name not in ours))

    return [
        name if is_free(name, owned[1]) else _marked(name, owned)
        for owned, name in zip(tools, names, strict=True)
    ]


def _plain(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", name) or "_"


def _marked(name: str, owned: Owned) -> str:
    mark = hashlib.sha256(ascii(owned).encode()).hexdigest()[:8]
    return f"{name[: _LONGEST - len(mark) - 1]}_{mark}"
