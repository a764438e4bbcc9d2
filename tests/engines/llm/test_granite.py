"""The real Granite 4.0 350M, converted here, under the embedded server."""

import json
from contextlib import closing
from dataclasses import replace

import httpx2
import pytest
from tokenizers import Tokenizer

from sonia_tui.config.catalogue import find_model
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.prompts import system_prompt
from sonia_tui.config.settings import Settings
from sonia_tui.engines.conversation import Entry
from sonia_tui.engines.llm.contract import Prompt
from sonia_tui.engines.llm.embedded import EmbeddedModel, as_gguf
from sonia_tui.engines.llm.opening import open_language_model
from sonia_tui.engines.llm.to_gguf import convert
from sonia_tui.engines.models.cache import cached
from sonia_tui.tools.cancellation import Cancellation
from tests.engines.llm.fill_cases import real_specs
from tests.engines.llm.talking import TIMER, Talk

GRANITE = find_model("language", "granite-4.0-350m")


@pytest.fixture(scope="module")
def model():
    settings = Settings(llm_model=GRANITE.id, llm_max_tokens=20, llm_temperature=0)
    with closing(open_language_model(settings, lambda _: None, Cancellation())) as model:
        yield model


@pytest.fixture(scope="module")
def folder(model):
    return cached(GRANITE.repo, GRANITE.files)


@pytest.fixture(scope="module")
def on_llama_cpp(folder):
    """As on a Mac."""
    weights = str(as_gguf(folder, Settings()))
    settings = Settings(llm_model=weights, llm_max_tokens=20, llm_temperature=0)
    with closing(open_language_model(settings, lambda _: None, Cancellation())) as model:
        yield model


def post(model, path, **body):
    endpoint = model.server.endpoint(Cancellation())
    url, headers = endpoint.label.removesuffix("/v1"), {"Authorization": f"Bearer {endpoint.key}"}
    return httpx2.post(url + path, json=body, headers=headers, trust_env=False, timeout=60).json()


def test_it_is_tokenised_as_its_makers_do(on_llama_cpp, folder):
    model = on_llama_cpp
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    for text in (
        "I'd've paid $1234567.89, DON'T you think?\n\n  Yes…\t🙂 東京",
        "Perché l'università è già chiusa? Un po' più tardi, alle 18:45.",
        '<|start_of_role|>user<|end_of_role|><tool_call>\n{"a": [1]}</tool_call><|end_of_text|>',
    ):
        assert post(model, "/tokenize", content=text)["tokens"] == tokenizer.encode(text).ids


def test_its_template_adds_nothing_to_the_system_prompt(on_llama_cpp):
    model = on_llama_cpp
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hi"}]
    assert post(model, "/apply-template", messages=messages)["prompt"] == (
        "<|start_of_role|>system<|end_of_role|>Be brief.<|end_of_text|>\n"
        "<|start_of_role|>user<|end_of_role|>Hi<|end_of_text|>\n"
        "<|start_of_role|>assistant<|end_of_role|>"
    )


def test_it_answers_in_the_language_of_its_prompt(model):
    talk = Talk(model, system_prompt(Settings(), "it"))
    assert "cielo è" in talk.ask("Di che colore è il cielo?")


def test_it_reads_no_tools_in_a_chat_and_fills_one_in_without_losing_it(model, tokens_read):
    talk, specs = Talk(model, system_prompt(Settings()), tools=[TIMER]), real_specs()
    assert "Paris" in talk.ask("What is the capital of France?")
    assert tokens_read[-1] < 80 and model.is_small and not model.calls_tools
    for language, tool, words, arguments in (
        ("en", "git_create_branch", "make a branch called fix-login", {"branch_name": "fix-login"}),
        ("it", "git_create_branch", "crea un branch chiamato prova", {"branch_name": "prova"}),
        ("en", "git_diff_unstaged", "what have I changed but not staged", {}),
    ):
        assert model.fill(specs[tool], words, language, Cancellation()).arguments == arguments
    assert "Rome" in talk.ask("And of Italy?")
    assert tokens_read[-1] < 20


