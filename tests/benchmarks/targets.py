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
from itertools import cycle
from pathlib import Path

import numpy as np
import psutil
from num2words import num2words

from sonia_tui.app.session.tally import percentile
from sonia_tui.config.languages import alternatives, language_data
from tests.benchmarks import clips, gazetteer
from tests.benchmarks.outside_clock import app, timed
from tests.benchmarks.overlap import approvals, echo, gaps, resumes, reverb, yields
from tests.support.chat_server import ChatServer
from tests.support.room import READY_EVENT, events_in
from tests.support.running import Running, sonia
from tests.support.sound_server import RATE, SoundServer

HERE = Path(__file__).parent
IN_TERMINAL = [sys.executable, HERE / "in_terminal.py"]
FAULT_MS = 10_000  # what a reply counts for if it began early, or never came


def counted(replies):
    return [ms if ms and ms > 0 else FAULT_MS for ms in replies]


def waits(report):
    replies = [turn["reply_ms"] for turn in report["turns"]]
    return {
        "p50": percentile(counted(replies), 0.5),
        "p90": percentile(counted(replies), 0.9),
        "all": replies,
        "talked_over": sum(ms is not None and ms <= 0 for ms in replies),
        "unanswered": replies.count(None),
    }


def plain(folder):
    return waits(timed(app(folder, "--plain"), clips.for_the_model(20), folder))


def stages(folder, *flags):
    """Where the time went, by the app's own clock: the median of each stage."""
    said = clips.for_the_model(20)
    report = timed(app(folder, "--json", *flags), said, folder, ready=READY_EVENT)
    return waits(report) | stage_medians(report)


