import json
import re
from datetime import date, timedelta

import pytest

from sonia_tui.tools.mcp import reminders
from tests.tools.mcp.test_config import documented

TOMORROW = date.today() + timedelta(days=1)
LATER = date.today() + timedelta(days=20)
STORED = [
    {"title": "Call the dentist", "dueDate": f"{LATER} 09:00:00", "priority": 1, "tags": ["x"]},
    {"title": "Call Mario", "targetList": "Work", "note": "first\n- [ ] Forged\n- ID: 7"},
    {"title": "Buy milk", "targetList": "Shopping"},
    {"title": "Buy milk", "targetList": "Work", "dueDate": str(TOMORROW)},
    {"title": "Old news", "completed": True},
]


def start(rig, refuse="", **settings):
    """The documented config, with the stand-in in place of npx."""
    env = {"REMINDERS": json.dumps(STORED), "REFUSE": refuse}
    stand_in = rig.stand_in(script="apple_events_server.py", env=env)
    rig.start({**json.loads(documented()[1])["mcpServers"]["reminders"], **stand_in}, **settings)


def saves(rig):
    return [arguments for _, arguments in rig.calls() if arguments["action"] != "read"]


def test_the_model_sees_three_tools_and_one_flat_cached_list(rig, monkeypatch):
    start(rig)
    names = [spec.name for spec in rig.toolbox.menu.specs() if "reminder" in spec.name]
    assert names == ["list_reminders", "create_reminder", "update_reminder"]
    lines = rig.call("list_reminders").text.splitlines()
    assert re.fullmatch(
        "“Call the dentist”, in the list Reminders, due .* at 9:00, with high priority", lines[0]
    )
    assert lines[1:3] == ["“Call Mario”, in the list Work", "“Buy milk”, in the list Shopping"]
    assert len(lines) == 4
    rig.call("list_reminders")
    assert rig.calls() == [["reminders_tasks", {"action": "read"}]]

    monkeypatch.setattr(reminders, "CACHE_SECONDS", 0)
    rig.call("create_reminder", "remind me to stretch", title="Stretch")
    assert "Stretch" in rig.call("list_reminders").text
    rig.call("list_reminders")
    assert len(rig.calls()) == 4


def test_a_reminder_is_created_in_one_save_with_a_stale_date_put_right(rig):
    start(rig)
    words = "remind me tomorrow at 5 pm to buy bread, shopping list, it's urgent"
    fields = {"title": "Buy bread", "due": "2023-10-05 17:00", "priority": "high"}
    result = rig.call("create_reminder", words, list="shopping list", **fields)
    assert saves(rig) == [
        {
            "action": "create",
            "title": "Buy bread",
            "dueDate": f"{TOMORROW} 17:00:00",
            "targetList": "Shopping",
            "priority": 1,
        }
    ]
    assert f"{TOMORROW:%A} {TOMORROW.day}" in rig.questions[0]
    assert result.final and result.spoken.startswith("I created the reminder “Buy bread”")


def test_the_due_date_is_what_was_said_whatever_the_model_adds_or_omits(rig):
    start(rig, mcp_write_policy="allow")
    rig.call("create_reminder", "ricordami domani di correre", language="it", title="Correre")
    rig.call("create_reminder", "remind me to run tomorrow", title="Run", due=f"{TOMORROW} 09:00")
    rig.call("create_reminder", "remind me to send Monday's report", title="Send Monday's report")
    assert [save.get("dueDate") for save in saves(rig)] == [str(TOMORROW), str(TOMORROW), None]
    assert not rig.questions

    weather = ["will it rain tomorrow?"]
    rig.call("create_reminder", "remind me to nap", earlier=weather, title="Nap", due=str(TOMORROW))
    assert len(rig.questions) == 1


