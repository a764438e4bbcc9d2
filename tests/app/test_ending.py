import signal

import pytest

from tests.support.running import Running, is_alive
from tests.support.waiting import wait_until


@pytest.mark.parametrize(
    ("ending", "status", "stage"),
    [
        (signal.SIGINT, 130, "loading"),
        (signal.SIGTERM, 143, "ready"),
        (signal.SIGHUP, 129, "partial"),
        (signal.SIGKILL, -9, "ready"),
    ],
)
def test_a_signal_at_any_stage_leaves_no_child(ending, status, stage):
    with Running("--text", "--llm-model", "smollm2-135m") as app:
        app.type("Tell me a long story.")
        app.expect(stage)
        children = wait_until(app.children, 120)
        app.process.send_signal(ending)
        assert app.finish() == status
        wait_until(lambda: not any(map(is_alive, children)))
        assert app.process.stderr.read() == ""
        assert ending is signal.SIGKILL or app.events[-1]["type"] == "summary"
