"""A private PulseAudio with a virtual microphone and speaker, for real sound with no hardware."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from tests.support.outside import program
from tests.support.waiting import wait_until

RATE = 48_000
_RAW = ["--raw", "--format=float32le", f"--rate={RATE}"]
_SIDE = "channels=1 channel_map=mono remix=no master_channel_map=front-"


class SoundServer:
    """One stereo sink is the room, so both sides share a clock: left the microphone, right the
    speaker. A program uses the devices `mic` and `speaker` when given `environment`.

        with SoundServer() as server:
            server.say(samples)
            heard = server.tape()[:, 1]
    """

    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="sound-"))  # short: a socket's path is limited
        self.environment = {"PULSE_SERVER": f"unix:{self.folder / 'socket'}"}
        self._tape = self.folder / "tape"
        self._processes = []

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    @property
    def pid(self):
        return self._processes[0].pid

    def start(self):
        """Also after `stop`, at the same address. The tape starts afresh."""
        modules = [
            f"module-null-sink sink_name=room rate={RATE} format=float32le norewinds=1",
            f"module-remap-sink sink_name=air master=room {_SIDE}left",
            f"module-remap-sink sink_name=speaker master=room {_SIDE}right",
            f"module-remap-source source_name=mic master=room.monitor {_SIDE}left",
        ]
        script = self.folder / "start.pa"
        script.write_text(
            "".join(f"load-module {module}\n" for module in modules)
            + "set-default-sink speaker\nset-default-source mic\n"
            + f"load-module module-native-protocol-unix socket={self.folder}/socket"
            + " auth-anonymous=1\n"
        )
        (self.folder / "socket").unlink(missing_ok=True)
        options = ["-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no"]
        self._spawn([program("pulseaudio"), *options, "-F", script], stderr=subprocess.DEVNULL)
        wait_until((self.folder / "socket").exists)
        with self._tape.open("wb") as tape:
            recorder = ["-d", "room.monitor", "--channels=2", "--latency-msec=10", *_RAW]
            self._spawn([program("parec"), *recorder], stdout=tape, stderr=subprocess.DEVNULL)
        wait_until(self.now)

    def stop(self):
        """As abruptly as a crash."""
        while self._processes:
            process = self._processes.pop()
            process.kill()
            process.wait()

    def say(self, samples, rate=RATE, into="air"):
        """Play mono samples into the microphone, and return when they have been played."""
        options = ["-d", into, "--channels=1", "--latency-msec=100", *_RAW, f"--rate={rate}"]
        sound = np.asarray(samples, np.float32).tobytes()
        subprocess.run(["pacat", *options], input=sound, env=self._env(), check=True)

    def now(self):
        """The length of the tape, in samples at RATE."""
        return self._tape.stat().st_size // 8

    def tape(self, since=0):
        """The room from that position on: column 0 the microphone, column 1 the speaker."""
        count = (self.now() - since) * 2
        return np.fromfile(self._tape, np.float32, count, offset=since * 8).reshape(-1, 2)

    def plug(self, name):
        """Add a headset in the same room, as `NAME-in` and `NAME-out`. Returns how to unplug it."""
        source = f"source_name={name}-in master=room.monitor {_SIDE}left"
        sink = f"sink_name={name}-out master=room {_SIDE}right"
        modules = [
            self.pactl("load-module", "module-remap-source", source,
                       f"source_properties=device.description={name}"),
            self.pactl("load-module", "module-remap-sink", sink,
                       f"sink_properties=device.description={name}"),
        ]  # fmt: skip
        return lambda: [self.pactl("unload-module", module) for module in modules]

    def pactl(self, *words):
        return subprocess.check_output(["pactl", *words], env=self._env(), text=True).strip()

    def _spawn(self, command, **streams):
        self._processes.append(subprocess.Popen(command, env=self._env(), **streams))

    def _env(self):
        home = str(self.folder)
        return {
            "PATH": os.environ["PATH"],
            "HOME": home,
            "XDG_RUNTIME_DIR": home,
        } | self.environment
