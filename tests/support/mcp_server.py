"""A bare MCP server over stdio, with a tool or a flag for each fault. It logs every call."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path


def text(body, is_error=False):
    body = body if isinstance(body, str) else json.dumps(body)
    return {"content": [{"type": "text", "text": body}], "isError": is_error}


def serve(list_tools, call_tool):
    """Answers until stdin ends. A handler that returns None leaves its request unanswered."""
    introduction = {
        "protocolVersion": "2025-06-18",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "stand-in", "version": "1"},
    }
    for line in sys.stdin:
        request = json.loads(line)
        method, params = request.get("method"), request.get("params") or {}
        if method == "initialize":
            answer = {"result": introduction}
        elif method == "tools/list":
            answer = {"result": list_tools(params.get("cursor"))}
        elif method == "tools/call":
            with Path(os.environ["CALL_LOG"]).open("a") as log:
                print(json.dumps([params["name"], params.get("arguments", {})]), file=log)
            answer = {"result": call_tool(params["name"], params.get("arguments", {}))}
        elif "id" in request and "--strict" in sys.argv:
            sys.exit("unknown method")
        else:
            answer = {"error": {"code": -32601, "message": "Method not found"}}
        if "id" in request and answer != {"result": None}:
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)


def _list_tools(cursor):
    names = ["about", "reply", "hang", "crash", "flood", "save"]
    tools = [{"name": name, "inputSchema": {"type": "object"}} for name in names]
    if listing := os.environ.get("TOOLS"):
        return {"tools": json.loads(listing)}
    if "--repeat-cursor" in sys.argv:
        return {"tools": tools, "nextCursor": "again"}
    page = int(cursor or 0)
    more = {"nextCursor": str(page + 1)} if page < 2 or "--endless-pages" in sys.argv else {}
    return {"tools": tools[2 * page : 2 * page + 2], **more}


def _call_tool(name, arguments):
    if name == "about":
        return text({"pid": os.getpid(), "cwd": str(Path.cwd()), "env": dict(os.environ)})
    if name == "crash":
        print(f"out of cheese, token {os.environ.get('TOKEN')}", file=sys.stderr, flush=True)
        os._exit(3)
    if name == "flood":
        return text("x" * arguments["size"])
    if name == "reply":
        return json.loads(os.environ["REPLY"])
    return None if name == "hang" else text("saved")


def _main():
    if Path(os.environ["CALL_LOG"]).with_name("broken").exists():
        sys.exit("cannot open the database")
    if "--noisy" in sys.argv:
        print("Starting up...", flush=True)
        print("\x1b[31mlog line\n" * 80_000, file=sys.stderr, flush=True)
    if "--stubborn" in sys.argv:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        children = [subprocess.Popen(["sleep", "120"], start_new_session=own) for own in (0, 1)]
        pids = [os.getpid(), *(child.pid for child in children)]
        Path(os.environ["CALL_LOG"]).with_name("pids").write_text(json.dumps(pids))
    if "--mute" not in sys.argv:
        serve(_list_tools, _call_tool)
    if "--stubborn" in sys.argv:
        time.sleep(120)


if __name__ == "__main__":
    _main()
