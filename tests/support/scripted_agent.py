"""An agent on bare JSON-RPC that does what its prompt names. It logs to the file `argv[1]`.

`argv[2]` may be a fault of its start: "mute", "sign-in" or "forgetful".
"""

import json
import os
import shlex
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import Future
from itertools import count
from pathlib import Path

MODES = [
    {"id": "yolo", "name": "Never ask"},
    {"id": "plan", "name": "Plan"},
    {"id": "careful", "name": "Careful", "description": "Asks before each change"},
]
OPTIONS = [
    {"optionId": kind, "name": kind.replace("_", " "), "kind": kind}
    for kind in ("allow_always", "reject_always", "allow_once", "reject_once")
]
BEFORE, AFTER = "def add(a, b):\n    return a - b\n", "def add(a, b):\n    return a + b\n"
numbers, answers, writing, cancelled = count(), {}, threading.Lock(), threading.Event()


def command_line(log, fault=""):
    return shlex.join([sys.executable, "-I", __file__, str(log), fault])


def logged(log, name):
    lines = log.read_text().splitlines() if log.exists() else []
    return [entry[name] for entry in map(json.loads, lines) if name in entry]


def note(**entry):
    with writing, Path(sys.argv[1]).open("a") as log:
        log.write(json.dumps(entry) + "\n")


def send(**message):
    with writing:
        print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def update(kind, /, **fields):
    params = {"sessionId": "s1", "update": {"sessionUpdate": kind, **fields}}
    send(method="session/update", params=params)


def say(text):
    update("agent_message_chunk", content={"type": "text", "text": text})


def plan(*statuses):
    steps = zip(("Read the test", "Fix the sum", "Run the tests"), statuses, strict=True)
    update("plan", entries=[{"content": c, "status": s, "priority": "high"} for c, s in steps])


def ask(options=OPTIONS, **call):
    id = next(numbers)
    answers[id] = Future()
    params = {"sessionId": "s1", "toolCall": {"toolCallId": f"t{id}", **call}, "options": options}
    note(asked_at=time.monotonic())
    send(id=id, method="session/request_permission", params=params)
    return answers[id]


def ask_to_run(command, options=OPTIONS):
    return ask(options, title="Tidy up", kind="execute", rawInput={"command": command})


def edit(asks):
    path = Path("calc.py").absolute()
    diff = {"type": "diff", "path": str(path), "oldText": BEFORE, "newText": AFTER}
    plan("completed", "in_progress", "pending")
    update("tool_call", toolCallId="r", title="Read calc.py", kind="read", status="completed")
    update("tool_call", toolCallId="e", title="Edit calc.py", kind="edit", content=[diff])
    if is_allowed := not asks or ask(toolCallId="e").result().startswith("allow"):
        path.write_text(AFTER)
    update("tool_call_update", toolCallId="e", status="completed" if is_allowed else "failed")
    say(f"```python\n{AFTER}```\nThe sum is fixed." if is_allowed else "I left it alone.")


def work(words):
    match words.split(" ", 1):
        case ["fix" | "correggi", *_]:
            edit(asks=True)
        case ["barge"]:
            edit(asks=False)
        case ["show"]:
            edit(asks=True)
            say(" Now I am running the tests, which takes a while.")
            cancelled.wait()
        case ["run", command]:
            ask_to_run(command).result()
        case ["commit"]:
            ask_to_run("touch a", OPTIONS[:2]).result()
        case ["three"]:
            for each in [ask_to_run(f"touch {name}") for name in "abc"]:
                each.result()
        case ["later"]:
            threading.Timer(0.5, ask_to_run, ["touch late"]).start()
        case ["toil" | "ignore" as manner]:
            note(pid=subprocess.Popen(["sleep", "600"], start_new_session=True).pid)
            plan("completed", "in_progress", "pending")
            (cancelled if manner == "toil" else threading.Event()).wait()
        case ["stream", number]:
            note(spoke_at=time.monotonic())
            for at in range(int(number)):
                say(f"word{at} ")
                if at % 10 == 9:
                    update("tool_call", toolCallId=str(at), title=f"Read {at}", status="completed")
        case ["flood"]:
            os.write(1, b"x" * 9_000_000)
            cancelled.wait()
        case ["die"]:
            print("out of cheese", file=sys.stderr, flush=True)
            os._exit(3)
        case ["babble"]:
            print("not json\n[1]", flush=True)
            update("plan", entries=[1, {"content": None, "status": []}])
            update("tool_call", toolCallId=None, title=7, content=3, rawInput="x")
            update("unheard_of")
            say("Still here.")
        case ["say", text]:
            say(text)
        case _:
            say("Noted.")


def serve(id, method, params):
    fault, result = sys.argv[2], {}
    if fault == "mute":
        return
    if method == "initialize":
        result = {"protocolVersion": 1, "agentCapabilities": {"loadSession": True}}
    elif fault == "sign-in" or (fault, method) == ("forgetful", "session/load"):
        send(id=id, error={"code": -32000 if fault == "sign-in" else -32002, "message": "No"})
        return
    elif method in ("session/new", "session/load"):
        if method == "session/load":
            say("An answer of long ago.")
        result = {"sessionId": "s1", "modes": {"currentModeId": "yolo", "availableModes": MODES}}
    elif method == "session/prompt":
        note(words=params["prompt"][0]["text"])
        work(params["prompt"][0]["text"])
        result = {"stopReason": "cancelled" if cancelled.is_set() else "end_turn"}
    send(id=id, result=result)


def main():
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    note(pid=os.getpid(), environment=dict(os.environ))
    for message in map(json.loads, sys.stdin):
        if not (method := message.get("method")):
            outcome = message["result"]["outcome"]
            note(answer=outcome.get("optionId", "cancelled"), answered_at=time.monotonic())
            answers[message["id"]].set_result(outcome.get("optionId", "cancelled"))
            continue
        note(**{method: message["params"]})
        if method == "session/prompt":
            cancelled.clear()
        if method == "session/cancel":
            cancelled.set()
        elif "id" in message:
            arguments = message["id"], method, message["params"]
            threading.Thread(target=serve, args=arguments, daemon=True).start()


if __name__ == "__main__":
    main()