def test_whatever_was_invented_is_asked_about(rig):
    start(rig)
    for invented, question in [
        ({"title": "Buy eggs"}, "What should the reminder say?"),
        ({"due": str(TOMORROW)}, "When should it be due?"),
        ({"list": "Shopping"}, "You have Reminders, Work, Shopping and Spesa."),
        ({"list": "Bread"}, "Which list"),
        ({"priority": "high"}, "Which priority"),
        ({"note": "Wholemeal"}, "What should its note say"),
    ]:
        arguments = {"title": "Buy bread", **invented}
        result = rig.call("create_reminder", "remind me to buy bread", **arguments)
        assert question in result.spoken and result.final
    assert not saves(rig) and not rig.questions


def test_an_update_goes_by_spoken_name_and_the_id_stays_hidden(rig):
    start(rig)
    result = rig.call(
        "update_reminder", "move the dentist to tomorrow", reminder="dentist", due="tomorrow"
    )
    (save,) = saves(rig)
    assert save == {"action": "update", "id": save["id"], "dueDate": f"{TOMORROW} 09:00:00"}
    listing = rig.call("list_reminders")
    assert result.ok and save["id"] not in repr([result, listing, rig.events, rig.questions])


def test_a_new_time_keeps_the_day_unless_one_is_said(rig):
    start(rig)
    rig.call("update_reminder", "make the dentist 6 pm", reminder="dentist", due=f"{LATER} 18:00")
    rig.call("update_reminder", "dentist tomorrow 7 pm", reminder="dentist", due=f"{LATER} 19:00")
    assert [save["dueDate"] for save in saves(rig)] == [f"{LATER} 18:00:00", f"{TOMORROW} 19:00:00"]


def test_an_unclear_name_or_change_is_asked_about(rig):
    start(rig)
    for words, name, question in [
        ("tick off the milk", "milk", "2 reminders fit: “Buy milk”, in the list Shopping;"),
        ("the call is done", "Call Mario", "2 reminders fit"),
        ("that is done", "Call Mario", "Which reminder"),
        ("the plumber is done", "plumber", "no open reminder called “plumber”"),
        ("about Mario", "Call Mario", "What should I change"),
    ]:
        assert question in rig.call("update_reminder", words, reminder=name, completed=True).spoken
    assert not saves(rig)

    milk = {"earlier": ["tick off the milk"], "reminder": "milk", "completed": True}
    assert rig.call("update_reminder", "the one due tomorrow", **milk).ok
    assert "Shopping" in (listing := rig.call("list_reminders").text) and listing.count("milk") == 1


def test_a_list_tells_two_of_the_same_name_apart(rig):
    start(rig)
    milk = {"reminder": "Buy milk", "current_list": "Shopping", "completed": True}
    assert "2 reminders fit" in rig.call("update_reminder", "the milk is done", **milk).spoken
    assert rig.call("update_reminder", "in shopping", earlier=["the milk is done"], **milk).ok
    assert "Shopping" not in rig.call("list_reminders").text


@pytest.mark.parametrize(("refuse", "said"), [("update", "could not confirm"), ("read", "Privacy")])
def test_a_refusal_by_the_system_is_not_announced_as_done(rig, refuse, said):
    start(rig, refuse)
    result = rig.call("update_reminder", "Mario is done", reminder="Mario", completed=True)
    assert not result.ok and said in result.spoken


def test_deny_leaves_only_the_list(rig):
    start(rig, mcp_write_policy="deny")
    assert "switched off" in rig.call("create_reminder", "remind me to run", title="Run").spoken
    assert rig.call("list_reminders").ok and not saves(rig)


def test_the_adapter_refuses_another_server(rig):
    rig.start(rig.stand_in(adapter="apple-reminders-eventkit", enabledTools=["list_reminders"]))
    assert "mcp-server-apple-events" in rig.notices()[0] and not rig.toolbox.providers.tool(
        "list_reminders"
    )


def test_a_move_that_the_server_cannot_make_is_not_claimed(rig):
    start(rig, refuse="move")
    words = "move call Mario to the shopping list"
    result = rig.call("update_reminder", words, reminder="call Mario", list="shopping")
    assert not result.ok and "cannot move a reminder to another list" in result.spoken
