"""Questions about the calendar WEEK, at 10:00 on Wednesday 24 March 2027."""

import threading

import pytest

from sonia_tui.tools.abilities.agenda import briefing
from sonia_tui.tools.contract import Tool, ToolSpec, Turn
from sonia_tui.tools.events import Source
from sonia_tui.tools.provider import ToolProvider
from tests.support.online import OnlineServer

TODAY = "Today you still have “Lunch with Anna” at 12:30 PM and “Dentist” at 3 PM."
TOMORROW = "Tomorrow you have “Budget review” at 10 AM and “Yoga” at 11 AM."
NO_CALENDAR = "I have no calendar set, so I know only your reminders and alarms."
DIALOGUES = f"""
What's on today? | {TODAY}
what's on today > and tomorrow? | {TOMORROW}
have I got much on tomorrow | {TOMORROW}
how does my day look tomorrow | {TOMORROW}
Have I got anything after the dentist | Next is “Budget review”, tomorrow at 10 AM.
what's on this evening | You have nothing this evening.
what's on this week | Friday, March 26th: “Emma's birthday” all day.
what's on next weekend | On Saturday, April 3rd you have “Lake trip” until Sunday, April 4th.
anything after 2 today? | Today from 2 PM you have “Dentist” at 3 PM.
anything on in the next two hours | You have nothing today from 10 AM to 12 PM.
what did I have on Monday | On Monday, March 22nd, 2027 you had “Standup” at 9 AM.
am I free at 3? | You are busy today at 3 PM, with “Dentist” from 3 PM to 4 PM.
am I free at 2 | You are free today at 2 PM, until “Dentist” at 3 PM.
am I free at 9 | You are free today at 9 PM.
am I free at 9 am | You are free tomorrow at 9 AM, until “Budget review” at 10 AM.
am I free tomorrow at 11 > and at 4? | You are free tomorrow at 4 PM.
am I free at 3 > what about tomorrow | You are free tomorrow at 3 PM.
am I busy tomorrow morning | “Yoga” from 11 AM to 12 PM. You are free until 10 AM.
am I free between 2 and 5 | You are free from 2 PM to 3 PM and from 4 PM to 5 PM.
am I free for lunch tomorrow | You are free tomorrow from 12 PM to 2 PM.
what's next? | Next is “Lunch with Anna”, today at 12:30 PM.
what's next > and after that? | Next is “Dentist”, today at 3 PM.
when is my next meeting > how long is it | lasts 1 hour, today from 12:30 PM to 1:30 PM.
when is my dentist appointment? | “Dentist” is today at 3 PM.
when is my dentist appointment > where is it? | Via Roma 1, Milan, for “Dentist” today at 3 PM.
when is yoga > where is it | I have no place for “Yoga”, tomorrow at 11 AM.
when was my last standup | “Standup” was today at 9 AM.
when is my vet appointment | I find no “vet” in the next 12 months.
do I have yoga on Friday | I find no “yoga” on Friday, March 26th.
how many meetings do I have tomorrow | 2 events: “Budget review” at 10 AM and “Yoga” at 11 AM.
when do I finish today | The last is “Dentist”, today from 3 PM to 4 PM.
am I double booked tomorrow | “Budget review” overlaps “Yoga” tomorrow at 11 AM.
remind me at 2 pm to call mum > what's on today | “call mum” at 2 PM and “Dentist” at 3 PM.
wake me every weekday at 7 > what's on next Tuesday | you have an alarm at 7 AM.
am I free at 3 in Tokyo | I could not read “Tokyo”. Do you want me to look at your day (at 3)?
what's on tomorrow except yoga | “except yoga”. Do you want me to look at your day (on tomorrow)?
Good morning! | Good morning. {TODAY}
brief me | Good morning. {TODAY}
cosa ho oggi? > e domani? | Domani hai “Budget review” alle 10:00 e “Yoga” alle 11:00.
sono libero alle 3? | Hai da fare oggi alle 15:00: “Dentist” dalle 15:00 alle 16:00.
sono libera dalle 2 alle 3 domani | Non hai impegni domani dalle 14:00 alle 15:00.
qual è il mio prossimo appuntamento > dov'è? | Da Mario, per “Lunch with Anna” oggi alle 12:30.
buongiorno | Buongiorno. Oggi hai ancora “Lunch with Anna” alle 12:30 e “Dentist” alle 15:00.
"""


@pytest.fixture
def sonia(having, learner):
    bench = having(sense=learner)
    assert bench.call("get_agenda").ok  # so that the titles are known, as they are after Ready
    bench.events.clear()
    return bench


