"""Whichever way a secret comes, the toolbox's result is without it."""

import pytest

from sonia_tui.tools.abilities.search import ability
from sonia_tui.tools.calling.checks import Checks
from sonia_tui.tools.skills.provider import PAGE_CHARACTERS

SECRET = "Zx9Qm4Lr7Tb2Wc8Nd5Hy3Kf6Vg1Js0PaUe4R"


def test_a_page_of_a_skill_may_end_inside_one(open_bench, tmp_path):
    (tmp_path / "skills/bank").mkdir(parents=True)
    text = f"{'x' * (PAGE_CHARACTERS - 14)}\npassword: {SECRET}\nLog in with it."
    (tmp_path / "skills/bank/SKILL.md").write_text(text)
    bench = open_bench(skills_dir=tmp_path / "skills")
    pages = [bench.call("read_skill", name="bank", page=page).text for page in (1, 2)]
    assert pages[1].endswith("Log in with it.") and SECRET[-10:] not in pages[1]


def test_in_fetched_text(open_bench, monkeypatch):
    page = {"title": "Set-up", "content": f"Use API_KEY={SECRET} here", "url": "https://a.example"}
    monkeypatch.setattr(ability, "fetch_json", lambda *_, **__: {"results": [page]})
    result = open_bench(searxng_url="http://search.invalid").call("search_web", query="set-up")
    assert "API_KEY=[secret]" in result.text and SECRET not in result.text + result.spoken


@pytest.mark.parametrize("error", [RuntimeError, OSError])
def test_in_the_error_of_a_tool_that_breaks(bench, monkeypatch, error):
    def breaks(*_):
        raise error(f"cannot reach https://bob:{SECRET}@example.org/app")

    monkeypatch.setattr(Checks, "attempt", breaks)
    result = bench.call("run_command", command="true")
    assert "bob:[secret]@" in result.text and SECRET not in f"{result} {bench.events}"
