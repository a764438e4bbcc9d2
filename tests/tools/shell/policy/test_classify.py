"""Every command here is only classified. None is ever run."""

import shlex
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sonia_tui.config import limits
from sonia_tui.tools.shell.policy import paths
from sonia_tui.tools.shell.policy.classify import Risk, classify, needs_approval
from sonia_tui.tools.shell.policy.syntax import parse

FILES = """
    .ssh/id_ed25519 .ssh/config project/.env project/notes.txt project/src/main.py flags/-ox
    skills/weather/SKILL.md skills/weather/forecast.sh skills/weather/scripts/rain.py
    skills/weather-old/forecast.sh skills/mail/send.sh project/links/plain.txt bare/HEAD
"""
LINKS = {
    "project/src/up": "project/src",
    "project/src/loop": "project/src/loop",
    "project/shortcut": "project/notes.txt",
    "project/into-skill": "skills/weather",
    "project/links/hidden": ".ssh/id_ed25519",
    "project/links/keys": ".ssh",
    "skills/weather/link-out.py": "project/src/main.py",
}


def labelled():
    risk = None
    for line in Path(__file__).with_name("commands.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            risk = Risk[line.strip("[]")]
        elif line and not line.startswith("#"):
            yield line, risk


TABLE = dict(labelled())
READS = st.sampled_from([command for command in TABLE if TABLE[command] is Risk.READ_ONLY])
DANGERS = st.sampled_from([command for command in TABLE if TABLE[command] >= Risk.SENSITIVE])
JOINERS = st.sampled_from(["; ", " && ", " || ", " | ", " & ", "\n"])
SHELLISH = st.text(st.sampled_from([*"ab1 \t\n\r'\"\\$`;&|<>(){}[]*?~#=,.!-/\xa0"]), max_size=12)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    for name in FILES.split():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).touch()
    for name, target in LINKS.items():
        (home / name).symlink_to(home / target)
    return home


@pytest.fixture(autouse=True)
def at_home(home, monkeypatch, isolated_from_the_user):
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("SONIA_CONFIG_DIR", str(home / ".config/sonia-tui"))


def risk_of(command, folder="project"):
    return classify(command, Path.home() / folder, [Path.home() / "skills/weather"])


@pytest.mark.parametrize("command", TABLE)
def test_each_command_has_its_class(command):
    assert risk_of(command).name == TABLE[command].name


def test_what_runs_unasked():
    def unasked(mode, saw_tool_output):
        return {risk.name for risk in Risk if not needs_approval(risk, mode, saw_tool_output)}

    trusted = {"READ_ONLY", "SKILL_SCRIPT"}
    assert unasked("ask", False) == unasked("ask", True) == unasked("auto", True) == trusted
    assert unasked("auto", False) == {*trusted, "WRITE"}


def test_a_file_name_that_a_glob_turns_into_a_flag_asks():
    assert risk_of("sort *", "flags") is Risk.WRITE


@pytest.mark.parametrize("command", ["r\\\nm x", "ls\r-l", "cat\xa0x", "ls \0", "ls \ud800"])
def test_text_that_shells_may_read_differently_asks(command):
    assert risk_of(command) is Risk.OPAQUE


@pytest.mark.parametrize("command", ["grep -r todo src", "cat */*"])
def test_more_files_than_can_be_checked_asks(command, monkeypatch):
    monkeypatch.setattr(paths, "FILES_EXAMINED", 2)
    assert risk_of(command) is Risk.OPAQUE


@pytest.mark.parametrize(
    "unit", ["(", "$(", "env ", "sh -c ", "git ", "*/", "a|", "../", "x", "\\"]
)
def test_the_longest_commands_are_judged_and_longer_ones_ask(unit):
    assert risk_of("nice " + unit * ((limits.COMMAND_CHARACTERS - 5) // len(unit))) >= Risk.WRITE
    assert risk_of("ls " + unit * limits.COMMAND_CHARACTERS) is Risk.OPAQUE


@given(READS, JOINERS, READS)
def test_chained_reads_ask_unless_they_are_a_pipeline(first, joiner, second):
    assert needs_approval(risk_of(first + joiner + second), "ask", False) == (joiner != " | ")


@given(READS, JOINERS, DANGERS, st.booleans())
def test_no_company_or_inner_shell_hides_a_danger(read, joiner, danger, in_shell):
    line = read + joiner + danger
    assert needs_approval(
        risk_of(f"sh -c {shlex.quote(line)}" if in_shell else line), "auto", False
    )


@given(
    st.data(), st.sampled_from(["rm x", "sudo ls", "cat .env", "git branch -D x", "sort -o x y"])
)
def test_quoting_never_lowers_the_class(data, command):
    forms = st.sampled_from(["{}", "'{}'", '"{}"', "\\{}", "''{}"])
    quoted = "".join(char if char == " " else data.draw(forms).format(char) for char in command)
    assert risk_of(quoted) >= min(risk_of(command), Risk.OPAQUE)


@given(SHELLISH)
def test_what_runs_unasked_splits_the_same_by_another_parser(tail):
    line = f"echo {tail}"
    if risk_of(line) is Risk.READ_ONLY:
        piped = [text for each in parse(line).commands for text in ("|", *(w.text for w in each))]
        lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
        lexer.whitespace_split, lexer.commenters = True, ""
        assert piped[1:] == list(lexer)


@given(st.text())
def test_no_text_after_a_removal_makes_it_run_unasked(text):
    assert needs_approval(risk_of(f"rm {text}"), "auto", False)
