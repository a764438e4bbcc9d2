"""With the real Home Assistant, set up as the manual says."""

import json

import pytest

from sonia_tui.tools.contract import Turn
from tests.support.home_assistant import HomeAssistant, changed, exchange
from tests.support.running import Running

TURN_ON, TURN_OFF = "intent__HassTurnOn", "intent__HassTurnOff"


@pytest.fixture(scope="module")
def house(tmp_path_factory):
    with HomeAssistant(tmp_path_factory.mktemp("home")) as house:
        yield house


def test_the_app_works_the_house_with_the_default_model(house, tmp_path):
    (tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": {"home": house.entry}}))
    states = house.arrange("en")

    def turn(words):
        nonlocal states
        question, reply = exchange(app, words)
        before, states = states, house.states()
        return question, reply, changed(before, states)

    flags = ["--mcp-config", tmp_path / "mcp.json", "--mcp-write-policy", "allow"]
    with Running("--text", *flags) as app:
        assert turn("is the front door locked?") == ("", "The front door is locked.", {})
        assert turn("what's the temperature in the bedroom")[1].endswith("is 15.6 degrees.")
        question, *outcome = turn("unlock the front door")
        assert "about to unlock the front door." in question and app.all("approval")[0]["word"]
        assert outcome == [
            "The front door is unlocked.",
            {"lock.front_door": {"state": "unlocked"}},
        ]
        off = {"light.kitchen_lights": {"state": "off"}}
        assert turn("spegni le luci in cucina") == ("", "Kitchen lights sono spente.", off)
        assert turn("set the blinds to 50 percent")[1].startswith("Do you mean the bedroom blinds")
        assert turn("the bedroom")[2] == {"cover.hall_window": {"state": "open", "position": 50}}
        assert turn("turn the heating up by two degrees")[1].endswith("set to 23 degrees.")
        assert turn("make it warmer")[2] == {"climate.hvac": {"state": "heat", "temperature": 24}}
        for words in (
            "wait ten minutes and then turn on the floor lamp",
            "set a timer for 5 minutes and then turn on the floor lamp",
            "turn on the floor lamp, if it's dark",
        ):
            assert turn(words)[1].endswith("so I changed nothing."), words
        _, reply, moved = turn("remind me at 9 pm to feed the cat and turn on the floor lamp")
        assert reply.endswith("feed the cat and turn on the floor lamp.") and not moved
        _, reply, moved = turn("set a timer for 5 minutes and turn on the floor lamp")
        assert reply == "Timer set for 5 minutes. The floor lamp is on." and len(moved) == 1
        assert turn("what's the weather in Rome")[1].startswith("Weather is off")


def test_a_model_s_call_asks_for_a_door_even_where_writes_are_allowed(house, rig):
    before, rig.answer = house.arrange("en"), "no"
    rig.start(house.entry, mcp_write_policy="allow")
    assert not rig.call(TURN_ON, "lock the back door", name="Back Door").ok
    assert "about to lock the back door." in rig.questions[-1]
    assert not rig.call(TURN_OFF, "unlock the locks", domain=["lock"]).ok
    assert "unlock the back door and the front door" in rig.questions[-1]
    action = {"action": "lock.unlock", "target": {"entity_id": "lock.front_door"}}
    assert not rig.call("homeassistant__call_action", json.dumps(action), **action).ok
    assert "use “Call action”" in rig.questions[-1]
    assert not rig.call(TURN_OFF, "lock.front_door", name="lock.front_door").ok
    assert not rig.call(TURN_ON, "is the floor lamp by the sofa on", name="Floor Lamp").ok
    assert house.states() == before and len(rig.questions) == 4


def test_a_model_s_call_for_a_room_leaves_its_door_alone(house, rig):
    before = house.arrange("en")
    rig.start(house.entry, mcp_write_policy="allow")
    result = rig.call(TURN_ON, "liven up kitchen", area="Kitchen")
    assert result.spoken == "The coffee machine and the kitchen lights are on."
    assert changed(before, house.states()) == {"switch.ac": {"state": "on"}}
    assert rig.call("homeassistant__GetLiveContext").ok and not rig.questions


def ask(rig, words):
    request = rig.toolbox.understand(words, "en")
    return [rig.toolbox.call(call, Turn(words, "en")) for call in request.calls][-1]


def test_a_lock_that_jams_is_not_called_locked(house, rig):
    house.arrange("demo")
    rig.start(house.entry)
    result = ask(rig, "lock the poorly installed door")
    assert not result.ok and result.spoken.endswith("The poorly installed door is jammed.")
    assert ask(rig, "turn off the kitchen light").ok and len(rig.questions) == 2


@pytest.mark.parametrize(
    ("fields", "policy"), [({}, "deny"), ({"disabledTools": [TURN_OFF]}, "allow")]
)
def test_what_the_user_has_switched_off_stays_off(house, rig, fields, policy):
    before = house.arrange("en")
    rig.start(house.entry | fields, mcp_write_policy=policy)
    assert "switched off" in ask(rig, "turn off the desk lamp").spoken
    assert ask(rig, "is the desk lamp on").spoken == "The desk lamp is on."
    assert house.states() == before
