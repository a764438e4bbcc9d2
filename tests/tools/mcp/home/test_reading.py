"""What words ask of a house that is full of traps. The requests are model-written."""

import json

import pytest

from sonia_tui.tools.mcp.home.devices import Device, devices_in
from sonia_tui.tools.mcp.home.inquiry import Inquiry
from sonia_tui.tools.mcp.home.reading import HomeReader, Order
from sonia_tui.tools.mcp.home.terms import may_be_a_way_in
from sonia_tui.tools.mcp.home.wording import Wording


def device(names, domain, room="", kind="", state="off", **attributes):
    return Device(
        tuple(names.split(", ")), domain, (room,) if room else (), kind, state, attributes
    )


HOUSE = [
    device("Ceiling Light", "light", "Bedroom", state="on", brightness="128"),
    device("Ceiling Light", "light", "Guest Bedroom"),
    device("Night Light", "light", "Kids Room"),
    device("Lamp 1", "light", "Lounge"),
    device("Lamp 2", "light", "Lounge"),
    device("Under Cabinet", "light", "Kitchen"),
    device("Island Pendants", "light", "Kitchen"),
    device("Kitchen Lights Enabled", "input_boolean"),
    device("Kitchen Window", "cover", "Kitchen", state="closed"),
    device("Kitchen Door", "lock", "Kitchen", state="unlocked"),
    device("Front Door", "lock", "Porch", state="locked"),
    device("Front Door Light", "light", "Porch"),
    device("Freezer", "switch", "Garage", state="on"),
    device("Christmas Tree, Spruce", "switch", "Lounge"),
    device("Tapparella", "cover", "Studio", "shutter", "open", current_position="40"),
    device("Nest", "climate", "Hall", state="heat", temperature="68", current_temperature="66"),
    device("Termometro", "sensor", "Studio", "temperature", "19.5", unit_of_measurement="°C"),
]


def read(words, language="en", earlier=(), **options):
    meaning, wording = (
        HomeReader(HOUSE, earlier).meaning(words, language, **options),
        Wording(HOUSE, "en"),
    )
    if isinstance(meaning, Order):
        return wording.doing(meaning.changes)
    if isinstance(meaning, Inquiry):
        return wording.answer(meaning) if meaning.devices else "none"
    return meaning and meaning.key


@pytest.mark.parametrize(
    ("words", "meant"),
    [
        ("turn on the bedroom lights", "turn on the ceiling light (Bedroom)"),
        ("guest bedroom light on", "turn on the ceiling light (Guest Bedroom)"),
        ("kitchen lights off", "turn off the under cabinet and the island pendants"),
        (
            "turn everything off in the kitchen",
            "turn off the under cabinet and the island pendants",
        ),
        ("switch on the night light", "turn on the night light"),
        ("turn on lamp two", "turn on the lamp 2"),
        ("set lamp 1 to 40", "set the lamp 1 to 40 percent"),
        ("turn on the spruce", "turn on the christmas tree"),
        ("turn on the light on the porch", "turn on the front door light"),
        ("it's dark in the kids room, turn on the light", "turn on the night light"),
        ("dim the bedroom by 30%", "set the ceiling light (Bedroom) to 20 percent"),
        ("lower the office blinds a bit", "set the tapparella to 20 percent open"),
        ("put the heating on 70", "set the nest to 70 degrees"),
        ("make sure the kitchen door gets locked", "lock the kitchen door"),
        (
            "open the kitchen window and lamp 1 off",
            "open the kitchen window and turn off the lamp 1",
        ),
        ("is the kitchen door locked", "The kitchen door is unlocked."),
        ("I forget, did I lock the front door?", "The front door is locked."),
        ("night light on?", "The night light is off."),
        ("I turned off the freezer", "The freezer is on."),
        ("which lights are on", "The ceiling light (Bedroom) is on."),
        ("how warm is the study", "The termometro is 19.5 degrees."),
        ("what is the thermostat set to", "The nest is set to 68 degrees."),
        ("what's the temperature in the kitchen", "none"),
    ],
)
def test_a_request_finds_just_its_devices(words, meant):
    assert read(words) == meant


