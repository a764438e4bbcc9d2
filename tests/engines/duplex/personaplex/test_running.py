"""As a user runs it: a tiny model in each layout, with the real recogniser beside it."""

import json
import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import soundfile
import soxr

from sonia_tui.app.bench.loop import PacedMicrophone, PacedSpeaker
from sonia_tui.app.session.session import Session
from sonia_tui.engines.events import Assistant, Partial, Transcript
from sonia_tui.engines.worker.sound import DeviceSound
from tests.app.tui.stage import using
from tests.engines.duplex.mlx_extra import need_mlx
from tests.support.spoken import heard, spoken

need_mlx()


def sonia(bundle, *arguments):
    options = ["--engine", "personaplex", "--model", bundle, "--system-prompt-text", "talk"]
    command = [sys.executable, "-P", "-m", "sonia_tui.app", *arguments, *options]
    result = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.mark.parametrize("layout", ["split", "nvidia"])
def test_a_recording_in_and_the_reply_out(bundles, tmp_path, layout):
    question, reply = tmp_path / "question.wav", tmp_path / "reply.wav"
    soundfile.write(question, spoken("What time is it?"), 16_000)
    limits = ["--max-steps", "15", "--seed", "1", "--voice", "varf2"]

    output = sonia(bundles[layout], "--input", question, "--output", reply, "--json", *limits)

    events = {event["type"]: event for event in map(json.loads, output.splitlines())}
    assert events["ready"]["models"]["voice"] == "VARF2"
    assert set(events["ready"]["lacks"]) == {"typed_text", "italian"}
    assert "what time is it" in events["user"]["text"].lower()
    assert events["request"]["kind"] == "clock" and events["tool"]["ok"]
    assert events["assistant"]["text"].startswith("It's ")
    sound, rate = soundfile.read(reply)
    assert rate == 24_000 and np.std(sound) > 0.01
    said = heard(soxr.resample(sound, rate, 16_000)[-40_000:].astype(np.float32)).lower()
    # The words change with the hour, and Whisper does not always catch the first.
    assert re.search(r"it's|[\d ][ap]\.? ?m\b", said), said


@pytest.mark.slow
async def test_it_talks_stops_and_forgets_in_the_interface(bundles, settings):
    settings = replace(
        settings, engine="personaplex", model=str(bundles["split"]), system_prompt_text="talk"
    )
    sound = DeviceSound(lambda *_: (PacedMicrophone(), PacedSpeaker()))
    session, events = Session(settings, lambda: sound), []
    session.subscribe(lambda event, _: events.append(event))

    def seen(kind):
        return [event for event in events if isinstance(event, kind)]

    try:
        async with using(session, size=(120, 40)) as user:
            await user.until(lambda: len(seen(Partial)) > 8, seconds=200)
            await user.sees("personaplex", "RTF")
            await user.enters("/stop")
            await user.until(lambda: seen(Assistant))
            assert seen(Assistant)[0].interrupted
            await user.enters("/clear")
            await user.until(lambda: any(shown.reason == "cleared" for shown in seen(Transcript)))
            before = len(seen(Partial))
            await user.until(lambda: len(seen(Partial)) > before)
    finally:
        session.close()
