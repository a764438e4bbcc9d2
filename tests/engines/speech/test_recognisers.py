from dataclasses import replace
from itertools import count
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest

from sonia_tui.config.catalogue import models_for
from sonia_tui.config.errors import SoniaError
from sonia_tui.engines.events import Notice
from sonia_tui.engines.speech.contract import HEARING_RATE, Heard
from sonia_tui.engines.speech.opening import best_recogniser, open_recogniser
from sonia_tui.engines.speech.recognisers import warm_up
from tests.engines.speech import tiny_transducer
from tests.engines.speech.tiny_transducer import ToneVoice, tones
from tests.support.machines import pretend_machine

NEMOTRON = models_for("recognition")[0]


@pytest.fixture
def folder(tmp_path):
    return tiny_transducer.build(tmp_path / "tiny")


@pytest.fixture
def open_tiny(own_cache, folder):
    def open_it(probe=ToneVoice, emit=lambda event: None):
        return open_recogniser(replace(own_cache, asr_model=str(folder)), emit, probe)

    return open_it


@pytest.fixture
def tiny_as_nemotron(hub, folder, monkeypatch):
    pretend_machine(monkeypatch, cores=6)
    hub.repos[NEMOTRON.repo] = {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def slow_clock(monkeypatch):
    ticks = count(step=10)
    monkeypatch.setattr(warm_up, "time", SimpleNamespace(perf_counter=lambda: next(ticks)))


def warnings(events):
    return [event.text for event in events if isinstance(event, Notice)]


@pytest.mark.parametrize("is_late", [False, True])
def test_the_first_and_the_last_word_are_both_heard(open_tiny, folder, is_late):
    tiny_transducer.build(folder, is_late=is_late)
    recogniser = open_tiny()
    for padding in range(0, HEARING_RATE // 3, 1000):  # wherever in a window the words end
        audio = np.concatenate([tones("what"), np.zeros(padding, np.float32), tones("you do")])
        assert recogniser.begin("en").transcribe(audio) == Heard("what you do", "en")


def test_captions_grow_while_the_user_speaks(open_tiny):
    text = "what would you like to do today"
    audio, utterance = tones(text), open_tiny().begin(None)
    captions = [utterance.caption(audio[:end]) for end in range(512, len(audio), 512)]
    assert len(set(captions)) >= 4
    assert all(text.startswith(caption) for caption in captions)
    assert utterance.transcribe(audio) == Heard(text, "en")


def test_speech_goes_on_after_a_transcript_and_a_late_caption_changes_nothing(open_tiny):
    utterance, audio = open_tiny().begin("en"), tones("what would")
    assert utterance.transcribe(audio).text == "what would"
    assert utterance.caption(audio[:1000]) == "what would"
    assert utterance.transcribe(tones("what would you do")).text == "what would you do"


def test_the_language_reaches_the_model_and_utterances_share_nothing(open_tiny):
    recogniser, audio = open_tiny(), tones("what would")
    assert recogniser.begin("it").transcribe(audio) == Heard("ciao grazie", "it")
    assert recogniser.begin(None).transcribe(audio) == Heard("what would", "en")
    assert recogniser.begin(None).transcribe(np.zeros(8000, np.float32)).text == ""


def test_words_taken_for_another_language_are_read_again_in_the_usual_one(open_tiny, folder):
    tiny_transducer.build(folder, guesses_wrong=True)
    utterance = open_tiny().begin(None)
    assert utterance.caption(tones("what would you like")) == "что"
    assert utterance.transcribe(tones("what would you like")) == Heard("what would you like", "en")


def test_an_export_that_does_not_stream_is_refused_before_it_ends_the_process(open_tiny, folder):
    tiny_transducer.build(folder, {"vocab_size": tiny_transducer.BLANK})
    with pytest.raises(SoniaError, match="not a streaming NeMo transducer"):
        open_tiny()


@pytest.mark.parametrize(
    ("name", "message"), [("tokens.txt", "cut short"), ("joiner.int8.onnx", "cannot be used")]
)
def test_a_file_cut_short_is_refused(open_tiny, folder, name, message):
    (folder / name).write_bytes((folder / name).read_bytes()[:40])
    with pytest.raises(SoniaError, match=message):
        open_tiny()


def test_a_recogniser_that_mishears_the_phrase_is_refused(open_tiny):
    mumbler = SimpleNamespace(speak=lambda *_: ToneVoice().speak("you do", "en", 1))
    with pytest.raises(SoniaError, match="failed its warm-up"):
        open_tiny(lambda: mumbler)


def test_a_slip_in_the_phrase_does_not_cost_the_recogniser(open_tiny):
    slurred = SimpleNamespace(
        speak=lambda *_: ToneVoice().speak("what do like to do today", "en", 1)
    )
    assert open_tiny(lambda: slurred).begin("en").transcribe(tones("today")).text == "today"


def test_having_no_voice_does_not_cost_the_recogniser(open_tiny):
    def no_voice():
        raise SoniaError("No voice.")

    assert open_tiny(no_voice).begin("en").transcribe(tones("today")).text == "today"


def test_a_servers_voice_that_cannot_say_the_phrase_does_not_cost_the_recogniser(own_cache, folder):
    served = replace(own_cache, asr_model=str(folder), tts_url="http://speech.invalid")
    hum = SimpleNamespace(speak=lambda *_: [np.full(20_000, 0.1, np.float32)])
    recogniser = open_recogniser(served, lambda event: None, lambda: hum)
    assert recogniser.begin("en").transcribe(tones("today")).text == "today"


def test_a_quick_machine_downloads_and_takes_the_transducer(
    tiny_as_nemotron, own_cache, monkeypatch
):
    ticks = count(step=0.01)
    monkeypatch.setattr(warm_up, "time", SimpleNamespace(perf_counter=lambda: next(ticks)))
    base = SimpleNamespace(name="whisper-base", begin=lambda _: Mock())
    assert best_recogniser(base, own_cache, lambda event: None, ToneVoice).name == NEMOTRON.id
    assert open_recogniser(own_cache, lambda event: None, ToneVoice).name == NEMOTRON.id


def test_a_slow_recogniser_that_was_asked_for_is_kept_with_a_warning(open_tiny, slow_clock):
    events = []
    assert open_tiny(emit=events.append).name == "tiny"
    [warning] = warnings(events)
    assert "replies may come late" in warning


def test_a_busy_small_machine_keeps_whisper(settings, piper, whisper, slow_clock, monkeypatch):
    pretend_machine(monkeypatch, cores=2)
    events = []
    assert open_recogniser(settings, events.append, lambda: piper).name == "whisper-base"
    assert len(warnings(events)) == 1
