"""Real speech in and real speech out, with the real models."""

import re
from functools import partial

import numpy as np
import pytest
import soundfile
import soxr

from tests.support.outside import SHARED, shared_or
from tests.support.running import events_of, sonia
from tests.support.spoken import SMALL_FLAGS, heard, read, silence, spoken


def answer(tmp_path, *sounds, flags=(), **variables):
    soundfile.write(tmp_path / "q.wav", np.concatenate(sounds), 16_000)
    files = ["--input", tmp_path / "q.wav", "--output", tmp_path / "a.wav"]
    result = sonia("--json", *files, *SMALL_FLAGS, *flags, **variables)
    assert result.returncode == 0, result.stdout[-2000:] + result.stderr
    return result


def reply_in(folder):
    """With the silence around it that a turn has, without which Whisper now and then loops."""
    return heard(np.concatenate([silence(0.3), read(folder / "a.wav"), silence(0.3)]))


def texts(result, kind):
    return [event["text"] for event in events_of(result, kind)]


def test_the_embedded_model_answers_a_recording_aloud(tmp_path):
    flags = ["--llm-model", "smollm2-135m", "--llm-temperature", "0"]
    result = answer(tmp_path, spoken("What is the capital of France?"), flags=flags)
    assert "capital of France" in texts(result, "user")[0]
    assert texts(result, "caption")[0]
    assert "Paris" in texts(result, "assistant")[0]
    assert "capital" in reply_in(tmp_path)
    assert not (tmp_path / "data").exists()


def test_a_stereo_mp3_with_two_turns_gets_two_replies(server, tmp_path):
    server.script("The weather is lovely.", "Good night to you.")
    turns = [
        spoken("How was your walk today?"),
        silence(3),
        spoken("I am going to sleep now."),
    ]
    sound = soxr.resample(np.concatenate(turns), 16_000, 44_100)
    soundfile.write(tmp_path / "Q.MP3", np.stack([sound, sound], axis=1), 44_100)
    files = ["--input", tmp_path / "Q.MP3", "--output", tmp_path / "a.wav"]
    result = sonia("--json", *files, *SMALL_FLAGS)
    first, second = (event["t"] for event in events_of(result, "user"))
    assert first < 4.5 < second < len(sound) / 44_100 + 3
    assert re.search("lovely.*night", reply_in(tmp_path))


def test_noise_makes_no_turn_and_a_thank_you_makes_one(server, tmp_path):
    noises = [read(path) for path in sorted(SHARED.glob("speech/noise/*"))]
    fan = np.random.default_rng(0).normal(0, 0.02, 30 * 16_000).astype("f4")
    click = np.pad(fan[:80] * 10, (0, 3000))
    typing = np.resize(shared_or("speech/noise/keyboard.flac", lambda: click), 30 * 16_000)
    result = answer(tmp_path, silence(30), fan, typing, *noises, silence(3), spoken("Thank you."))
    assert [text.lower().strip(".!") for text in texts(result, "user")] == ["thank you"]


def test_people_set_query_and_cancel_timers_with_no_model(server, tmp_path):
    names = [
        "set-a-timer-for-5-minutes", "cancel-timer", "set-a-timer-for-3-hours-and-10-minutes",
        "timer-status", "what-time-is-it",
    ]  # fmt: skip
    clips = [
        shared_or(
            f"speech/en/stp-{name}.flac", partial(spoken, name.replace("-", " ").capitalize() + ".")
        )
        for name in names
    ]
    result = answer(tmp_path, *(part for clip in clips for part in (clip, silence(3))))
    calls = [
        (e["name"], e["arguments"].get("seconds")) for e in events_of(result, "tool") if e["ok"]
    ]
    assert calls == [
        ("set_timer", 300), ("cancel_timer", None), ("set_timer", 11_400), ("list_timers", None),
        ("get_datetime", None),
    ]  # fmt: skip
    assert not server.requests


@pytest.mark.parametrize("content", [None, b"", b"not sound at all"])
def test_a_file_that_is_no_recording_gets_one_line(tmp_path, content):
    if content is not None:
        (tmp_path / "q.wav").write_bytes(content)
    result = sonia("--input", tmp_path / "q.wav", "--output", tmp_path / "a.wav")
    assert result.returncode in (1, 2)
    assert (result.stdout, len(result.stderr.splitlines())) == ("", 1)
    assert "q.wav" in result.stderr
    assert not (tmp_path / "a.wav").exists()


def test_the_recording_is_never_overwritten_by_its_reply(tmp_path):
    soundfile.write(tmp_path / "q.wav", silence(1), 16_000)
    assert sonia("--input", tmp_path / "q.wav", "--output", tmp_path / "q.wav").returncode == 2
    assert soundfile.info(tmp_path / "q.wav").duration == 1
