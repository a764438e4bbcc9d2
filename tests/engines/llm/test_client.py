import itertools
import threading

import pytest

from sonia_tui.config.errors import SoniaError, UsageError
from sonia_tui.engines.events import Notice
from sonia_tui.engines.llm.contract import Retract, Text
from sonia_tui.engines.llm.endpoint import Endpoint
from sonia_tui.engines.llm.survey import survey
from sonia_tui.tools.cancellation import Cancellation
from tests.engines.llm.talking import TIMER, Background, Talk
from tests.support.chat_server import ChatServer, Reply, chunk, event
from tests.support.waiting import wait_until

OVERFLOW = "the request exceeds the available context size, try increasing it"


@pytest.fixture
def talk(open_model, server):
    return Talk(open_model(llm_base_url=server.url), tools=[TIMER])


def notices(events):
    return [event for event in events if isinstance(event, Notice)]


def test_a_reply_streams_with_its_calls_last_and_thinking_off(talk, server):
    server.script(Reply("One moment.", calls=[("set_timer", {"seconds": 5})]))
    *text, call = talk.begin("Timer, please.")
    assert text == [Text("One"), Text(" moment.")]
    assert (call.name, call.arguments) == ("set_timer", {"seconds": 5})
    [request] = server.requests
    assert request["model"] == talk.model.name == "fake"
    assert request["tools"][0]["function"]["parameters"] == TIMER.parameters
    assert request["chat_template_kwargs"] == {"enable_thinking": False}


@pytest.mark.parametrize("stage", ["before the first byte", "mid-reply"])
@pytest.mark.parametrize("by", ["cancelling", "closing"])
def test_cancelling_hangs_up_and_ends_the_reply_quietly(talk, server, stage, by):
    held = Reply("So", calls=[("set_timer", {})], hold=threading.Event())
    server.script(held if stage == "mid-reply" else Reply(delay=600))
    cancellation = Cancellation()
    reading = Background(talk.begin("Hello?", cancellation))
    wait_until(lambda: reading.parts if stage == "mid-reply" else server.requests)
    cancellation.cancel() if by == "cancelling" else talk.model.close()
    assert reading.outcome() is None
    assert reading.parts == [Text("So")] * (stage == "mid-reply")
    wait_until(lambda: server.hangups)


def test_a_server_that_is_down_at_start_is_a_warning_until_it_comes(open_model, events):
    with ChatServer() as gone:
        pass
    talk = Talk(open_model(llm_base_url=gone.url))
    assert [(n.level, gone.url in n.text) for n in notices(events)] == [("warning", True)]
    talk.model.prefill(talk.prompt, Cancellation())
    with pytest.raises(SoniaError, match="Start its server"):
        talk.ask("Hello?")
    with ChatServer(port=gone.port):
        assert talk.retry() == "Okay."
    assert talk.model.name == "fake"


@pytest.mark.parametrize(
    ("reply", "complaint"),
    [
        (Reply("Half a", cut=True), "broke off"),
        (Reply("bad key", status=401), "LLM_API_KEY"),
        (Reply("no such model", status=404), "no such model.*LLM_MODEL"),
        (Reply("slow down", status=429), "slow down.*Wait"),
        (Reply("it \x1b[2Jbroke", status=500), r"HTTP 500: it \\x1b\[2Jbroke"),
        (Reply(OVERFLOW, status=400), "does not fit"),
        (Reply(raw=[b"data: {oops\n\n"]), "not a chat stream"),
        (Reply(raw=[]), "empty reply"),
        (Reply(raw=itertools.repeat(chunk(content="on and " * 100))), "seem to end"),
    ],
)
def test_a_fault_is_explained_and_a_retry_works(talk, server, reply, complaint):
    server.script(reply)
    with pytest.raises(SoniaError, match=complaint):
        talk.ask("Hello?")
    assert talk.retry() == "Okay."


@pytest.mark.parametrize(
    "reply",
    [
        Reply(delay=600),
        Reply("So", hold=threading.Event()),
        Reply(raw=itertools.repeat(b": ping\n\n" + chunk(content="")), pace=0.01),
    ],
)
def test_a_stall_is_a_fault_even_under_keep_alives(open_model, server, reply):
    server.script(reply)
    with pytest.raises(SoniaError, match=r"nothing for 0\.2 s"):
        Talk(open_model(llm_base_url=server.url, llm_timeout_seconds=0.2)).ask("Hello?")


def test_the_key_is_sent_but_never_shown(open_model, events):
    with ChatServer(key="sesame") as server:
        open_model(llm_base_url=server.url, llm_api_key="barley")
        assert "refused the key" in notices(events)[0].text
        server.script(Reply("no credit on sesame", status=500))
        with pytest.raises(SoniaError, match=r"no credit on \*\*\*"):
            Talk(open_model(llm_base_url=server.url, llm_api_key="sesame\r\n")).ask("Hello?")
    assert "barley" not in str(events)


