"""Where the socket is."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

NAME = "control.sock"
_LONGEST_BYTES = 100  # of a socket's path, on macOS and Linux alike


@contextmanager
def short_path(folder: Path) -> Iterator[str]:
    """Too long a path is reached through a link, which is needed only to bind or connect."""
    if len(os.fsencode(folder / NAME)) <= _LONGEST_BYTES:
        yield str(folder / NAME)
        return
    import tempfile

    with tempfile.TemporaryDirectory(dir="/tmp") as private:
        Path(private, "data").symlink_to(folder.absolute())
        yield f"{private}/data/{NAME}"
