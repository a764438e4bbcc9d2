"""A line to type in."""

import time

from textual import events
from textual.suggester import Suggester
from textual.widgets import Input

from sonia_tui.config import limits
from sonia_tui.config.safe_text import inert
from sonia_tui.config.strings import tr


class Prompt(Input):
    edited_at = float("-inf")

    def __init__(
        self,
        value: str = "",
        *,
        id: str | None = None,
        placeholder: str = "",
        suggester: Suggester | None = None,
        boxed: bool = False,
    ) -> None:
        super().__init__(
            inert(value), inert(placeholder), id=id, suggester=suggester, select_on_focus=False
        )
        self.cursor_blink = False
        self.compact = not boxed
        self.set_class(boxed, "card")

    def offer(self, line: str) -> None:
        self.value = inert(line)
        self.cursor_position = len(self.value)

    def watch_value(self, before: str, after: str) -> None:
        if before != after:
            self.edited_at = time.monotonic()

    def on_key(self, event: events.Key) -> None:
        # As a binding, Enter would act only after the keys typed behind it had landed.
        if event.key == "enter":
            event.stop()
            self.enter()

    def enter(self) -> None:
        self.post_message(self.Submitted(self, self.value))

    def on_paste(self, event: events.Paste) -> None:
        """Keep every line, where Input would keep only the first."""
        event.prevent_default()
        event.stop()
        if len(self.value) + len(event.text) > limits.TYPED_MESSAGE_CHARACTERS:
            refusal = tr("tui.paste_too_long", limit=limits.TYPED_MESSAGE_CHARACTERS)
            self.notify(refusal, severity="warning", markup=False)
        else:
            line = " ".join(filter(None, event.text.splitlines()))
            self.replace(inert(line).expandtabs(4), *self.selection)
