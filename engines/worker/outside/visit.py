"""One request from another program."""

from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Literal

from sonia_tui.config.errors import SoniaError
from sonia_tui.tools.cancellation import Cancellation


@dataclass(eq=False)
class Visit:
    action: Literal["say", "ask", "toggle", "listen"]
    source: str
    text: str = ""
    piped: str = ""  # what an `ask` is about
    seconds: float = 30.0  # for the user to begin speaking
    outcome: Future[str] = field(default_factory=Future)
    left: Cancellation = field(default_factory=Cancellation)  # the program no longer waits

    def answer(self, text: str = "") -> None:
        if not self.outcome.done():
            self.outcome.set_result(text)

    def refuse(self, cause: object) -> None:
        if not self.outcome.done():
            self.outcome.set_exception(SoniaError(str(cause)))
