"""A session that records what it is asked, and a user at the keyboard."""

import asyncio
import re
import time
from contextlib import asynccontextmanager
from dataclasses import replace

from sonia_tui.app.session.port import Choices
from sonia_tui.app.tui.application import SoniaApp
from sonia_tui.config.errors import SoniaError
from sonia_tui.engines.events import Ready, State

NOW = 1_000_000.0
MODELS = {
    "recognition": "whisper-base",
    "turn": "smart-turn-v3.2",
    "language": "smollm2-360m",
    "voice": "en_US-kristin-medium",
}
READY = (Ready("cascade", MODELS), State("listening"))


class FakeSession:
    def __init__(self, settings, opening=READY):
        self.settings = settings
        self.opening = opening
        self.sent = []
        self.applied = []
        self.refusal = None
        self.offer = Choices(
            ("cascade", "personaplex", "voicechat"),
            ("kristin", "john"),
            ("Built-in microphone", "USB headset"),
            ("Built-in speakers",),
            {"calendar": True, "weather": False},
        )
        self._listeners = []

    def subscribe(self, listener):
        self._listeners.append(listener)

    def start(self):
        self.emit(*self.opening)

    def emit(self, *events, at=0.0):
        for event in events:
            for listener in self._listeners:
                listener(event, at)

    def send(self, command):
        self.sent.append(command)

    submit = send

    def apply(self, changes):
        if self.refusal:
            raise SoniaError(self.refusal)
        self.settings = replace(self.settings, **changes)
        self.applied.append(dict(changes))

    def contents(self, ability):
        if ability == "lists":
            return {"shopping list": ["[b]milk", "eggs"]}
        return {"": ["buy [b]stamps", "two\nlines"]}

    def choices(self):
        return self.offer


class User:
    def __init__(self, pilot, session):
        self.pilot = pilot
        self.app = pilot.app
        self.session = session

    @property
    def rows(self):
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    @property
    def screen(self):
        return "\n".join(self.rows)

    async def until(self, condition, seconds=30):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, f"waited in vain at\n{self.screen}"
            await asyncio.sleep(0.02)

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.screen for text in texts))

    async def no_longer_sees(self, text):
        await self.until(lambda: text not in self.screen)

    async def settle(self):
        await self.until(lambda: not self.app._inbox._waiting)
        await self.pilot.pause()
        await self.pilot.pause()

    async def receives(self, *events, at=0.0):
        self.session.emit(*events, at=at)
        await self.settle()

    async def press(self, *keys):
        await self.pilot.press(*keys)

    async def enters(self, line):
        await self.press(*line, "enter")

    async def opens_settings(self):
        await self.press("f2")
        await self.sees("↑↓")

    async def opens(self, label):
        """Go down the settings to this one, and press Enter."""
        for _ in range(50):
            if re.search(f"▌.*{re.escape(label)}", self.screen):
                break
            await self.press("down")
        await self.press("enter")

    def where(self, text, beside=None):
        y, row = next((y, r) for y, r in enumerate(self.rows) if text in r and (beside or "") in r)
        return row.index(text, row.index(beside) if beside else 0), y

    async def hovers(self, text):
        await self.sees(text)
        await self.pilot.hover(offset=self.where(text))

    async def clicks(self, text, beside=None):
        await self.sees(text)
        await self.pilot.click(offset=self.where(text, beside))


@asynccontextmanager
async def using(session, size=(80, 24), clock=lambda: NOW):
    async with SoniaApp(session, clock).run_test(size=size, notifications=True) as pilot:
        user = User(pilot, session)
        await user.settle()
        yield user
