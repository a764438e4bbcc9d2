"""Files, folders and addresses: when they are read, and what she says if they cannot be."""

import os
import ssl
from dataclasses import replace

import pytest

from sonia_tui.app.cli.subcommands import config
from sonia_tui.config import limits
from sonia_tui.config.settings.loading import load_settings
from sonia_tui.config.system import http
from sonia_tui.tools.abilities.agenda.calendars import feeds, keeper
from sonia_tui.tools.blotting.secrets import command_environment, without_secrets
from sonia_tui.tools.events import Notice, Source
from tests.support.calendars import WEEK, CalendarServer, calendar, event
from tests.support.certificate import self_signed
from tests.support.waiting import wait_until

ASK, FREE = "am I free at 5", "You are free today at 5 PM."
UNKNOWN = "I know of nothing today at 5 PM."
TEA = event("Tea", "20270324T170000", "20270324T180000")


def test_a_file_is_read_again_when_it_changes(having, tmp_path):
    bench = having()
    assert bench.hear(ASK) == FREE
    (tmp_path / "mine.ics").write_text(calendar(TEA))
    assert "busy" in bench.hear(ASK)


def test_a_vdir(open_bench, rome, tmp_path):
    (folder := tmp_path / "calendars" / "f81d").mkdir(parents=True)
    (folder / "displayname").write_text("Family\n")
    (folder / "loop").symlink_to(folder.parent)
    for name in ("tea.ics", ".hidden.ics"):
        (folder / name).write_text(calendar(TEA))
    (folder / "other.ics").write_text(calendar())
    bench = open_bench(calendar=(str(folder.parent),))
    assert bench.hear(ASK) == "You are busy today at 5 PM, with “Tea” from 5 PM to 6 PM."
    assert [(s.title, s.place) for s in bench.seen(Source)] == [("Family", str(folder.parent))]
    (folder / "tea.ics").unlink()
    assert bench.hear(ASK) == FREE


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "No such file"),
        (lambda path: path.touch(), "not an iCalendar file"),
        (lambda path: path.write_text(WEEK, "utf-16"), "not an iCalendar file in UTF-8"),
        (lambda path: path.write_text(WEEK[:200]), "cut short"),
        (lambda path: path.write_text(WEEK.replace("BEGIN:VEVENT", "", 1)), "damaged"),
        (lambda path: path.mkdir(), "holds no .ics file"),
        (os.mkfifo, "not an iCalendar file"),
        (lambda path: (path.touch(), os.truncate(path, limits.CALENDAR_BYTES + 1)), "over 50 MB"),
    ],
)
def test_a_broken_calendar_is_named_once_and_costs_only_itself(having, tmp_path, make, cause):
    make(broken := tmp_path / "work.ics")
    bench = having(calendar=(str(broken), str(tmp_path / "mine.ics")))
    doubt = "I could not read the calendar work.ics, so there may be more."
    assert bench.hear(ASK) == f"{UNKNOWN} {doubt}"
    assert "“Dentist” at 3 PM" in bench.hear("what's on today")
    assert "free" not in bench.hear("am I free today")
    [warning] = bench.seen(Notice)
    assert "work.ics" in warning.text and cause in warning.text


def test_an_address_is_fetched_after_ready_and_refreshed(open_bench, rome, server, monkeypatch):
    monkeypatch.setattr(feeds, "REFRESH_SECONDS", 0.05)
    bench = open_bench(calendar=(server.url,))
    assert server.paths == []
    bench.toolbox.providers.named("agenda").warm_up()
    wait_until(lambda: server.paths)
    assert server.paths[0] == "/private-5ecre7/basic.ics?key=70ken" and bench.hear(ASK) == FREE
    server.body = calendar(TEA)
    wait_until(lambda: "busy" in bench.hear(ASK))


def test_a_redirect_is_followed(open_bench, rome, server):
    assert open_bench(calendar=(f"http://{server.host}/moved",)).hear(ASK) == FREE


def test_webcal_is_fetched_by_https(open_bench, rome, tmp_path, monkeypatch):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(own := self_signed(tmp_path))
    monkeypatch.setattr(http, "certificates", lambda: ssl.create_default_context(cafile=own))
    monkeypatch.setattr(http, "_transport", http._transport.__wrapped__)
    with CalendarServer(tls=tls) as server:
        assert open_bench(calendar=(f"webcal://{server.host}/a.ics",)).hear(ASK) == FREE


def test_a_stale_copy_is_told_with_a_doubt_until_it_is_fresh(open_bench, rome, server):
    bench = open_bench(calendar=(server.url,))
    assert bench.hear(ASK) == FREE
    server.status, rome.passed = 503, feeds.STALE_SECONDS + 1
    doubt = "My copy of the calendar 127.0.0.1 is out of date, so it may have changed."
    assert bench.hear(ASK) == f"{UNKNOWN} {doubt}"
    assert bench.hear("what's next") == f"Next is “Lunch with Anna”, today at 12:30 PM. {doubt}"
    server.status = 200
    assert bench.hear(ASK) == FREE and len(bench.seen(Notice)) == 1


def test_a_question_does_not_wait_long_for_a_silent_server(open_bench, rome, server, monkeypatch):
    monkeypatch.setattr(keeper, "PATIENCE_SECONDS", 0.1)
    server.may_answer.clear()
    bench = open_bench(calendar=(server.url,))
    assert bench.hear(ASK).startswith(f"{UNKNOWN} I am still fetching the calendar 127.0.0.1")
    assert bench.seen(Source) == []


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (404, "", "error 404"),
        (200, "<html>Sign in", "not an iCalendar"),
        (200, WEEK * 9, "too long"),
    ],
)
def test_a_failing_address_is_named_by_its_host_alone(
    open_bench, rome, server, monkeypatch, status, body, cause
):
    monkeypatch.setattr(limits, "CALENDAR_BYTES", 2 * len(WEEK))
    server.status, server.body = status, body
    bench = open_bench(calendar=(server.url,))
    assert bench.hear(ASK, ASK).startswith(f"{UNKNOWN} I could not read the calendar 127.0.0.1")
    [warning] = bench.seen(Notice)
    assert cause in warning.text and "5ecre7" not in str([bench.events, bench.results])


def test_an_address_is_a_secret(settings, monkeypatch, capsys):
    address = "webcal://me:pa55@127.0.0.1/private-5ecre7/basic.ics"
    monkeypatch.setenv("SONIA_CALENDAR", f"/home.ics,{address}")
    monkeypatch.setenv("FEEDS", f"one,{address},two")
    settings = replace(settings, calendar=("/home.ics", address))
    assert "5ecre7" not in str(command_environment(settings))
    assert without_secrets(address.replace("webcal", "https"), settings) == "https://[key]"
    assert config.run(load_settings({}, None)) == 0
    assert 'calendar = ["/home.ics", "webcal://127.0.0.1/********"]' in capsys.readouterr().out


def test_the_setting_may_change(having, settings):
    bench = having()
    assert bench.hear(ASK) == FREE
    bench.toolbox.reconfigure(replace(settings, calendar=("none",)))
    assert bench.hear(ASK).startswith(f"{UNKNOWN} I have no calendar set")