def written(folder, count=20):
    """The first `count` clips whose reply the model wrote, and the figures of those alone."""
    said = clips.for_the_model(count * 3 // 2)
    report = timed(app(folder, "--json"), said, folder, ready=READY_EVENT)
    stock = language_data("en", "prompts")["stock_replies"].values()
    fixed = {reply for each in stock for reply in alternatives(each)}
    are_written, kind = [], None
    for event in report["events"]:
        kind = event["kind"] if event["type"] == "request" else kind
        if event["type"] == "assistant" and not event["interrupted"]:
            are_written.append(kind == "chat" and event["text"] not in fixed)
    flags = iter(are_written)
    turns = zip(said, report["turns"], strict=True)
    kept = [(clip, turn) for clip, turn in turns if turn["reply_ms"] is None or next(flags)][:count]
    figures = waits({"turns": [turn for _, turn in kept]}) | stage_medians(report)
    return [clip for clip, _ in kept], figures


def stage_medians(report):
    turns = [event["stages_ms"] for event in events_in(report, "latency")]
    names = max(turns, key=len)
    return {name: statistics.median(each.get(name, 0) for each in turns) for name in names}


def no_model(folder, measure=stages):
    """With a server that answers at once: what is left of the wait without the model."""
    with ChatServer() as server:
        replies = cycle(f"{word} is what I think of that." for word in map(num2words, range(99)))
        server.default = lambda body: next(replies)
        return measure(folder, "--llm-base-url", server.url)


def tui(folder):
    command = [*IN_TERMINAL, *app(folder)]
    return waits(timed(command, clips.for_the_model(20), folder, ready="(?i)listening"))


def instant(folder):
    report = timed(app(folder, "--json"), clips.everyday(12), folder, ready=READY_EVENT)
    return waits(report) | {"calls": len(events_in(report, "tool"))}


def library(folder):
    flags = ("--json", "--library", gazetteer.library_in(folder))
    report = timed(app(folder, *flags), gazetteer.questions_in(folder), folder, ready=READY_EVENT)
    return waits(report) | {"sources": len(events_in(report, "source"))}


def pauses(folder, *flags):
    """The replies are cut to a few tokens, which saves time and changes nothing before them."""
    said = clips.with_natural_pauses() + clips.with_lengthened_pauses(folder, 30)
    report = timed(app(folder, "--plain", "--llm-max-tokens", "8", *flags), said, folder)
    answered = [turn for turn in report["turns"] if turn["reply_ms"] is not None]
    early = [turn["clip"] for turn in answered if turn["reply_ms"] <= 0]
    return waits(report) | {"clips": len(said), "talked_into": early}


def quick_pauses(folder):
    """A slow reply outlasts pauses that a quicker machine would talk into."""
    return no_model(folder, pauses)


def without_smart_turn(folder):
    """`quick_pauses` as after a plain `pip install`, where the hub does not serve it."""
    return no_model(folder, lambda *given: pauses(*given, "--turn-model", "none"))


def hundred(folder):
    """Five rounds of the same 20 clips."""
    said = clips.for_the_model(20)
    report = timed(app(folder, "--json"), said * 5, folder, ready=READY_EVENT)
    figures = waits(report)
    replies = counted(figures["all"])
    again = statistics.median(replies[len(said) :: len(said)])
    return figures | {
        "slowest_over_median": round(
            max(ms or FAULT_MS for ms in figures["all"]) / figures["p50"], 2
        ),
        "stages": stage_medians(report),
        "gaps": events_in(report, "metrics")[-1]["playback_gaps"],
        "first_over_its_repeats": round(replies[0] / again, 2),
    }


def later(folder):
    """The same questions from turn 2, from turn 50, and each spoken over the reply before."""

    def replies_ms(over_a_reply=False):
        with (
            SoundServer() as sound,
            Running("--data-dir", folder / "data", **sound.environment) as live,
        ):
            live.expect("ready")
            for turn, clip in enumerate([clips.question(), *clips.for_the_model(10)], 1):
                samples = clips.sound_of(clips.trimmed(clip, folder))
                sound.say(samples * 0.5 / abs(samples).max(), 16_000)
                live.expect("latency", turn)
                if not over_a_reply:
                    live.expect("assistant", len(live.all("user")))
                time.sleep(0.6 if over_a_reply else 1.6)
        waits = [event["total_ms"] for event in live.all("latency")[1:]]
        return statistics.median(waits), len(live.all("assistant", interrupted=True))

    figures = {"turn_2": replies_ms(), "barge_in": replies_ms(over_a_reply=True)}
    typed = "\n".join(list(clips.english().values())[:27])
    sonia("--text", "--data-dir", folder / "data", stdin=typed)
    return figures | {"turn_50": replies_ms()}


def cpu_percent(process, seconds=15):
    family = [process, *process.children(recursive=True)]
    before = sum(sum(each.cpu_times()[:2]) for each in family)
    time.sleep(seconds)
    return round(100 * (sum(sum(each.cpu_times()[:2]) for each in family) - before) / seconds, 1)


def resources(folder):
    """Time to be ready, time to the first caption, and memory after ten turns and a look-up."""
    flags = ("--data-dir", folder / "data", "--library", gazetteer.library_in(folder))
    with SoundServer() as sound:
        began = time.monotonic()
        with Running(*flags, **sound.environment) as live:
            live.expect("ready")
            ready_s, captions = time.monotonic() - began, []
            for turn, clip in enumerate(clips.for_the_model(10), 1):
                time.sleep(1.6)
                start, seen, samples = sound.now(), len(live.all("caption")), clips.sound_of(clip)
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
            live.type("Who founded Port Henry?")
            live.expect("source")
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
    plain, tui, stages, no_model, instant, library, later, hundred, pauses, without_smart_turn,
    quick_pauses, yields, gaps, resumes, echo, reverb, approvals, resources, idle,
]  # fmt: skip

if __name__ == "__main__":
    by_name = {measure.__name__: measure for measure in MEASURES}
    for name in sys.argv[1:] or by_name:
        folder = Path(tempfile.mkdtemp(prefix=f"sonia-{name}-"))
        print(json.dumps({name: by_name[name](folder), "kept_in": str(folder)}), flush=True)
