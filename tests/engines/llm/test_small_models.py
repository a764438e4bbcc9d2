"""Knowing a small model, keeping it on a short rein, and having it fill in one tool."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.languages import LANGUAGES, language_data
from sonia_tui.config.prompts import system_prompt
from sonia_tui.engines.llm.endpoint import Endpoint
from sonia_tui.engines.llm.filling import Filler
from sonia_tui.engines.llm.survey import survey
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.contract import ToolSpec
from tests.engines.llm.talking import TIMER, Talk
from tests.support.chat_server import Reply
from tests.support.waiting import wait_until

PROPERTIES = {
    "title": {"type": "string", "title": "Title"},
    "base": {"type": ["string", "null"]},
    "count": {"type": "integer", "default": 10},
    "force": {"type": "boolean"},
    "due": {"type": "string"},
}
MAKE = ToolSpec("make", "Make it.", {"properties": PROPERTIES, "required": ["title", "stripped"]})


@pytest.fixture
def model(open_model, server):
    return open_model(llm_base_url=server.url, llm_model="qwen3:0.6b")


def filled(model, words="make one called fix", spec=MAKE):
    call = model.fill(spec, words, "en", Cancellation())
    return call and call.arguments


def millions(server, name):
    return survey(Endpoint(server.url, ""), name, Cancellation()).parameters / 10**6


def test_a_name_may_tell_the_size(server):
    sizes = {
        "qwen3:0.6b": 600,
        "HuggingFaceTB/SmolLM2-360M-Instruct": 360,
        "qwen2-0_5b-instruct-q8_0.gguf": 500,
        "Qwen2.5-7B-Instruct-1M": 7000,
        "qwen3-30b-a3b": 30_000,
        "/disks/500m/mine.gguf": 0,
        "long-1m": 0,
        "mixtral-8x7b-4bit": 0,
        "gpt-4o-mini": 0,
    }
    assert {name: millions(server, name) for name in sizes} == sizes


def test_ollama_and_lm_studio_tell_the_size_before_the_model_is_loaded(server):
    tag = {"name": "mine-7b:latest", "details": {"parameter_size": "751.63M"}}
    server.pages = {"/api/ps": {"models": []}, "/api/tags": {"models": [tag]}}
    assert millions(server, "mine-7b") == 751.63
    row = {"key": "mine", "params_string": "270M"}
    server.pages = {"/api/v0/models": {"data": []}, "/api/v1/models": {"models": [row]}}
    assert millions(server, "mine") == 270


def test_it_gets_no_tools_and_no_field_that_only_llama_cpp_knows(model, server):
    Talk(model, tools=[TIMER]).ask("Hello.")
    assert isinstance(model, Filler) and model.is_small and not model.calls_tools
    assert not {"tools", "samplers"} & server.requests[0].keys()


def test_captions_go_neither_to_a_recurrent_model_nor_to_a_possible_proxy(open_model, server):
    def prefills(name):
        model = open_model(llm_base_url=server.url, llm_model=name)
        model.prefill(Talk(model).prompt, Cancellation(), "What is")
        return len(server.prefills)

    assert (prefills("qwen3.5-0.8b"), prefills("granite-4.0-350m")) == (0, 1)
    server.pages = {}
    assert prefills("granite-4.0-350m") == 1


def test_the_request_holds_one_schema_and_a_bounded_context(model, server):
    server.script('{"title": "fix"}')
    assert model.fill(MAKE, "make fix", "en", Cancellation(), "Use the shed. " * 999).name == "make"
    [request] = server.requests
    schema = request["response_format"]["json_schema"]["schema"]
    assert (schema["required"], schema["properties"]["title"]) == (["title"], {"type": "string"})
    system, user = (message["content"] for message in request["messages"])
    assert system.startswith("Use the shed.") and len(system) < 3000
    assert (user, request["temperature"]) == ("make fix", 0)


@pytest.mark.parametrize(
    "reply",
    [
        '{"title": "fix", "base": null, "count": 10, "force": false, "due": ""}',
        '{"title": "fix", "base": "main", "count": 5, "force": true, "due": "2024-01-15"}',
        '{"title": "fix", "base": "fix", "unknown": "one"}',
        'Here:\n```json\n{"title": "fix"}\n```',
        '{"name": "make", "arguments": {"title": "fix"}}',
        Reply(calls=[("make", {"title": "fix"})]),
    ],
)
def test_only_what_the_user_said_is_kept_however_it_comes(model, server, reply):
    server.script(reply)
    assert filled(model) == {"title": "fix"}


def test_optional_arguments_that_were_said_stay(model, server):
    server.script('{"title": "fix", "base": "main", "count": 3, "force": true}')
    arguments = filled(model, "force three called fix from main")
    assert arguments == {"title": "fix", "base": "main", "count": 3, "force": True}


@pytest.mark.parametrize("reply", ["", "I cannot.", '{"title": "fi', '{"title": ""}', "[1]"])
def test_nothing_usable_is_no_call(model, server, reply):
    server.script(reply)
    assert filled(model) is None


def test_a_tool_without_parameters_needs_no_model(model, server):
    assert filled(model, spec=ToolSpec("status", "", {"type": "object"})) == {}
    assert not server.requests


def test_a_refused_schema_is_left_out_for_that_tool_alone(model, server):
    server.script(Reply("JSON schema conversion failed", status=400), *['{"title": "fix"}'] * 2)
    assert filled(model) == filled(model) == {"title": "fix"}
    filled(model, spec=TIMER)
    assert ["response_format" in body for body in server.requests] == [True, False, False, True]


def test_a_fault_is_raised(model, server):
    server.script(Reply("Out of memory", status=500))
    with pytest.raises(SoniaError, match="Out of memory"):
        filled(model)


def test_cancelling_gives_no_call(model, server):
    server.script(Reply('{"title": "fix"}', hold=threading.Event()))
    cancellation = Cancellation()
    with ThreadPoolExecutor() as pool:
        call = pool.submit(model.fill, MAKE, "make fix", "en", cancellation)
        wait_until(lambda: server.requests)
        cancellation.cancel()
    assert call.result() is None


PRESETS = language_data("en", "prompts")["presets"]


@pytest.mark.parametrize("preset", PRESETS)
def test_each_language_has_its_own_prompt_unless_the_user_wrote_one(settings, preset):
    chosen = replace(settings, system_prompt=preset)
    assert system_prompt(chosen).startswith(PRESETS[preset])
    assert len({system_prompt(chosen, language) for language in LANGUAGES}) == len(LANGUAGES)
    assert system_prompt(replace(chosen, system_prompt_text="Arr."), "it") == "Arr."
