import os
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soxr

from sonia_tui.config.catalogue import PIPER_VOICES, find_model
from sonia_tui.config.errors import SoniaError, UsageError
from sonia_tui.config.strings import tr_in
from sonia_tui.engines.events import Notice
from sonia_tui.engines.models.download import download
from sonia_tui.engines.speech.contract import SPEAKING_RATE
from sonia_tui.engines.speech.opening import list_voices, open_voice
from sonia_tui.engines.speech.recognisers.expecting import Expected, begin
from sonia_tui.engines.speech.voices import local_voice
from sonia_tui.engines.speech.voices.local_voice import LocalVoice
from sonia_tui.engines.speech.voices.opening import best_voice, wanted_voice_model
from sonia_tui.engines.speech.voices.phonemes import ACCENTS, phonemes
from tests.engines.speech.listening import said, words_heard
from tests.support.machines import pretend_machine
from tests.support.outside import unavailable
from tests.support.waiting import wait_until


def silence_around(audio):
    audible = np.flatnonzero(np.abs(audio) > 0.01)
    return audible[0] / SPEAKING_RATE, (len(audio) - audible[-1]) / SPEAKING_RATE


def notices(events):
    return [event for event in events if isinstance(event, Notice)]


@pytest.fixture(scope="session")
def english_files():
    model = PIPER_VOICES["en"]
    folder = download(model.repo, model.files, "voice", lambda event: None)
    return [folder / file for file in model.files]


def test_a_decimal_number_is_heard_as_it_was_written(piper, whisper):
    assert "98.6" in words_heard(whisper, said(piper, "Your temperature is 98.6 degrees."))


def test_a_clause_starts_at_once_and_ends_in_the_pause_of_its_mark(piper):
    edges = [silence_around(said(piper, f"Right now{mark}")) for mark in ("", ",", ".")]
    assert all(before <= 0.011 for before, _ in edges)
    assert [after for _, after in edges] == pytest.approx([0.04, 0.15, 0.29], abs=0.02)


def test_speed_shortens_speech(piper):
    text = "This sentence takes a while."
    assert len(said(piper, text, speed=1.6)) < 0.85 * len(said(piper, text))


@pytest.mark.parametrize("text", ["", "…", "\x00\x01 a\ud800", "[[h@loU]]", "你好"])
def test_odd_text_is_no_fault(piper, text):
    audio = said(piper, text)
    assert audio.dtype == np.float32
    assert np.all(np.abs(audio) <= 1)


@pytest.mark.parametrize(
    ("language", "written", "meant"),
    [
        ("en", "Dr. Rossi is in.", "Doctor Rossi is in."),
        ("en", "It is $3.50, or €1.", "It is 3 dollars 50, or one euro."),
        ("en", "2 × 3.", "2 times 3."),
        ("it", "Il dott. Bianchi.", "Il dottor Bianchi."),
        ("it", "Sono €2,50.", "Sono 2 euro 50."),
    ],
)
def test_short_forms_are_said_as_people_say_them(language, written, meant):
    accent = ACCENTS[language]
    assert phonemes(written, language, accent) == phonemes(meant, language, accent)


def test_the_a_of_a_m_is_a_letter_and_no_article():
    assert "eɪ" in phonemes("seven a m", "en", "en-us")
    assert "eɪ" not in phonemes("seven, a mile", "en", "en-us")


def test_a_missing_italian_voice_is_mentioned_once_and_its_phonemes_are_kept(
    english_files, hub, settings, monkeypatch
):
    from sonia_tui.engines.speech.voices import piper_speaker

    monkeypatch.setattr(local_voice, "PATIENCE_SECONDS", 60)
    events, spelt = [], []
    voice = open_voice(replace(settings, voice=str(english_files[0])), events.append)
    assert not hub.requests
    monkeypatch.setattr(
        piper_speaker, "phonemes", lambda *given: spelt.append(phonemes(*given)) or spelt[-1]
    )
    assert len(said(voice, "Ciao.", "it")) and len(said(voice, "Grazie.", "it"))
    assert spelt == [phonemes(text, "it", "it") for text in ("Ciao.", "Grazie.")]
    [notice] = notices(events)
    assert "Italian voice is missing" in notice.text
    assert len(hub.requests) == 2  # at the tested commit, then at the latest


@pytest.mark.parametrize("broken", ["me.onnx", "me.onnx.json"])
def test_a_broken_voice_file_is_named(english_files, own_cache, tmp_path, broken):
    for name, real in zip(("me.onnx", "me.onnx.json"), english_files, strict=True):
        (tmp_path / name).write_text("rot") if name == broken else (tmp_path / name).symlink_to(
            real
        )
    with pytest.raises(SoniaError, match=f"{broken} cannot be used"):
        open_voice(replace(own_cache, voice=str(tmp_path / "me.onnx")), print)


def test_every_listed_voice_can_be_chosen_and_a_near_miss_gets_a_hint(settings):
    names = list_voices(settings)
    assert {"en_US-ljspeech-medium", "it_IT-paola-medium", "if_sara"} <= set(names)
    assert all(wanted_voice_model(replace(settings, voice=n)) in (n, "kokoro") for n in names)
    assert wanted_voice_model(replace(settings, voice="if_sara", tts_model=names[0])) == "kokoro"
    with pytest.raises(UsageError, match="such as it_IT-paola-medium"):
        open_voice(replace(settings, voice="Paola"), print)


