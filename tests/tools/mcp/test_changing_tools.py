"""A server on the SDK tells of a new tool only through a subscription of the newest protocol."""

import pytest

from sonia_tui.tools.mcp import connection
from tests.support.waiting import wait_until
from tests.support.web_servers import free_port, growing


@pytest.fixture(autouse=True)
def no_routine_listing(monkeypatch):
    monkeypatch.setattr(connection, "_CHECK_SECONDS", 3600)


def sees_it_grow(rig, server):
    rig.start({**server, "readOnlyTools": ["grow"]})
    assert rig.servers()[0].tools == ("grow",)
    assert rig.call("grow").ok
    wait_until(lambda: rig.servers()[0].tools == ("grow", "sprout"), 20)
    assert rig.notices() == []


def test_a_new_tool_at_a_url_is_found(rig):
    with growing(rig.folder, free_port()) as url:
        sees_it_grow(rig, {"url": url})


@pytest.mark.parametrize("flags", [[], ["--modern-only"]])
def test_a_new_tool_of_a_program_is_found_whichever_greeting_it_takes(rig, flags):
    sees_it_grow(rig, rig.stand_in(*flags, script="growing_server.py"))
