"""Git, files, failures and the clipboard, in a real repository and with no model."""

import os
import shutil
import subprocess

import pytest

from sonia_tui.config.system import clipboard
from sonia_tui.tools.calling.account import closing_words
from sonia_tui.tools.contract import ToolCall, Turn
from sonia_tui.tools.events import Approval, Source
from sonia_tui.tools.shell.literal import spelt_out
from tests.support.tally import build_tally, git, own_display

TOKEN = "ghp_" + "a1B2c3D4e5" * 4


@pytest.fixture
def tally(bench, tmp_path, monkeypatch):
    monkeypatch.chdir(folder := build_tally(tmp_path))
    return folder


@pytest.fixture
def desktop(monkeypatch):
    if not (shutil.which("Xvfb") and shutil.which("xclip")):
        pytest.skip("Xvfb or xclip is not installed")
    with own_display() as display:
        monkeypatch.setenv("DISPLAY", display)
        monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
        yield


def run(bench, command):
    return bench.call("run_command", Turn("", "en", is_typed_command=True), command=command)


def test_the_repository_and_its_files(bench, tally):
    for words, reply in {
        "what branch am I on": "You are on the branch fix-rounding.",
        "Which branches are there?": "Besides that, there is main.",
        "do I have any uncommitted changes": "Staged: report.py. Changed but not staged: calc.py.",
        "what did I change in calc dot py": "Lines added: 1. Lines removed: 0.",
        "Any untracked files?": "Untracked: notes.txt.",
        "Who made the last commit?": "“Round totals to cents”, by Ada Example",
        "what did Ben commit": "I found “Add the report command”",
        "what did Zoe commit": "no such commit",
        "which files changed in the last commit": "It changed calc.py.",
        "read me the git log": "The last commits are “Round",
        "Have I pushed everything?": "follows no remote branch",
        "What files are in this folder?": "has 8 items: calc.py, docs, main.c,",
        "run ls": "has 8 items",
        "what's in docs": "install.md and usage.md",
        "read me the read me": "README.md says: Tally. Tally adds up receipts.",
        "read calc dot pie": "is on screen. It defines add, total and round_cents.",
        "Show line 3 of report.py.": "print(sum(receipts) / count)",
        "According to the README, which port?": "The server listens on port 8123.",
        "What does it say about the licence?": "It is released under the MIT licence.",
        "What does the README say about databases?": "can't find an answer",
        "read config dot yaml": "can't find a file called config.yaml",
        "Su che branch sono?": "Sei sul branch fix-rounding.",
        "leggimi notes punto txt": "Ask Ben about the invoice format.",
        "Unstage everything": "I can't do that",
        "Fix the bug in calc.py.": "I can't explain",
        "read my notes": "You have no notes.",
    }.items():
        assert reply in bench.hear(words), words
    assert not bench.seen(Approval)
    assert "The server listens on port 8123." in [each.quote for each in bench.seen(Source)]


@pytest.mark.parametrize(
    ("words", "reply"),
    [
        ("author of the latest commit", "by Ada Example"),
        ("functions in calc.py", "It defines add"),
        ("install command from the readme", "pip install tally"),
        ("stuff git isnt tracking yet", "Untracked: notes.txt."),
        ("what have I actually changed so far?", "Staged: report.py."),
        ("I'd like to know what's staged at the moment.", "Staged: report.py."),
        ("is there anything I edited but forgot to stage?", "Changed but not staged: calc.py."),
        ("I've got standup in a minute, run me through the last two commits", "by Ben Example"),
        ("we are on fix-rounding, aren't we?", "You are on the branch fix-rounding."),
        ("under tests what files do we have", "has only test_calc.py"),
        ("You know what, throw away my changes to calc.py.", "I can't do that"),
        ("wait what brnach am i on", "You are on the branch"),
        ("what is changed but still not in the staging area", "Changed but not staged: calc.py."),
        ("install.md, which python does it need", "Python 3.11"),
        ("whats the rounding function in calc.py called", "round_cents"),
        ("who committed last, was it ben", "“Round totals to cents”, by Ada Example"),
        ("Did Ben make the last commit?", "“Round totals to cents”, by Ada Example"),
        ("Which files differ from the last commit?", "Staged: report.py."),
        ("ultimo commit, di chi è", "di Ada Example"),
        ("ultimi tre commit al volo", "Gli ultimi commit"),
    ],
)
def test_a_bare_noun_a_filler_or_a_remark_changes_nothing(bench, tally, words, reply):
    assert reply in bench.hear(words)


def test_words_that_no_pattern_has_are_matched_by_meaning(open_bench, learner, tally, monkeypatch):
    bench = open_bench(learner, cmd_mode="auto")
    monkeypatch.chdir(tally)
    assert bench.hear("Would you mind listing the staged files?") == "Staged: report.py."
    assert not bench.toolbox.understand("What did the compiler object to?", "en").calls
    run(bench, "make")
    for words in ("What did the compiler object to?", "Also this one doesn't work. Why?"):
        assert "main.c, line 4" in bench.hear(words)
    for words in (
        "squash the last three commits", "Make a commit with the staged files", "slept like a log",
        "I failed my driving test three times", "did ci pass on this branch", "can't complain",
    ):  # fmt: skip
        assert not bench.toolbox.understand(words, "en").calls, words


