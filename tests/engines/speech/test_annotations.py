import pytest
from hypothesis import given
from hypothesis import strategies as st

from sonia_tui.engines.events import Caption, User
from sonia_tui.engines.speech.recognisers.annotations import only_speech
from tests.support.chat_server import ChatServer
from tests.support.virtual_session import VirtualSession


@pytest.mark.parametrize(
    "transcript",
    ["[BLANK_AUDIO]", " [ Silence ]\n", "[BLANK_", "(applause)", "(door slams).", "(upbeat mu",
     "*music*", "* Musik *", "**sad violin**", "♪♪", "♪ ♫ ♪", "🎵", "♪ Music ♪", "<|nospeech|>",
     "<unk>", "（拍手）", "- (laughs) - (door opens)", ">> [INAUDIBLE]", "[Musica] (applausi)",
     "...", "Subtitles by the Amara.org community", "subtitles by the amara.org community.",
     "Subtitles by ...", "Subtitles by SteamTeamExtra", "Transcribed by ESO, translated by",
     "Closed captioning provided by Acme Media.", "Transcription by CastingWords",
     "Sottotitoli creati dalla comunità Amara.org", "Sottotitoli e revisione a cura di QTSS.",
     "Sous-titres réalisés par la communauté d'Amara.org", "Untertitel der Amara.org-Community",
     "Thanks for watching!", "Grazie per la visione.", "♪ Subtitles by Jane Doe ♪",
     "[Music] Thank you for watching. Please subscribe!"],
)  # fmt: skip
def test_what_nobody_said_is_nothing(transcript):
    assert only_speech(transcript) == ""


@pytest.mark.parametrize(
    ("transcript", "said"),
    [
        ("[Music] What time is it? [BLANK_AUDIO]", "What time is it?"),
        ("(dog barks) Set a timer (coughs) for five minutes.", "Set a timer for five minutes."),
        ("Stop (coughs). (phone rings)", "Stop."),
        ("*clears throat* No.", "No."),
        ("♪ Turn it off ♪", "Turn it off"),
        (">> Yes. [Applause].", "Yes."),
        ("Che ore sono? Sottotitoli creati dalla comunità Amara.org", "Che ore sono?"),
        ("Subtitles by the Amara.org community What time is it?", "What time is it?"),
        ("[noise] -5 plus 3", "-5 plus 3"),
    ],
)
def test_words_among_annotations_are_kept(transcript, said):
    assert only_speech(transcript) == said


@pytest.mark.parametrize(
    "said",
    ["Music.", "Thank you.", "Applause", "Call Bob (my brother) at six.", "(555) 123 4567",
     "What is 2 * 3 * 4?", "What is 2*x*3?", "Is 3 < 4 and 5 > 2?", "What is (2 + 3) times 4?",
     "I *really* mean it.", "Who are the subtitles by?", "Subtitles by default, please.",
     "Subtitles by Netflix are poor.", "Sottotitoli di Netflix in italiano", "Open amara.org.",
     "Thanks for watching the oven.", "Transcribed by whom?", "Subscribe me to amara.org"],
)  # fmt: skip
def test_speech_is_left_as_it_is(said):
    assert only_speech(said) == said


@given(st.text("[]()*<>♪ .-ab1"))
def test_no_letter_is_ever_added(transcript):
    left = iter(transcript)
    assert all(char in left for char in only_speech(transcript).replace(" ", ""))


def test_noise_is_no_turn_and_no_caption(settings, monkeypatch):
    with ChatServer() as model:
        scene = VirtualSession(monkeypatch, settings, model).begin()
        try:
            for noise in ("[BLANK_AUDIO] [BLANK_AUDIO]", "(applause) (applause)"):
                scene.say(noise)
                scene.wait(3)
            assert not scene.all(User) and not any(scene.said(Caption))
            scene.say("(coughs) What time is it?")
            scene.until_replies(1)
        finally:
            scene.session.close()
    assert scene.said(User) == ["What time is it?"]
