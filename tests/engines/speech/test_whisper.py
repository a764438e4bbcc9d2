from dataclasses import replace

import numpy as np
import pytest

from sonia_tui.app.bench.report import word_error_rate
from sonia_tui.engines.hearing.phrases import spoken_words
from sonia_tui.engines.speech.recognisers.expecting import Expected, begin
from sonia_tui.engines.speech.recognisers.whisper.features import log_mel
from sonia_tui.engines.speech.recognisers.whisper.hypothesis import Hypothesis
from tests.support.outside import shared
from tests.support.spoken import heard, read, recogniser, silence, spoken

SENTENCE = "The children were playing in the garden behind the house."


def test_the_features_equal_those_of_transformers():
    transformers = pytest.importorskip("transformers")
    sound = spoken(SENTENCE)
    reference = transformers.WhisperFeatureExtractor()(sound, sampling_rate=16_000)
    assert np.abs(log_mel(sound, 3000) - reference["input_features"]).max() < 1e-3


def test_a_guess_saves_passes_and_a_wrong_one_does_no_harm(monkeypatch):
    search, sound = recogniser().search, spoken(SENTENCE)
    decode, passes = search.network.decode, []
    monkeypatch.setattr(search.network, "decode", lambda *a: passes.append(1) or decode(*a))
    cold = search.search(sound, Hypothesis((), "en"), True, True, None)
    assert spoken_words(search.text(cold.tokens)) == spoken_words(SENTENCE)
    passes.clear()
    assert search.search(sound, cold, True, True, None).tokens == cold.tokens
    assert len(passes) == 1
    wrong = Hypothesis(cold.tokens[::-1], "it")
    assert spoken_words(
        search.text(search.search(sound, wrong, True, True, None).tokens)
    ) == spoken_words(SENTENCE)


@pytest.mark.parametrize("before", ["its beginning", "other words", "a whisper"])
def test_a_transcript_encodes_only_what_came_after_its_caption(monkeypatch, before):
    utterance, sound = recogniser().begin("en"), spoken(SENTENCE)
    other = spoken("Nobody had expected so much snow in April.")
    if before == "a whisper":
        sound[:-12_000] *= 0.15
    utterance.caption((other if before == "other words" else sound)[:-12_000])
    encoder, computed = recogniser().search.network._encoder, []
    run = encoder.run
    monkeypatch.setattr(
        encoder, "run", lambda *a: computed.append(len(a[1]["positions"])) or run(*a)
    )
    assert spoken_words(utterance.transcribe(sound).text) == spoken_words(SENTENCE)
    assert (computed[0] < len(sound) // 320) == (before == "its beginning")


def test_a_captions_wrong_word_does_not_outlive_it():
    search, sound = recogniser().search, spoken(SENTENCE)
    caption = search.search(sound[:-8_000], Hypothesis((), "en"), False, False, None)
    guess = replace(caption, tokens=search.tokens(" The kids") + caption.tokens[2:])
    led, fresh = (search.search(sound, each, False, True, None) for each in (guess, caption))
    assert led.tokens == fresh.tokens


def test_speech_that_trails_off_is_not_closed():
    trailing = []
    for text in ("However, this has since been given up.", "She was then appointed as its head."):
        sound = spoken(text)
        starts = (sound[:end] for end in range(8_000, len(sound), 2_000))
        heard = (recogniser().begin("en").transcribe(start) for start in starts)
        trailing += [each.closure for each in heard if each.text.endswith(("...", "-"))]
    assert trailing
    assert max(trailing) < 0.6


def test_a_caption_under_way_makes_way_for_the_transcript(monkeypatch):
    utterance, sound, network = (
        recogniser().begin("en"),
        spoken(SENTENCE),
        recogniser().search.network,
    )
    encode = network.encode
    with monkeypatch.context() as patch:
        patch.setattr(network, "encode", lambda *a: utterance.make_way() or encode(*a))
        assert utterance.caption(sound) == ""
    assert spoken_words(utterance.transcribe(sound).text) == spoken_words(SENTENCE)


def test_half_a_sentence_is_less_closed_than_the_whole():
    sound = spoken(SENTENCE)
    half, whole = (
        recogniser().begin("en").transcribe(s) for s in (sound[: len(sound) // 2], sound)
    )
    assert half.closure < whole.closure


def test_speech_longer_than_the_window_is_heard_to_its_end():
    sentences = [
        SENTENCE, "My brother works at the hospital.", "We should buy a larger table.",
        "Nobody wanted to open the window.", "It was the coldest night of the winter.",
        "She went to the station by herself.", "They have never been to the mountains.",
    ]  # fmt: skip
    sound = np.concatenate([part for each in sentences for part in (spoken(each), silence(2.5))])
    assert len(sound) > 30 * 16_000
    assert word_error_rate([(" ".join(sentences), heard(sound))]) < 0.15


def test_it_tells_italian_from_english_and_hears_no_words_in_silence():
    clips = ["it/cv-18865337", "en/cv-178693"]
    sounds = [read(shared(f"speech/{clip}.flac")) for clip in clips]
    assert [recogniser().begin(None).transcribe(s).language for s in sounds] == ["it", "en"]
    assert heard(silence(2)) == ""


def test_a_caption_that_loops_is_not_shown(monkeypatch):
    search, sound = recogniser().search, spoken(SENTENCE)
    read_once = search._read
    assert recogniser().begin("en").caption(sound)
    monkeypatch.setattr(search, "_read", lambda *a: replace(read_once(*a), ran_on=True))
    assert recogniser().begin("en").caption(sound) == ""


@pytest.mark.slow
def test_a_monologue_with_no_pause_loses_no_sentence():
    people = ["My brother", "The old doctor", "Her neighbour", "A young farmer", "The teacher"]
    deeds = ["painted the kitchen", "lost a letter", "opened the window", "sold his horse"]
    sentences = [f"{who} {what} last winter," for what in deeds for who in people]
    sound = np.concatenate([np.trim_zeros(spoken(each))[:-1600] for each in sentences])
    assert len(sound) > 40 * 16_000
    assert word_error_rate([(" ".join(sentences), heard(sound))]) < 0.15


def test_a_loop_is_read_again_with_the_full_window_and_else_cut_short(monkeypatch):
    search, sound = recogniser().search, spoken(SENTENCE)
    read_once, encode, windows = search._read, search.network.encode, []

    def looping(*arguments):
        once = read_once(*arguments)
        return replace(once, tokens=once.tokens + once.tokens[-2:] * 9, ran_on=True)

    monkeypatch.setattr(search, "_read", looping)
    monkeypatch.setattr(search.network, "encode", lambda *a: windows.append(a[2:]) or encode(*a))
    assert spoken_words(heard(sound)) == spoken_words(SENTENCE)
    assert [window[0] for window in windows] == [False, True]


@pytest.mark.parametrize("usual", ["en", "it"])
def test_no_is_in_the_language_of_the_last_turn(usual):
    assert begin(recogniser(), None, Expected(usual)).transcribe(spoken("No.")).language == usual


def test_a_name_is_spelt_as_hers_but_not_made_of_other_words():
    def heard_as(text):
        expected = Expected("en", name="Hal")
        return begin(recogniser(), None, expected).transcribe(spoken(text)).text

    assert "Hal" not in heard(spoken("Set a timer for two minutes, Hal."))
    assert "Hal" in heard_as("Set a timer for two minutes, Hal.")
    assert "Hal" not in heard_as("Help, what time is it?") + heard_as(SENTENCE)