@pytest.mark.parametrize(
    ("words", "meant"),
    [
        ("chiudi a chiave la porta della cucina", "lock the kitchen door"),
        ("apri la finestra in cucina", "open the kitchen window"),
        ("accendi night light", "turn on the night light"),
        ("porta la tapparella al sessanta per cento", "set the tapparella to 60 percent open"),
        ("vorrei la tapparella chiusa", "close the tapparella"),
        ("la tapparella è al 50%", "The tapparella is 40 percent open."),
        ("è aperta la finestra della cucina", "The kitchen window is closed."),
        ("la tapparella e al 50%", "unclear"),
        ("non aprire la tapparella", "declined"),
        ("apri la tapparella alle sette", "not_now"),
        ("spegni tutto tranne la cucina", "no_exceptions"),
    ],
)
def test_italian_meets_names_in_either_language(words, meant):
    assert read(words, "it") == meant


@pytest.mark.parametrize(
    ("words", "why"),
    [
        ("turn on the ceiling light", "which"),
        ("turn off the lights", "which"),
        ("open the kitchen", "which"),
        ("turn off the garage", "whether"),
        ("turn off the christmas and kitchen lights", "whether"),
        ("turn off the kitchen door", "unable"),
        ("turn on the front door", "unable"),
        ("turn on the bathroom light", "not_found"),
        ("turn on lamp 3", "not_found"),
        ("turn off lamp 1 and the attic light", "not_found"),
        ("turn on the purple night light", "unread"),
        ("don't unlock the front door", "declined"),
        ("turn off all the lights but lamp 1", "no_exceptions"),
        ("turn on lamp 1 at 7", "not_now"),
        ("turn on lamp 1 at 7:30", "not_now"),
        ("turn on lamp 1 in ten minutes", "not_now"),
        ("if it's dark, turn on lamp 1", "not_now"),
        ("she said, unlock the front door", "not_now"),
        ("set the thermostat to 21", "out_of_range"),
        ("set lamp 1 to 140 percent", "out_of_range"),
        ("turn lamp 1 on off", "unclear"),
    ],
)
def test_in_doubt_nothing_is_changed(words, why):
    assert read(words) == why


@pytest.mark.parametrize(
    "words",
    [
        "remind me to lock the front door", "what's the temperature outside", "open the file",
        "what is the speed of light", "how does a lock work", "is the shop open", "stop", "",
        "my sister likes that lamp", "turn it off", "what's the temperature in Paris",
    ],
)  # fmt: skip
def test_other_words_are_left_to_others(words):
    assert read(words) is None


def test_an_answer_chooses_among_those_that_fit():
    words = "turn on the ceiling light"
    assert (
        read(words, answer="the guest bedroom one") == "turn on the ceiling light (Guest Bedroom)"
    )
    assert read(words, answer="not the guest one") == read(words, answer="lamp 1") == "not_found"


def test_a_pronoun_is_the_last_device_only_where_that_is_plain():
    one, two = HOUSE[3:4], HOUSE[3:5]
    assert read("turn it off", earlier=one) == "turn off the lamp 1"
    assert read("turn them off", earlier=two) == "turn off the lamp 1 and the lamp 2"
    assert read("turn it off", earlier=two) == "which"
    assert read("the freezer is loud, turn it off", earlier=one) == "turn off the freezer"
    assert read("the dryer is loud, turn it off", earlier=one) == "unclear"
    assert read("is it on", earlier=one) == "The lamp 1 is off."
    assert read("is it locked", earlier=one) is None


def test_whatever_may_be_a_door_is_taken_for_one():
    doors = [("Side Gate", "switch"), ("Cancello", "switch"), ("Shelly 4", "cover")]
    doors += [("Leaving", "scene"), ("Nuki", "lock"), ("Garage Blind", "cover")]
    others = [("Front Door Light", "light"), ("Freezer", "switch"), ("Tenda", "cover")]
    assert [each for each in doors + others if may_be_a_way_in(device(*each))] == doors


def test_the_list_of_devices_keeps_its_words_and_anything_else_is_no_list():
    rows = "- names: 'No, 12'\n  domain: light\n  state: 'off'\n- names: ''\n- 7"
    [found] = devices_in(json.dumps({"success": True, "result": f"Live Context:\n{rows}"}))
    assert (found.names, found.state) == (("No", "12"), "off")
    others = ["", "[]", '{"result": 3}', '{"result": "a\\n: ["}', '{"error": "none exposed"}']
    assert [devices_in(each) for each in others] == [None] * len(others)
