"""Which of the desk's calls some words ask for, by their telling words."""

import re
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from sonia_tui.config.languages import LANGUAGES
from sonia_tui.tools.contract import ToolCall
from sonia_tui.tools.shell.desk.naming import Named, known_paths, named_in
from sonia_tui.tools.shell.desk.said import Said
from sonia_tui.tools.shell.policy.repository import root_of
from sonia_tui.tools.words import words_of

_SOME_COMMITS = 3
_SOME_LINES = 5
_MOST_BRANCHES = 500
_CUES_OF_A_NAME = (
    "asking", "reading", "listing", "dotted", "contents", "standard_file", "quoting", "some_lines",
)  # fmt: skip
_HINTS = {
    "hints_at_branch": "show_branch",
    "hints_at_changes": "show_changes",
    "hints_at_commits": "show_commits",
}
FILE_NAME = re.compile(r"[\w~./-]*\w\.[A-Za-z]\w{0,4}\b|(?<!\S)[~.]?/[\w./-]*\w|(?<!\S)\.\w+")


@dataclass(frozen=True)
class Wanted:
    call: ToolCall
    is_certain: bool  # else any other ability may have the words first


def wanted(said: Said, has_just_failed: bool) -> Wanted | None:
    if said.has("clipboard"):
        return None if _in_any_language(said, "elsewhere", "copying") else _sure("quote_clipboard")
    if _is_for_another(said):
        return None
    named = named_in(said) if said.has(*_CUES_OF_A_NAME) else None
    return (
        _of_a_failure(said, named, has_just_failed)
        or _less_remarks(said, _of_git(said, named))
        or (_of_a_name(said, named) if named else None)
        or _with_no_name(said)
        or _by_a_hint(said, has_just_failed)
    )


def call_of(tool: str, said: Said) -> ToolCall | None:
    """Of a tool that was chosen by meaning. It could not tell which file or which job is meant."""
    if _is_for_another(said) or asks_to_change_git(said):
        return None
    if named_in(said) or said.has("remote_job", "some_hash", "another_failure"):
        return None
    arguments = {"show_changes": _which_changes, "show_commits": _which_commits}.get(tool)
    return _sure(tool, **arguments(said)).call if arguments else ToolCall(tool, {})


def asks_to_change_git(said: Said) -> bool:
    return any(each.has("git_surgery") for each in said.clauses) and not said.has("elsewhere")


def asks_for_coding(said: Said, has_just_failed: bool) -> bool:
    if not any(each.has("coding") for each in said.clauses) or said.has("elsewhere"):
        return False
    named = named_in(said)
    is_of_the_failure = has_just_failed and said.has("pointer")
    return bool(is_of_the_failure or said.has("code") or (named and named.is_certain))


def _is_for_another(said: Said) -> bool:
    """Whether it asks for a deed, a lesson or another ability."""
    is_an_order = all(each.has("ordering") for each in said.clauses)
    return (
        _in_any_language(said, "elsewhere")
        or any(_in_any_language(each, "changing", "explaining") for each in said.clauses)
        or (is_an_order and not said.has("asking", "reading", "listing"))
    )


def _in_any_language(said: Said, *patterns: str) -> bool:
    """Italian has "push" and "branch" too, so it must not take what English refused."""
    return any(Said(said.words, language).has(*patterns) for language in LANGUAGES)


def _sure(tool: str, /, is_certain: bool = True, **arguments: object) -> Wanted:
    return Wanted(ToolCall(tool, {k: v for k, v in arguments.items() if v}), is_certain)


def _of_a_failure(said: Said, named: Named | None, has_just_failed: bool) -> Wanted | None:
    is_of_a_text = named and named.is_certain and not named.paths[0].endswith(".log")
    if named and named.is_certain and not is_of_a_text and said.has("failing"):
        return _sure("quote_error", path=named.paths[0])
    if is_of_a_text and (said.has("reading") or not has_just_failed):
        return None
    job = said.first_of("tests", "build")
    is_about_a_job = said.has("failing", "passing") and said.has("job") and said.has("asking")
    is_about_it = has_just_failed and said.has("it_failed") and not said.has("another_failure")
    if said.has("why_it_failed") or is_about_a_job or is_about_it:
        return None if said.has("remote_job") else _sure("quote_error", job=job)
    return _sure("quote_output") if said.has("printed") else None


def _of_git(said: Said, named: Named | None) -> Wanted | None:
    is_inside = root_of(Path.cwd()) is not None
    if not (is_inside or said.has("git")) or not said.has("asking", "listing", "terse"):
        return None
    if said.has("remote_job"):  # "is CI green on this branch?"
        return None
    path = named.paths[0] if named and named.is_certain else ""
    if named and path and said.has("quoting"):
        return None
    is_certain = said.has("git") or bool(path)
    is_of_a_file = named and path and not named.is_a_folder and said.has("altered")
    is_history = said.has("history") or (is_of_a_file and said.has("who_or_when"))
    if (is_of_a_file or said.has("changes")) and not is_history:
        is_certain = is_certain or said.has("own_changes")
        return _sure("show_changes", is_certain, **_which_changes(said), path=path)
    if said.has("syncing"):
        return _sure("show_upstream", is_certain)
    if kind := said.first_of("stashes", "remotes", "tags"):
        return _sure("show_references", is_certain, kind=kind)
    if said.has("some_hash"):
        return None
    if is_history or said.has("commits"):
        about = {"about": named.rest} if named and path else {}
        return _sure("show_commits", is_certain, **_which_commits(said) | about, path=path)
    if said.has("branch"):
        return _sure(
            "show_branch", is_certain, all=said.has("branches"), kind=said.first_of("remote")
        )
    return _sure("show_changes", False) if said.has("state") else None


