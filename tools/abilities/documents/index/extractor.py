"""The child process that reads files, where a crash or a hang costs only the file.

It is sent a path on each line. It answers with the document's names, a line for each chunk and an
empty one; or with a fault.
"""

import json
import os
import resource
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from sonia_tui.config import limits
from sonia_tui.tools.abilities.documents.faults import Fault, Unreadable
from sonia_tui.tools.abilities.documents.formats.files import name_of, read_file
from sonia_tui.tools.abilities.documents.formats.secrets import without_secrets_in
from sonia_tui.tools.abilities.documents.index.children import NICENESS
from sonia_tui.tools.abilities.documents.index.chunks import chunks_of

_EAGER_SECONDS = 1.5  # of CPU at the usual priority: a question may be waiting for a small folder
_PATIENCE = 30  # seconds on the clock for each of CPU, as for a disk that does not answer
_TITLE_CHARACTERS = 200


def main() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a dump would hold the document
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_DATA, (limits.DOCUMENT_MEMORY_BYTES,) * 2)
    print(flush=True)
    for line in sys.stdin:
        answer = _answer(Path(json.loads(line)))
        _allow(0)
        print(*answer, "", sep="\n", flush=True)


def _answer(path: Path) -> list[str]:
    fault: Fault
    try:
        return list(_lines(path))
    except Unreadable as error:
        fault = error.fault
    except OSError:
        fault = "forbidden"
    except MemoryError:
        fault = "oversized"
    except Exception:  # whatever a parser makes of a broken file
        fault = "damaged"
    return [json.dumps({"fault": fault})]


def _lines(path: Path) -> Iterator[str]:
    title, blocks = read_file(path, _allow)
    title, name, blocks = without_secrets_in(title, name_of(path), blocks)
    title = title[:_TITLE_CHARACTERS]
    yield json.dumps({"title": title, "name": name})
    for chunk in chunks_of(blocks):
        yield f"{chunk.packed()}\t{chunk.terms([title, name])}"


def _allow(seconds: float) -> None:
    """The timers' signals end the process, also inside a library's own code. 0 stops them."""
    signal.setitimer(signal.ITIMER_PROF, seconds)
    signal.setitimer(signal.ITIMER_REAL, seconds * _PATIENCE)
    if time.process_time() > _EAGER_SECONDS:
        os.nice(max(0, NICENESS - os.nice(0)))


if __name__ == "__main__":
    main()
