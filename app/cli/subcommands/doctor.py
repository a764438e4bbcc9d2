"""`sonia-tui doctor`: tries each part for real, and says how to fix the ones that fail."""

import math
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from difflib import SequenceMatcher
from functools import cache

import numpy as np

from sonia_tui.app.cli.subcommands.bug_report import bug_report
from sonia_tui.app.cli.subcommands.library_report import findings
from sonia_tui.app.cli.subcommands.mcp import started_servers, state_of
from sonia_tui.app.console.printing import say
from sonia_tui.app.session.alerts import desktop_caveat
from sonia_tui.config.catalogue import is_off
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.prompts import system_prompt
from sonia_tui.config.settings import Settings
from sonia_tui.config.settings.places import in_use
from sonia_tui.config.strings import tr, tr_in
from sonia_tui.config.system import log
from sonia_tui.engines.audio.devices import open_devices
from sonia_tui.engines.audio.endpoints import Microphone, Speaker
from sonia_tui.engines.audio.finding import why_no_sound
from sonia_tui.engines.audio.ports import Audio, rms
from sonia_tui.engines.audio.watchdog import FLOWING_BLOCKS, only_zeros
from sonia_tui.engines.conversation import Conversation
from sonia_tui.engines.events import Event, Loading, Notice
from sonia_tui.engines.hearing.smart_turn import SmartTurn
from sonia_tui.engines.llm.contract import Prompt, Text
from sonia_tui.engines.llm.opening import open_language_model
from sonia_tui.engines.models.choosing import choose, role_name
from sonia_tui.engines.speech.contract import HEARING_RATE, SPEAKING_RATE
from sonia_tui.engines.speech.opening import open_recogniser, open_voice
from sonia_tui.engines.speech.voices.sound import resampled
from sonia_tui.engines.worker.registry import engine_class
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.shell.confinement import confinement

DEVICE_PATIENCE_SECONDS = 5
BLOCKS_TRIED = 3 * FLOWING_BLOCKS
SAME_PHRASE = 0.8


class Caveat(SoniaError):
    """Worth fixing, but the assistant works without."""


def run(settings: Settings) -> int:
    engine_class(settings.engine)
    report = bug_report(settings)
    if settings.engine != "cascade":
        say(tr("doctor.other_engine", engine=settings.engine))
        settings = replace(settings, model="", voice="")  # those name that engine's own
    doctor = _Doctor(settings)
    checks = {
        tr("doctor.microphone"): doctor.microphone,
        tr("doctor.speaker"): doctor.speaker,
        role_name("voice"): doctor.voice,
        role_name("recognition"): doctor.recognition,
        role_name("turn"): doctor.end_of_turn,
        role_name("language"): doctor.language_model,
        tr("doctor.round_trip"): doctor.round_trip,
    }
    if settings.cmd_mode != "off":
        checks[tr("doctor.confinement")] = _confinement
    if in_use("library", settings.library):
        checks[tr("doctor.library")] = doctor.library
    if settings.mcp_config:
        checks[tr("doctor.mcp")] = doctor.mcp_servers
    if settings.notifications:
        checks[tr("doctor.notifications")] = _notifications
    failures = sum(not doctor.passes(title, check) for title, check in checks.items())
    say(tr("doctor.failed", count=failures) if failures else tr("doctor.passed"))
    say("\n" + report)
    return 1 if failures else 0


