"""SmolLM2-135M under the embedded server, and under llama.cpp's own `llama-server` and Ollama."""

import os
import signal
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import httpx2
import psutil
import pytest

from sonia_tui.config.catalogue import find_model
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.settings import Settings
from sonia_tui.engines.events import Loading, Notice
from sonia_tui.engines.llm import embedded, survey
from sonia_tui.engines.llm.endpoint import Endpoint
from sonia_tui.engines.llm.judges import turn_is_over
from sonia_tui.engines.llm.opening import open_language_model
from sonia_tui.engines.models.cache import cached
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.contract import ToolCall, ToolResult
from tests.engines.llm.talking import SYSTEM, TIMER, Background, Talk
from tests.support.llama_server import llama_server
from tests.support.ollama import ollama
from tests.support.waiting import wait_until

MODEL = "smollm2-135m"
BRIEF = {"llm_model": MODEL, "llm_max_tokens": 12, "llm_temperature": 0}
# Under it the model is 92% sure how to name a capital. A near tie would vary with the processor.
PLAIN_SYSTEM = "You are a helpful assistant."
LONG_SYSTEM = SYSTEM + " Be kind, plain and exact, and never make a list." * 8


@pytest.fixture(scope="module")
def started():
    events = []
    model = open_language_model(Settings(**BRIEF), events.append, Cancellation())
    yield model, events
    model.close()


@pytest.fixture(scope="module")
def weights(started):
    model = find_model("language", MODEL)
    return embedded.as_gguf(cached(model.repo, model.files), Settings())


SERVERS = ["onnxruntime", "llama.cpp", "llama-server", "llama-server with one slot"]


@pytest.fixture(scope="module", params=SERVERS)
def model(request, started, weights, tmp_path_factory):
    if request.param == "onnxruntime":
        yield started[0]
        return
    if request.param == "llama.cpp":
        settings = Settings(**BRIEF | {"llm_model": str(weights)})
        with closing(open_language_model(settings, lambda _: None, Cancellation())) as model:
            yield model
        return
    flags = ["--api-key", "sesame"] + (["-np", "1"] if "one" in request.param else [])
    with llama_server(weights, tmp_path_factory.mktemp("llama") / "log", *flags) as address:
        settings = Settings(llm_base_url=f"{address}/v1", llm_api_key="sesame", **BRIEF)
        yield open_language_model(settings, lambda _: None, Cancellation())


def test_it_answers_and_is_sent_no_tools(model):
    talk = Talk(model, PLAIN_SYSTEM, [TIMER])
    talk.conversation.add_user("Set a timer.", "en")
    talk.conversation.add_tool(ToolCall("set_timer", {"seconds": 9}), ToolResult(True, "set"))
    talk.conversation.add_assistant("Timer set.")
    assert "Paris" in talk.ask("What is the capital of France?")
    assert model.may_speculate and not model.calls_tools


def test_the_cache_outlasts_judges_and_cancelled_guesses(model, tokens_read, monkeypatch):
    monkeypatch.setattr(survey, "SMALL_PARAMETERS", 0)
    talk = Talk(model, LONG_SYSTEM)
    model.prefill(talk.prompt, Cancellation())
    assert tokens_read[-1] > 90
    talk.ask("Name a colour.")
    assert tokens_read[-1] < 20

    assert model.drafts or turn_is_over(model, "Name a", Cancellation()) is not None
    talk.ask("Name a tree.")
    assert tokens_read[-1] < 30

    guess = Cancellation()
    reply = talk.begin("Name a", guess)
    next(reply)
    talk.conversation.rewind(4)
    talk.ask("Name a fruit.")  # while the guess still holds its slot
    guess.cancel()
    assert not list(reply)
    assert tokens_read[-1] < 30


def test_a_template_without_tools_still_fills_one_in_and_keeps_the_cache(model, tokens_read):
    talk = Talk(model, LONG_SYSTEM)
    talk.ask("Name a colour.")
    spec = replace(TIMER, parameters={**TIMER.parameters, "required": ["seconds"]})
    call = model.fill(spec, "Set a timer for 30 seconds.", "en", Cancellation())
    assert call.arguments == {"seconds": 30}
    talk.ask("Name a tree.")
    assert tokens_read[-1] < 30


def test_a_small_model_says_what_it_cannot_do_and_does_not_judge(started, tokens_read):
    model, events = started
    assert Loading("language", MODEL, "ready") in events
    assert any(isinstance(event, Notice) and "very small" in event.text for event in events)
    assert turn_is_over(model, "What is the", Cancellation()) is None
    assert not tokens_read


