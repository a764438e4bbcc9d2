"""The sentences here are model-written."""

import json

import pytest
from hypothesis import HealthCheck, given
from hypothesis import settings as examples
from hypothesis import strategies as st

from sonia_tui.config import limits
from sonia_tui.tools.events import Notice, Task
from tests.support.waiting import wait_until

pytestmark = pytest.mark.usefixtures("rome")


@pytest.fixture
def bench(rome, open_bench):
    return open_bench()


@pytest.mark.parametrize(
    ("words", "times"),
    [
        ("Set an alarm for 6:30 a.m.", "03-25 06:30"),
        ("set an alarm for 7", "03-24 19:00"),
        ("wake me up at 7", "03-25 07:00"),
        ("Wake me in twenty minutes.", "03-24 10:20"),
        ("set an alarm for 10 minutes from now", "03-24 10:10"),
        ("set an alarm for ten minutes to six in the morning", "03-25 05:50"),
        ("I need to be up by 5:45 on Friday", "03-26 05:45"),
        ("set a 730 pm alarm", "03-24 19:30"),
        ("set alarms for 6 and 7 am tomorrow", "03-25 06:00, 03-25 07:00"),
        ("set one alarm for 8am and another for 9:15pm", "03-24 21:15, 03-25 08:00"),
        ("alarm tomorrow at 6 and Saturday at 9", "03-25 06:00, 03-27 09:00"),
        ("set an alarm for tonight at 12", "03-25 00:00"),
        ("set an alarm for tomorrow night at 2", "03-26 02:00"),
        ("set an alarm for noon a week from tomorrow", "04-01 12:00"),
        ("set an alarm for Wednesday at 9 am", "03-31 09:00"),
        ("set an alarm for 9 am eastern time", "03-24 14:00"),
        ("set an alarm for Sunday at 2:30 am", "03-28 03:30"),
        ("svegliami domani alle sette e mezza", "03-25 07:30"),
        ("metti due sveglie alle 6 e alle 7", "03-25 06:00, 03-25 07:00"),
        ("punta la sveglia alle 945 di sera", "03-24 21:45"),
        ("svegliami stanotte all'una", "03-25 01:00"),
        ("Svegliami tra venti minuti.", "03-24 10:20"),
    ],
)
def test_an_alarm_is_due_when_a_person_means(bench, words, times):
    bench.hear(words)
    assert ", ".join(at for at, _ in bench.due()) == times
    assert {task.kind for task in bench.seen(Task)} == {"alarm"}


@pytest.mark.parametrize(
    ("words", "due"),
    [
        ("remind me to call mum at 5", [("03-24 17:00", "call mum")]),
        ("Remind me in 10 minutes to call Sonia.", [("03-24 10:10", "call Sonia")]),
        ("In 5 minutes, remind me to stretch.", [("03-24 10:05", "stretch")]),
        (
            "remind me tomorrow at 9 to send Monday's report",
            [("03-25 09:00", "send Monday's report")],
        ),
        (
            "set a reminder for 3 pm to book a table for Friday",
            [("03-24 15:00", "book a table for Friday")],
        ),
        ("remind me to take 2 pills tomorrow evening", [("03-25 19:00", "take 2 pills")]),
        ("remind me on April twenty second at 10 about rent", [("04-22 10:00", "rent")]),
        (
            "remind me tomorrow at 5 to call Anna and at 6 to cook",
            [("03-25 17:00", "call Anna"), ("03-25 18:00", "cook")],
        ),
        (
            "ricordami di chiamare la mamma stasera alle otto",
            [("03-24 20:00", "chiamare la mamma")],
        ),
        ("Ricordami tra un'ora di uscire.", [("03-24 11:00", "uscire")]),
    ],
)
def test_a_reminder_keeps_its_words_apart_from_its_time(bench, words, due):
    bench.hear(words)
    assert bench.due() == due
    assert {task.kind for task in bench.seen(Task)} == {"reminder"}


@pytest.mark.parametrize(
    "words",
    [
        "I wake up early",
        "remind me who you are",
        "don't set an alarm for 7",
        "my alarm is loud at 7",
        "I get up at 7",
    ],
)
def test_talk_about_them_sets_nothing(bench, words):
    assert (bench.hear(words), bench.due()) == (None, [])


def test_the_day_is_said_back(bench):
    assert bench.hear("wake me at 7") == "Alarm set: tomorrow, Thursday, at 7 AM."
    assert bench.hear("svegliami lunedì alle 6") == "Sveglia impostata: lunedì 29 marzo, alle 6:00."


