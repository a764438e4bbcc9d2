"""As a user runs it, on a tiny checkpoint in each layout."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import soundfile

from sonia_tui.app.session.session import Session
from sonia_tui.engines.worker.sound import Sound
from tests.app.tui.stage import using
from tests.engines.duplex.voicechat.tiny import REPLY, sound


def sonia(checkpoint, *arguments):
    options = ["--engine", "voicechat", "--model", checkpoint, "--cmd-mode", "off"]
    command = [sys.executable, "-P", "-m", "sonia_tui.app", *arguments, *options]
    result = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_a_recording_in_and_the_reply_out(checkpoints, tmp_path):
    question, reply = tmp_path / "question.wav", tmp_path / "reply.wav"
    soundfile.write(question, sound(5, 0), 16_000)

    output = sonia(checkpoints["mlx-audio"], "--input", question, "--output", reply, "--json")

    events = {event["type"]: event for event in map(json.loads, output.splitlines())}
    assert set(events["ready"]["lacks"]) == {"typed_text", "italian"}
    assert events["user"]["text"] and events["assistant"]["text"] == REPLY
    assert events["metrics"]["refinement_steps"] == 8
    samples, rate = soundfile.read(reply)
    audible = np.flatnonzero(np.abs(samples.reshape(-1, 1764)).max(axis=1) > 0.001)
    assert rate == 22_050
    assert audible[0] >= 5 + 39  # the tiny model never begins a reply by itself
    assert len(audible) >= 1 + len(REPLY) + 16


class HandFed(Sound):
    """Live, but the test gives each frame once the last was taken."""

    hears = speaks = True

    def start(self, capabilities, player, deliver):
        self.player, self.deliver = player, deliver


async def test_it_answers_and_forgets_in_the_interface(checkpoints, settings):
    settings = replace(settings, engine="voicechat", model=str(checkpoints["bundle"]))
    microphone = HandFed()
    session, kinds = Session(replace(settings, cmd_mode="off"), lambda: microphone), []
    session.subscribe(lambda event, _: kinds.append(event.type))
    frames = list(sound(5, 200).reshape(-1, 1280))

    def answered():
        if "ready" in kinds and not session.worker.inbox.waiting_frames:
            microphone.deliver(frames.pop(0), 0.0)
            microphone.player.pull(1764)
        return "assistant" in kinds

    try:
        async with using(session, size=(120, 40)) as user:
            await user.until(answered, seconds=250)
            await user.sees("voicechat", "RTF", REPLY)
            await user.enters("hello")
            await user.until(lambda: kinds.count("user") == 2)
            language = session.worker.engine.dialogue.model.language
            remembered = language.save().positions
            await user.enters("/clear")
            await user.until(lambda: REPLY not in user.screen)
            await user.until(lambda: language.save().positions < remembered - 40)
    finally:
        session.close()
