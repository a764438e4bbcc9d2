"""Real PortAudio, pacat and pw-cat, against private sound servers."""

import os
import signal
import subprocess
import tempfile
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
import pytest

from sonia_tui.engines.audio import portaudio
from sonia_tui.engines.audio.devices import list_devices
from tests.engines.audio.ends import HEARING, PLAYED_HZ, Ends, pitch, started, tone
from tests.support.outside import program, unavailable
from tests.support.sound_server import RATE, SoundServer
from tests.support.waiting import wait_until

pytestmark = pytest.mark.alone

PIPEWIRE_CONFIG = """
context.properties = { core.daemon = true core.name = private support.dbus = false }
context.spa-libs = { audio.convert.* = audioconvert/libspa-audioconvert
                     support.* = support/libspa-support }
context.modules = [
    { name = libpipewire-module-protocol-native } { name = libpipewire-module-metadata }
    { name = libpipewire-module-spa-node-factory } { name = libpipewire-module-client-node }
    { name = libpipewire-module-access } { name = libpipewire-module-adapter }
    { name = libpipewire-module-link-factory }
]
context.objects = [
    { factory = metadata args = { metadata.name = default } }
    { factory = adapter args = { factory.name = support.null-audio-sink node.name = speaker
      media.class = Audio/Sink audio.position = [ FL FR ] } }
    { factory = adapter args = { factory.name = support.null-audio-sink node.name = mic
      media.class = Audio/Source/Virtual audio.position = [ FL FR ] } }
]
"""


@pytest.fixture
def no_portaudio(monkeypatch):
    monkeypatch.setattr(portaudio, "library", lambda: None)


@pytest.fixture
def server(monkeypatch):
    with SoundServer() as server:
        monkeypatch.setenv("PULSE_SERVER", server.environment["PULSE_SERVER"])
        yield server


@pytest.fixture(params=["portaudio", "pacat"])
def backend(request, server):
    if request.param == "pacat":
        request.getfixturevalue("no_portaudio")
    elif not portaudio.library():
        unavailable("needs PortAudio")
    portaudio.refresh()
    yield request.param
    portaudio.refresh()


def sound_programs():
    return [child for child in psutil.Process().children() if "sonia-tui" in str(child.cmdline())]


def assert_sound_goes_both_ways(ends, server):
    ends.wait_for_sound()
    ends.blocks.clear()
    start = server.now()
    server.say(tone(1000, RATE, RATE // 2))
    wait_until(lambda: ends.blocks and np.abs(ends.heard()).max() > 0.25)
    ends.wait_for_sound()
    assert pitch(ends.heard(), HEARING) == pytest.approx(1000, rel=0.03)
    assert pitch(server.tape(start)[:, 1], RATE) == pytest.approx(PLAYED_HZ, rel=0.05)


def test_sound_goes_both_ways_and_comes_back_after_a_server_restart(backend, server, settings):
    with started(settings) as ends:
        assert portaudio.is_in_use() == (backend == "portaudio")
        assert len(sound_programs()) == (2 if backend == "pacat" else 0)
        assert_sound_goes_both_ways(ends, server)
        assert 0 < ends.microphone.latency_s < 1
        streams = server.pactl("list", "sink-inputs", "short").splitlines()
        assert {stream.split()[-1] for stream in streams} == {"48000Hz"}  # none is resampled
        assert 0 < ends.speaker.latency_s < 1

        server.stop()
        ends.wait_for("is not available", times=2)
        ends.wait_for_sound()  # replies still run to their end

        server.start()
        ends.wait_for("works again", times=2)
        assert_sound_goes_both_ways(ends, server)
    assert not sound_programs()
    assert not portaudio.is_in_use()


def test_a_frozen_server_is_reported_and_does_not_hold_up_closing(backend, server, settings):
    with started(settings) as ends:
        ends.wait_for_sound()
        os.kill(server.pid, signal.SIGSTOP)
        ends.wait_for("is not available", times=2)
    assert not sound_programs()
    server.stop()


def test_a_headset_that_vanishes_is_reopened_by_name(server, settings):
    unplug = server.plug("Headset")
    assert "Headset-in" in list_devices()[0]
    with started(replace(settings, microphone="heads", speaker="HEADSET")) as ends:
        ends.wait_for_sound()
        unplug()
        ends.wait_for('microphone "Headset-in" is not available')
        ends.wait_for('speaker "Headset-out" is not available')
        server.plug("Headset")
        ends.wait_for("works again", times=2)
        assert_sound_goes_both_ways(ends, server)


def test_keys_do_not_reach_the_sound_programs(no_portaudio, server, settings, monkeypatch):
    monkeypatch.setenv("LLM_API_KEY", "sk-private")
    with started(settings):
        environments = [str(child.environ()) for child in sound_programs()]
    assert len(environments) == 2
    assert "sk-private" not in "".join(environments)


def test_without_portaudio_or_a_server_a_notice_says_what_to_install(no_portaudio, settings):
    ends = Ends(settings)
    assert (ends.microphone, ends.speaker) == (None, None)
    assert ends.told("libportaudio2") or ends.told("System Settings")


@pytest.fixture
def pipewire(monkeypatch, no_portaudio):
    """A server whose microphone hears its speaker. Only the linking policy runs: no hardware."""
    with tempfile.TemporaryDirectory(prefix="sound-") as folder, ExitStack() as running:
        Path(folder, "private.conf").write_text(PIPEWIRE_CONFIG)
        monkeypatch.setenv("PIPEWIRE_REMOTE", f"{folder}/private")
        environment = {name: os.environ[name] for name in ("PATH", "PIPEWIRE_REMOTE")}
        environment |= {"HOME": folder, "XDG_RUNTIME_DIR": folder}

        def spawn(*command):
            process = subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL)
            running.callback(process.wait)
            running.callback(process.kill)

        def link(side):
            command = ["pw-link", f"speaker:monitor_{side}", f"mic:input_{side}"]
            return subprocess.run(command, capture_output=True).returncode == 0

        spawn(program("pipewire"), "-c", f"{folder}/private.conf")
        wait_until(Path(folder, "private").exists)
        spawn(program("wireplumber"), "-c", "policy.conf")
        wait_until(lambda: link("FL"))
        wait_until(lambda: link("FR"))
        yield


def test_pipewire_alone_carries_sound(pipewire, settings):
    assert list_devices() == (("default", "mic"), ("default", "speaker"))
    with started(replace(settings, microphone="mic", speaker="speaker")) as ends:
        wait_until(lambda: ends.blocks and np.abs(ends.heard()).max() > 0.25)
        ends.wait_for_sound()
        assert pitch(ends.heard(), HEARING) == pytest.approx(PLAYED_HZ, rel=0.05)
    assert not [child for child in psutil.Process().children() if child.name() == "pw-cat"]
