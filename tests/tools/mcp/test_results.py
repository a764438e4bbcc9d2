"""How a result is judged and said. The cases are model-written."""

import re
import time
from dataclasses import replace

import pytest

from sonia_tui.tools.claims.guard import ClaimGuard
from sonia_tui.tools.contract import Deed, ToolSpec
from sonia_tui.tools.mcp.outcomes import read_result, write_result
from sonia_tui.tools.mcp.picking import answering_part
from sonia_tui.tools.mcp.replies import reply_of
from sonia_tui.tools.mcp.wording import only_reads

FAILURES = [
    ("Failed: disk full", "disk full"),
    ("Permission denied", "Permission denied"),
    ("❌ Error creating page: no parent", "no parent"),
    ("fatal: not a git repository", "not a git"),
    ("Could not reach the hub", "reach the hub"),
    ("Channel 'general' not found", "not found"),
    ("403 Forbidden", "Forbidden"),
    ("Rate limit exceeded, try later", "Rate limit"),
    ("Traceback (most recent call last):\n  File x\nKeyError: 'due'", "KeyError"),
    ("Impossibile salvare la nota", "Impossibile"),
    ("Accesso negato", "negato"),
    ('{"data": null, "errors": [{"message": "Bad title"}]}', "Bad title"),
    ('{"status": 403}', "403"),
    ('{"statusCode": "500", "body": "Broken"}', "Broken"),
    ('{"response": {"code": 404, "message": "Gone"}}', "Gone"),
    ('{"code": "PERMISSION_DENIED"}', "DENIED"),
    ('{"result": "Error: locked"}', "locked"),
    ('{"message": "Not Found"}', "Not Found"),
    ('{"exit_code": 1, "stderr": "no remote"}', "no remote"),
]
ONLY_AFTER_A_CHANGE = [
    "Saved locally, but failed to sync",
    "A branch named 'x' already exists",
    "The message was not sent",
    "The message wasn't sent",
    "To origin\n ! main -> main\nerror: failed to push some refs",
    "Invio non riuscito",
    '{"id": 7, "status": "failed"}',
    '[{"ok": true}, {"ok": false}]',
]
SUCCESSES = [
    "",
    "Finished with 0 errors",
    "Errors: 0",
    "12 passed, 0 failed",
    "No errors found",
    "Created issue #4: Failed: login",
    'Issue "Page not found" is now number 4',
    "Error handling guide updated",
    "Nota creata senza errori",
    '{"errors": [], "error": null, "status": 200}',
    '{"error": {"code": 0, "message": ""}}',
    '{"number": 4, "title": "Failed: login", "body": "Error: 500"}',
    '{"result": 404}',
]
FINDINGS = [
    "starting\nError: no disk\nretrying",
    "Error: one\nError: two\nError: three",
    "2026-01-02 10:00 open: Permission denied",
    "Build 42 failed",
    '{"id": 7, "status": "failed", "error": "tests broke"}',
    '{"runs": [{"status": "failed"}]}',
]


@pytest.mark.parametrize(("text", "reason"), FAILURES)
def test_a_failure_is_said_with_its_reason(text, reason):
    write = write_result(reply_of(False, [text], None), "send", "hub", "en")
    read = read_result(reply_of(False, [text], None, reads=True), "hub", "en")
    for result in (write, read):
        assert not result.ok and result.spoken.startswith("I could not") and reason in result.spoken


@pytest.mark.parametrize("text", ONLY_AFTER_A_CHANGE)
def test_a_change_that_was_not_made_failed(text):
    assert not reply_of(False, [text], None).ok


@pytest.mark.parametrize("text", SUCCESSES)
def test_a_mention_of_failure_is_none(text):
    assert reply_of(False, [text], None).ok and reply_of(False, [text], None, reads=True).ok


@pytest.mark.parametrize("text", FINDINGS)
def test_a_read_may_find_failures(text):
    assert reply_of(False, [text], None, reads=True).ok


