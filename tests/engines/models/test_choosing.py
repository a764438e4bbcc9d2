import pytest

from sonia_tui.config.catalogue import (
    CATALOGUE,
    PIPER_VOICES,
    WHISPER_FILES,
    find_model,
    models_for,
)
from sonia_tui.config.errors import SoniaError, UsageError
from sonia_tui.engines.models.choosing import choose, start_afresh
from sonia_tui.engines.models.converted import converted
from sonia_tui.engines.models.custom import named_model
from tests.support.machines import pretend_machine
from tests.support.outside import PROJECT

BEST, SECOND = models_for("language")[:2]


@pytest.fixture
def hub(hub, monkeypatch):
    pretend_machine(monkeypatch, cores=8, speed=3)
    for model in CATALOGUE:
        hub.stock(model)
    return hub


def read_weights(model, folder):
    return (folder / model.files[0]).read_bytes()


def chosen(settings, role="language", wanted="", load=read_weights, emit=lambda event: None):
    return choose(role, wanted, settings, emit, load)[0]


def skips(events):
    return {event.model: event.detail for event in events if event.stage == "skipped"}


@pytest.mark.parametrize(
    ("cores", "memory", "speed", "expected"),
    [
        (1, 1, 1, "smollm2-135m"),
        (2, 24, 1 / 10, "smollm2-135m"),
        (2, 24, 1 / 3, "granite-4.0-350m"),
        (2, 24, 1, "granite-4.0-350m"),
        (2, 24, 2, "qwen3.5-0.8b"),
        (4, 8, 1 / 3, "granite-4.0-350m"),
        (8, 16, 1, "qwen3.5-2b"),
        (8, 8, 3, "qwen3.5-2b"),
        (8, 16, 3, "qwen3.5-4b"),
    ],
)
def test_each_machine_gets_the_best_that_fits(
    hub, settings, monkeypatch, cores, memory, speed, expected
):
    pretend_machine(monkeypatch, cores, memory, speed)
    assert chosen(settings).id == expected


def test_a_model_that_would_answer_in_time_is_passed_over_for_its_first_read(
    hub, settings, monkeypatch
):
    pretend_machine(monkeypatch, cores=4, memory=8)
    events = []
    assert chosen(settings, emit=events.append).id == "qwen3.5-0.8b"
    assert "47 s to read its instructions" in skips(events)["qwen3.5-2b"]


def test_every_model_passed_over_says_why(hub, settings, monkeypatch):
    def load(model, folder):
        if model.id == "qwen3.5-0.8b":
            raise SoniaError("It babbles.")

    pretend_machine(monkeypatch, cores=8, memory=8)
    hub.status[SECOND.repo], events = 403, []
    assert chosen(settings, load=load, emit=events.append).id == "granite-4.0-350m"
    reasons = list(skips(events).values())
    assert reasons[0] == "Needs 12 GB of memory; this machine has 8."
    assert "HTTP 403" in reasons[1]
    assert reasons[2:] == ["It babbles."]
    assert [event.stage for event in events[-2:]] == ["warming", "ready"]


def test_a_refused_model_is_not_asked_for_again_until_told_to(hub, settings):
    hub.status[BEST.repo] = 403
    assert chosen(settings) == SECOND
    hub.status.clear()
    hub.requests.clear()
    events = []
    assert chosen(settings, emit=events.append) == SECOND
    assert not hub.requests
    assert "models download" in skips(events)[BEST.id]
    start_afresh("language", "", settings)
    assert chosen(settings) == chosen(settings) == BEST


@pytest.mark.parametrize("status", [429, 500, 503])
def test_a_passing_fault_of_the_hub_is_not_held_against_a_model(hub, settings, status):
    hub.status[BEST.repo] = status
    assert chosen(settings) == SECOND
    hub.status.clear()
    assert chosen(settings) == BEST


def test_a_model_that_lost_before_is_tried_when_all_others_fail(hub, settings):
    def only_best(model, folder):
        if model != BEST:
            raise SoniaError("No.")

    hub.status[BEST.repo] = 403
    chosen(settings)
    hub.status.clear()
    assert chosen(settings, load=only_best) == BEST


def test_a_first_start_without_network_holds_nothing_against_any_model(hub, settings):
    hub.status = dict.fromkeys(hub.repos, 503)
    with pytest.raises(SoniaError, match=r"Language model: no model.*--llm-model"):
        chosen(settings)
    hub.status.clear()
    assert chosen(settings) == BEST


def test_a_file_damaged_in_the_cache_is_replaced(hub, settings):
    def load(model, folder):
        if read_weights(model, folder) == b"rot":
            raise SoniaError("Unreadable.")
        return folder / model.files[0]

    _, weights = choose("language", "", settings, print, load)
    weights.write_bytes(b"rot")
    assert chosen(settings, load=load) == BEST
    assert weights.read_bytes() == hub.repos[BEST.repo][BEST.files[0]]