def test_a_missing_time_is_asked_for_until_the_talk_moves_on(bench):
    assert bench.hear("remind me to buy stamps") == "For when?"
    assert bench.hear("on Friday") == "At what time?"
    bench.hear("half past four")
    assert bench.due() == [("03-26 16:30", "buy stamps")]
    assert bench.hear("set an alarm", "tell me a story", "seven") is None
    bench.hear("set an alarm")
    bench.toolbox.forget()
    assert bench.hear("seven") is None


@pytest.mark.parametrize(
    ("when", "refusal"),
    [
        ("today at 9 am", "already passed"),
        ("2020-01-01T09:00", "already passed"),
        ("February 30 at 9", "can't find that day"),
        ("in 9999 years at 9 am", "can't find that day"),
        ("2999-01-01 09:00", "50 years"),
        ("every 5 seconds", "between 1 minute"),
        ("whenever", "could not make out"),
    ],
)
def test_a_time_that_cannot_ring_is_refused(bench, when, refusal):
    result = bench.call("set_alarm", when=when)
    assert (result.ok, bench.due()) == (False, [])
    assert refusal in result.spoken


def test_a_model_may_write_the_time_in_iso_or_in_english(bench):
    bench.call("set_alarm", when="2027-03-25T06:00:00Z")
    bench.call("set_reminder", when="domani alle 18", label="cena")
    assert bench.due() == [("03-25 07:00", "7 AM"), ("03-25 18:00", "cena")]


@pytest.mark.parametrize(
    ("words", "rings"),
    [
        ("wake me every weekday at 7", ["03-25 07:00", "03-26 07:00", "03-29 07:00"]),
        (
            "sveglia alle 2:30 tutti i giorni",
            ["03-25 02:30", "03-26 02:30", "03-27 02:30", "03-28 03:30", "03-29 02:30"],
        ),
        (
            "set an alarm for 8 am on Mondays and Saturdays",
            ["03-27 08:00", "03-29 08:00", "04-03 08:00"],
        ),
        (
            "remind me on the 31st of every month at 9 am to pay",
            ["03-31 09:00", "04-30 09:00", "05-31 09:00"],
        ),
        ("remind me every other day at 9 am to run", ["03-25 09:00", "03-27 09:00", "03-29 09:00"]),
        ("remind me to drink every 2 hours", ["03-24 12:00", "03-24 14:00"]),
    ],
)
def test_a_repeating_one_follows_the_wall_clock(rome, bench, words, rings):
    bench.hear(words)
    for number, at in enumerate(rings, 1):
        assert bench.due()[0][0] == at
        rome.pass_until(f"2027-{at}")
        with bench.toolbox.scheduler.lock:
            bench.toolbox.scheduler.lock.notify()
        bench.toolbox.announced(bench.announcement(number))
        assert bench.hear("stop") == ""


def test_hours_are_elapsed_time_and_days_follow_the_calendar(rome, bench):
    rome.set_to("2027-03-27 10:00")
    bench.hear("remind me in 24 hours to rest", "remind me in 1 day to eat")
    assert bench.due() == [("03-28 10:00", "eat"), ("03-28 11:00", "rest")]


def test_an_hour_that_comes_twice_rings_once_and_never_in_the_past(rome, bench):
    rome.set_to("2027-10-31 02:20")
    rome.passed += 3600  # the second 2:20
    bench.hear("set an alarm for 2:40 am")
    assert bench.seen(Task)[0].due_at == rome.wall() + 1200


def test_an_alarm_goes_with_the_machine_unless_its_zone_was_named(bench, move_to):
    bench.hear("set an alarm for 7 pm", "set an alarm for 9 pm UTC")
    move_to("America/New_York")
    wait_until(lambda: [at for at, _ in bench.due()] == ["03-24 17:00", "03-24 19:00"])


def test_after_days_away_it_is_missed_once_and_goes_on(rome, open_bench):
    first = open_bench()
    first.hear("wake me every day at 7", "remind me tomorrow at 8 am to vote")
    first.toolbox.close()
    rome.pass_until("2027-03-30 09:00")
    bench = open_bench()
    said = {bench.announcement(number).text for number in (1, 2)}
    assert said == {
        "You missed the alarm for 7 AM, 2 hours ago.",
        "You missed the reminder “vote”, 5 days ago.",
    }
    for announcement in list(bench.announcements):
        bench.toolbox.announced(announcement)
    assert bench.due() == [("03-31 07:00", "7 AM")]