def test_a_real_overflow_drops_old_exchanges(weights, open_model, tmp_path):
    with llama_server(weights, tmp_path / "log") as address:
        talk = Talk(open_model(llm_base_url=address, llm_context_window=9000, **BRIEF))
        for _ in range(25):
            talk.conversation.add_user("Tell me about the weather today.", "en")
            talk.conversation.add_assistant("It is sunny and warm outside.")
        assert talk.ask("What is the capital of France?")
    assert "exceeds the available context size" in (tmp_path / "log").read_text()


def test_ollama_chats_fills_in_a_tool_and_is_quoted(weights, open_model, tmp_path):
    with ollama(weights, tmp_path, "little") as address:
        model = open_model(llm_base_url=address, **BRIEF | {"llm_model": "", "llm_max_tokens": 40})
        talk = Talk(model, PLAIN_SYSTEM, [TIMER])
        assert "Paris" in talk.ask("What is the capital of France?")
        assert (model.name, model.is_small) == ("little:latest", True)
        spec = replace(TIMER, parameters={**TIMER.parameters, "required": ["seconds"]})
        call = model.fill(spec, "Set a timer for 30 seconds.", "en", Cancellation())
        assert call.arguments == {"seconds": 30}
        assert survey.survey(Endpoint(address, ""), "", Cancellation()).settled
        with pytest.raises(SoniaError, match="model 'absent' not found"):
            Talk(open_model(llm_base_url=address, llm_model="absent")).ask("Hello?")


def test_a_reply_that_reaches_its_limit_says_so(model):
    *_, last = Talk(model, "You write long stories.").begin("Tell a long story.")
    assert "length limit" in last.why


@pytest.mark.parametrize("model", SERVERS[:2], indirect=True)
def test_the_embedded_server_is_private(model):
    server = model.server
    endpoint, process = server.endpoint(Cancellation()), psutil.Process(server.child.pid)
    listening = [each for each in process.net_connections() if each.status == "LISTEN"]
    assert [each.laddr.ip for each in listening] == ["127.0.0.1"]
    question = {"messages": [{"role": "user", "content": "Hi"}]}
    answer = httpx2.post(f"{endpoint.label}/chat/completions", json=question, trust_env=False)
    assert answer.status_code == 401
    assert endpoint.key not in f"{process.cmdline()} {process.environ()}"


def test_a_killed_server_is_reported_and_restarted(open_model, events, capfd, monkeypatch):
    monkeypatch.setenv("LLM_API_KEY", "sesame")
    model = open_model(llm_api_key="sesame", **BRIEF | {"llm_max_tokens": 400})
    first = model.server
    assert "LLM_API_KEY" not in psutil.Process(first.child.pid).environ()
    talk = Talk(model, "You write long stories.")
    reading = Background(talk.begin("Tell a long story."))
    wait_until(lambda: reading.parts)
    os.kill(first.child.pid, signal.SIGKILL)
    assert "broke off" in str(reading.outcome())
    wait_until(lambda: model.server is not first)
    assert "started again" in events[-1].text

    second = model.server
    second.endpoint(Cancellation())
    os.kill(second.child.pid, signal.SIGKILL)
    wait_until(lambda: second.is_gone)
    assert next(model.reply(talk.prompt, Cancellation())).delta

    model.close()
    assert not psutil.pid_exists(model.server.child.pid)
    assert capfd.readouterr() == ("", "")


def test_the_server_dies_with_a_killed_app(weights):
    script = f"""
from sonia_tui.engines.llm.opening import *
model = open_language_model(Settings(llm_model={MODEL!r}), lambda _: None, Cancellation())
print(model.server.child.pid, flush=True)
input()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-P", "-c", script], **pipes) as app:
        server = psutil.Process(int(app.stdout.readline()))
        app.kill()

    def is_gone():
        try:
            return server.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_until(is_gone)


def test_closing_during_the_start_leaves_no_child(weights, open_model, monkeypatch):
    closing, children = Cancellation(), []

    class Interrupted(embedded.Child):
        def send(self, message):
            super().send(message)
            children.append(self.pid)
            closing.cancel()

    monkeypatch.setattr(embedded, "Child", Interrupted)
    with pytest.raises(SoniaError, match="stopped before"):
        open_model(closing, **BRIEF)
    assert [psutil.pid_exists(pid) for pid in children] == [False]


def test_a_file_that_is_no_model_is_named(open_model, tmp_path):
    (tmp_path / "broken.gguf").write_bytes(b"not a model")
    with pytest.raises(SoniaError, match=r"could not load .*broken\.gguf \(exit 1.*model"):
        open_model(llm_model=str(tmp_path / "broken.gguf"))


def test_another_architecture_is_not_converted(settings, tmp_path):
    for name in ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"):
        (tmp_path / name).write_text('{"model_type": "gpt2"}')
    chosen = replace(settings, llm_model=str(tmp_path), cache_dir=tmp_path / "cache")
    with pytest.raises(SoniaError, match="Choose a GGUF"):
        open_language_model(chosen, lambda _: None, Cancellation())