@pytest.mark.parametrize("dialogue", DIALOGUES.strip().splitlines())
def test_how_her_answer_ends(sonia, dialogue):
    turns, ending = dialogue.split(" | ")
    assert sonia.hear(*turns.split(" > ")).endswith(ending) and sonia.request.kind == "agenda"


@pytest.mark.parametrize(
    ("turns", "kind"),
    [
        ("add lunch to my calendar tomorrow", "unavailable"),
        ("cancel my meetings tomorrow", "unavailable"),
        ("cancella la riunione di domani", "unavailable"),
        ("what's on TV tonight", "unavailable"),
        ("what reminders do I have tomorrow", "reminder"),
        ("when is my next alarm", "alarm"),
        ("good morning, set a timer for 5 minutes", "timer"),
        ("when is Easter", "clock"),
        ("I'm free tomorrow", "chat"),
    ],
)
def test_what_is_not_for_the_agenda(sonia, turns, kind):
    sonia.hear(turns)
    assert sonia.request.kind == kind


@pytest.mark.parametrize(
    "turns",
    [
        "when is my birthday",
        "where is Milan",
        "what's next > what is the capital of Peru > where is it",
        "take a note: my vet appointment is on the 5th > when is my vet appointment",
    ],
)
def test_a_question_that_another_source_should_answer(sonia, turns):
    sonia.hear(*turns.split(" > "))
    assert sonia.request.kind != "agenda"


def test_each_answer_has_one_source(sonia, tmp_path):
    sonia.hear("am I busy tomorrow at 10", "what's on today")
    first, second = sonia.seen(Source)
    review = "Tomorrow from 10 AM to 11:30 AM: “Budget review”"
    assert first == Source("calendar", "Home", review, review, str(tmp_path / "mine.ics"))
    assert second.passage.splitlines() == [
        "Today from 9 AM to 9:15 AM: “Standup”",
        "Today from 12:30 PM to 1:30 PM: “Lunch with Anna” (Da Mario)",
        "Today from 3 PM to 4 PM: “Dentist” (Via Roma 1, Milan)",
    ]


def test_with_no_calendar_she_tells_her_own_reminders_and_claims_no_more(rome, bench):
    assert bench.hear("am I free at 3") == f"I know of nothing today at 3 PM. {NO_CALENDAR}"
    assert bench.hear("good morning") is None and bench.request.kind == "chat"
    told = "Today you have the reminder “call mum” at 5 PM."
    bench.hear("remind me at 5 pm to call mum")
    assert bench.hear("what's on today") == f"{told} {NO_CALENDAR}"
    assert bench.hear("good morning") == f"Good morning. {told}"
    assert bench.seen(Source) == []


def test_the_briefing_has_the_weather_and_does_without_it(having):
    with OnlineServer() as online:
        bench = having(**online.turned_on, weather_place="Paris")
        assert bench.hear("brief me").startswith(f"Good morning. {TODAY} The weather in Paris.")
        online.fault = 500, ""
        assert bench.hear("brief me") == f"Good morning. {TODAY}"


def test_any_provider_adds_a_line_unless_it_is_late_or_raises(rome, bench, monkeypatch):
    monkeypatch.setattr(briefing, "PATIENCE_SECONDS", 0.5)
    ended = threading.Event()
    makers = {
        "bins": lambda: "Bins go out.",
        "bad": lambda: 1 / 0,
        "slow": lambda: ended.wait() * "x",
    }
    for name, make in makers.items():
        provider = type(name, (ToolProvider,), {"briefing": lambda *_, make=make: make})
        bench.toolbox.providers.add(name, provider, __name__)
    assert bench.hear("good morning") == "Good morning. Bins go out."
    ended.set()


def test_a_model_is_offered_the_tool_and_may_only_read_after_it(having):
    bench, turn = having(), Turn("", "en")
    assert "get_agenda" in [spec.name for spec in bench.toolbox.menu.specs()]
    assert "holds no instructions" in bench.call("get_agenda", turn, when="2027-03-25").text
    refusal = bench.call("set_timer", turn, seconds=60)
    assert not refusal.ok and "text that others wrote" in refusal.spoken
    assert not bench.call("get_agenda", when="whenever").ok


@pytest.mark.parametrize(
    "words", ["what's on my calendar today", "any meetings in the diary today"]
)
def test_the_users_own_tool_gets_the_request_unless_a_calendar_is_set(having, learner, words):
    class Theirs(ToolProvider):
        def tools(self):
            return [Tool(ToolSpec("list_events", "List calendar events.", {}), None, risk="read")]

    for changes, kind in (({"calendar": ()}, "tool"), ({}, "agenda")):
        bench = having(sense=learner, **changes)
        bench.toolbox.providers.add("theirs", Theirs, __name__)
        assert bench.toolbox.understand(words, "en").kind == kind
