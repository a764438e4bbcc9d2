import re
from dataclasses import replace

import pytest

from sonia_tui.config.languages import abilities
from sonia_tui.tools.events import Notice
from tests.support.manual import installed_from
from tests.support.outside import PROJECT


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return installed_from("extending.md", tmp_path_factory.mktemp("tally"))


@pytest.fixture
def tally(site, monkeypatch):
    monkeypatch.syspath_prepend(site)
    abilities.cache_clear()
    yield __import__("tally")
    abilities.cache_clear()


def test_the_manuals_ability_is_understood_offered_and_stored(tally, open_bench):
    assert open_bench().hear("Count one.") == "That makes 1."
    bench = open_bench()
    assert bench.call("add_to_tally").spoken == "That makes 2."
    assert bench.toolbox.menu.specs()[-1].name == "add_to_tally"
    assert "keep a tally" in bench.hear("what can you do")


@pytest.mark.parametrize("method", ["__init__", "start", "tools", "understand"])
def test_a_provider_that_raises_costs_only_its_own_tools(tally, open_bench, monkeypatch, method):
    monkeypatch.setattr(tally.Tally, method, lambda *_: 1 / 0)
    bench = open_bench()
    assert bench.hear("timer for 5 minutes") == "Timer set for 5 minutes."
    [warning] = bench.seen(Notice)
    assert "tally" in warning.text and "ZeroDivisionError" in warning.text


def test_a_users_tool_keeps_a_name_that_an_ability_also_has(tally, open_bench, monkeypatch):
    monkeypatch.setattr(tally, "SPEC", replace(tally.SPEC, name="calculate"))
    bench = open_bench()
    assert bench.call("calculate").spoken == "That makes 1."
    assert bench.hear("what is 2 plus 2") is None


def test_every_example_in_the_manual_is_understood_in_its_language(bench):
    page = (PROJECT / "docs/abilities.md").read_text().partition("\nCase, ")[0]
    rows = re.findall(r"^\| \w+ \| (.*) \| (.*) \|$", page, re.MULTILINE)
    assert len(rows) > 10
    for language, column in (("en", 0), ("it", 1)):
        for example in (e for row in rows for e in re.split(r"(?<=[.?]) ", row[column])):
            assert (bench.toolbox.providers.understand(example, "en") or (0, 0))[1] == language, (
                example
            )
