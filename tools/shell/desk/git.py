"""What git says of the folder where she was started, read within the shell's walls."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from babel.dates import format_timedelta

from sonia_tui.config.languages import Language
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.contract import Arguments, ToolResult
from sonia_tui.tools.defining import brief
from sonia_tui.tools.provider.context import ProviderContext
from sonia_tui.tools.shell.clearance import cleared
from sonia_tui.tools.shell.desk.said import Said
from sonia_tui.tools.shell.desk.telling import Refusal, some_of, told
from sonia_tui.tools.shell.policy.classify import Risk
from sonia_tui.tools.shell.policy.repository import ONLY_READING, root_of
from sonia_tui.tools.shell.runner import run_shell
from sonia_tui.tools.words import words_of

_COMMITS_SEARCHED = 1_000
_COMMITS_SAID, _COMMITS_SHOWN = 5, 50
_CONFLICTS = ("DD", "AU", "UD", "UA", "DU", "AA", "UU")
_REFERENCES = {"stashes": "stash list --format=%gs", "remotes": "remote", "tags": "tag --list"}


@dataclass(frozen=True)
class _Commit:
    hash: str
    when: datetime
    author: str
    subject: str


class Git:
    def __init__(self, context: ProviderContext, language: Language) -> None:
        """Raises Refusal where there is no repository, or its settings could run a program."""
        self._context, self._language = context, language
        if not root_of(Path.cwd()):
            raise Refusal(language, "desk.no_repository")
        clearance = cleared("git status", context.settings)
        if clearance.risk is not Risk.READ_ONLY:
            cause = brief(clearance.findings.objection or ".git")
            raise Refusal(language, "desk.untrusted", cause=cause)
        self._walls = clearance.walls

    def branch(self, arguments: Arguments) -> ToolResult:
        current = self._run("branch --show-current")
        places = "refs/heads refs/remotes" if arguments.get("kind") else "refs/heads"
        names = self._run(f"for-each-ref --format=%(refname:short) {places}").splitlines()
        words = self._text("desk.on_branch" if current else "desk.detached", branch=current)
        if not arguments.get("all"):
            return told(words, "", self._language)
        others = [name for name in names if name != current]
        more = self._text("desk.other_branches", names=self._some(others)) if others else ""
        words = f"{words} {more or self._text('desk.no_other_branch')}"
        return told(words, "\n".join(names), self._language)

    def changes(self, arguments: Arguments) -> ToolResult:
        path, part = arguments.get("path"), arguments.get("part")
        status = self._run("status --porcelain --untracked-files=normal", path)
        parts = _by_state(status.splitlines())
        sentences = [
            self._text(f"desk.changes.{state}", names=self._some(names))
            for state, names in parts.items()
            if names and (not part or state in (part, "conflicted") or _goes_with(part, state))
        ]
        if not sentences:
            key = f"desk.no_changes.{part or ('file' if path else 'any')}"
            words = self._text(key, name=path)
            words = self._text("desk.of_file", name=path, words=words) if part and path else words
            return told(words, "", self._language)
        diff = self._diff(path, part) if path else ""
        if diff:
            body = re.sub(r"(?ms)^diff --git .*?(?=^@@|\Z)", "", diff)
            added, removed = (len(re.findall(rf"(?m)^\{mark}", body)) for mark in "+-")
            sentences.append(self._text("desk.diff", added=added, removed=removed))
        return told(" ".join(sentences), diff or status, self._language)

    def upstream(self, _: Arguments) -> ToolResult:
        heading = self._run("status --porcelain --branch --untracked-files=no").partition("\n")[0]
        if not (found := re.search(r"\.\.\.(\S+)", heading)) or heading.endswith("[gone]"):
            return told(self._text("desk.no_upstream"), "", self._language)
        counts = {"ahead": 0, "behind": 0, **dict(re.findall(r"(ahead|behind) (\d+)", heading))}
        return told(self._text("desk.upstream", name=found[1], **counts), "", self._language)

    def references(self, arguments: Arguments) -> ToolResult:
        kind = arguments["kind"]
        if not (names := self._run(_REFERENCES[kind]).splitlines()):
            return told(self._text(f"desk.no_references.{kind}"), "", self._language)
        words = self._text(f"desk.references.{kind}", names=self._some(names))
        return told(words, "\n".join(names), self._language)

    def commits(self, arguments: Arguments) -> ToolResult:
        said, path = Said(arguments.get("about", ""), self._language), arguments.get("path")
        if not self._run("rev-list --ignore-missing -n1 HEAD"):
            return told(self._text("desk.no_commits"), "", self._language)
        every = self._log(f"-n{_COMMITS_SEARCHED}", path)
        found, key = _fitting(every, said)
        if said.has("counting"):
            is_all = found is every
            count = self._run("rev-list --count HEAD", path) if is_all else len(found)
            key = "desk.commit_count" if is_all and not path else "desk.commit_count_fitting"
            return told(self._text(key, count=count), "", self._language)
        count = min(arguments.get("count", 1), _COMMITS_SHOWN)
        if said.has("first_commit") and found is every and not path:
            found, key = self._log("--max-parents=0", None)[-1:], "desk.first_commit"
        elif said.has("first_commit"):
            found, key = found[-1:], "desk.fitting_commits"
        elif found is every and path:
            key = "desk.file_commits"
        elif found is every and len(found[:count]) == 1:
            key = "desk.last_commit"
        if skipped := arguments.get("skipped"):
            found, key = found[skipped:], "desk.those_commits"
        if not (found := found[:count]):
            return told(self._text("desk.no_such_commit"), "", self._language)
        described = "; ".join(map(self._described, found[:_COMMITS_SAID]))
        if found[_COMMITS_SAID:]:
            described += f"; {self._text('desk.more', count=len(found) - _COMMITS_SAID)}"
        rows = (f"{x.hash} {x.when:%F %H:%M} {x.author}: {x.subject}" for x in found)
        words = self._text(key, commits=described, name=path)
        asked = Said(arguments.get("asked") or said.words, self._language)
        details = "" if found[1:] else self._details(found[0], asked)
        return told(f"{words} {details}", "\n".join(rows), self._language)

    def _details(self, commit: _Commit, said: Said) -> str:
        if said.has("commit_hash"):
            return self._text("desk.hash", hash=commit.hash)
        command = f"diff-tree --root -r --no-commit-id --name-only {commit.hash}"
        names = self._run(command).splitlines() if said.has("commit_files") else []
        return self._text("desk.touched", names=self._some(names)) if names else ""

    def _log(self, which: str, path: str | None) -> list[_Commit]:
        log = self._run(f"log --no-show-signature --format=%h%x09%at%x09%an%x09%s {which}", path)
        rows = (re.fullmatch(r"(\w+)\t(\d{1,10})\t(.*?)(?:\t(.*))?", x) for x in log.split("\n"))
        return [
            _Commit(row[1], datetime.fromtimestamp(int(row[2])), row[3], row[4] or "")
            for row in rows
            if row
        ]

    def _described(self, commit: _Commit) -> str:
        age = min(commit.when - datetime.now(), -timedelta(seconds=1))
        when = format_timedelta(age, add_direction=True, locale=self._language)
        subject, author = brief(commit.subject), brief(commit.author)
        return self._text("desk.commit", subject=subject, author=author, when=when)

    def _diff(self, path: str, part: str | None) -> str:
        """Empty where the shell would ask before showing it."""
        if cleared(shlex.join(["git", "diff", "--", path]), self._context.settings).risk:
            return ""
        whole = "HEAD" if self._run("rev-list --ignore-missing -n1 HEAD") else "--cached"
        which = {"staged": "--cached", "unstaged": ""}.get(part or "", whole)
        return self._run(f"diff --no-color --no-ext-diff --no-textconv {which}", path)

    def _run(self, command: str, path: str | None = None) -> str:
        variables = (f"{name}={value}" for name, value in ONLY_READING.items())
        git = ["git", "--literal-pathspecs", "-c", "core.quotePath=false", *command.split()]
        line = shlex.join(["env", *variables, *git, *(["--", path] if path else [])])
        settings, closing = self._context.settings, self._context.closing
        finished = run_shell(line, settings, closing, with_errors=False, walls=self._walls)
        if finished.ending != "exited" or finished.status:
            raise Refusal(self._language, "desk.git_failed", command=command.split()[0])
        return finished.output

    def _text(self, key: str, **fields: object) -> str:
        return tr_in(self._language, key, **fields)

    def _some(self, names: Sequence[str]) -> str:
        return some_of(names, self._language)


def _by_state(rows: Sequence[str]) -> dict[str, list[str]]:
    parts: dict[str, list[str]] = {"conflicted": [], "staged": [], "unstaged": [], "untracked": []}
    for state, name in ((row[:2], row[3:]) for row in rows if row[3:]):
        name = (name.rpartition(" -> ")[2] if {*state} & {*"RC"} else name).strip('"')
        if state == "??" or state in _CONFLICTS:
            parts["untracked" if state == "??" else "conflicted"].append(name)
            continue
        for part, mark in zip(("staged", "unstaged"), state, strict=True):
            parts[part] += [name] * (mark != " ")
    return parts


def _goes_with(part: str, state: str) -> bool:
    """A new file has not been staged either."""
    return (part, state) == ("unstaged", "untracked")


def _fitting(commits: list[_Commit], said: Said) -> tuple[list[_Commit], str]:
    """`commits` itself, unless the words name a day, an author or a subject."""
    found, words = commits, set(said.line.split())
    if day := said.first_of("today", "yesterday"):
        date = datetime.now().date() - timedelta(days=day == "yesterday")
        last = datetime.now().date() if said.has("since") else date
        found = [each for each in found if date <= each.when.date() <= last]
    telling = {word for word in words if Said(word, said.language).has("commit_word")}
    authors = telling & {word for each in commits for word in words_of(each.author)}
    if (authors or said.has("by_someone")) and not said.has("any_author"):
        found = [each for each in found if authors & {*words_of(each.author)}]
    if said.has("searching") and (stems := {word[:5] for word in telling - authors}):
        shared = [len(stems & {word[:5] for word in words_of(each.subject)}) for each in found]
        least = max([*shared, (len(stems) + 1) // 2])
        found = [each for each, count in zip(found, shared, strict=True) if count >= least]
    return found, "desk.last_commits" if found is commits else "desk.fitting_commits"
