import random
import resource
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from sonia_tui.config.catalogue import REVISIONS
from sonia_tui.config.errors import SoniaError
from sonia_tui.engines.models.cache import hub_cache
from sonia_tui.engines.models.download import download

REPO = "maker/model"
WEIGHTS = random.Random(0).randbytes(1_000_000)
FILES = ["weights.bin", "sub/config.json"]


@pytest.fixture
def hub(hub):
    hub.repos[REPO] = {"weights.bin": WEIGHTS, "sub/config.json": b"{}", "README.md": b"unwanted"}
    return hub


def fetch(files=FILES, emit=lambda event: None):
    return download(REPO, files, "voice", emit)


def in_new_process(code, **options):
    start = "import sys; from sonia_tui.engines.models.download import download;"
    call = f"download({REPO!r}, {FILES!r}, 'voice', lambda event: None);"
    command = [sys.executable, "-P", "-c", start + call + code]
    return subprocess.run(command, capture_output=True, text=True, **options)


def test_files_land_where_the_hubs_own_client_finds_them(hub):
    from huggingface_hub import hf_hub_download

    folder = fetch()
    assert (folder / "weights.bin").read_bytes() == WEIGHTS
    assert not (folder / "README.md").exists()
    found = hf_hub_download(REPO, "sub/config.json", cache_dir=hub_cache(), local_files_only=True)
    assert found == str(folder / "sub/config.json")


def test_files_that_the_hubs_own_client_fetched_are_used(hub):
    from huggingface_hub import hf_hub_download

    path = hf_hub_download(REPO, "weights.bin", cache_dir=hub_cache(), endpoint=hub.url)
    hub.close()
    assert str(fetch(["weights.bin"]) / "weights.bin") == path


def test_progress_rises_to_the_total_in_few_events(hub, monkeypatch):
    monkeypatch.setattr("sonia_tui.engines.models.hub.REPORT_SECONDS", 600)
    events = []
    fetch(emit=events.append)
    total = len(WEIGHTS) + 2
    assert [(e.stage, e.done_bytes, e.total_bytes) for e in events] == [
        ("downloading", 0, total),
        ("downloading", total, total),
    ]


def test_progress_is_reported_on_the_way(hub, monkeypatch):
    monkeypatch.setattr("sonia_tui.engines.models.hub.REPORT_SECONDS", 0)
    events = []
    fetch(emit=events.append)
    done = [event.done_bytes for event in events]
    assert done == sorted(done)
    assert any(0 < bytes_ < len(WEIGHTS) for bytes_ in done)


def test_a_cached_model_needs_no_network_and_no_hub_client(hub):
    fetch()
    hub.requests.clear()
    run = in_new_process("print({'huggingface_hub', 'httpx2'} & set(sys.modules))")
    assert (run.stdout, hub.requests) == ("set()\n", [])


def test_an_unreachable_hub_matters_only_without_a_cache(hub):
    folder = fetch()
    hub.close()
    assert fetch() == folder
    with pytest.raises(SoniaError, match=f"Cannot reach {hub.url}.*Connect"):
        fetch(["README.md"])


def test_offline_mode_is_honoured(hub, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert "HF_HUB_OFFLINE is set" in in_new_process("").stderr
    assert not hub.requests


def test_a_connection_that_keeps_dropping_is_resumed(hub):
    hub.per_answer = 150_000
    assert (fetch() / "weights.bin").read_bytes() == WEIGHTS
    assert hub.sent == len(WEIGHTS) + 2


def test_a_cut_download_goes_on_from_there_next_time(hub):
    hub.budget = 400_000
    with pytest.raises(SoniaError, match=r"weights\.bin stopped at 40%"):
        fetch()
    hub.budget, events = None, []
    assert (fetch(emit=events.append) / "weights.bin").read_bytes() == WEIGHTS
    assert (events[0].done_bytes, hub.sent) == (400_000, len(WEIGHTS) + 2)


def test_a_mirror_that_cannot_resume_starts_again(hub):
    hub.honours_ranges, hub.budget = False, 400_000
    with pytest.raises(SoniaError, match="stopped at"):
        fetch()
    hub.budget = None
    assert (fetch() / "weights.bin").read_bytes() == WEIGHTS


@pytest.mark.parametrize("name", FILES)
def test_a_corrupt_file_is_fetched_again_and_never_kept(hub, name):
    hub.corrupt = 2
    with pytest.raises(SoniaError, match="arrived damaged"):
        fetch([name])
    hub.corrupt = 1
    assert (fetch([name]) / name).read_bytes() == hub.repos[REPO][name]


def test_half_of_a_glob_is_not_taken_for_the_whole(hub):
    hub.repos[REPO] = {"part-1.bin": b"1" * 100, "part-2.bin": b"2" * 100}
    hub.budget = 150
    with pytest.raises(SoniaError):
        fetch(["part-*"])
    hub.budget = None
    assert sorted(path.name for path in fetch(["part-*"]).iterdir()) == list(hub.repos[REPO])


def test_a_later_commit_does_not_hide_earlier_files(hub):
    first = fetch(["weights.bin"])
    hub.commit = "b" * 40
    fetch(["README.md"])
    hub.close()
    assert fetch(["weights.bin"]) == first


def test_two_downloads_at_once_fetch_it_once(hub):
    with ThreadPoolExecutor() as pool:
        folders = list(pool.map(lambda _: fetch(), range(2)))
    assert (folders[0] / "weights.bin").read_bytes() == WEIGHTS
    assert hub.sent == len(WEIGHTS) + 2


def test_too_little_room_is_said_before_any_byte_is_fetched(hub):
    hub.claims = {"Content-Length": 10**16}
    with pytest.raises(SoniaError, match=r"MB free\. Free some space"):
        fetch()
    assert hub.sent == 0


def test_a_disk_that_fills_on_the_way_loses_nothing(hub):
    run = in_new_process(
        "", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))
    )
    assert "Error: Cannot store models in" in run.stderr
    events = []
    assert (fetch(emit=events.append) / "weights.bin").read_bytes() == WEIGHTS
    assert events[0].done_bytes == 300_000


