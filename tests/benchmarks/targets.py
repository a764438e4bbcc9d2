"""Measures the figures of docs/performance.md. Run it on an otherwise idle machine.

python -m tests.benchmarks.targets [NAME ...]
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from itertools import cycle
from pathlib import Path

import numpy as np
import psutil
from num2words import num2words

from sonia_tui.app.tally import percentile
from tests.benchmarks import clips
from tests.support.chat_server import ChatServer, Reply, text_of
from tests.support.room import READY_EVENT, events_in, room
from tests.support.running import SONIA, Running, sonia
from tests.support.sound_server import RATE, SoundServer
from tests.support.spoken import read

HERE = Path(__file__).parent
IN_TERMINAL = [sys.executable, HERE / "in_terminal.py"]
QUESTION = clips.SPEECH / "en" / "cv-215456.flac"
# Its first clause is long, so that an interruption after a second meets speech and not a comma.
LONG_REPLY = "Ordinary international telecommunications companies rarely explain what they charge."
SHORT_REPLIES = [
    "The river runs through the old town.", "Yes, that should work well enough.",
    "I think it will rain in the afternoon.", "Bring a coat, because it gets cold.",
    "No, the shop closes at seven today.",
]  # fmt: skip


def app(folder, *flags):
    return [*SONIA, "--data-dir", folder / "data", *flags]


def waits(report):
    replies = [turn["reply_ms"] for turn in report["turns"] if (turn["reply_ms"] or 0) > 0]
    spread = {"p50": percentile(replies, 0.5), "p90": percentile(replies, 0.9), "all": replies}
    return spread | {name: report[name] for name in ("talked_over", "unanswered")}


def plain(folder):
    return waits(room(app(folder, "--plain"), clips.for_the_model(20), folder))


def stages(folder, *flags):
    """Where the time went, by the app's own clock: the median of each stage."""
    report = room(app(folder, "--json", *flags), clips.for_the_model(20), folder, ready=READY_EVENT)
    timed = [event["stages_ms"] for event in events_in(report, "latency")]
    medians = {name: statistics.median(each.get(name, 0) for each in timed) for name in timed[0]}
    return waits(report) | medians


def no_model(folder, measure=stages):
    """With a server that answers at once: what is left of the wait without the model."""
    with ChatServer() as server:
        replies = cycle(f"{word} is what I think of that." for word in map(num2words, range(99)))
        server.default = lambda body: next(replies)
        return measure(folder, "--llm-base-url", server.url)


def tui(folder):
    command = [*IN_TERMINAL, *app(folder)]
    return waits(room(command, clips.for_the_model(20), folder, ready="(?i)listening"))


def instant(folder):
    report = room(app(folder, "--json"), clips.INSTANT * 2, folder, ready=READY_EVENT)
    return waits(report) | {"calls": len(events_in(report, "tool"))}


def pauses(folder, *flags):
    """The replies are cut to a few tokens, which saves time and changes nothing before them."""
    natural = sorted(clips.SPEECH.glob("turns/fdb-pause-*"))
    said = natural + clips.with_lengthened_pauses(folder, 30)
    report = room(app(folder, "--plain", "--llm-max-tokens", "8", *flags), said, folder)
    early = [turn["clip"] for turn in report["turns"] if (turn["reply_ms"] or 1) <= 0]
    return waits(report) | {"clips": len(said), "talked_into": early}


def quick_pauses(folder):
    """A slow reply outlasts pauses that a quicker machine would talk into."""
    return no_model(folder, pauses)


def later(folder):
    """The same questions from turn 2, from turn 50, and each spoken over the reply before."""

    def replies_ms(over_a_reply=False):
        with (
            SoundServer() as sound,
            Running("--data-dir", folder / "data", **sound.environment) as live,
        ):
            live.expect("ready")
            for turn, clip in enumerate([QUESTION, *clips.for_the_model(10)], 1):
                samples = read(clips.trimmed(clip, folder))
                sound.say(samples * 0.5 / abs(samples).max(), 16_000)
                live.expect("latency", turn)
                if not over_a_reply:
                    live.expect("assistant", len(live.all("user")))
                time.sleep(0.6 if over_a_reply else 1.6)
        waits = [event["total_ms"] for event in live.all("latency")[1:]]
        return statistics.median(waits), len(live.all("assistant", interrupted=True))

    figures = {"turn_2": replies_ms(), "barge_in": replies_ms(over_a_reply=True)}
    typed = "\n".join(list(clips.transcribed("en").values())[:27])
    sonia("--text", "--data-dir", folder / "data", stdin=typed)
    return figures | {"turn_50": replies_ms()}


def is_the_question(body):
    return "temperature" in text_of(body["messages"][-1])


def scripted(folder, replies, count, *options, wrapper=()):
    """With replies of a known length, so that one that was cut short shows."""
    with ChatServer() as server:
        turns = cycle(replies)
        server.default = lambda body: next(turns) if is_the_question(body) else "Fine."
        command = [*wrapper, *app(folder, "--json", "--no-persist", "--llm-base-url", server.url)]
        return room(
            command, [clips.trimmed(QUESTION, folder)] * count, folder, *options, ready=READY_EVENT
        )


