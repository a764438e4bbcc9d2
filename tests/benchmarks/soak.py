"""Holds a long conversation through virtual devices, and fails if anything grows or drifts.

python -m tests.benchmarks.soak [MINUTES]

Each round uses the abilities, the library, a scripted agent, the name mode and the socket.
At the end the app is killed, and all that it showed must be on disk.
The speech models and the language model are real. That model is given no tools, so a relay in
front of it scripts the replies that are to be interrupted, since its own may end too soon.
"""

import json
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, closing
from dataclasses import asdict, dataclass
from itertools import cycle
from pathlib import Path

import httpx2
import psutil

from sonia_tui.config.settings import Settings
from sonia_tui.engines.llm.opening import open_language_model
from sonia_tui.tools.cancellation import Cancellation
from tests.benchmarks import clips, gazetteer
from tests.benchmarks.kills import lost
from tests.support.chat_server import ChatServer, Reply
from tests.support.running import Running, sonia
from tests.support.scripted_agent import AFTER, command_line
from tests.support.sound_server import SoundServer
from tests.support.spoken import spoken

WARM_UP_SHARE = 0.2
QUESTIONS = 10
INTERRUPTED = (2, 6)
STORY = "Once upon a time, there was a very old king who had three daughters and a small dog. " * 3
CALL, TIMER = "Sonia, what time is it?", "Set a timer for twenty seconds."


@dataclass
class Sample:
    minute: float
    memory_mb: float
    threads: int
    descriptors: int


def streamed(model, messages, max_tokens):
    endpoint = model.server.endpoint(Cancellation())
    asked = {"messages": messages, "max_tokens": max_tokens, "stream": True, "id_slot": 0}
    asked["temperature"] = Settings.llm_temperature
    key = {"Authorization": f"Bearer {endpoint.key}"}
    url = f"{endpoint.label}/chat/completions"
    with httpx2.stream("POST", url, json=asked, headers=key, verify=False, timeout=60) as answer:
        yield from answer.iter_bytes()


def relay_to(model):
    def reply(body):
        messages = [m for m in body["messages"] if m["role"] != "tool" and "tool_calls" not in m]
        return Reply(raw=streamed(model, messages, min(body["max_tokens"], 24)))

    return reply


class Soak:
    def __init__(self, live, sound, relay, model, data):
        self.data, self.misses = data, []
        self.said = {words: spoken(words) for words in (CALL, TIMER)}
        self.live, self.sound, self.relay = live, sound, relay
        self.server_pid, self.from_the_model = model.server.child.pid, relay_to(model)
        relay.default = self.from_the_model
        self.questions = cycle(clips.for_the_model(QUESTIONS))
        self.began, self.samples, self.replies = time.monotonic(), [], []

    @property
    def minute(self):
        return (time.monotonic() - self.began) / 60

    def round(self):
        """The same ten questions each time, so that rounds can be compared."""
        self.live.type("/watch -n 5 --until never date")
        self.settle()
        self.expect_tool("set_timer", lambda: self.sound.say(self.said[TIMER], 16_000))
        self.use_abilities()
        self.use_the_library()
        self.use_the_agent()
        for index in range(QUESTIONS):
            self.relay.default = STORY if index in INTERRUPTED else self.from_the_model
            self.ask()
            if index not in INTERRUPTED:
                self.settle()
        self.live.type(f"/cancel {self.live.all('task', kind='watch')[-1]['id']}")
        self.live.type(f"/rewind {self.live.all('user')[-2]['checkpoint']}")
        self.settle()
        self.use_the_name()
        self.use_the_socket()
        self.sample()

    def use_abilities(self):
        number = len(self.samples) + 1
        for tool, words in {
            "set_alarm": f"set an alarm for tomorrow at 7:{number:02} am",
            "add_to_list": f"add {number} apples to my shopping list",
            "add_note": f"take a note: round {number}",
            "calculate": f"what is {number} times 12",
            "convert_units": "how many cups in a gallon",
            "get_time_in": "what time is it in Lima",
        }.items():
            self.expect_tool(tool, lambda words=words: self.live.type(words))

    def use_the_library(self):
        town, (year, *_) = [*gazetteer.TOWNS.items()][len(self.samples) % len(gazetteer.TOWNS)]
        before = len(self.live.all("source"))
        self.live.type(f"When was {town} founded?")
        self.settle()
        self.check("library", str(year) in str(self.live.all("source")[before:]))

    def use_the_agent(self):
        edited, asked = Path("calc.py"), len(self.live.all("approval"))
        edited.write_text("")
        ended = len(self.live.all("agent_answer"))
        self.live.type("ask the agent to fix the sum")
        self.live.expect("approval", asked + 1)
        self.settle()
        self.live.type("/approve")
        self.live.expect("agent_answer", ended + 1)
        self.check("the agent's edit", edited.read_text() == AFTER)
        self.live.type("/agent stream 1000")
        self.live.expect("agent_answer", ended + 2)
        self.settle()

    def use_the_name(self):
        self.live.type("go to sleep")
        self.settle()
        turns = len(self.live.all("user"))
        for clip in clips.for_the_model(2):
            self.sound.say(clips.sound_of(clip), 16_000)
        time.sleep(2)
        self.check("other talk is passed over", len(self.live.all("user")) == turns)
        self.expect_tool("get_datetime", lambda: self.sound.say(self.said[CALL], 16_000))
        self.live.type("Sonia, wake up")
        self.settle()

    def use_the_socket(self):
        def reach(*words):
            return sonia(*words, "--data-dir", self.data).stdout

        reach("say", "The build is done.")
        self.check("ask", "42" in reach("ask", "what is 6 times 7"))
        self.check("toggle", reach("toggle") + reach("toggle") == "muted\nunmuted\n")
        self.check("status", json.loads(reach("status", "--json"))["tasks"])
        begun = len(self.live.all("outside", action="listen"))
        with ThreadPoolExecutor() as pool:
            heard = pool.submit(reach, "listen")
            self.live.expect("outside", begun + 1, action="listen")
            time.sleep(1)
            self.sound.say(self.said[TIMER], 16_000)
        self.check("listen", "timer" in heard.result())
        self.settle()

    def expect_tool(self, name, ask):
        before = len(self.live.all("tool", name=name, ok=True))
        ask()
        self.settle()
        self.check(name, len(self.live.all("tool", name=name, ok=True)) == before + 1)

    def check(self, what, holds):
        if not holds:
            self.misses.append(f"{what}, in minute {self.minute:.0f}")

    def ask(self):
        clip, seen = next(self.questions), len(self.live.all("latency"))
        sound = clips.sound_of(clip)
        self.sound.say(sound * 0.5 / abs(sound).max(), 16_000)
        self.live.expect("latency", seen + 1)
        time.sleep(1)
        total_ms = self.live.all("latency")[-1]["total_ms"]
        self.replies.append((len(self.samples), total_ms))

    def settle(self):
        quiet_since = time.monotonic()
        while time.monotonic() - quiet_since < 1.6:
            time.sleep(0.1)
            if self.live.all("state")[-1]["activity"] != "listening":
                quiet_since = time.monotonic()

    def sample(self):
        app = psutil.Process(self.live.process.pid)
        family = [app, psutil.Process(self.server_pid), *app.children(recursive=True)]
        memory_mb = round(sum(each.memory_info().rss for each in family) / 10**6)
        self.samples.append(
            Sample(round(self.minute, 1), memory_mb, app.num_threads(), app.num_fds())
        )
        replies = [ms for round, ms in self.replies if round == len(self.samples) - 1]
        print(json.dumps(asdict(self.samples[-1]) | {"replies_ms": replies}), flush=True)
        self.live.events[:] = [
            e for e in self.live.events if e["type"] not in ("levels", "metrics", "agent")
        ]


