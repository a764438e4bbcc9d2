"""Finds the failure that a result reports in its body, as many servers leave the flag unset."""

import json
import re
from collections.abc import Sequence
from typing import Any

from sonia_tui.tools.mcp.wording import as_words, wording

_DEEPEST = 8
_LINE_CHARACTERS = 400
_WRAPPERS = "result results response responses body data output meta status".split()
_MESSAGES = ("message", "msg", "errormessage", "errordescription", "detail", "reason", "text")
_ERRORS = "error errors err errormessage errormsg errorcode exception iserror".split()
_VERDICTS = ("ok", "success", "succeeded", "successful", "issuccess")
_STATUSES = ("status", "statuscode", "httpstatus", "httpcode", "state", "outcome", "result")
_EXITS = ("exitcode", "returncode", "exitstatus")
_IDENTITIES = ("id", "name", "title", "number", "sha", "uuid", "jobid", "runid", "job", "timestamp")
_NOTHING = (None, False, 0, "", "0", "false", "none", "null", "ok", "success", "no error")
_QUOTED = re.compile(r"\"[^\"]*\"|“[^“”]*”|«[^«»]*»|`[^`]*`|(?<!\w)'[^']*'(?!\w)")
_LEAD = re.compile(r"\W*(?:(?:mcp|tool|api|server) |[\w.-]{1,30}: \W*)?", re.I)
_ERROR_LINE = re.compile(r"(?:remote: )?(?:fatal|error|errore|\w+error):|exit code:? [1-9]", re.I)
_LOGGED = re.compile(r"\W?(?:\d{4}-\d\d-\d\d|\d\d:\d\d|\w{3} +\d+ \d\d:)")
_TRACEBACK = "Traceback (most recent call last)"


def decoded(text: str) -> Any:
    """The object or list that the text is, or else the text."""
    try:
        return json.loads(text) if text.lstrip().startswith(("{", "[")) else text
    except (ValueError, RecursionError):
        return text


def failure_in(body: Any, reads: bool, sent: Sequence[str] = (), depth: int = 0) -> str | None:
    """The server's reason, which may be empty, or None if there is no failure.

    What a read finds may itself tell of failures, and a write may echo the texts it was `sent`.
    """
    body = decoded(body) if isinstance(body, str) else body
    if isinstance(body, str):
        return _in_text(body.strip(), reads, sent)
    if depth > _DEEPEST:
        return None
    inner = []
    if isinstance(body, list) and (not reads or len(body) == 1):
        inner = [each for each in body if isinstance(each, dict) or not reads]
    elif isinstance(body, dict):
        fields = _fields(body)
        is_record = "jsonrpc" not in fields and any(key in fields for key in _IDENTITIES)
        if is_record and reads:
            return None
        if _says_failed(fields, is_record):
            return reason_in(body)
        inner = [fields[key] for key in _WRAPPERS if key in fields]
        if is_record:  # its texts are its own content
            inner = [each for each in inner if isinstance(each, dict)]
        elif not any(fields.get(key) is True for key in _VERDICTS):
            inner += [fields[key] for key in (*_MESSAGES, "content") if key in fields and not reads]
            inner += [fields.get("message"), fields.get("detail")] if reads else []
    reasons = (failure_in(each, reads, sent, depth + 1) for each in inner)
    return next((reason for reason in reasons if reason is not None), None)


def states_success(text: str) -> bool:
    """Whether a result in which no failure was found says, in so many words, that it worked."""
    body = decoded(text)
    if isinstance(body, dict):
        fields = _fields(body)
        told = " ".join(str(fields[key]) for key in (*_MESSAGES, *_STATUSES) if key in fields)
        has_verdict = any(fields.get(key) is True for key in _VERDICTS)
    else:
        told, has_verdict = text, False
    told = _own_words(told[: 10 * _LINE_CHARACTERS], ())
    if wording("doubt").search(told) or wording("unmade").search(told):
        return False
    return has_verdict or bool(wording("success").search(told.partition("\n")[0]))


def reason_in(body: Any, depth: int = 0) -> str:
    """For a result that is known to have failed."""
    body = decoded(body) if isinstance(body, str) else body
    if isinstance(body, str):
        lines = [line for line in body.strip().splitlines() if line.strip()] or [""]
        if _TRACEBACK in body:
            return lines[-1]
        return " ".join(lines[:2]) if lines[0].endswith(":") else lines[0]
    if isinstance(body, dict):
        fields = _fields(body)
        keys = (*_MESSAGES, *_ERRORS, "stderr", *_WRAPPERS, *_STATUSES, "code")
        body = [fields[key] for key in keys if key in fields]
    if isinstance(body, list) and depth <= _DEEPEST:
        return next(filter(None, (reason_in(each, depth + 1) for each in body)), "")
    return str(body) if type(body) is int else ""


def _fields(body: dict[str, Any]) -> dict[str, Any]:
    return {str(key).lower().replace("_", ""): value for key, value in body.items()}


def _says_failed(fields: dict[str, Any], is_record: bool) -> bool:
    statuses = _STATUSES if is_record else (*_STATUSES, "code", "type")
    return (
        any(str(fields.get(key)).lower() in ("false", "0") for key in _VERDICTS)
        or any(_is_something(fields.get(key)) for key in (*_ERRORS, *_EXITS, "failed", "failures"))
        or any(_is_bad_status(key, fields.get(key)) for key in statuses)
    )


def _is_something(value: Any) -> bool:
    if isinstance(value, dict | list):
        members = value.values() if isinstance(value, dict) else value
        return any(each and str(each).lower() not in _NOTHING for each in members)
    return (value.strip().lower() if isinstance(value, str) else value) not in _NOTHING


def _is_bad_status(key: str, value: Any) -> bool:
    if not isinstance(value, int | str) or len(text := str(value)) > 40:
        return False
    if re.match(r"[45]\d\d\b|-32\d{3}$", text):
        return key not in ("result", "state")  # a sum can come to 404
    words = as_words(text)
    return bool(wording("failed").fullmatch(words) or wording("trouble").fullmatch(words))


def _in_text(text: str, reads: bool, sent: Sequence[str]) -> str | None:
    if text.startswith(_TRACEBACK) or (not reads and f"\n{_TRACEBACK}" in text):
        return reason_in(text)
    lines = [line[:_LINE_CHARACTERS] for line in text.splitlines() if line[:1].strip()]
    if not lines or (reads and (len(lines) > 2 or _LOGGED.match(text))):
        return None
    line = _own_words(lines[0], sent)
    lead = _LEAD.match(line)
    starts = {len(line) - len(re.sub(r"^\W+", "", line)), lead.end() if lead and not reads else 0}
    trouble = [wording("trouble").search(line), None if reads else wording("unmade").search(line)]
    trouble += [wording("opening").match(line, start) for start in starts]
    success = wording("success").search(line)
    for found in filter(None, trouble):
        is_detail = success and success.end() <= found.start()
        if not is_detail or wording("despite").search(line, 0, found.start()):
            return None if reads and len(lines) > 1 and found.start() > 20 else reason_in(text)
    if reads or success:
        return None
    return next((each for each in lines[1:] if _ERROR_LINE.match(_own_words(each, sent))), None)


def _own_words(line: str, sent: Sequence[str]) -> str:
    for text in sent:
        if text != line and (" " in text or wording("unmade").search(text)):
            line = line.replace(text, "x")
    return wording("harmless").sub("x", _QUOTED.sub("x", line.replace("’", "'")))
