"""Awkward hardware, played by a stand-in for sounddevice."""

import threading
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from sonia_tui.app.cli.subcommands import devices as devices_command
from sonia_tui.engines.audio import core_audio, portaudio, server_tools, system_calls, watchdog
from sonia_tui.engines.audio.devices import list_devices
from tests.engines.audio.ends import HEARING, PLAYED_HZ, SPEAKING, Ends, pitch, started, tone
from tests.support.waiting import wait_until

BUILT_IN, PHONE, DOCK = "Built-in Audio", "USB Speakerphone", "USB Dock"


class Hardware:
    """Devices that offer only 48 kHz stereo. As in PortAudio, the list is frozen until a restart,
    and an unplugged device's callbacks stop without a word."""

    PortAudioError = type("PortAudioError", (Exception,), {})

    def __init__(self):
        self.plugged = [BUILT_IN, DOCK, PHONE]
        self.default = SimpleNamespace(device={"input": 0, "output": 0})
        self.streams, self.played = [], []
        self.loudness, self.busy, self.underflow, self.restarts = 1, False, False, 0
        self.hangs_in, self.freed = None, threading.Event()
        self._initialize()

    def reach(self, step):
        if step == self.hangs_in:
            self.freed.wait()

    def _initialize(self):
        self.listed = list(self.plugged)

    def _terminate(self):
        self.reach("terminate")
        assert not self.streams
        self.restarts += 1

    def query_devices(self):
        shape = {"max_input_channels": 2, "max_output_channels": 2, "default_samplerate": 48e3}
        return [{"name": name, "index": i, **shape} for i, name in enumerate(self.listed)]

    def RawInputStream(self, **options):
        return self._open(plays=False, **options)

    def RawOutputStream(self, **options):
        return self._open(plays=True, **options)

    def _open(self, device, **options):
        self.reach("open")
        if self.busy:
            raise self.PortAudioError("Device unavailable")
        if (options["samplerate"], options["channels"]) != (48_000, 2):
            raise self.PortAudioError("Invalid sample rate")
        stream = SimpleNamespace(name=self.listed[device], frames=0, **options)

        def start():
            self.reach("start")
            self.streams.append(stream)

        def close():
            self.reach("close")
            self.streams = [each for each in self.streams if each is not stream]

        stream.start, stream.close = start, close
        return stream

    def run(self, blocks):
        clock = SimpleNamespace(currentTime=5, inputBufferAdcTime=4.97, outputBufferDacTime=5.07)
        status = SimpleNamespace(output_underflow=self.underflow)
        for stream in self.streams * blocks:
            if stream.name in self.plugged:
                sound = self.loudness * tone(1000, 48_000, stream.blocksize, stream.frames)
                buffer = bytearray(sound.repeat(2).tobytes())
                stream.callback(buffer, stream.blocksize, clock, status)
                stream.frames += stream.blocksize
                if stream.plays:
                    self.played.append(np.frombuffer(buffer, "f").reshape(-1, 2))

    def check(self, ends, times):
        """The watchdog's rounds, on a virtual clock."""
        for _ in range(times):
            self.run(13)
            ends.microphone._keeper.check()


@pytest.fixture
def hardware(monkeypatch):
    hardware = Hardware()
    monkeypatch.setattr(portaudio, "library", lambda: hardware)
    monkeypatch.setattr(portaudio, "names_now", lambda direction: list(hardware.plugged))
    monkeypatch.setattr(server_tools, "devices", lambda direction: [])
    monkeypatch.setattr(watchdog.Watchdog, "_run", lambda self, ended: None)
    yield hardware
    hardware.freed.set()


def test_a_device_with_only_48_khz_stereo_is_resampled(hardware, settings):
    with started(settings) as ends:
        hardware.run(50)
    played = np.concatenate(hardware.played)
    assert len(ends.heard()) == HEARING
    assert pitch(ends.heard(), HEARING) == 1000
    assert sum(ends.pulls) == SPEAKING
    assert max(ends.pulls) <= SPEAKING * 0.02
    assert pitch(played[:, 0], 48_000) == pitch(played[:, 1], 48_000) == PLAYED_HZ
    assert not hardware.streams


def test_latency_follows_the_timestamps_and_underruns_are_counted(hardware, settings):
    with started(settings) as ends:
        hardware.run(300)
        hardware.underflow = True
        hardware.run(3)
        assert ends.microphone.latency_s == pytest.approx(0.031, abs=0.001)
        assert ends.speaker.latency_s == pytest.approx(0.071, abs=0.001)
    assert ends.speaker.underruns == 3


@pytest.mark.parametrize("wanted", [PHONE, "speakerPHONE", "3"])
def test_a_device_is_chosen_by_name_part_or_number(hardware, settings, wanted):
    with started(replace(settings, microphone=wanted)) as ends:
        assert [stream.name for stream in hardware.streams] == [PHONE, BUILT_IN]
    assert not ends.notices


def test_a_name_matches_as_it_would_be_typed(hardware, settings):
    hardware.plugged.append("Nicolo\u0300’s AirPods\xa0Pro")
    assert Ends(replace(settings, speaker="nicolò's airpods pro")).speaker.by_name


@pytest.mark.parametrize(
    ("wanted", "words"), [("usb", f"{DOCK}, {PHONE}"), ("Yeti", "No speaker"), ("9", "No speaker")]
)
def test_an_unclear_choice_says_so_and_takes_the_default(hardware, settings, wanted, words):
    ends = Ends(replace(settings, speaker=wanted))
    assert ends.speaker.name == BUILT_IN
    assert ends.told(words)