def test_listing_moving_and_cancelling(bench):
    bench.hear("set a gym alarm for 6 am on weekdays", "set an alarm for Friday at 9 pm")
    assert bench.hear("what alarms do I have") == (
        "You have 2 alarms. Gym, every weekday at 6 AM. Alarm, Friday, March 26th, at 9 PM."
    )
    bench.hear("move the second one to 8", "change my gym alarm to 6:45")
    assert bench.due() == [("03-25 06:45", "gym"), ("03-26 20:00", "8 PM")]
    bench.hear("move my 8 pm alarm to Saturday", "make my gym alarm 15 minutes earlier")
    assert bench.due() == [("03-25 06:30", "gym"), ("03-27 20:00", "8 PM")]
    assert bench.hear("cancel my alarm").endswith("Which one?")
    bench.hear("the one for 8 pm")
    assert bench.hear("do I have any alarms on Sunday") == "You have none like that."
    bench.hear("sposta la sveglia alle 7")
    assert bench.hear("che sveglie ho").startswith(
        "Hai 1 sveglia. Gym, dal lunedì al venerdì alle 7:00. Suon"
    )


def test_cancelling_every_alarm_leaves_reminders_and_timers(bench):
    bench.hear("wake me at 6", "remind me at noon to eat", "set a tea timer for 3 minutes")
    bench.hear("delete all my alarms", "delete all my alarms")
    assert [label for _, label in bench.due()] == ["tea", "eat"]


def test_it_is_on_disk_before_it_is_confirmed(bench, settings):
    bench.hear("wake me every weekday at 7")
    path = settings.data_dir / "alarms.json"
    stored = json.loads(path.read_text())
    assert (stored["v"], stored["alarms"][0]["rule"]["weekdays"]) == (1, [0, 1, 2, 3, 4])
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "wrong", [{"unit": "eon"}, {"step": 0}, {"zone": "Mars/Base"}, {"first": "soon"}]
)
def test_a_damaged_file_is_set_aside(bench, open_bench, settings, wrong):
    bench.hear("wake me at 7")
    bench.toolbox.close()
    path = settings.data_dir / "alarms.json"
    stored = json.loads(path.read_text())
    stored["alarms"][0]["rule"] |= wrong
    path.write_text(json.dumps(stored))
    assert "alarms.json.damaged-1" in open_bench().seen(Notice)[0].text


def test_the_limit_is_refused_in_words(bench, monkeypatch):
    monkeypatch.setattr(limits, "ALARMS", 2)
    assert "the limit is 2" in bench.hear("set alarms for 6, 7 and 8 am")
    assert bench.due() == []


WORDS = """at in every the and to 0 7 31 99 7:30 pm night midnight hours days week May Friday 2999
alle tra e"""


@examples(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(
    st.sampled_from(["set an alarm", "remind me", "move my alarm to", "svegliami"]),
    st.lists(st.sampled_from(WORDS.split()), max_size=6),
)
def test_no_wording_breaks_it_or_sets_one_in_the_past(rome, open_bench, start, words):
    bench = open_bench(chat_persist=False)
    said = bench.hear("set an alarm for 11 pm", " ".join([start, *words])) or ""
    assert "failed" not in said
    assert all(task.due_at > rome.wall() for task in bench.seen(Task))
    bench.toolbox.close()


def test_words_that_follow_a_pause_name_the_reminder(bench):
    said = bench.hear("Remind me tomorrow at 5 p.m.", "to call my mother.")
    assert said == "I'll remind you tomorrow, Thursday, at 5 PM: call my mother."
    assert bench.due() == [("03-25 17:00", "call my mother")]
    assert bench.hear("to be honest I forgot") is None
    assert bench.hear("remind me at noon", "that is great") is None


def test_naming_a_day_skips_a_repeating_alarm_and_does_not_end_it(bench):
    bench.hear("wake me every weekday at 7")
    assert "on Monday, March 29th" in bench.hear("cancel my alarm for Monday")
    assert bench.hear("don't wake me tomorrow").endswith("is Friday, March 26th, at 7 AM.")
    assert bench.due() == [("03-26 07:00", "7 AM")]
    assert bench.hear("skip Friday's alarm").endswith("is Tuesday, March 30th, at 7 AM.")
