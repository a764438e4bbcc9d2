"""What the app adds to an agent's first words and to an approval, and how it bears a flood.

python -m tests.benchmarks.agent

The agent is scripted, and stamps its messages by the clock that this process reads.
"""

import asyncio
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path
from statistics import median

from sonia_tui.app.cli.collector import spare_the_collector
from sonia_tui.app.cli.main import SWITCH_INTERVAL_S
from sonia_tui.app.session.session import Session
from sonia_tui.app.tui.application import SoniaApp
from sonia_tui.config.settings import Settings
from sonia_tui.engines.worker.sound import Sound
from tests.support.chat_server import ChatServer
from tests.support.scripted_agent import command_line, logged

ROUNDS = 20
UPDATES = 10_000


async def until(condition):
    """Gives the longest that the interface's thread was held up meanwhile."""
    longest, deadline = 0.0, time.monotonic() + 120
    while not condition():
        before = time.monotonic()
        assert before < deadline
        await asyncio.sleep(0.002)
        longest = max(longest, time.monotonic() - before)
    return longest


async def measure(session, log):
    app, spans = SoniaApp(session), {}
    panel, box = app.main.agent, app.main.approval
    shown, show = [], app.main.show
    app.main.show = lambda event, *rest: (
        show(event, *rest),
        shown.append((event, time.monotonic())),
    )

    async def first(kind, line, **fields):
        def found():
            return [at for e, at in shown if e.type == kind and vars(e).items() >= fields.items()]

        shown.clear()
        sent = time.monotonic()
        session.submit(line)
        held = await until(found)
        return sent, found()[0], held

    async def rest():
        await until(
            lambda: not (session.worker.toolbox.agents.is_working or panel.work or box.pending)
        )
        await asyncio.sleep(0.3)

    async with app.run_test(size=(120, 40)):
        await until(lambda: app.main.status.ready)
        await first("agent_answer", "ask the agent to say Hello.")
        await asyncio.sleep(10)  # the classifier and the grammars load
        for _ in range(ROUNDS):
            await rest()
            sent, seen, _ = await first("agent", "ask the agent to stream 1")
            spoke_at = logged(log, "spoke_at")[-1]
            spans.setdefault("typed words to the agent", []).append(spoke_at - sent)
            spans.setdefault("its first words to the screen", []).append(seen - spoke_at)
            await rest()
            _, seen, _ = await first("approval", "ask the agent to run touch a")
            asked_at = logged(log, "asked_at")[-1]
            spans.setdefault("its request to the box", []).append(seen - asked_at)
            sent, _, _ = await first("task", "/approve", state="done")
            answered_at = logged(log, "answered_at")[-1]
            spans.setdefault("the approval to the agent", []).append(answered_at - sent)
        await rest()
        sent, seen, held = await first("agent_answer", f"ask the agent to stream {UPDATES}")
        settled = time.monotonic() + 1
        held = max(held, await until(lambda: time.monotonic() > settled))
    for name, each in spans.items():
        print(f"{name}: median {median(each) * 1000:.0f} ms, most {max(each) * 1000:.0f} ms")
    print(
        f"{UPDATES} updates: {seen - sent:.2f} s, the screen held for {held * 1000:.0f} ms at most"
    )


def main():
    sys.setswitchinterval(SWITCH_INTERVAL_S)
    with tempfile.TemporaryDirectory() as folder, chdir(folder), ChatServer() as server:
        log = Path(folder) / "agent.log"
        settings = Settings(
            agent=command_line(log), llm_base_url=server.url, data_dir=Path(folder) / "data",
            library=("none",), notifications=False,
        )  # fmt: skip
        session = Session(settings, Sound)
        session.subscribe(spare_the_collector)
        try:
            asyncio.run(measure(session, log))
        finally:
            session.close()


if __name__ == "__main__":
    main()