def _less_remarks(said: Said, found: Wanted | None) -> Wanted | None:
    """In "I committed the readme, what branch am I on", only the question counts."""
    asked = [each for each in said.clauses if each.has("asking")]
    if not found or len(asked) != 1 or not said.clauses[1:] or asked[0].has("leaning"):
        return found
    own = _of_git(asked[0], named_in(asked[0]))
    return own if own and own.is_certain and own.call.name != found.call.name else found


def _which_changes(said: Said) -> dict[str, Any]:
    part = said.first_of("unstaged", "staged", "untracked")
    return {"part": "" if said.has("staged_or_not") else part}


def _which_commits(said: Said) -> dict[str, Any]:
    count = said.number("commit_count") or (1 if said.has("one_commit") else _SOME_COMMITS)
    return {"count": count, "about": said.line}


def _of_a_name(said: Said, named: Named) -> Wanted | None:
    rest, paths, is_certain = Said(named.rest, said.language), named.paths, named.is_certain
    if named.is_a_folder and (
        rest.has("listing", "contents") or (is_certain and rest.has("asking"))
    ):
        return _sure("show_folder", is_certain or said.has("files"), paths=paths)
    if named.is_a_folder:
        return None
    if is_certain and rest.has("locating"):
        return _sure("locate_file", paths=paths)
    if rest.has("line_count"):
        return _sure("quote_file", is_certain, paths=paths, is_counted=True)
    if rest.has("definitions"):
        return _sure("outline_file", is_certain, paths=paths)
    if lines := _lines(rest):
        return _sure("quote_file", is_certain, paths=paths, lines=lines)
    is_plain = not rest.value("other_word")
    is_to_read = rest.has("reading") and is_certain and not rest.has("inquiring")
    if is_to_read or (is_plain and rest.has("reading", "contents")):
        return _sure("quote_file", is_certain, paths=paths)
    if is_certain and rest.has("asking", "quoting") and not is_plain:
        return _sure("ask_file", paths=paths, question=rest.line)
    return _sure("quote_file", paths=paths) if is_certain and rest.has("asking") else None


def _lines(said: Said) -> list[int]:
    """The first and the last, from 1. Those below zero count from the end."""
    if first := said.number("from_line"):
        return [first, said.number("to_line") or first]
    count = said.number("lines_count") or (1 if said.has("one_line") else _SOME_LINES)
    return [1, count] if said.has("first_lines") else [-count, -1] if said.has("last_lines") else []


def _with_no_name(said: Said) -> Wanted | None:
    if said.has("this_place"):
        return _sure("show_place")
    written = FILE_NAME.search(said.words)
    parts = said.value("spoken_file").split()  # "dot env" has no name before its dot
    spoken = f"{''.join(parts[:-2])}.{parts[-1]}" if parts else ""
    name = (written[0] if written else spoken) or said.value("standard_file")
    if name and said.has("reading", "quoting", "contents", "existing") and not said.has("address"):
        return _sure("quote_file", paths=[name])
    if name := said.value("some_folder"):
        at_home = (f"~/{x}" for x in (name, name.title()) if (Path.home() / x).is_dir())
        paths = [next(at_home, name)]
        return _sure("show_folder", False, paths=paths) if said.has("contents") else None
    if said.has("this_folder"):
        return _sure("show_folder", paths=["."])
    if said.has("asking") and said.has("project") and (texts := _project_texts(said)):
        if said.has("purpose"):
            return _sure("quote_file", False, paths=texts[:1], is_unnamed=True)
        return _sure("ask_file", False, paths=texts, question=said.line, is_unnamed=True)
    return None


def _by_a_hint(said: Said, has_just_failed: bool) -> Wanted | None:
    """One telling word will do, for words that would otherwise be declined or left to a model."""
    root, is_asked = root_of(Path.cwd()), said.has("asking", "listing") or "?" in said.words
    if has_just_failed and is_asked and said.has("hints_at_failure"):
        return None if said.has("another_failure") else _sure("quote_error", False)
    if root and is_asked and (hint := said.first_of(*_HINTS)):
        count = _SOME_COMMITS if _HINTS[hint] == "show_commits" else 0
        return _sure(_HINTS[hint], False, count=count)
    if root and is_asked and _names_a_branch(said, root):
        return _sure("show_branch", False)
    if root and said.has("of_software") and (texts := _project_texts(said)):
        is_named = root.name.lower() in said.line.split() or said.has("written_here")
        if is_named or (is_asked and said.has("ours")):
            return _sure("ask_file", False, paths=texts, question=said.line, is_unnamed=True)
    return None


def _names_a_branch(said: Said, root: Path) -> bool:
    heads, after = root / ".git/refs/heads", said.value("being_on").split()
    found = islice(heads.rglob("*"), _MOST_BRANCHES if after else 0)
    names = (words_of(str(each.relative_to(heads))) for each in found)
    return any(name and list(name) == after[: len(name)] for name in names)


def _project_texts(said: Said) -> list[str]:
    """Those that may answer, the README first."""
    if said.has("live"):
        return []
    manual = re.compile(r"(?i)(readme|install|contributing|licen[cs]e)(\.\w+)?|docs?/[^/]+\.md")
    texts = sorted(filter(manual.fullmatch, known_paths()), key=lambda x: "readme" not in x.lower())
    return texts[:12] if texts and "readme" in texts[0].lower() else []
