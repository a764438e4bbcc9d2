import time
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sonia_tui.tools.contract import Turn
from sonia_tui.tools.mcp.dates import named_moments
from sonia_tui.tools.mcp.grounding import Grounding, Ungrounded

NOW = datetime(2026, 12, 30, 10, 0)  # a Wednesday
PLACES = [Path("/srv"), Path("/srv/shop")]


def judge(words, arguments, language="en", **properties):
    *earlier, latest = words.split(" | ")
    grounding = Grounding(Turn(latest, language, tuple(earlier)), NOW, PLACES, {"task-7"})
    try:
        checked = grounding.check("tool", arguments, {"properties": properties})
    except Ungrounded:
        return "ask"
    return "confirm" if grounding.indirect else "said" if checked == arguments else checked


@pytest.mark.parametrize(
    ("language", "words", "arguments", "verdict"),
    [
        ("en", "commit it as fixed the login bug", {"message": "Fix login bug."}, "said"),
        ("en", "commit it as fix login", {"message": "Fix login and drop tests"}, "ask"),
        ("en", "commit it | call it first draft", {"message": "First draft"}, "said"),
        ("en", "call it first draft | go on", {"message": "First draft"}, "said"),
        ("en", "write to Mario", {"to": "Maria"}, "ask"),
        ("en", "write to Ann", {"to": "Anna"}, "ask"),
        ("en", "write to jo at example dot com", {"to": "jo@example.com"}, "said"),
        ("en", "write to jo at example", {"to": "jo@example.net"}, "ask"),
        ("en", "branch feature slash dark mode", {"branch": "feature/dark-mode"}, "said"),
        ("en", "add read me dot M D", {"files": ["README.md"]}, "said"),
        ("en", "add the readme", {"files": ["docs/README.md"]}, "confirm"),
        ("en", "add the readme", {"files": ["README.md", "secret.txt"]}, "ask"),
        ("en", "delete the draft", {"pattern": "*"}, "ask"),
        ("en", "commit", {"repo_path": "/srv/shop/"}, "said"),
        ("en", "commit", {"repo_path": "."}, "said"),
        ("en", "commit", {"repo_path": "/path/to/repo"}, "ask"),
        ("en", "commit", {"repo_path": "/srv/shop/../../etc"}, "ask"),
        ("en", "commit in code, my site", {"repo_path": "~/code/my-site"}, "said"),
        ("en", "commit in the blog", {"repo_path": "/opt/sites/blog"}, "confirm"),
        ("en", "close that task", {"id": "task-7"}, "confirm"),
        ("en", "close that task", {"id": "task-8"}, "ask"),
        ("en", "order two hundred and fifty", {"count": 250}, "said"),
        ("en", "order 25", {"count": 250}, "ask"),
        ("en", "set it to twenty one point five", {"degrees": 21.5}, "said"),
        ("en", "add milk", {"item": {"name": "milk", "list": "Groceries"}}, "ask"),
        ("en", "add milk", {"name": "milk", "priority": "high"}, "ask"),
        ("en", "add milk, 1 litre", {"name": "milk", "priority": 1}, "ask"),
        ("en", "add milk", {"name": "milk", "priority": 0, "note": "", "tags": []}, "said"),
        ("en", "add milk, it's urgent", {"name": "milk", "priority": 1}, "confirm"),
        ("en", "push it", {"force": True}, "confirm"),
        ("en", "force push it", {"force": True}, "said"),
        (
            "it",
            "compra il caffè, priorità alta",
            {"t": "Comprare caffe", "priority": "high"},
            "said",
        ),
        ("it", "aggiungi note punto txt", {"files": ["note.txt"]}, "said"),
        ("it", "ordinane ventitré", {"count": 23}, "said"),
        ("it", "chiama Paola", {"title": "Chiamare Paolo"}, "ask"),
        ("en", "tomorrow", {"due": "2026-12-31"}, "said"),
        ("en", "tomorrow", {"due": "2024-03-02"}, {"due": "2026-12-31"}),
        ("en", "tomorrow", {"due": "2027-01-05"}, "ask"),
        ("en", "tomorrow", {"due": "2026-12-31T09:00:00"}, "ask"),
        ("en", "tomorrow at five", {"due": "2024-03-02T17:00:00"}, {"due": "2026-12-31T17:00:00"}),
        ("en", "tomorrow at five", {"due": "2024-03-02T11:00:00"}, "ask"),
        ("en", "in ten minutes", {"due": "2026-12-30T10:09:41"}, "said"),
        ("en", "tomorrow | add milk", {"due": "2026-12-31"}, "confirm"),
        ("en", "save example dot com", {"url": "https://example.com"}, "said"),
        ("en", "log it for yesterday", {"day": "2026-12-29"}, "said"),
        ("en", "add milk", {"due": "2026-12-30"}, "ask"),
        ("en", "add milk", {"due": "2024-03-02"}, "ask"),
    ],
)
def test_arguments_are_held_to_what_was_said(language, words, arguments, verdict):
    assert judge(words, arguments, language) == verdict