def test_a_cache_that_cannot_be_made_is_named(hub):
    hub_cache().write_text("a file in the way")
    with pytest.raises(SoniaError, match=r"Cannot store models in .*HF_HOME"):
        fetch()


@pytest.mark.parametrize(
    ("status", "advice"),
    [(401, "HF_TOKEN"), (403, "HF_TOKEN"), (404, "Check the name"), (500, "Try again later")],
)
def test_a_refusal_says_what_to_do(hub, status, advice):
    hub.status[REPO] = status
    with pytest.raises(SoniaError, match=advice):
        fetch()


@pytest.mark.parametrize("claim", [{"X-Repo-Commit": ""}, {"ETag": '"../elsewhere"'}])
def test_a_server_that_is_no_hub_writes_nothing(hub, claim):
    hub.claims = claim
    with pytest.raises(SoniaError, match="did not answer as a model hub"):
        fetch()
    assert not hub_cache().exists()


def test_requests_carry_the_token_and_no_telemetry(hub):
    run = in_new_process("import huggingface_hub as h; print(h.constants.HF_HUB_DISABLE_TELEMETRY)")
    assert run.stdout == "True\n"
    assert {headers["Authorization"] for *_, headers in hub.requests} == {"Bearer hf_for_tests"}
    assert all(path.startswith(f"/{REPO}/resolve/") for _, path, _ in hub.requests)


def test_a_folder_is_used_where_it_is(hub, tmp_path):
    (tmp_path / "a[1].onnx").touch()
    assert download(str(tmp_path), ["*.onnx", "a[1].onnx"], "voice", print) == tmp_path
    with pytest.raises(SoniaError, match=r"lacks \*\.json"):
        download(str(tmp_path), ["*.onnx", "*.json"], "voice", print)
    with pytest.raises(SoniaError, match="neither a folder nor a hub id"):
        download(str(tmp_path / "absent"), ["*.onnx"], "voice", print)
    assert not hub.requests


def test_the_cache_is_found_by_the_hubs_variables(monkeypatch, tmp_path):
    for name in ("HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "HF_HOME"):
        monkeypatch.delenv(name, raising=False)
    for name, below in [
        ("XDG_CACHE_HOME", "huggingface/hub"),
        ("HF_HOME", "hub"),
        ("HF_HUB_CACHE", ""),
    ]:
        monkeypatch.setenv(name, str(tmp_path / name))
        assert hub_cache() == tmp_path / name / below


def test_a_busy_hub_is_waited_for_as_long_as_it_asks(hub, monkeypatch):
    waits = []
    monkeypatch.setattr("time.sleep", waits.append)
    hub.busy = [7, None, 9]
    assert (fetch(["weights.bin"]) / "weights.bin").read_bytes() == WEIGHTS
    assert list(filter(None, waits)) == [7, 9]


@pytest.mark.parametrize(
    ("busy", "cause"), [([3600], "HTTP 429.*Slow"), ([None, 3600], r"stopped at 0% \(HTTP 429\)")]
)
def test_a_hub_that_stays_busy_is_the_cause_given(hub, busy, cause):
    hub.busy = list(busy)
    with pytest.raises(SoniaError, match=cause):
        fetch(["weights.bin"])


@pytest.mark.parametrize("has_only_latest", [False, True])
def test_a_tested_model_comes_at_its_tested_commit_if_the_hub_has_it(hub, has_only_latest):
    repo, pinned = next(iter(REVISIONS.items()))
    hub.repos[repo], hub.has_only_latest = {"config.json": b"{}"}, has_only_latest
    download(repo, ["config.json"], "voice", print)
    asked = [path.split("/")[4] for method, path, _ in hub.requests if method == "HEAD"]
    assert asked == [pinned] + ["main"] * has_only_latest