def test_losing_old_exchanges_costs_no_second_reading_of_the_rest(model, tokens_read):
    past = [
        Entry(n, {"role": ("user", "assistant")[n % 2], "content": f"{n * 7919} " * 4 + "rivers."})
        for n in range(40)
    ]
    firsts = set()
    for count in range(13, 25, 2):
        prompt = Prompt("Be brief.", past[:count])
        model.prefill(prompt, Cancellation())
        firsts.add(model._writer.prefill(prompt)["messages"][1]["content"])
    assert len(firsts) > 1
    assert max(tokens_read[1:]) < 50


def test_its_relatives_with_mamba_layers_are_not_converted(folder, tmp_path):
    for name in ("tokenizer.json", "tokenizer_config.json"):
        (tmp_path / name).symlink_to(folder / name)
    config = json.loads((folder / "config.json").read_text())
    config["layer_types"][0] = "mamba"
    (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(SoniaError, match="Choose a GGUF"):
        convert(tmp_path, tmp_path / "model.gguf")


def asking(words, **fields):
    return Prompt("Be brief.", [Entry(0, {"role": "user", "content": words})], **fields)


def said(model, prompt):
    return "".join(part.delta for part in model.reply(prompt, Cancellation()))


@pytest.mark.parametrize("words", ["What is the capital of Spain?", "Count from one to five."])
def test_both_runtimes_give_the_same_answer(model, on_llama_cpp, words):
    ours, theirs = (
        [*each.tokens(asking(words), Cancellation())][:4] for each in (model, on_llama_cpp)
    )
    assert [token.text for token in ours] == [token.text for token in theirs]
    assert ours[-1].probability == pytest.approx(theirs[-1].probability, abs=0.2)


def test_a_draft_changes_nothing_in_the_reply(model):
    prompt = asking("What is the capital of Spain? Answer in a sentence.")
    alone = said(model, prompt)
    for caption in ("What is the capital of France? Answer in a sentence.", "What is.", ""):
        draft = said(model, replace(asking(caption) if caption else prompt, is_draft=True))
        assert draft and said(model, prompt) == alone


def test_by_chance_too_the_draft_of_the_same_words_is_the_reply_but_only_once(open_model):
    model = open_model(llm_model=GRANITE.id, llm_max_tokens=4, llm_temperature=1)
    prompt = asking("Make up a name for a dragon, and say what it eats.")
    pairs = [(said(model, replace(prompt, is_draft=True)), said(model, prompt)) for _ in range(30)]
    # A pass of many tokens rounds a little otherwise, which now and then turns a close draw.
    assert sum(draft == reply for draft, reply in pairs) >= 15
    assert len({reply for _, reply in pairs}) >= 5


def test_a_reply_begins_in_no_way_that_is_to_be_avoided(model):
    prompt = asking("What is the capital of Spain? Answer in a sentence.")
    words = said(model, prompt).split()
    for count in (1, 3):
        other = said(model, replace(prompt, avoided_openings=[" ".join(words[:count])])).split()
        assert other[: count - 1] == words[: count - 1]
        assert other[count - 1] != words[count - 1]


def test_a_damaged_graph_is_named_at_the_first_request(folder, tmp_path):
    (tmp_path / "model.onnx").write_text("not a graph")
    opened = EmbeddedModel(tmp_path, folder, Settings(), lambda _: None, Cancellation())
    with closing(opened), pytest.raises(SoniaError, match=r"model\.onnx cannot be used"):
        said(opened, asking("Hello."))


def test_a_question_longer_than_the_context_is_refused(open_model):
    model = open_model(llm_model=GRANITE.id, llm_context_window=200)
    with pytest.raises(SoniaError, match="context"):
        said(model, asking("🙂" * 120))
    assert said(model, asking("Hello."))
