"""Kills a process that is saving a conversation, once for each delay, and reports each round.

    python -m tests.support.killed_chat FOLDER SECONDS...

Forking is far quicker than starting Python anew, and is safe only away from pytest's threads.
"""

import json
import os
import signal
import sys
import time
from pathlib import Path

from sonia_tui.app.session.chat_store import ChatStore
from sonia_tui.config.settings import Settings


def talk_for_ever(folder, pipe):
    store = ChatStore(Settings(data_dir=folder), print)
    chat = store.open()
    while True:
        chat.add_user(str(len(chat.entries)), "en")
        chat.add_assistant(str(len(chat.entries)))
        store.flush()
        os.write(pipe, b"%d\n" % len(chat.entries))


def killed_after(seconds, folder):
    reading, writing = os.pipe()
    if not (pid := os.fork()):
        talk_for_ever(folder, writing)
    os.close(writing)
    with os.fdopen(reading) as pipe:
        first = pipe.readline()
        time.sleep(seconds)
        os.kill(pid, signal.SIGKILL)
        _, status = os.waitpid(pid, 0)
        return {"flushed": int([first, *pipe][-1]), "signal": os.WTERMSIG(status)}


if __name__ == "__main__":
    folder, stored = Path(sys.argv[1]), 0
    for delay in sys.argv[2:]:
        outcome = killed_after(float(delay), folder) | {"stored_before": stored}
        stored = len(json.loads((folder / "chat.json").read_bytes())["entries"])
        print(json.dumps(outcome | {"stored": stored}), flush=True)