def verdict(soak):
    warm = max(1, round(len(soak.samples) * WARM_UP_SHARE))
    first, last, rounds = soak.samples[warm - 1], soak.samples[-1], len(soak.samples)
    early = statistics.median(ms for round, ms in soak.replies if round < warm)
    late = statistics.median(ms for round, ms in soak.replies if round >= rounds - warm)
    figures = {
        "turns": len(soak.live.all("user")),
        "interrupted": len(soak.live.all("assistant", interrupted=True)),
        "rings": len(soak.live.all("task", state="ringing")),
        "errors": [notice["text"] for notice in soak.live.all("notice", level="error")],
        "misses": soak.misses,
        "lost": lost(soak.live.events, Path(soak.data)),
        "memory_growth": round(last.memory_mb / first.memory_mb - 1, 3),
        "more_threads": last.threads - first.threads,
        "more_descriptors": last.descriptors - first.descriptors,
        "reply_ms": {"early": early, "late": late},
    }
    print(json.dumps(figures))
    holds = (
        figures["memory_growth"] < 0.05
        and max(figures["more_threads"], figures["more_descriptors"]) <= 0
        and late <= 1.2 * early
        and min(figures["interrupted"], figures["rings"]) >= rounds
        and not (figures["errors"] or figures["misses"] or figures["lost"])
    )
    return 0 if holds else 1


def main(minutes):
    settings = Settings(llm_model="granite-4.0-350m", llm_context_window=4096)
    model = open_language_model(settings, lambda _: None, Cancellation())
    with (
        closing(model),
        tempfile.TemporaryDirectory() as data,
        tempfile.TemporaryDirectory() as work,
        chdir(work),
        ChatServer(context=4096) as relay,
        SoundServer() as sound,
        Running(
            "--data-dir",
            data,
            "--llm-base-url",
            relay.url,
            "--ring-seconds",
            0,
            "--no-notifications",
            "--library",
            gazetteer.library_in(Path(work)),
            "--agent",
            command_line(Path(work, "agent.log")),
            **sound.environment,
        ) as live,
    ):
        soak = Soak(live, sound, relay, model, data)
        live.expect("ready")
        while soak.minute < minutes:
            soak.round()
        live.process.kill()
        live.finish()
        return verdict(soak)


if __name__ == "__main__":
    sys.exit(main(float(sys.argv[1]) if sys.argv[1:] else 30))
