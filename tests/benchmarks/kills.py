"""Kills the app at random moments, and fails if anything that it had shown is not on disk.

python -m tests.benchmarks.kills [KILLS]
"""

import json
import random
import sys
import tempfile
import time
from pathlib import Path

import psutil

from tests.benchmarks import gazetteer
from tests.support.chat_server import ChatServer
from tests.support.running import Running
from tests.support.scripted_agent import command_line, logged

REQUESTS = (
    "add {n} pears to my shopping list", "take a note: number {n}", "why is {n} a good number?",
    "remind me in {n} hours to stretch", "who founded Silver Lake?", "/agent say number {n}",
)  # fmt: skip


def lost(events, folder):
    """The lines, items, notes and alarms in `events` that the files lack."""

    def stored(name):
        return (folder / name).read_text() if (folder / name).exists() else "{}"

    lines, missing = {}, []
    for event in events:
        if event["type"] == "transcript":
            still = {line["checkpoint"] for line in event["lines"]}
            missing += [
                each for each in lines if event["reason"] == "restored" and each not in still
            ]
            lines = {checkpoint: line for checkpoint, line in lines.items() if checkpoint in still}
        elif event["type"] in ("assistant", "tool"):
            lines[event["checkpoint"]] = event.get("text", event.get("result"))
    chat = {row["id"]: row["msg"]["content"] for row in json.loads(stored("chat.json"))["entries"]}
    missing += [checkpoint for checkpoint, line in lines.items() if chat.get(checkpoint) != line]
    for event in events:
        if event["type"] == "tool" and event["ok"]:
            for item in (
                event["arguments"].get("items", ()) if event["name"] == "add_to_list" else ()
            ):
                missing += [item] * (item not in str(json.loads(stored("lists.json"))["lists"]))
            if event["name"] == "add_note":
                note = event["arguments"]["text"]
                missing += [note] * (note not in json.loads(stored("notes.json"))["notes"])
    tools = [event["name"] for event in events if event["type"] == "tool" and event["ok"]]
    alarms = json.loads(stored("alarms.json")).get("alarms", ())
    return missing + ["an alarm"] * (
        tools.count("set_alarm") + tools.count("set_reminder") - len(alarms)
    )


def main(kills):
    chance, events, number = random.Random(0), [], 1
    with tempfile.TemporaryDirectory() as folder, ChatServer() as server:
        log, library = Path(folder, "agent.log"), gazetteer.library_in(Path(folder))
        flags = ("--llm-base-url", server.url, "--library", library, "--agent", command_line(log))
        for _ in range(kills):
            with Running("--text", "--data-dir", folder, *flags) as app:
                app.expect("ready")
                for _ in range(40):
                    number += 1
                    app.type(chance.choice(REQUESTS).format(n=number))
                app.expect("assistant")
                time.sleep(chance.uniform(0, 1))
                app.process.kill()
            events += app.events
        time.sleep(2)
        agents = logged(log, "pid")
        figures = {
            "kills": kills,
            "agents": len(agents),
            "agents_left": sum(map(psutil.pid_exists, agents)),
            "replies": sum(event["type"] == "assistant" for event in events),
            "calls": sum(event["type"] == "tool" and event["ok"] for event in events),
            "notices": [
                e["text"] for e in events if e["type"] == "notice" and e["level"] != "info"
            ],
            "lost": lost(events, Path(folder)),
        }
    print(json.dumps(figures))
    return int(bool(figures["lost"] or figures["notices"] or figures["agents_left"]))


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 100))
