"""The built-in server's process: onnxruntime for a small model, or else llama.cpp.

It reads its parameters as one line of JSON, prints its address, and exits when stdin closes.
The system closes that pipe however the app ends, so it cannot outlive even a SIGKILL.
"""

import json
import os
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import reduce
from typing import Any


def main() -> None:
    os.nice(10)  # the first clause's sound comes before the rest of the reply's words
    parameters = json.loads(sys.stdin.readline())
    watcher = threading.Thread(target=_exit_with_the_app, daemon=True)
    watcher.start()
    # The library may print, and nobody reads this pipe past the address.
    to_app = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)

    if "graph" in parameters:
        from sonia_tui.engines.llm.small.server import listening
    else:
        listening = _llama_cpp
    with listening(parameters) as address:
        print(address, file=to_app, flush=True)
        watcher.join()


@contextmanager
def _llama_cpp(parameters: Mapping[str, Any]) -> Iterator[str]:
    import xllamacpp

    params = xllamacpp.CommonParams()
    for path, value in parameters.items():
        *owners, name = path.split(".")
        setattr(reduce(getattr, owners, params), name, value)
    try:
        server = xllamacpp.Server(params)
    except RuntimeError:
        os._exit(1)  # llama.cpp has said why, and a traceback would bury that
    yield server.listening_address


def _exit_with_the_app() -> None:
    while os.read(0, 1):
        pass
    os._exit(0)


if __name__ == "__main__":
    main()