def test_a_question_that_leans_on_the_words_before_gets_no_answer_of_its_own(bench, tally):
    request = bench.toolbox.understand("The build seems to have failed. What was the reason?", "en")
    assert ([call.name for call in request.calls], request.rest) == (["quote_error"], "")


def test_a_file_and_a_question_about_it_are_one_request(bench, tally):
    request = bench.toolbox.understand("open install.md and tell me the python version", "en")
    assert ([call.name for call in request.calls], request.rest) == (["ask_file"], "")


@pytest.mark.parametrize(
    ("words", "parts"),
    [
        ("the branch and the last commit", ["branch fix-rounding", "by Ada"]),
        ("branch and changed files", ["branch fix-rounding", "Staged: report.py"]),
        ("give me the branch, the changes and the last commit", ["fix-", "Staged", "by Ada"]),
        ("what's changed and have I pushed everything", ["Staged", "no remote branch"]),
        ("any stashes or tags?", ["Nothing is stashed", "no tags"]),
        ("su che branch sono e cosa è cambiato?", ["Sei sul branch", "In stage"]),
        ("read the readme and calc.py", ["README.md says", "calc.py has 11 lines"]),
        ("who last touched calc.py and report.py", ["by Ada", "by Ben"]),
        ("list the docs and tests folders", ["usage.md", "test_calc.py"]),
        ("read calc.py and gone.py", ["calc.py has 11 lines", "can't find a file called gone.py"]),
        ("read gone.py and calc.py", ["can't find a file called gone.py", "calc.py has 11 lines"]),
        ("what was the last commit and which files were changed", ["It changed calc.py."]),
        ("which commit added the report and tests", ["“Add the report command”"]),
        ("what's staged and what's not", ["Changed but not staged: calc.py."]),
        ("I just committed the docs and the readme, what branch am I on", ["fix-rounding"]),
        ("read the last line of main.c", ["no words to read"]),
        ("the last line of main.c", ["no words to read"]),
        ("line 4 of main.c", ["count"]),
    ],
)
def test_each_part_of_a_question_gets_one_answer(bench, tally, words, parts):
    bench.hear(words)
    assert len(bench.results) == len(parts) and not bench.request.rest
    assert all(part in result.spoken for part, result in zip(parts, bench.results, strict=True))


def test_going_on_from_the_last_answer(bench, tally):
    for words, reply in {
        "what was the last commit": "“Round totals to cents”",
        "and the one before that?": "That is “Add the report command”",
        "who committed that?": "That is “Add the report command”, by Ben Example",
        "which files did it touch": "It changed report.py.",
        "e quello prima?": "Si tratta di “Start the project”",
        "and before that?": "no such commit",
        "what did Ada commit last": "“Round totals to cents”",
        "and the one before": "“Start the project”",
        "what's in the docs folder": "usage.md",
        "read me the usage one": "Give it a folder of receipts.",
        "list the docs folder": "usage.md",
        "and in tests?": "has only test_calc.py",
        "what is staged": "Staged: report.py.",
        "and what about the ones that aren't?": "Changed but not staged: calc.py.",
    }.items():
        assert reply in bench.hear(words), words
    assert bench.instant("and the one before that?") is None


def test_other_words_are_left_alone(bench, tally):
    run(bench, "ls nowhere")
    for words in (
        "copy the error to my clipboard", "give calc.py execute permission",
        "Squash those commits", "sign the last commit", "please protect the branch",
        "remind me to commit the changes", "How do I make a branch in git?", "What is a commit?",
        "Who staged the coup?", "what's wrong with my cat", "Why did the Roman empire fail?",
        "When did Einstein die?", "read me the shopping", "ways to commit suicide",
        "What are the branches of government?", "add calc.py to my list",
        "which is the main one?", "Why did it rain?", "history of the Roman empire",
        "is the server responding on port 8123?", "am I on time?", "compress files in docs",
        "zip the files in the docs folder",
    ):  # fmt: skip
        calls = bench.toolbox.understand(words, "en").calls
        assert all(bench.toolbox.providers.owner_of(x).name != "desk" for x in calls), words


def test_a_repository_that_could_run_a_program_is_not_asked(bench, tally):
    git(tally, "config", "filter.odd.clean", "cat")
    assert "filter.odd.clean" in bench.hear("git status")
    assert not bench.results[0].ok


def test_no_repository_and_one_with_no_commits(bench, tmp_path):
    assert bench.hear("git status") == "This folder is not in a git repository."
    git(tmp_path, "init")
    assert bench.hear("what was the last commit") == "There are no commits yet."


def test_nothing_is_looked_at_with_commands_off(open_bench, tally):
    bench = open_bench(cmd_mode="off")
    for words in ("git status", "read notes.txt", "what's on my clipboard", "run ls"):
        assert "command mode is off" in bench.hear(words)


