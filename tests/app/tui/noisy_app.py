"""The app on a session that, like a native library, writes straight to descriptors 1 and 2."""

import os
import sys
import threading

from sonia_tui.app.tui.run import run_tui
from sonia_tui.config.settings import Settings
from sonia_tui.engines.events import Assistant, Metrics, User
from tests.app.tui.stage import FakeSession

ESCAPES = "\x1b]52;c;eA==\x07 \x1b]8;;https://example.com\x1b\\ [link](https://example.com)"


class NoisySession(FakeSession):
    def submit(self, line):
        threading.Thread(target=int, args=["broken"]).start()
        os.write(1, b"ALSA on stdout\n")
        os.write(2, b"ALSA on stderr\n")
        reply = Assistant(f"{ESCAPES} sk-secret\n\nAnswered", 2)
        self.emit(User(line, "en", 1), Metrics(0.5, 0, 4, 32), reply)


if __name__ == "__main__":
    sys.exit(run_tui(NoisySession(Settings(llm_api_key="sk-secret"))))