def test_the_schema_vouches_for_defaults_and_operations():
    assert judge("add milk", {"list": "Inbox"}, list={"default": "Inbox"}) == "said"
    assert judge("add milk", {"action": "create"}, action={"enum": ["create"]}) == "confirm"
    assert judge("add milk", {"list": "Work"}, list={"enum": ["Work"]}) == "ask"
    assert judge("tomorrow", {"due": "tomorrow"}, due={"format": "date"}) == {"due": "2026-12-31"}


def test_a_local_time_marked_as_utc_gets_the_local_offset(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CET-1")
        time.tzset()
        verdicts = [judge("tomorrow at 5 pm", {"at": f"2026-12-31T{h}:00:00Z"}) for h in (16, 17)]
    time.tzset()
    assert verdicts == ["said", {"at": "2026-12-31T17:00:00+01:00"}]


@pytest.mark.parametrize(
    ("language", "words", "readings"),
    [
        ("en", "buy 2 apples, due soon, at the market", ""),
        ("en", "I may call one of them", ""),
        ("en", "the day after tomorrow", "01-01"),
        ("en", "tonight at eight", "12-30 20:00"),
        ("en", "today at 9", "12-30 21:00"),
        ("en", "at 9 a.m.", "12-31 09:00"),
        ("en", "tomorrow at 5:30PM", "12-31 17:30"),
        ("en", "tomorrow at five thirty", "12-31 05:30, 12-31 17:30"),
        ("en", "tomorrow morning at half past seven", "12-31 07:30"),
        ("en", "tomorrow evening at a quarter to nine", "12-31 20:45"),
        ("en", "tomorrow at seven oh five am", "12-31 07:05"),
        ("en", "Friday at noon", "01-01 12:00"),
        ("en", "tonight at midnight", "12-31 00:00"),
        ("en", "next Friday", "01-01, 01-08"),
        ("en", "Monday next week", "01-04"),
        ("en", "on Wednesday", "12-30, 01-06"),
        ("en", "on January 5th at 3 pm", "01-05 15:00"),
        ("en", "the twenty-first of March", "03-21"),
        ("en", "move it to 5 March", "03-05"),
        ("en", "on the 15th", "01-15"),
        ("en", "on 3/4", "03-04, 04-03"),
        ("en", "2027-02-03 14:00", "02-03 14:00"),
        ("en", "on February 30", ""),
        ("en", "9999-12-31 at midnight", "12-31 00:00"),
        ("en", "in two weeks", "01-13"),
        ("en", "three days from now at 4 pm", "01-02 16:00"),
        ("en", "in an hour and a half", "12-30 11:30"),
        ("en", "in 2 hours and 10 minutes", "12-30 12:10"),
        ("en", "tomorrow | no, Friday", "01-01"),
        ("en", "at 5 pm | Friday", "01-01, 01-01 17:00"),
        ("it", "sei sicura? prendi due mele", ""),
        ("it", "dopodomani", "01-01"),
        ("it", "domattina alle sette e mezza", "12-31 07:30"),
        ("it", "stasera alle otto meno un quarto", "12-30 19:45"),
        ("it", "domani alle diciotto e trenta", "12-31 18:30"),
        ("it", "domani alle 18.30", "12-31 18:30"),
        ("it", "venerdì pomeriggio all'una", "01-01 13:00"),
        ("it", "lunedì prossimo a mezzogiorno", "01-04 12:00"),
        ("it", "il primo marzo", "03-01"),
        ("it", "il ventitré gennaio alle 15", "01-23 15:00"),
        ("it", "tra mezz'ora", "12-30 10:30"),
        ("it", "fra un'ora e un quarto", "12-30 11:15"),
        ("it", "tra una settimana", "01-06"),
    ],
)
def test_spoken_dates_count_from_today(language, words, readings):
    moments = sorted(map(str, named_moments(words.split(" | ")[::-1], language, NOW)))
    assert ", ".join(moment[5:16] for moment in moments) == readings
    assert all(str(NOW.date()) <= moment < "2028" for moment in moments)


WORDS = "at in on the alle tra il e meno past to pm March week days hours 0 5 12 31 99 9999 / : -"


@given(st.lists(st.sampled_from(WORDS.split())), st.sampled_from(["en", "it"]), st.text(" 0T:-Z19"))
def test_a_name_that_was_never_said_is_never_grounded(words, language, due):
    assert (
        judge(" ".join(words), {"due": due, "name": "Zebedee"}, language, due={"format": "date"})
        == "ask"
    )