@pytest.mark.parametrize(
    "refusal", [Reply(OVERFLOW, status=400), Reply(raw=[event({"error": {"message": OVERFLOW}})])]
)
def test_an_overflow_drops_old_exchanges_and_is_retried_once(talk, server, refusal):
    for turn in range(20):
        talk.ask(f"Question {turn}, which goes on for a while?")
    server.script(refusal)
    assert talk.ask("And now?") == "Okay."
    refused, retried = (request["messages"] for request in server.requests[-2:])
    assert 2 < len(retried) < len(refused) / 2
    assert retried[1:] == refused[1 - len(retried) :]

    server.script(refusal, refusal, "Never asked for.")
    with pytest.raises(SoniaError, match="does not fit"):
        talk.ask("And then?")


def test_200_turns_never_overflow_a_small_context(open_model):
    with ChatServer(context=2048) as server:
        server.default = "It is mild, with a little rain later."
        talk = Talk(open_model(llm_base_url=server.url), tools=[TIMER])
        for turn in range(200):
            talk.ask(f"What is the weather like on day {turn}?")
    assert not server.rejected


@pytest.mark.parametrize(
    ("field", "objection"),
    [
        ("tools", "registry.ollama.ai/library/gemma:latest does not support tools"),
        ("tools", '"auto" tool choice requires --enable-auto-tool-choice'),
        ("reasoning_effort", "invalid reasoning value: 'none'"),
    ],
)
def test_a_field_that_the_server_refuses_is_not_sent_again(talk, server, events, field, objection):
    server.default = lambda body: Reply(objection, status=400) if field in body else "Fine."
    assert talk.ask("One?") == talk.ask("Two?") == "Fine."
    assert [field in request for request in server.requests] == [True, False, False]
    assert talk.model.calls_tools == (field != "tools") == (not notices(events))


def test_a_model_that_thinks_unannounced_is_heard_doing_so_only_once(talk, server):
    server.default = Reply(["plan", "</think>", "Hi"])
    assert list(talk.begin("One?")) == [Text("plan"), Retract(), Text("Hi")]
    assert list(talk.begin("Two?")) == [Text("Hi")]


def test_undecodable_text_does_not_poison_the_history(talk, server):
    assert talk.ask("caf\udce9") == "Okay."
    assert server.requests[0]["messages"][-1]["content"] == "caf?"


def test_a_prefill_sends_the_history_for_one_token(talk, server):
    talk.ask("One?")
    talk.model.prefill(talk.prompt, Cancellation())
    talk.ask("Two?")
    [prefill], request = server.prefills, server.requests[-1]
    assert (prefill["messages"][:-1], prefill["tools"]) == (
        request["messages"][:-1],
        request["tools"],
    )


@pytest.mark.parametrize(
    ("path", "page", "context", "settled"),
    [
        ("/v1/models", {"data": [{"id": "m", "max_model_len": 9000}]}, 9000, True),
        ("/props", {"default_generation_settings": {"n_ctx": 9000}}, 9000, True),
        ("/api/ps", {"models": [{"name": "m:latest", "context_length": 9000}]}, 9000, True),
        ("/api/ps", {"models": []}, 4096, False),
        ("/api/v0/models", {"data": [{"id": "m", "loaded_context_length": 9000}]}, 9000, True),
        ("/api/v0/models", {"data": [{"id": "m", "max_context_length": 9000}]}, 4096, False),
        ("/props", ["something", "else"], 4096, True),
    ],
)
def test_the_context_size_comes_from_the_server(server, path, page, context, settled):
    server.pages = {path: page}
    found = survey(Endpoint(server.url, ""), "m", Cancellation())
    assert (found.context, found.settled) == (context, settled)


@pytest.mark.parametrize("ending", ["", "/", "/v1/", "/v1/chat/completions"])
def test_an_address_works_however_it_was_copied(open_model, server, ending):
    address = server.url.removesuffix("/v1") + ending
    assert Talk(open_model(llm_base_url=address)).ask("Hello?") == "Okay."


@pytest.mark.parametrize(
    "address", ["localhost:1", "ftp://example.invalid", "http://", "http://x:y"]
)
def test_an_address_that_is_no_url_is_refused(address):
    with pytest.raises(UsageError, match="not a URL"):
        Endpoint(address, "")


@pytest.mark.parametrize(
    ("host", "is_local"),
    [("localhost", True), ("[::1]", True), ("192.0.2.1", False), ("localhost.invalid", False)],
)
def test_only_this_machine_is_local(host, is_local):
    endpoint = Endpoint(f"http://me:secret@{host}:1/v1?key=secret", "")  # connects to nothing
    assert endpoint.is_local == is_local
    assert "secret" not in endpoint.label


def test_a_proxy_is_not_used_for_this_machine(open_model, server, monkeypatch):
    with ChatServer() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        assert Talk(open_model(llm_base_url=server.url)).ask("Hello?") == "Okay."