@pytest.mark.parametrize(
    ("text", "is_stated"),
    [
        ("Recipient mailbox is full; message was left undelivered", False),
        ("The printer is out of paper", False),
        ("Casella piena: il messaggio è tornato indietro", False),
        ("Saved to the outbox until the network is back", False),
        ("0 messages sent", False),
        ("Message sent to Anna", True),
        ("Nota creata senza errori", True),
    ],
)
@pytest.mark.parametrize("language", ["en", "it"])
def test_a_change_is_quoted_and_only_a_stated_success_backs_a_later_claim(
    text, is_stated, language
):
    result = write_result(reply_of(False, [text], None), "send message", "hub", language)
    before, quote = result.spoken.split("“")
    assert quote == f"{text}.”" and not re.search("Done|succe|Fatto|riuscit", before)
    for reply in ("Yes, I sent it. ", "Yes, the message went through. "):
        guard = ClaimGuard("Did you send it?", [], [Deed("send_message", result.text, True)])
        guard.push(reply)
        assert guard.caught != is_stated


def test_a_change_with_an_empty_answer_is_not_called_done():
    result = write_result(reply_of(False, [], None), "send message", "hub", "en")
    assert "did not say how it went" in result.spoken


def test_an_echo_of_an_argument_is_no_failure():
    assert reply_of(False, ["#4 Failed: login"], None, sent=["Failed: login"]).ok


@pytest.mark.parametrize(
    ("text", "spoken"),
    [
        ("On branch main\n  (use git add)\nclean", "On branch main; clean."),
        ('{"id": 1, "dayOfWeek": "Monday", "is_dst": false}', "day of week: Monday, is dst: no."),
        ('{"name": "a"}\n{"name": "b"}', "name: a, name: b."),
        (
            'Found 1 issue.\n{"issues": [{"id": 4, "title": "Leak"}]}',
            "Found 1 issue. issues: title: Leak.",
        ),
        ('Rooms:\n[\n  "hall"\n]\nplan: file.txt', "Rooms: hall, plan: file.txt."),
        ("[1] See below", "[1] See below."),
        ("Staged changes:\n", "I found nothing under “Staged changes”."),
        ('{"ok": true, "items": []}', "I found nothing."),
        (" ", "I found nothing."),
        ("word " * 999, "word " * 59 + "word…"),
    ],
)
def test_a_read_says_what_it_found_even_after_approval(text, spoken):
    reply = replace(reply_of(False, [text], None, reads=True), reads=True)
    assert read_result(reply, "hub", "en").spoken == spoken
    assert write_result(reply, "send", "hub", "en").spoken == spoken


STATUS = "On branch main\nChanges to commit:\n  new: a.txt\nUntracked files:\n  b.txt"
LOG = "Author: Ada\nMessage: Sow\n\nAuthor: Bo\nMessage: Reap"


@pytest.mark.parametrize(
    ("words", "text", "part"),
    [
        ("which branch is it", STATUS, "On branch main"),
        ("are there untracked files", STATUS, "Untracked files:\n  b.txt"),
        ("what is the status", STATUS, STATUS),
        ("show the branch and so on", STATUS, STATUS),
        ("who is the author", LOG, LOG),
        ("what branch am I on", "  garden\n* main", "main"),
        ("which branches are there", "  garden\n* main", "  garden\n* main"),
        ("what is the humidity", '{"wind": 3, "humidity": 60}', '{"humidity": 60}'),
    ],
)
def test_a_question_gets_the_part_that_answers_it(words, text, part):
    assert answering_part(text, ToolSpec("get_status", "", {}), words, "en") == part


def test_a_name_tells_a_read():
    reads = "git_status get_current_time readFile list_pull_requests get_commit git_diff_staged"
    writes = "git_commit mark_read list_add get_or_create_user set_status check_out log_in"
    assert list(filter(only_reads, f"{reads} {writes}".split())) == reads.split()


@pytest.mark.parametrize("unit", ["a", " ", "\n", "[", "'", "no ", '{"result":', "error\n"])
def test_a_long_result_is_read_quickly(unit):
    began = time.process_time()
    for reads in (False, True):
        read_result(reply_of(False, [unit * 100_000], None, reads), "hub", "en")
    assert time.process_time() - began < 4