def test_unplugging_is_told_within_two_seconds_and_it_reopens_by_name(hardware, settings):
    with started(replace(settings, microphone="phone", speaker="phone")) as ends:
        hardware.check(ends, 2)
        hardware.plugged.remove(PHONE)
        hardware.check(ends, int(2 / watchdog.CHECK_SECONDS) - 1)
        assert len(ends.told(f'"{PHONE}" is not available')) == 2
        ends.wait_for_sound()  # time goes on for the engine

        hardware.check(ends, 40)
        assert not hardware.streams
        hardware.plugged.insert(0, PHONE)  # under another number
        hardware.check(ends, 20)
        assert [stream.name for stream in hardware.streams] == [PHONE, PHONE]
        assert [notice.level for notice in ends.notices] == ["warning"] * 2 + ["info"] * 2


def test_the_speaker_is_not_cut_while_the_microphone_is_away(hardware, settings):
    with started(replace(settings, microphone="phone")) as ends:
        hardware.check(ends, 2)
        restarts = hardware.restarts
        hardware.plugged.remove(PHONE)
        hardware.check(ends, 40)
        assert hardware.restarts == restarts
        hardware.plugged.append(PHONE)
        hardware.check(ends, 20)
        assert sorted(stream.name for stream in hardware.streams) == [BUILT_IN, PHONE]
        assert not ends.told("The speaker")


def test_a_busy_device_opens_once_it_is_free(hardware, settings):
    hardware.busy = True
    with started(settings) as ends:
        hardware.check(ends, 20)
        assert len(ends.told("Device unavailable")) == 2
        hardware.busy = False
        hardware.check(ends, 20)
        assert len(ends.told("works again")) == 2


@pytest.mark.parametrize(("first_loudness", "warnings"), [(0, 1), (1, 0)])
def test_only_zeros_are_mentioned_once(hardware, settings, first_loudness, warnings):
    with started(settings) as ends:
        hardware.loudness = first_loudness
        hardware.run(1)
        hardware.loudness = 0
        hardware.check(ends, 70)
    assert len(ends.notices) == len(ends.told("ermission")) == warnings


def test_closing_while_a_device_is_away_stops_the_calls(hardware, settings):
    hardware.busy = True
    with started(settings) as ends:
        wait_until(lambda: ends.blocks)
    calls = len(ends.blocks), len(ends.pulls)
    hardware.busy = False
    hardware.check(ends, 20)
    assert (len(ends.blocks), len(ends.pulls)) == calls
    assert not hardware.streams


def test_listing_finds_a_new_device_and_leaves_the_streams_alone(hardware, settings):
    with started(settings):
        hardware.plugged.append("Headset")
        assert list_devices()[0] == (BUILT_IN, DOCK, PHONE, "Headset")
        assert len(hardware.streams) == 2


def test_the_devices_command_numbers_them_and_marks_those_in_use(hardware, settings, capsys):
    hardware.listed[1] = "Dock\x1b[2J"
    assert devices_command.run(replace(settings, speaker="phone")) == 0
    lines = capsys.readouterr().out.splitlines()
    assert [line for line in lines if line.startswith("*  ")] == [
        f"*  1  {BUILT_IN}",
        f"*  3  {PHONE}",
    ]
    assert r"   2  Dock\x1b[2J" in lines


def test_with_no_device_there_is_a_reason(hardware, settings):
    hardware.listed = []
    assert devices_command.run(settings) == 1
    assert Ends(settings).told("typed chat. No sound device was found")


def test_a_new_default_on_macos_is_followed_unless_a_device_was_named(
    hardware, settings, monkeypatch
):
    ids = {"input": 7, "output": 7}
    monkeypatch.setattr(core_audio, "default_id", ids.get)
    with started(replace(settings, microphone=PHONE)) as ends:
        hardware.restarts = 0
        ids["input"], hardware.default.device["input"] = 8, 1
        hardware.check(ends, 2)
        assert not hardware.restarts
        ids["output"], hardware.default.device["output"] = 8, 1
        hardware.check(ends, 4)
        assert [stream.name for stream in hardware.streams] == [PHONE, DOCK]
    assert hardware.restarts == len(ends.notices) == 1


@pytest.mark.parametrize("step", ["close", "terminate", "open", "start"])
def test_a_call_that_never_returns_hangs_nothing_else(hardware, settings, monkeypatch, step):
    monkeypatch.setattr(system_calls, "CALL_SECONDS", 0.5)
    monkeypatch.setattr(system_calls, "CLOSE_SECONDS", 0.5)
    with started(settings) as ends:
        hardware.hangs_in = step
        monkeypatch.setattr(core_audio, "default_id", lambda direction: 7)  # so all is reopened
        hardware.check(ends, 12)
        assert ends.microphone.is_away and ends.speaker.is_away
        assert len(ends.told("quit Sonia")) == 1
        list_devices()
        assert Ends(settings).told("quit Sonia")

        hardware.freed.set()
        wait_until(lambda: not system_calls.is_stuck())
        hardware.check(ends, 20)
        assert not ends.microphone.is_away and not ends.speaker.is_away
        assert len(hardware.streams) == 2
    assert not portaudio.is_in_use()


def test_a_close_that_never_returns_does_not_hold_up_the_end(hardware, settings):
    with started(settings):
        hardware.hangs_in = "close"
    assert len(hardware.streams) == 2
    hardware.freed.set()
    wait_until(lambda: not portaudio.is_in_use())