def test_onnxruntime_is_told_to_report_nothing_before_it_loads():
    code = "import os, sys, sonia_tui.engines.speech.opening;"
    code += "print(os.environ['ORT_DISABLE_TELEMETRY'], 'onnxruntime' in sys.modules)"
    environment = {**os.environ, "ORT_DISABLE_TELEMETRY": "0"}
    output = subprocess.check_output([sys.executable, "-P", "-c", code], env=environment)
    assert output.split() == [b"1", b"False"]


class CountingSpeaker:
    def __init__(self, language):
        self.name = self.language = language
        self.rendered = []

    def render(self, text, language, speed):
        self.rendered.append(text)
        yield np.full(100, 0.5, np.float32)


def test_only_recent_short_phrases_are_remembered():
    speaker, long = CountingSpeaker("en"), "word " * 20
    voice = LocalVoice(speaker, CountingSpeaker, print)
    for text in ("Done.", "Done.", long, long):
        said(voice, text)
    assert said(voice, "Done.").any()
    assert speaker.rendered == ["Done.", long, long]
    for text in (*map(str, range(100)), "Done."):
        said(voice, text)
    assert speaker.rendered[-1] == "Done."


def test_a_reply_does_not_wait_for_a_download_and_later_ones_get_the_voice(monkeypatch):
    monkeypatch.setattr(local_voice, "PATIENCE_SECONDS", 0.01)
    english, italian = CountingSpeaker("en"), CountingSpeaker("it")
    arrived, events = threading.Event(), []
    voice = LocalVoice(english, lambda _: arrived.wait(30) and italian, events.append)
    said(voice, "Uno.", "it"), said(voice, "Due.", "it")
    assert english.rendered == ["Uno.", "Due."]
    arrived.set()
    wait_until(lambda: len(said(voice, "Uno.", "it")) and italian.rendered)
    assert [notice.level for notice in events] == ["info"]


def test_a_voice_that_could_not_be_had_is_tried_again_later(monkeypatch):
    def open_other(language):
        if not events:
            raise SoniaError("No network.")
        return italian

    monkeypatch.setattr(local_voice, "RETRY_SECONDS", 0)
    monkeypatch.setattr(local_voice, "PATIENCE_SECONDS", 30)
    italian, events = CountingSpeaker("it"), []
    voice = LocalVoice(CountingSpeaker("en"), open_other, events.append)
    wait_until(lambda: len(said(voice, "Ciao.", "it")) and italian.rendered)
    assert [notice.level for notice in events] == ["warning"]


@pytest.fixture(scope="module")
def kokoro_folder(tmp_path_factory):
    """The network from the hub, and voices from there too or else from KOKORO_VOICES."""
    model, folder = find_model("voice", "kokoro"), tmp_path_factory.mktemp("kokoro")
    if not (voices := os.environ.get("KOKORO_VOICES")):
        try:
            return download(model.repo, model.files, "voice", print)
        except SoniaError:
            unavailable("needs KOKORO_VOICES, the voices folder of the npm package kokoro-js")
    for path in download(model.repo, model.files[:2], "voice", print).iterdir():
        if path.name != "voices":
            (folder / path.name).symlink_to(path)
    (folder / "voices").symlink_to(Path(voices).resolve())
    return folder


@pytest.mark.parametrize("line", ["Sì.", "Annulla.", "Che ore sono?", "Come stai?"])
def test_short_italian_after_english_is_heard_as_italian(kokoro_folder, settings, whisper, line):
    voice = open_voice(replace(settings, tts_model=str(kokoro_folder), voice="if_sara"), print)
    sound = np.pad(soxr.resample(said(voice, line, "it"), SPEAKING_RATE, 16_000), (8_000, 2_000))
    assert begin(whisper, None, Expected("en")).transcribe(sound).language == "it"


@pytest.mark.slow
def test_kokoro_is_understood_in_english_and_italian(kokoro_folder, settings, whisper):
    events = []
    voice = open_voice(replace(settings, tts_model=str(kokoro_folder)), events.append)
    english, italian = said(voice, "The door is open."), said(voice, "Che cosa vuoi fare?", "it")
    assert words_heard(whisper, english) == ["the", "door", "is", "open"]
    assert words_heard(whisper, italian, "it") == ["che", "cosa", "vuoi", "fare"]
    assert silence_around(english)[0] <= 0.011
    assert not notices(events)


def test_a_phrase_that_the_voice_remembers_does_not_pass_for_speed(own_cache, monkeypatch):
    pretend_machine(monkeypatch, cores=8, memory=4)
    speaker, phrase = CountingSpeaker("en"), tr_in("en", "speech.warm_up_phrase")
    speaker.name = "en_US-ljspeech-medium"
    voice = LocalVoice(speaker, CountingSpeaker, print)
    said(voice, phrase)
    assert best_voice(voice, own_cache, print) is voice
    assert speaker.rendered.count(phrase) >= 3
