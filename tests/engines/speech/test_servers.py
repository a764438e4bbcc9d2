import io
import json
import threading
from dataclasses import replace
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
import soundfile

from sonia_tui.config.errors import SoniaError, UsageError
from sonia_tui.engines.cascade import parts
from sonia_tui.engines.events import Assistant, Notice, Partial
from sonia_tui.engines.speech import server as client
from sonia_tui.engines.speech.contract import HEARING_RATE, SPEAKING_RATE, Heard
from sonia_tui.engines.speech.opening import list_voices, open_recogniser, open_voice
from tests.engines.speech.listening import said
from tests.support.chat_server import ChatServer, event
from tests.support.virtual_session import VirtualSession
from tests.support.waiting import wait_until

KEY = "secret-speech-key"
RATE = 48_000
HUM = np.pad(0.5 * np.sin(2 * np.pi * 440 * np.arange(RATE) / RATE), (RATE // 4, 0))
SPEECH = np.full(HEARING_RATE, 0.25, np.float32)
TAIL = 10_240  # 640 ms


class AudioServer(ThreadingHTTPServer):
    """Answers as audio.cpp's server does."""

    def __init__(self, port=0):
        super().__init__(("127.0.0.1", port), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.streams = True
        self.sound = HUM
        self.states_length = True
        self.needs_voice = False
        self.mode = "offline"
        self.has_live_route = True
        self.heard_live = []  # samples
        self.fault = None  # a status and a body
        self.may_finish = threading.Event()
        self.may_finish.set()
        self.requests = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.may_finish.set()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        models = [{"id": "voxtral", "task": "asr", "mode": self.server.mode}]
        models += [{"id": "pocket", "task": "tts"}]
        answers = {
            "/v1/models": {"data": models},
            "/v1/audio/voices?model=pocket": {"voices": ["alba", "marius"]},
        }
        self.answer(*self.server.fault or (200, json.dumps(answers[self.path]).encode()))

    def hear_live(self):
        def say(kind, **fields):
            said = event({"type": f"transcript.text.{kind}", **fields})
            self.wfile.write(said.replace(b'", "', b'",\ndata: "'))  # an event may have many lines

        self.answer(200 if self.server.has_live_route else 404, b"")
        samples = 0
        while self.server.has_live_route and (size := int(self.rfile.readline() or b"0", 16)):
            samples += len(self.rfile.read(size + 2)[:-2]) // 2
            say("delta", delta=" word")
        if self.server.has_live_route:
            self.server.heard_live.append(samples)
            say("done", text="The whole of it.")

    def do_POST(self):
        if self.path.startswith("/v1/audio/transcriptions/live?model=voxtral&sample_rate=16000"):
            self.hear_live()
            return
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.server.fault:
            self.answer(*self.server.fault)
        elif self.headers["Authorization"] != f"Bearer {KEY}":
            self.answer(401, b"")
        else:
            routes = {"/v1/audio/speech": self.speak, "/v1/audio/transcriptions": self.transcribe}
            routes[self.path](body)

    def transcribe(self, body):
        form = message_from_bytes(
            f"Content-Type: {self.headers['Content-Type']}\n\n".encode() + body
        )
        self.server.requests.append(
            {
                part.get_param("name", header="Content-Disposition"): part.get_payload(decode=True)
                for part in form.get_payload()
            }
        )
        self.answer(200, json.dumps({"text": " Che ore\nsono?"}).encode())

    def speak(self, body):
        request = json.loads(body)
        self.server.requests.append(request)
        if self.server.needs_voice and "voice" not in request:
            self.answer(500, b'{"error": {"message": "prepare() requires a session voice"}}')
        elif "stream_format" not in request:
            soundfile.write(wav := io.BytesIO(), self.server.sound, RATE, format="WAV")
            if not self.server.states_length:
                wav.getbuffer()[4:8] = wav.getbuffer()[40:44] = bytes(4)
            self.answer(200, wav.getvalue())
        elif not self.server.streams:
            reason = "speech streaming requires a model configured with mode=streaming"
            self.answer(500, json.dumps({"error": {"message": reason}}).encode())
        else:
            pcm = (self.server.sound * 32767).astype("<i2").tobytes()
            self.answer(200, pcm[:60_001])  # which ends inside a sample
            self.server.may_finish.wait(30)
            self.wfile.write(pcm[60_001:])

    def answer(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    server = AudioServer()
    yield server
    server.close()


@pytest.fixture
def settings(settings, server):
    return replace(settings, asr_url=server.url, tts_url=f"{server.url}/v1/", speech_api_key=KEY)


def pitch(audio):
    return np.abs(np.fft.rfft(audio)).argmax() * SPEAKING_RATE / len(audio)


def test_speech_plays_as_it_arrives_at_the_servers_own_rate(server, settings):
    voice = open_voice(replace(settings, voice="alba"), print)
    server.may_finish.clear()
    blocks = voice.speak("Hello.", "en", 1.2)
    first = next(blocks)
    server.may_finish.set()
    audio = np.concatenate([first, *blocks])
    assert len(first) < len(audio) / 2
    audio = np.trim_zeros(audio)  # the pause after a full stop
    assert (len(audio) / SPEAKING_RATE, pitch(audio)) == pytest.approx((1.0, 440), rel=0.02)
    assert server.requests[-1] == {
        "model": "pocket", "input": "Hello.", "voice": "alba", "speed": 1.2,
        "response_format": "pcm", "stream_format": "audio",
    }  # fmt: skip


def test_a_model_that_cannot_stream_is_asked_only_once(server, settings):
    server.streams = False
    voice = open_voice(settings, print)
    assert [round(pitch(said(voice, "Hello."))) for _ in range(2)] == [440, 440]
    assert [r["response_format"] for r in server.requests] == ["wav", "pcm", "wav", "wav"]


@pytest.mark.parametrize("streams", [True, False])
@pytest.mark.parametrize("gains", [(1, -1), (0, 1), (0, 1, -1, 0)])
def test_a_servers_channels_do_not_cancel_or_dilute_its_voice(server, settings, gains, streams):
    server.sound, server.streams = np.outer(HUM, gains), streams
    audio = said(open_voice(settings, print), "Hello.")
    assert (pitch(audio), audio.max()) == pytest.approx((440, 0.5), rel=0.03)


def test_a_wav_that_does_not_state_its_length_is_played(server, settings):
    server.states_length = server.streams = False
    audio = np.trim_zeros(said(open_voice(settings, print), "Hello."))
    assert (len(audio) / SPEAKING_RATE, pitch(audio)) == pytest.approx((1.0, 440), rel=0.02)


def test_the_server_gets_words_while_events_keep_the_written_form(server, settings, monkeypatch):
    reply = "It costs $5-10 until March 4, 2026 at 3:05 PM."
    with ChatServer() as model:
        scene = VirtualSession(monkeypatch, settings, model)
        monkeypatch.setattr(parts, "open_voice", open_voice)
        model.script(reply)
        try:
            scene.begin().say("Why is that so dear?")
            scene.until_replies(1)
        finally:
            scene.session.close()
    assert " ".join(request["input"] for request in server.requests[1:]) == (
        "It costs five to ten dollars until March fourth, twenty twenty-six at three oh five p m."
    )
    assert scene.said(Assistant) == [reply]
    assert reply in scene.said(Partial)


def test_the_servers_voices_are_listed(settings):
    assert list_voices(settings) == ["alba", "marius"]


def test_an_utterance_is_uploaded_as_wav_and_captions_ask_nothing(server, settings):
    recogniser = open_recogniser(settings, print, probe=None)
    utterance = recogniser.begin(None)
    assert utterance.transcribe(SPEECH) == Heard("Che ore sono?", "it")
    assert utterance.caption(SPEECH) == "Che ore sono?"
    recogniser.begin("en").transcribe(SPEECH)
    _, detecting, told = server.requests
    audio, rate = soundfile.read(io.BytesIO(detecting.pop("file")))
    assert (rate, detecting, told["language"]) == (HEARING_RATE, {"model": b"voxtral"}, b"en")
    assert np.allclose(audio, np.pad(SPEECH, (0, TAIL)), atol=1e-4)


def test_a_streaming_model_captions_as_the_sound_arrives(server, settings):
    server.mode = "streaming"
    utterance = open_recogniser(settings, print, None).begin("en")
    server.requests.clear()
    wait_until(lambda: utterance.caption(SPEECH[:8000]) == "word")
    assert utterance.transcribe(SPEECH).text == "The whole of it."
    utterance.caption(SPEECH)  # one that was under way
    utterance.caption(np.tile(SPEECH, 2))  # the user went on
    utterance.transcribe(np.tile(SPEECH, 3))
    assert (server.heard_live, server.requests) == ([16_000 + TAIL, 48_000 + TAIL], [])


def test_a_server_with_no_live_route_still_gets_the_upload(server, settings):
    server.mode, server.has_live_route = "streaming", False
    utterance = open_recogniser(settings, print, None).begin("it")
    assert utterance.caption(SPEECH) == ""
    assert utterance.transcribe(SPEECH).text == "Che ore sono?"


def test_a_model_with_no_default_voice_is_given_its_first(server, settings):
    server.needs_voice = True
    assert len(said(open_voice(settings, print), "Hello."))
    assert [request.get("voice") for request in server.requests] == [None, "alba", "alba"]


def test_long_speech_is_uploaded_once_in_pieces(server, settings):
    utterance, minute = open_recogniser(settings, print, None).begin("it"), np.tile(SPEECH, 60)
    server.requests.clear()
    pieces = utterance.transcribe(minute).text.count("Che ore sono?")
    assert len(server.requests) == pieces > 5
    assert utterance.transcribe(minute).text.count("Che ore sono?") == pieces
    assert len(server.requests) == pieces + 1


def test_a_server_that_is_down_at_the_start_serves_once_it_is_up(server, settings):
    server.close()
    events = []
    voice, recogniser = (
        open_voice(settings, events.append),
        open_recogniser(settings, events.append, None),
    )
    assert ["Start it" in e.text for e in events if isinstance(e, Notice)] == [True, True]
    revived = AudioServer(server.server_port)
    try:
        assert len(said(voice, "Hello."))
        assert recogniser.begin(None).transcribe(SPEECH).text
    finally:
        revived.close()


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ((401, b""), "SONIA_SPEECH_API_KEY"),
        ((500, json.dumps({"error": {"message": f"bad {KEY}"}}).encode()), r"500 \(bad …\)"),
        ((503, b"<html>\nbusy"), r"503 \(busy\)"),
        ((200, b"<html>"), "did not answer as"),
        ((200, b'{"text": null}'), "did not answer as"),
    ],
)
def test_a_bad_answer_is_explained_without_the_key(server, settings, fault, message):
    server.fault = fault
    named = replace(settings, asr_model="a", tts_model="t")
    with pytest.raises(SoniaError, match=message):
        said(open_voice(named, print), "Hello.")
    with pytest.raises(SoniaError, match=message):
        open_recogniser(named, print, None).begin(None).transcribe(SPEECH)


def test_a_stream_that_stalls_or_runs_on_is_given_up(server, settings, monkeypatch):
    monkeypatch.setattr(client, "TIMEOUT", 1.0)
    voice = open_voice(settings, print)
    server.may_finish.clear()
    with pytest.raises(SoniaError, match="does not answer"):
        said(voice, "Hello.")
    server.may_finish.set()
    monkeypatch.setattr(client, "MAX_BYTES", 10_000)
    with pytest.raises(SoniaError, match="did not answer as"):
        said(voice, "Hello.")


@pytest.mark.parametrize("url", ["localhost:8091", "ftp://host", "http://", "http://host:port"])
def test_an_address_that_is_no_url_is_bad_usage(settings, url):
    with pytest.raises(UsageError, match="--tts-url needs an address"):
        open_voice(replace(settings, tts_url=url), print)