def test_a_model_cannot_call_them(bench, tally):
    result = bench.toolbox.call(ToolCall("quote_file", {"paths": ["notes.txt"]}), Turn("", "en"))
    assert not result.ok


def test_secrets_are_refused_or_blotted(bench, tally):
    (tally / ".env").write_text("A=hidden")
    (tally / "link.txt").symlink_to(".env")
    (tally / "setup.txt").write_text(f"The token is {TOKEN}")
    for words in ("read .env", "read dot env", "read link.txt"):
        assert "may hold secrets" in bench.hear(words)
    assert "[secret]" in bench.hear("read setup.txt")
    assert TOKEN not in f"{bench.events} {bench.results}"


def test_odd_files_and_folders(bench, tally):
    (tally / "logo.png").write_bytes(b"\x89PNG\0")
    (tally / "huge.txt").write_text("word " * 300_000)
    (tally / "long.txt").write_text("One more sentence. " * 200 + "The end.\x1b[2J")
    os.mkfifo(tally / "pipe.txt")
    for name in (*map(str, range(30)), "\x1b[2J$(a b)"):
        (tally / "docs" / name).touch()
    assert "not plain text" in bench.hear("read logo.png")
    assert "over a megabyte" in bench.hear("read huge.txt")
    assert "can't find a file" in bench.hear("read pipe.txt")
    assert bench.hear("read long.txt").endswith("sentence. The rest is on screen.")
    assert bench.results[0].text.endswith("The end.\\x1b[2J")
    assert bench.hear("list the docs folder").endswith("and 23 more.")
    assert len(bench.results[0].text.splitlines()) == 33
    assert "\x1b" not in f"{bench.results[0].text}{bench.results[0].spoken}"


def test_why_it_failed(open_bench, tally, monkeypatch):
    bench = open_bench(cmd_mode="auto")
    monkeypatch.chdir(tally)
    assert "only the commands that I run" in bench.hear("Why did the build fail?")
    run(bench, "make")
    assert "main.c, line 4" in bench.hear("what went wrong")
    assert "main.c, line 4" in bench.hear("What now?")
    assert "main.c, line 4" in bench.hear("Oh dear. Why has it fallen over?")
    run(bench, "ls")
    assert bench.hear("Why did that fail?") == "The command ls succeeded."
    assert "main.c, line 4" in bench.hear("Why did the build fail?")
    run(bench, "make")
    assert "only the commands that I run" in bench.hear("Did the tests pass?")
    bench.toolbox.forget()
    assert "only the commands that I run" in bench.hear("Why did that fail?")


def test_a_command_that_was_spelt_out():
    assert spelt_out("Please run git fetch.", "en") == "git fetch"
    assert spelt_out("run du -sh .", "en") == "du -sh ."
    assert spelt_out("run the tests", "en") is spelt_out("run find on my photos", "en") is None


def test_the_clipboard(bench, desktop):
    assert bench.hear("what's on my clipboard") == "There is no text on the clipboard."
    subprocess.run(["xclip", "-selection", "clipboard"], input="è room 4".encode(), check=True)
    assert bench.hear("what did I just copy") == "The clipboard says: è room 4"
    bench.hear("what's on my clipboard and what's in this folder")
    assert "è room 4. " in closing_words(bench.results, None)
    assert bench.hear("cosa c'è negli appunti?") == "Negli appunti c'è: è room 4"
    assert bench.hear("cosa c'è nei miei appunti?") == "Non hai nessuna nota."
    for secret in (f"use {TOKEN}", "Tr0ub4dor&3x"):
        clipboard.copy(secret)
        assert secret not in f"{bench.hear('read the clipboard')} {bench.events}"


def test_with_no_desktop_there_is_no_clipboard(bench, monkeypatch):
    monkeypatch.setattr(clipboard, "_commands", lambda: None)
    assert "can't reach a clipboard" in bench.hear("what's on my clipboard")
    assert "can't reach a clipboard" in bench.hear("take dictation to the clipboard")


def test_dictation_to_the_clipboard_falls_back_on_a_note(bench, desktop, monkeypatch):
    bench.hear("Take dictation to the clipboard.", "Looks good.", "Ship it.")
    assert clipboard.paste() == "Looks good. Ship it."
    monkeypatch.delenv("DISPLAY")
    assert "going into a note" in bench.hear("Thanks.")
    assert bench.notes() == ["Looks good. Ship it. Thanks."]


@pytest.mark.parametrize(
    "words",
    [
        "take dictation, clipboard",
        "I wanna dictate a note to the clipboard",
        "take dictation for a minute, and put it on the clipboard",
    ],
)
def test_other_ways_to_dictate_to_the_clipboard(bench, desktop, words):
    bench.hear(words, "Ship it.", "done, stop dictation")
    assert clipboard.paste() == "Ship it."


def test_a_word_that_happens_to_name_a_folder_is_not_taken_for_it(bench, tally):
    (tally / "docs/home").mkdir()
    (tally / "timers").mkdir()
    for words in ("where is my home folder?", "why do I have any timers running"):
        assert bench.instant(words) is None
    assert bench.instant("is CI green on this branch?") is None
    assert "notes.txt" in bench.hear("any new files that arent in git")