def yields(folder):
    figures = {}
    for name, echo in ("quiet", []), ("echo", ["--echo", "-10"]):
        times = []
        for clip in ("cv-146280", "cv-215456", "cv-178693", "cv-499413"):
            interruption = clips.trimmed(clips.SPEECH / "en" / f"{clip}.flac", folder, silence_s=1)
            report = scripted(folder, [LONG_REPLY], 6, "--interrupt", interruption, *echo)
            times += [turn.get("yield_ms") for turn in report["turns"]]
        figures[name] = times
    return figures


def resumes(folder):
    figures = {}
    for sound in clips.backchannels(folder):
        report = scripted(folder, [LONG_REPLY], 2, "--interrupt", sound)
        whole = sum(not reply["interrupted"] for reply in events_in(report, "assistant"))
        figures[sound.stem] = f"{whole - max(0, len(events_in(report, 'user')) - 2)} of 2"
    return figures


def _self_interruptions(report):
    return {
        "replies": len(events_in(report, "assistant")),
        "interrupted": sum(reply["interrupted"] for reply in events_in(report, "assistant")),
        "turns": len(events_in(report, "user")),
        "paused": sum(state["activity"] == "paused" for state in events_in(report, "state")),
    }


def echo(folder, count=25):
    return _self_interruptions(scripted(folder, SHORT_REPLIES, count, "--echo", "-6"))


def reverb(folder, count=25):
    response = clips.SPEECH / "echo" / "rir-seminar-room.flac"
    wrapper = [sys.executable, HERE / "with_reverb.py", response, "-6"]
    return _self_interruptions(scripted(folder, SHORT_REPLIES, count, wrapper=wrapper))


def approvals(folder, count=20):
    """Sonia hears each of her own questions, about a command that is full of yes-words."""
    proposal = {"command": f"touch {folder}/yes go-ahead confirm", "reason": "Yes, do it."}
    with ChatServer() as server:
        server.default = Reply(calls=[("run_command", proposal)])
        flags = ["--json", "--no-aec", "--no-tool-gate", "--llm-base-url", server.url]
        said = [clips.trimmed(QUESTION, folder)] * count
        command = ["env", "-C", folder, *app(folder, *flags)]
        report = room(command, said, folder, "--echo", "-6", ready=READY_EVENT)
    outcomes = Counter(closed["outcome"] for closed in events_in(report, "approval_closed"))
    counts = {kind: len(events_in(report, kind)) for kind in ("approval", "user")}
    return counts | outcomes | {"ran": (folder / "yes").exists()}


def cpu_percent(process, seconds=15):
    family = [process, *process.children(recursive=True)]
    before = sum(sum(each.cpu_times()[:2]) for each in family)
    time.sleep(seconds)
    return round(100 * (sum(sum(each.cpu_times()[:2]) for each in family) - before) / seconds, 1)


def resources(folder):
    """Time to be ready, time to the first caption, and memory after ten turns."""
    with SoundServer() as sound:
        began = time.monotonic()
        with Running(
            "--data-dir", folder / "data", "--llm-max-tokens", 8, **sound.environment
        ) as live:
            live.expect("ready")
            ready_s, captions = time.monotonic() - began, []
            for turn, clip in enumerate(clips.for_the_model(10), 1):
                time.sleep(1.6)
                start, seen, samples = sound.now(), len(live.all("caption")), read(clip)
                speaking = threading.Thread(
                    target=sound.say, args=(samples * 0.5 / abs(samples).max(), 16_000)
                )
                speaking.start()
                live.expect("caption", seen + 1)
                shown = sound.now()
                speaking.join()
                onset = np.flatnonzero(~clips.quiet_steps(sound.tape(start)[::3, 0]))[0] / 100
                captions.append(round(((shown - start) / RATE - onset) * 1000))
                live.expect("assistant", turn)
            family = [psutil.Process(live.process.pid), *live.children()]
            memory_mb = round(sum(each.memory_info().rss for each in family) / 10**6)
            ending = time.monotonic()
        exit_s = time.monotonic() - ending
    median = statistics.median(captions)
    return {
        "ready_s": round(ready_s, 2),
        "exit_s": round(exit_s, 2),
        "caption_ms": median,
        "captions": captions,
        "memory_mb": memory_mb,
    }


def idle(folder):
    """With a quiet room's hiss in the microphone, so that the meters move."""
    figures = {}
    for name, command in ("plain", app(folder, "--plain")), ("tui", [*IN_TERMINAL, *app(folder)]):
        with SoundServer() as sound:
            streams = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL}
            process = psutil.Popen(command, env=os.environ | sound.environment, **streams)
            hiss = np.random.default_rng(0).normal(0, 0.002, 24 * RATE)
            hissing = threading.Thread(target=sound.say, args=(hiss,))
            hissing.start()
            time.sleep(8)
            figures[name] = cpu_percent(process)
            process.terminate()
            process.wait()
            hissing.join()
    return figures


MEASURES = [
    plain, tui, stages, no_model, instant, later, pauses, quick_pauses, yields, resumes, echo,
    reverb, approvals, resources, idle,
]  # fmt: skip

if __name__ == "__main__":
    by_name = {measure.__name__: measure for measure in MEASURES}
    for name in sys.argv[1:] or by_name:
        folder = Path(tempfile.mkdtemp(prefix=f"sonia-{name}-"))
        print(json.dumps({name: by_name[name](folder), "kept_in": str(folder)}), flush=True)
