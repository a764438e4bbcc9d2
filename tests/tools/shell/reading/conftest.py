import os
import subprocess

import pytest

from sonia_tui.tools.shell.watches import provider


def git(*arguments):
    options = ["-c", "protocol.file.allow=always", "-c", "uploadpack.allowfilter=true"]
    command = ["git", *options, *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    (home := tmp_path / "home").mkdir()
    (home / ".gitconfig").write_text("[user]\nname = Ada\nemail = ada@example.invalid\n")
    for name in [name for name in os.environ if name.startswith(("GIT_", "XDG_CONFIG"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setattr(provider, "SHORTEST_SECONDS", 1)
    return home


@pytest.fixture
def repo(home, open_bench, monkeypatch):
    """The current folder: a fresh clone of ~/origin, in which notes.txt has been changed."""
    origin, repo = home / "origin", home / "repo"
    git("init", "-b", "main", origin)
    for name in ("notes.txt", "README.md", ".env.example"):
        (origin / name).write_text("first\n")
    git("-C", origin, "add", ".")
    git("-C", origin, "commit", "-m", "Begin")
    git("clone", origin, repo)
    (repo / "notes.txt").write_text("second\n")
    monkeypatch.chdir(repo)
    return repo
