"""Reads the terminal a burst at a time, so that a paste is never taken for keys."""

import os
import select
from codecs import getincrementaldecoder

from textual import events
from textual._xterm_parser import XTermParser
from textual.drivers.linux_driver import LinuxDriver

from sonia_tui.app.tui.bursts import Burst

_IDLE_S = 0.1


class PasteAwareDriver(LinuxDriver):
    def run_input_thread(self) -> None:
        parser, decode = XTermParser(), getincrementaldecoder("utf-8")("replace").decode
        while not self.exit_event.is_set():
            burst, wait = Burst(), _IDLE_S
            while data := self._read_within(wait):
                wait = burst.add(decode(data))
            for text, is_pasted in burst.pieces():
                if is_pasted:
                    self.process_message(events.Paste(text))
                elif text == "\x1b":  # what could have followed it has been waited for
                    self.process_message(events.Key("escape", text))
                else:
                    for message in parser.feed(text):
                        self.process_message(message)
            for message in parser.tick():
                self.process_message(message)

    def _read_within(self, seconds: float) -> bytes:
        if self.exit_event.is_set() or not select.select([self.fileno], [], [], seconds)[0]:
            return b""
        if not (data := os.read(self.fileno, 65536)):
            self.exit_event.wait(_IDLE_S)  # the terminal has gone, and SIGHUP is on its way
        return data
