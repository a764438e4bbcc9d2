"""Times each way in but the microphone, on a small input and a large one, in milliseconds.

python -m tests.benchmarks.ways_in [NAME ...]
"""

import asyncio
import json
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile
from mcp import Client as McpClient
from mcp import StdioServerParameters
from spellchecker import SpellChecker

from sonia_tui.app.control.client import Client
from tests.app.tui.pseudo_terminal import terminal
from tests.benchmarks.clips import RATE
from tests.benchmarks.long_conversation import LAST_WORD, store_conversation
from tests.support.manual import installed_from
from tests.support.running import SONIA, Running, sonia
from tests.support.sound_server import SoundServer
from tests.support.spoken import silence, spoken

SUMS = [f"what is {number} times 17" for number in range(11, 20)]
REMARKS = [f"I planted {what} today." for what in ("beans", "roses", "a pear tree", "mint", "kale")]


def prose(characters):
    common = [word for word, _ in SpellChecker().word_frequency.dictionary.most_common(3000)]
    return " ".join(random.Random(characters).choices(common, k=characters))[:characters]


def median_ms(act, inputs):
    def once(each):
        began = time.perf_counter()
        act(each)
        return (time.perf_counter() - began) * 1000

    return round(statistics.median(map(once, inputs)), 1)


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.0005)


def typed(folder, *flags, **variables):
    def turn(words):
        start = len(app.events)
        app.type(words)
        until(lambda: any(e["type"] == "assistant" or "can_retry" in e for e in app.events[start:]))

    with Running("--text", "--data-dir", folder, *flags, **variables) as app:
        app.expect("ready")
        time.sleep(2)
        long_lines = [prose(19_000 + more) for more in range(3)]
        inputs = {"request": SUMS, "remark": REMARKS, "19,000 characters": long_lines}
        return {name: median_ms(turn, lines) for name, lines in inputs.items()}


def aide(folder):
    """Through the manual's own engine, since the duplex models need a Mac."""
    (home := folder / "parrot").mkdir()
    installed = installed_from("writing-an-engine.md", home)
    return typed(folder, "--engine", "parrot", PYTHONPATH=str(installed))


def piped(folder):
    def run(lines):
        assert not sonia("--text", "--data-dir", folder, stdin="\n".join(lines)).returncode

    return {f"{n} lines": median_ms(run, [(SUMS * 200)[:n]]) for n in (1, 1000)}


def recording(folder):
    def run(path):
        assert not sonia("--input", path, "--data-dir", folder).returncode

    figures, turns = {}, [np.concatenate([spoken(text), silence(3)]) for text in SUMS + REMARKS]
    for sounds in turns[:1], turns * 4:
        soundfile.write(path := folder / "said.wav", sound := np.concatenate(sounds), RATE)
        figures[f"{len(sound) // RATE} s"] = median_ms(run, [path])
    return figures


def socket(folder):
    def command(words):
        assert not sonia(*words, "--data-dir", folder).returncode

    def ask(words):
        Client(folder).request("ask", text=words)

    with Running("--text", "--data-dir", folder) as app:
        app.expect("ready")
        time.sleep(2)
        return {
            "request": median_ms(ask, SUMS),
            "4,900 characters": median_ms(ask, [prose(4900 + more) for more in range(3)]),
            "the status command": median_ms(command, [["status"]] * 5),
            "the ask command": median_ms(command, [["ask", words] for words in SUMS]),
        }


def mcp_serve(folder):
    async def run():
        arguments = [*SONIA[1:], "mcp", "serve", "--data-dir", str(folder)]
        times = [time.perf_counter()]
        async with McpClient(StdioServerParameters(command=SONIA[0], args=arguments)) as agent:
            await agent.list_tools()
            times.append(time.perf_counter())
            for name, given in ("set_timer", {"seconds": 900}), ("say", {"text": prose_to_say}):
                assert not (await agent.call_tool(name, given)).is_error
                times.append(time.perf_counter())
        names = ("start", "a timer", "4,900 characters")
        return dict(zip(names, (np.diff(times) * 1000).round(1).tolist(), strict=True))

    prose_to_say = prose(4900)
    with Running("--text", "--data-dir", folder) as app:
        app.expect("ready")
        time.sleep(2)
        return asyncio.run(run())


def key_press(folder):
    def press(letter):
        drawn = len(app.output)
        app.type(letter.encode())
        until(lambda: letter in app.output[drawn:])

    def after_a_rest(letter):
        time.sleep(0.15)
        return median_ms(press, [letter])

    figures = {}
    for lines in 2, 10_000:
        (data := folder / str(lines)).mkdir()
        store_conversation(data, lines)
        command = ("sonia_tui.app", "--data-dir", data)
        with SoundServer() as room, terminal(*command, size=(120, 40), **room.environment) as app:
            app.shows(LAST_WORD)
            time.sleep(4)
            figures[f"{lines} lines"] = statistics.median(map(after_a_rest, "αβγδεζηθικλμνξπ"))
    return figures


if __name__ == "__main__":
    measures = (typed, piped, recording, socket, mcp_serve, key_press, aide)
    by_name = {measure.__name__: measure for measure in measures}
    for name in sys.argv[1:] or by_name:
        with tempfile.TemporaryDirectory() as scratch:
            print(json.dumps({name: by_name[name](Path(scratch))}), flush=True)
