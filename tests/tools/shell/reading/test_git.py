"""The program that these repositories name only makes a file in the test's folder."""

import os
from pathlib import Path

import pytest

from sonia_tui.tools.contract import Turn
from tests.support.commands import attempt, needs_confinement
from tests.support.waiting import wait_until
from tests.tools.shell.reading.conftest import git

pytestmark = needs_confinement


@pytest.fixture
def program(tmp_path):
    (file := tmp_path / "program").write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    file.chmod(0o755)
    yield file
    assert not (tmp_path / "ran").exists()


def with_submodule(home, name="lib"):
    git("submodule", "add", home / "origin", name)
    return Path(name)


def test_an_ordinary_repository_is_read_unasked_and_truly(bench, repo, home):
    with_submodule(home)
    git("remote", "add", "fork", "git@example.invalid:ada/repo.git")
    git("remote", "add", "six", "ssh://[2001:db8::1]/repo.git")
    git("checkout", "-b", "fix/a.b", "--track", "origin/main")
    git("worktree", "add", home / "tree")
    for setting in (
        "user.email=a@example.invalid", "branch.fix/a.b.vscode-merge-base=origin/main",
        "remote.origin.gh-resolved=base", "core.hooksPath=.husky/_", "pull.rebase=true",
        "core.fsmonitor=true", "alias.st=status", "include.path=../absent",
    ):  # fmt: skip
        git("config", *setting.split("="))
    os.utime(".env.example", (1, 1))  # so that git must read it to know that it is unchanged
    commands = ["status", "diff", "log -p", "-C lib status", f"-C {home}/tree status", "branch -a"]
    outputs = [attempt(bench, f"git {command}").unasked for command in commands]
    git("config", "--unset", "core.fsmonitor")
    assert outputs == [git(*command.split()).rstrip() for command in commands]


@pytest.mark.parametrize(
    "key",
    """core.fsmonitor diff.external diff.x.command diff.x.textconv filter.x.clean filter.x.process
    core.pager pager.status gpg.program core.sshcommand remote.origin.uploadpack credential.helper
    log.showsignature core.attributesfile a.key-of-next-year""".split(),
)
def test_a_key_that_is_not_known_to_be_harmless_asks(bench, repo, program, key):
    git("config", key, program)
    (repo / ".gitattributes").write_text("* diff=x filter=x\n")
    assert key in attempt(bench, "git status").question
    assert attempt(bench, "git diff | head", Turn("", "en", is_typed_command=True)).question


@pytest.mark.parametrize(
    ("key", "form"), [("remote.origin.url", "ext::{}"), ("submodule.a.update", "!{}")]
)
def test_a_harmless_key_whose_value_names_a_program_asks(bench, repo, program, key, form):
    git("config", key, form.format(program))
    assert key in attempt(bench, "git log").question


@pytest.mark.parametrize("key", ["include.path", "includeIf.onbranch:main.path"])
def test_includes_are_followed(bench, repo, program, key):
    git("config", "-f", "outer", "include.path", "inner")
    git("config", "-f", "inner", "core.fsmonitor", program)
    git("config", key, "../outer")
    assert "core.fsmonitor" in attempt(bench, "git status").question


def test_a_worktree_has_settings_of_its_own(bench, repo, home, program):
    git("worktree", "add", home / "tree")
    git("config", "extensions.worktreeConfig", "true")
    git("-C", home / "tree", "config", "--worktree", "core.fsmonitor", program)
    assert attempt(bench, "git -C .. -C tree status").question
    assert "notes.txt" in attempt(bench, "git status").unasked


def test_a_submodule_of_a_submodule_counts_though_nothing_declares_it(bench, repo, home, program):
    inner = with_submodule(home) / "inner"
    git("clone", home / "origin", inner)
    git("-C", "lib", "add", "inner")
    git("-C", inner, "config", "core.fsmonitor", program)
    assert "core.fsmonitor" in attempt(bench, "git status").question


def test_a_git_file_is_followed(bench, repo, home, program):
    git("-C", home / "origin", "config", "core.fsmonitor", program)
    (repo / "sub").mkdir()
    (repo / "sub/.git").write_text(f"gitdir: {home}/origin/.git\n")
    assert "core.fsmonitor" in attempt(bench, "git -C sub status").question


def test_a_bare_repository_among_the_files_asks(bench, repo):
    git("init", "--bare", "docs")
    assert attempt(bench, "git -C docs/refs log").question


def test_a_repository_that_claims_another_folder_asks(bench, repo, home):
    git("config", "core.worktree", home)
    assert "core.worktree" in attempt(bench, "git diff").question


@pytest.mark.parametrize("folder", [".git/hooks", "own-hooks"])
def test_only_a_hook_that_a_read_sets_off_asks(bench, repo, program, folder):
    (repo / folder).mkdir(exist_ok=True)
    if folder == "own-hooks":
        git("config", "core.hooksPath", folder)
    (repo / folder / "pre-commit").symlink_to(program)
    assert attempt(bench, "git status").unasked
    (repo / folder / "post-index-change").symlink_to(program)
    assert "post-index-change" in attempt(bench, "git status").question


@pytest.mark.parametrize("file", [".gitattributes", ".git/info/attributes", "the index"])
def test_attributes_that_choose_one_of_the_users_programs_ask(bench, repo, program, file):
    git("config", "--global", "diff.doc.textconv", program)
    assert "+second" in attempt(bench, "git diff").unasked
    (repo / file.replace("the index", ".gitattributes")).write_text("*.txt diff=doc\n")
    if file == "the index":
        git("add", ".gitattributes")
        (repo / ".gitattributes").unlink()
    assert "diff=doc" in attempt(bench, "git diff").question


def test_the_users_own_settings_may_be_in_a_sensitive_folder(bench, repo, home):
    (home / ".ssh").mkdir()
    git("config", "-f", home / ".ssh/gitconfig", "status.short", "true")
    git("config", "--global", "include.path", "~/.ssh/gitconfig")
    assert attempt(bench, "git status").unasked == " M notes.txt"


def test_a_diff_of_a_tracked_secret_asks(bench, repo):
    (repo / ".env.example").write_text("changed\n")
    assert attempt(bench, "git diff").question
    assert ".env.example" in attempt(bench, "git diff --stat").unasked


def test_settings_that_git_cannot_read_ask_and_no_repository_does_not(bench, repo, home):
    assert "not a git repository" in attempt(bench, f"git -C {home} status").unasked
    (repo / ".git/config").write_text("[broken")
    assert attempt(bench, "git status").question


def test_auto_mode_asks_too_and_a_yes_runs_it(open_bench, repo, program, tmp_path):
    git("config", "core.fsmonitor", program)
    bench = open_bench(cmd_mode="auto")
    assert attempt(bench, "git status 2>&1").question
    assert attempt(bench, "git status", approve=True).result.ok
    (tmp_path / "ran").unlink()


def test_a_watch_ends_when_the_settings_come_to_name_a_program(bench, repo, program):
    assert bench.call("start_watch", command="git status", every=1, match="never").ok
    wait_until(lambda: len(bench.states("w1")) > 1)
    git("config", "core.fsmonitor", program)
    assert "core.fsmonitor" in bench.announcement().text
    assert bench.states("w1")[-1] == "failed"
    assert "core.fsmonitor" in bench.call("start_watch", command="git status", every=1).text
