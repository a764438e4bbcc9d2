"""Scores a model on filling in one tool, with model-written requests and real servers' schemas.

python -m tests.engines.llm.fill_cases granite-4.0-350m
"""

import asyncio
import re
import statistics
import sys
import time
from contextlib import closing

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

from sonia_tui.config.settings import Settings
from sonia_tui.engines.llm.opening import open_language_model
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.contract import ToolSpec
from tests.support.outside import program

RUN_COMMAND = ToolSpec(
    "run_command",
    "Run a non-interactive bash command on the user's computer and get its output.",
    {"type": "object", "properties": {"command": {"type": "string"}}, "required": ["command"]},
)
SKILL = "To check the garden, run `garden status`. To water a bed, run `garden water BED`."


def zones(source, time, target):
    return {"source_timezone": source, "time": time, "target_timezone": target}


# Language, tool, words, a pattern for each argument that there must be, and any background.
# The commands are only compared, never run.
TUNING = [
    ("en", "git_create_branch", "make a branch called fix-login", {"branch_name": "fix-login"}),
    ("en", "git_create_branch", "start a branch named hotfix from develop",
     {"branch_name": "hotfix", "base_branch": "develop"}),
    ("it", "git_create_branch", "crea un branch chiamato prova", {"branch_name": "prova"}),
    ("en", "git_checkout", "switch to the release branch", {"branch_name": "release"}),
    ("it", "git_checkout", "passa al branch sviluppo", {"branch_name": "sviluppo"}),
    ("en", "git_commit", "commit that with the message fix the typo", {"message": "fix the typo"}),
    ("it", "git_commit", "fai un commit con il messaggio aggiorna la guida",
     {"message": "aggiorna la guida"}),
    ("en", "git_add", "stage README.md and setup.py", {"files": "README.md setup.py"}),
    ("it", "git_add", "aggiungi il file note.txt allo stage", {"files": "note.txt"}),
    ("en", "git_log", "show me the last three commits", {"max_count": "3"}),
    ("en", "git_log", "show the commit history", {}),
    ("it", "git_log", "mostrami gli ultimi 5 commit", {"max_count": "5"}),
    ("en", "git_diff", "how does this differ from main", {"target": "main"}),
    ("en", "git_diff_unstaged", "what have I changed but not staged", {}),
    ("en", "git_show", "show commit a1b2c3d", {"revision": "a1b2c3d"}),
    ("en", "git_branch", "list the remote branches", {"branch_type": "remote"}),
    ("it", "git_branch", "elenca i branch locali", {"branch_type": "local"}),
    ("en", "get_current_time", "what time is it in Tokyo", {"timezone": "Asia/Tokyo"}),
    ("it", "get_current_time", "che ore sono a Londra", {"timezone": "Europe/London"}),
    ("en", "convert_time", "what is 3 pm in London in New York time",
     zones("Europe/London", "15:00", "America/New_York")),
    ("it", "convert_time", "quando a Roma sono le 9:30 che ore sono a Tokyo",
     zones("Europe/Rome", "0?9:30", "Asia/Tokyo")),
    ("en", "run_command", "how much disk space is free", {"command": "df.*"}),
    ("en", "run_command", "list the files in this folder", {"command": r"ls( -\w+)*( \.)?"}),
    ("it", "run_command", "quanta memoria libera ho", {"command": "free.*"}),
    ("en", "run_command", "water the tomatoes", {"command": "garden water tomato(es)?"}, SKILL),
    ("it", "run_command", "controlla il giardino", {"command": "garden status"}, SKILL),
]  # fmt: skip
# No prompt or rule was chosen on these.
UNSEEN = [
    ("en", "git_create_branch", "I need a new branch, call it dark-mode",
     {"branch_name": "dark-mode"}),
    ("it", "git_create_branch", "fammi un ramo nuovo di nome menu-laterale partendo da main",
     {"branch_name": "menu-laterale", "base_branch": "main"}),
    ("en", "git_checkout", "go back to master", {"branch_name": "master"}),
    ("en", "git_commit", "commit it, saying add the tests", {"message": "add the tests"}),
    ("en", "git_add", "add src/app.py to the index", {"files": "src/app.py"}),
    ("en", "git_log", "what were the commits since yesterday", {"start_timestamp": "yesterday"}),
    ("it", "git_log", "fammi vedere la cronologia dei commit", {}),
    ("it", "git_diff", "che differenze ci sono con develop", {"target": "develop"}),
    ("en", "git_branch", "which branches are there", {"branch_type": "all|local"}),
    ("it", "get_current_time", "dimmi l'ora di Parigi", {"timezone": "Europe/Paris"}),
    ("en", "convert_time", "convert 18:45 from Berlin to Sydney",
     zones("Europe/Berlin", "18:45", "Australia/Sydney")),
    ("en", "run_command", "count the lines in notes.txt", {"command": r"wc -l (< )?notes\.txt"}),
    ("en", "run_command", "which kernel am I running", {"command": "uname.*"}),
    ("it", "run_command", "da quanto tempo è acceso il computer", {"command": "uptime.*"}),
]  # fmt: skip


async def _tools_of(server):
    command = StdioServerParameters(command=program(server))
    async with stdio_client(command) as pipes, ClientSession(*pipes) as session:
        await session.initialize()
        return [tool.model_dump(by_alias=True) for tool in (await session.list_tools()).tools]


def real_specs():
    specs = {RUN_COMMAND.name: RUN_COMMAND}
    for server in ("mcp-server-git", "mcp-server-time"):
        for tool in asyncio.run(_tools_of(server)):
            schema = tool["inputSchema"]
            schema["properties"].pop("repo_path", None)  # the app knows the repository
            schema["required"] = [name for name in schema["required"] if name != "repo_path"]
            specs[tool["name"]] = ToolSpec(tool["name"], tool["description"], schema)
    return specs


def is_right(arguments, patterns):
    def text(value):
        return " ".join(map(str, value)) if isinstance(value, list) else str(value)

    return arguments.keys() == patterns.keys() and all(
        re.fullmatch(patterns[name], text(value), re.I) for name, value in arguments.items()
    )


def score(model, specs, cases):
    right, seconds = 0, []
    for language, tool, words, patterns, *context in cases:
        began = time.monotonic()
        call = model.fill(specs[tool], words, language, Cancellation(), *context)
        seconds.append(time.monotonic() - began)
        if call and is_right(call.arguments, patterns):
            right += 1
        else:
            print(f"  {words}: {call and call.arguments}")
    median = statistics.median(seconds)
    print(f"{right} of {len(cases)}; median {median:.2f} s, at most {max(seconds):.1f} s")


if __name__ == "__main__":
    settings, specs = Settings(llm_model=sys.argv[1]), real_specs()
    with closing(open_language_model(settings, lambda _: None, Cancellation())) as model:
        for cases in (TUNING, UNSEEN):
            score(model, specs, cases)
