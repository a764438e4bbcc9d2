"""Inside room.py: runs a command while the speaker reaches the microphone through a real room.

Usage: with_reverb.py RESPONSE DECIBELS COMMAND...
"""

import subprocess
import sys
from contextlib import suppress

import numpy as np
import soundfile

RATE, BLOCK = 16_000, 320
RAW = ["--raw", "--format=float32le", f"--rate={RATE}", "--channels=1"]


def main(response_file, decibels, *command):
    response = soundfile.read(response_file, dtype="float32")[0]
    response = response[max(0, np.abs(response).argmax() - 16) :][:RATE]
    size = 2 ** int(np.ceil(np.log2(len(response) + BLOCK)))
    spectrum = np.fft.rfft(response, size)
    speech_band = np.abs(spectrum[size * 200 // RATE : size * 4000 // RATE])
    spectrum *= 10 ** (float(decibels) / 20) / np.sqrt(np.mean(speech_band**2))
    record = ["parec", "-d", "speaker.monitor", "--latency-msec=10", *RAW]
    speaker = subprocess.Popen(record, stdout=subprocess.PIPE).stdout
    play = ["pacat", "-d", "air", "--latency-msec=80", *RAW]
    air = subprocess.Popen(play, stdin=subprocess.PIPE, bufsize=0).stdin
    app, ringing = subprocess.Popen(command), np.zeros(size)
    with suppress(KeyboardInterrupt):
        while block := speaker.read(4 * BLOCK):
            ringing += np.fft.irfft(np.fft.rfft(np.frombuffer(block, "f4"), size) * spectrum)
            air.write(ringing[:BLOCK].astype("f4").tobytes())
            ringing = np.pad(ringing[BLOCK:], (0, BLOCK))
    app.wait()


if __name__ == "__main__":
    main(*sys.argv[1:])
