"""Reads "tell me when the build ends" and its like, with no model."""

import re
import shutil
from typing import Any

from sonia_tui.config.languages import Language, language_data
from sonia_tui.tools.contract import ToolCall
from sonia_tui.tools.shell.watches.conditions import job_named, processes_called
from sonia_tui.tools.words import folded

_LONGEST_CHARACTERS = 300
_QUOTES = "\"'`“”"
_UNTIL = {
    "ends": "ends", "disappears": "ends", "starts": "starts", "appears": "starts",
    "changes": "changes",
}  # fmt: skip
_IS_A_PATH = re.compile(r"\S*(?:/\S*|\.[A-Za-z]\w{0,7})")
_IS_A_SCRIPT = re.compile(r"\S+\.(?:py|sh|js|ts|rb|pl)")

_Grammar = dict[str, Any]


def label_to_stop(words: str, language: Language) -> str | None:
    """What "stop watching" names, which may be nothing. None for other words."""
    grammar = language_data(language, "grammar/watches")
    found = _whole(grammar["stopping"], _tidied(words), grammar)
    return (found["label"] or "") if found else None


def wait_in(words: str, language: Language, runs_commands: bool) -> ToolCall | None:
    grammar, text = language_data(language, "grammar/watches"), _tidied(words)
    found = next(filter(None, (_whole(frame, text, grammar) for frame in grammar["frames"])), None)
    if not found:
        return None
    clause = text[slice(*found.span("clause"))] + (found.groupdict().get("rest") or "")
    if port := re.search(grammar["port"], folded(clause)):
        rest = f"{clause[: port.start()].strip()} {clause[port.end() :].strip()}".strip()
        verb = _split(rest, grammar)[1]
        return _call("port", re.sub(r"\D", "", port["number"]), verb) if verb or not rest else None
    subject, verb = _split(clause, grammar)
    if re.fullmatch(grammar["pronoun"], folded(subject)):
        return _call("process", "", verb) if verb == "ends" and runs_commands else None
    subject = _without(f"^(?:{grammar['article']})", subject)
    for word, mark in grammar["marks"].items():
        subject = re.sub(rf"(?i) {word} ", mark, subject)
    return _about(subject, verb, grammar)


def _about(subject: str, verb: str, grammar: _Grammar) -> ToolCall | None:
    as_file, as_process = (
        _without(f"^(?:{grammar[kind]}) | (?:{grammar[kind]})$", subject).strip(_QUOTES)
        for kind in ("file", "process")
    )
    is_path, is_script = _IS_A_PATH.fullmatch(as_file), _IS_A_SCRIPT.fullmatch(as_process)
    is_named = as_process != subject.strip(_QUOTES)
    if not is_named and (is_path or as_file != subject.strip(_QUOTES)):
        if verb != "ends" and not (verb == "starts" and is_script):
            return _call("file", as_file, verb) if is_path or " " not in as_file else None
        if not is_script:  # nothing shows that a file is finished
            return None
    if verb not in ("ends", "starts", "disappears") and not (is_named and not verb):
        return None
    # "The film" and "the pasta" end too.
    is_one_word = " " not in as_process and not as_process.isdecimal()
    is_meant = job_named(as_process) or is_script or (is_named and " " not in as_process)
    if is_meant or (is_one_word and (shutil.which(as_process) or processes_called(as_process))):
        return _call("process", as_process, verb)
    return None


def _split(clause: str, grammar: _Grammar) -> tuple[str, str]:
    """Its subject, and the kind of the longest verb at either end."""
    plain = folded(clause)
    finds = [
        (found, kind)
        for kind, verbs in grammar["verbs"].items()
        for form in (rf"(?:^|[ '’])(?:{verbs})$", rf"^(?:{verbs}) ")
        if (found := re.search(form, plain))
    ]
    if not finds:
        return clause, ""
    found, kind = max(finds, key=lambda each: (each[0].end(), len(each[0][0])))
    return (clause[: found.start()] + clause[found.end() :]).strip(), kind


def _call(kind: str, target: str, verb: str) -> ToolCall:
    until = {"until": _UNTIL[verb]} if verb else {}
    return ToolCall("start_waiting", {"kind": kind, "target": target, **until})


def _tidied(words: str) -> str:
    return " ".join(words.split()).rstrip(".!?") if len(words) <= _LONGEST_CHARACTERS else ""


def _whole(pattern: str, text: str, grammar: _Grammar) -> re.Match[str] | None:
    return re.fullmatch(f"{grammar['opener']}(?:{pattern}){grammar['closer']}", folded(text))


def _without(pattern: str, text: str) -> str:
    found = re.search(pattern, folded(text))
    return text[: found.start()] + text[found.end() :] if found else text
