"""The embedded llama.cpp server's process.

It reads its parameters as one line of JSON, prints its address, and exits when stdin closes.
The system closes that pipe however the app ends, so it cannot outlive even a SIGKILL.
"""

import json
import os
import sys
import threading
from functools import reduce


def main() -> None:
    os.nice(10)  # the first clause's sound comes before the rest of the reply's words
    parameters = json.loads(sys.stdin.readline())
    watcher = threading.Thread(target=_exit_with_the_app, daemon=True)
    watcher.start()
    # The library may print, and nobody reads this pipe past the address.
    to_app = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)

    import xllamacpp

    params = xllamacpp.CommonParams()
    for path, value in parameters.items():
        *owners, name = path.split(".")
        setattr(reduce(getattr, owners, params), name, value)
    try:
        server = xllamacpp.Server(params)
    except RuntimeError:
        os._exit(1)  # llama.cpp has said why, and a traceback would bury that
    print(server.listening_address, file=to_app, flush=True)
    watcher.join()


def _exit_with_the_app() -> None:
    while os.read(0, 1):
        pass
    os._exit(0)


if __name__ == "__main__":
    main()