def test_smart_turn_comes_from_the_hub_else_from_its_makers_package(hub, settings):
    first, packaged = models_for("turn")
    hub.status[first.repo] = 403
    model, weights = choose("turn", "", settings, print, read_weights)
    assert (model, len(weights) // 10**6) == (packaged, 8)
    hub.status.clear()
    start_afresh("turn", "", settings)
    assert chosen(settings, "turn") == first


def test_a_wanted_model_is_taken_on_any_machine_and_never_swapped(hub, settings, monkeypatch):
    pretend_machine(monkeypatch, cores=1, speed=0.1)
    assert chosen(settings, wanted="Qwen3.5-4B") == chosen(settings, wanted=BEST.repo) == BEST
    hub.status[SECOND.repo] = 403
    with pytest.raises(SoniaError, match="refused"):
        chosen(settings, wanted=SECOND.id)


def test_a_hub_id_gives_one_quantisation_and_then_works_offline(hub, settings):
    names = ["m-F16.gguf", "m-Q4_K_M.gguf", "m-Q8_0.gguf", "mmproj-Q4_K_M.gguf"]
    hub.repos["some/m-GGUF"] = {name: name.encode() for name in names}
    assert chosen(settings, wanted="some/m-GGUF").files == ("m-Q4_K_M.gguf",)
    assert chosen(settings, wanted="some/m-GGUF:f16").files == ("m-F16.gguf",)
    hub.close()
    assert chosen(settings, wanted="some/m-GGUF").files == ("m-Q4_K_M.gguf",)


@pytest.mark.parametrize(
    ("role", "files", "backend"),
    [
        ("recognition", WHISPER_FILES, "whisper"),
        (
            "recognition",
            ("encoder.onnx", "decoder.onnx", "joiner.onnx", "tokens.txt"),
            "transducer",
        ),
        ("turn", ("mine.onnx",), "smart-turn"),
        ("language", ("mine.gguf",), "gguf"),
        ("voice", ("me.onnx", "me.onnx.json"), "piper"),
        ("voice", ("onnx/model_quantized.onnx", "tokenizer.json"), "kokoro"),
    ],
)
def test_a_folder_is_known_by_its_files(tmp_path, role, files, backend):
    (tmp_path / "onnx").mkdir()
    for name in files:
        (tmp_path / name).touch()
    model = named_model(role, f"{tmp_path}/")
    assert (model.backend, model.files) == (backend, files)


def test_a_checkpoint_brings_its_template_where_that_is_a_file(hub, settings):
    granite = find_model("language", "ibm-granite/granite-4.0-350m")
    hub.repos["some/tuned"] = hub.repos[granite.repo]
    assert chosen(settings, wanted="some/tuned").files == granite.files


def test_a_file_is_picked_from_among_its_neighbours(tmp_path):
    for name in ("a.onnx", "a.onnx.json", "b.onnx", "b.onnx.json"):
        (tmp_path / name).touch()
    assert named_model("voice", str(tmp_path / "b.onnx")).files == ("b.onnx", "b.onnx.json")


def test_a_wrong_name_or_folder_says_what_would_do(tmp_path):
    with pytest.raises(UsageError, match="one of: whisper-base, "):
        named_model("recognition", "wisper-base")
    with pytest.raises(SoniaError, match=r"needs these files: \*\.gguf / model\.safetensors"):
        named_model("language", str(tmp_path))


def test_a_conversion_is_announced_and_built_once(hub, settings):
    def load(model, folder):
        return converted(settings, folder, "out", lambda path: path.write_bytes(b"converted"))

    events = []
    paths = [choose("language", "", settings, events.append, load)[1] for _ in range(2)]
    assert paths[0] == paths[1]
    assert [event.stage for event in events].count("converting") == 1


def test_a_changed_source_replaces_its_old_conversion(settings, tmp_path):
    source, paths = tmp_path / "source", []
    for text in ("one", "other"):
        source.write_text(text)
        paths.append(converted(settings, source, "out", lambda p: p.write_text(source.read_text())))
    assert (paths[0].exists(), paths[1].read_text()) == (False, "other")


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (OSError(28, "No space left"), "No space left.*--cache-dir"),
        (KeyError("x"), "cannot be used"),
    ],
)
def test_a_failed_conversion_leaves_nothing_half_done(settings, tmp_path, fault, message):
    def fail(path):
        path.write_text("half")
        raise fault

    source = tmp_path / "source"
    source.touch()
    with pytest.raises(SoniaError, match=message):
        converted(settings, source, "out", fail)
    assert not list(settings.cache_dir.rglob("out"))
    assert converted(settings, source, "out", lambda p: p.write_text("all")).read_text() == "all"


def test_the_manual_lists_every_model_as_the_catalogue_has_it():
    lines = (PROJECT / "docs/models.md").read_text(encoding="utf-8").splitlines()
    for model in (*CATALOGUE, *PIPER_VOICES.values()):
        [row] = [line for line in lines if f"| `{model.id}` |" in line]
        wait = f", {model.patience} s" if model.patience else ""
        needs = f"{model.memory} GB{wait}" if model.memory else "any"
        assert f"| {model.size // 10**6:,} MB | {model.licence} | {needs} |" in row
