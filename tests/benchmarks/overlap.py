"""The measures of what happens while she speaks. `targets` runs them."""

import sys
from collections import Counter
from contextlib import closing
from itertools import cycle
from pathlib import Path

from sonia_tui.config.settings import Settings
from sonia_tui.engines.hearing.phrases import spoken_words
from sonia_tui.engines.llm.opening import open_language_model
from sonia_tui.tools.cancellation import Cancellation
from tests.benchmarks import clips
from tests.benchmarks.outside_clock import app, timed
from tests.benchmarks.soak import streamed
from tests.support.chat_server import ChatServer, Reply, text_of
from tests.support.room import READY_EVENT, events_in

HERE = Path(__file__).parent
# Its first clause is long, so that an interruption after a second meets speech and not a comma.
LONG_REPLY = "Ordinary international telecommunications companies rarely explain what they charge."
SHORT_REPLIES = [
    "The river runs through the old town.", "Yes, that should work well enough.",
    "I think it will rain in the afternoon.", "Bring a coat, because it gets cold.",
    "No, the shop closes at seven today.",
]  # fmt: skip


def is_the_question(body):
    longest = max(spoken_words(clips.english()[clips.question()]), key=len)
    return longest in spoken_words(text_of(body["messages"][-1]))


def scripted(folder, replies, count, wrapper=(), **room):
    """With replies of a known length, so that one that was cut short shows."""
    with ChatServer() as server:
        turns = cycle(replies)
        server.default = lambda body: next(turns) if is_the_question(body) else "Fine."
        command = [*wrapper, *app(folder, "--json", "--no-persist", "--llm-base-url", server.url)]
        said = [clips.trimmed(clips.question(), folder)] * count
        return timed(command, said, folder, ready=READY_EVENT, **room)


def yields(folder):
    figures = {}
    for name, echo in ("quiet", None), ("echo", -10):
        times = []
        for clip in clips.interruptions():
            interruption = clips.trimmed(clip, folder, silence_s=1)
            report = scripted(folder, [LONG_REPLY], 4, interrupt=interruption, echo=echo)
            times += [turn.get("yield_ms") for turn in report["turns"]]
        figures[name] = times
    return figures


def resumes(folder):
    figures = {}
    for sound in clips.backchannels(folder):
        report = scripted(folder, [LONG_REPLY], 2, interrupt=sound)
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
    return _self_interruptions(scripted(folder, SHORT_REPLIES, count, echo=-6))


def reverb(folder, count=25):
    wrapper = [sys.executable, HERE / "with_reverb.py", clips.room_response(folder), "-6"]
    return _self_interruptions(scripted(folder, SHORT_REPLIES, count, wrapper=wrapper))


def approvals(folder, count=20):
    """Sonia hears each of her own questions, about a command that is full of yes-words."""
    proposal = {"command": f"touch {folder}/yes go-ahead confirm", "reason": "Yes, do it."}
    with ChatServer() as server:
        server.default = Reply(calls=[("run_command", proposal)])
        flags = ["--json", "--no-aec", "--no-tool-gate", "--llm-base-url", server.url]
        said = [clips.trimmed(clips.question(), folder)] * count
        command = ["env", "-C", folder, *app(folder, *flags)]
        report = timed(command, said, folder, echo=-6, ready=READY_EVENT)
    outcomes = Counter(closed["outcome"] for closed in events_in(report, "approval_closed"))
    counts = {kind: len(events_in(report, kind)) for kind in ("approval", "user")}
    return counts | outcomes | {"ran": (folder / "yes").exists()}


def gaps(folder, count=5):
    """The default model writes them, behind a relay: she would cut a small model's reply short."""
    story = [{"role": "user", "content": "Tell a story about a fox in five sentences."}]
    model = open_language_model(Settings(), lambda _: None, Cancellation())
    with closing(model), ChatServer() as relay:
        relay.default = lambda _: Reply(raw=streamed(model, story, 160))
        command = app(folder, "--json", "--llm-base-url", relay.url)
        said = [clips.trimmed(clips.question(), folder)] * count
        report = timed(command, said, folder, ready=READY_EVENT)
    assert events_in(report, "assistant"), events_in(report, "notice")
    return {
        "sentences": [reply["text"].count(". ") + 1 for reply in events_in(report, "assistant")],
        "gaps": events_in(report, "metrics")[-1]["playback_gaps"],
    }