class _Doctor:
    """Each check returns what it found, or raises an error that says what to do."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._remarks: dict[str, None] = {}  # each once, in order
        self._downloads: set[str] = set()
        self._speech: Audio | None = None
        self._hears = False
        self._devices = cache(lambda: open_devices(settings, self._note))
        self._voice = cache(lambda: open_voice(settings, self._note))
        self._recogniser = cache(lambda: open_recogniser(settings, self._note, self._voice))

    def passes(self, title: str, check: Callable[[], str]) -> bool:
        try:
            mark, finding = "✓", check()
        except SoniaError as error:
            mark, finding = "!" if isinstance(error, Caveat) else "✗", str(error)
        except Exception as error:  # the other checks, and the report, are needed all the more
            text = tr("cli.crashed", cause=type(error).__name__)
            mark, finding = "✗", log.unexpected("doctor", error, text)
        say(f"{mark} {title}: {finding.removeprefix(f'{title}: ')}")
        remarks, self._remarks = self._remarks, {}
        for remark in remarks:
            if remark not in finding and finding not in remark:
                say(f"    {remark}")
        return mark != "✗"

    def microphone(self) -> str:
        if not (microphone := self._devices()[0]):
            raise SoniaError(tr("sound.no_microphone") if self._devices()[1] else why_no_sound())
        blocks: list[Audio] = []
        with closing(microphone):
            microphone.start(HEARING_RATE, blocks.append)
            found = _working(microphone, self._settings.microphone)
        if not (level := rms(np.concatenate(blocks))):
            raise Caveat(only_zeros(microphone.name))
        return f"{found}, {20 * math.log10(level):.0f} dBFS"

    def speaker(self) -> str:
        if not (speaker := self._devices()[1]):
            raise SoniaError(tr("sound.no_speaker") if self._devices()[0] else why_no_sound())
        with closing(speaker):
            speaker.start(SPEAKING_RATE, lambda count: np.zeros(count, np.float32))
            return _working(speaker, self._settings.speaker)

    def voice(self) -> str:
        pieces = self._voice().speak(tr_in("en", "doctor.phrase"), "en", 1.0)
        speech = np.concatenate([np.zeros(SPEAKING_RATE // 4, np.float32), *pieces])
        if not speech.any():
            raise SoniaError(tr("doctor.mute_voice", name=self._voice().name))
        self._speech = resampled(speech, SPEAKING_RATE, HEARING_RATE)
        return self._voice().name

    def recognition(self) -> str:
        self._recogniser().begin("en").transcribe(np.zeros(HEARING_RATE, np.float32))
        self._hears = True
        return self._recogniser().name

    def end_of_turn(self) -> str:
        wanted = self._settings.turn_model
        if is_off(wanted):
            return tr("models.off")
        try:
            return choose("turn", wanted, self._settings, self._note, SmartTurn)[0].id
        except SoniaError as error:
            if wanted:
                raise
            raise Caveat(tr("doctor.no_turn_model", cause=error)) from error

    def language_model(self) -> str:
        conversation, ending = Conversation(), Cancellation()
        conversation.add_user(tr("doctor.question"), self._settings.locale)
        prompt = Prompt(system_prompt(self._settings, self._settings.locale), conversation.entries)
        try:
            with closing(open_language_model(self._settings, self._note, ending)) as model:
                began = time.monotonic()
                for part in model.reply(prompt, ending):
                    if isinstance(part, Text) and part.delta.strip():
                        return tr("doctor.answered", name=model.name, ms=_ms_since(began))
                raise SoniaError(tr("doctor.no_answer", name=model.name))
        finally:
            ending.cancel()

    def round_trip(self) -> str:
        if self._speech is None or not self._hears:
            raise Caveat(tr("doctor.not_tried"))
        phrase, began = tr_in("en", "doctor.phrase"), time.monotonic()
        heard = self._recogniser().begin("en").transcribe(self._speech).text
        if SequenceMatcher(None, phrase.lower(), heard.lower()).ratio() < SAME_PHRASE:
            raise SoniaError(tr("doctor.misheard", phrase=phrase, heard=heard))
        return tr("doctor.heard", heard=heard, ms=_ms_since(began))

    def library(self) -> str:
        """Downloads nothing."""
        found = [*findings(self._settings)]
        self._remarks |= {f"{mark} {place}: {text}": None for mark, place, text in found}
        marks = [finding.mark for finding in found]
        text = tr("doctor.library_usable", usable=marks.count("✓"), count=len(marks))
        if "✗" in marks:
            raise SoniaError(text)
        if "!" in marks:
            raise Caveat(text)
        return text

    def mcp_servers(self) -> str:
        servers = started_servers(self._settings)[0]
        found = "; ".join(f"{each.name}: {state_of(each, self._settings)}" for each in servers)
        if any(each.state not in ("ready", "off") for each in servers):
            raise SoniaError(found)
        return found

    def _note(self, event: Event) -> None:
        if isinstance(event, Notice):
            self._remarks[event.text] = None
        elif isinstance(event, Loading) and event.stage == "skipped":
            self._remarks[tr("doctor.passed_over", model=event.model, why=event.detail)] = None
        elif isinstance(event, Loading) and event.stage == "downloading":
            if event.model not in self._downloads:
                say(tr("doctor.downloading", model=event.model, size=event.total_bytes / 1e6))
            self._downloads.add(event.model)


def _confinement() -> str:
    found = confinement()
    if not found.name:
        raise Caveat(tr("doctor.not_confined", cause=found.lack))
    return tr("doctor.confined", name=found.name)


def _notifications() -> str:
    if caveat := desktop_caveat():
        raise Caveat(caveat)
    return "notify-send"


def _working(device: Microphone | Speaker, wanted: str) -> str:
    if wanted and not device.by_name:
        raise SoniaError(tr("doctor.wrong_device", wanted=wanted))
    deadline = time.monotonic() + DEVICE_PATIENCE_SECONDS
    while device.is_away or device.blocks < BLOCKS_TRIED:
        if time.monotonic() > deadline:
            raise SoniaError(tr("doctor.dead_device", name=device.name))
        time.sleep(0.05)
    return tr("doctor.device", name=device.name, ms=device.latency_s * 1000)


def _ms_since(began: float) -> float:
    return (time.monotonic() - began) * 1000
