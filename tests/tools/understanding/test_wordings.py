"""Wordings that no grammar has, with the real classifier. All are model-written."""

import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sonia_tui.config.languages import LANGUAGES, data_files, language_data
from sonia_tui.engines.classifier.fitting import examples
from sonia_tui.engines.speech.language import language_of
from sonia_tui.tools.calling.validation import checked
from sonia_tui.tools.reading.wording import patterns_of

CHANGES = re.compile("set|add|remove|cancel|clear|change|start|stop|restore|snooze")


def understood(sonia, words):
    return sonia.toolbox.understand(words, language_of(words, "en"))


@pytest.mark.parametrize(
    ("words", "kept"),
    [
        ("we need bread with no seeds", "bread"),
        ("we need yoghurt no sugar", "yoghurt"),
        ("Please add a guard so that it no longer divides by zero.", "guard"),
    ],
)
def test_a_no_within_a_phrase_is_no_correction(sonia, words, kept):
    calls = understood(sonia, words).calls
    assert not [call for call in calls if kept not in str(call.arguments)]


@pytest.mark.parametrize(
    ("words", "kind", "name", "arguments"),
    [
        ("kick off a countdown, 8 minutes should do", "timer", "set_timer", {"seconds": 480}),
        (
            "the rice needs a timer of a quarter of an hour",
            "timer",
            "set_timer",
            {"seconds": 900, "label": "rice"},
        ),
        (
            "I'd be glad of an alarm around 6:15 am",
            "alarm",
            "set_alarm",
            {"when": "around 6:15 am"},
        ),
        ("I have a train to catch so wake me at five", "alarm", "set_alarm", {"when": "at five"}),
        (
            "nudge me at four about the parcel",
            "reminder",
            "set_reminder",
            {"when": "at four", "label": "the parcel"},
        ),
        (
            "we ran out of rice, so that goes on the grocery list",
            "list",
            "add_to_list",
            {"items": ["rice"], "list": "shopping"},
        ),
        ("anything left for me on the shopping list", "list", "read_list", {"list": "shopping"}),
        (
            "keep a record that the gate code is 4412",
            "note",
            "add_note",
            {"text": "the gate code is 4412"},
        ),
        (
            "for my aunt in Mexico City what's the time now",
            "clock",
            "get_time_in",
            {"place": "Mexico City"},
        ),
        (
            "what day was it a week ago",
            "clock",
            "describe_date",
            {"date": "a week ago", "past": True},
        ),
        ("my homework says 23 times 7, any idea", "sum", "calculate", {"expression": "23 * 7"}),
        ("increase 400 by 12 percent", "sum", "calculate", {"expression": "400 + 12 % of 400"}),
        (
            "my bag is 20 kilos, so how much would that be in pounds",
            "convert",
            "convert_units",
            {"amount": 20, "from": "kilogram", "to": "pound"},
        ),
        (
            "am I going to need a coat in Oslo tomorrow",
            "weather",
            "get_weather",
            {"place": "Oslo", "day": "tomorrow"},
        ),
        ("we lost ours, so throw three dice for us", "chance", "roll_dice", {"count": 3}),
        ("goodness, you talk far too quickly", "voice", "change_voice", {"change": "slower"}),
        ("turn the microphone volume down a bit", "voice", "check_listening", {}),
        ("can you not be so quiet", "voice", "change_voice", {"change": "louder"}),
        (
            "put your volume at 40 percent",
            "voice",
            "change_voice",
            {"change": "volume", "percent": 40},
        ),
        (
            "mi servirebbe essere svegliato verso le 6 e mezza",
            "alarm",
            "set_alarm",
            {"when": "verso le 6 e mezza"},
        ),
        (
            "vorrei che mi ricordassi domani alle 9 di pagare la luce",
            "reminder",
            "set_reminder",
            {"when": "domani alle 9", "label": "pagare la luce"},
        ),
        (
            "è finito il tè, segnalo nella spesa",
            "list",
            "add_to_list",
            {"items": ["tè"], "list": "shopping"},
        ),
    ],
)
def test_the_values_are_read_from_any_wording(sonia, words, kind, name, arguments):
    request = understood(sonia, words)
    assert (request.kind, [(c.name, c.arguments) for c in request.calls]) == (
        kind,
        [(name, arguments)],
    )
    assert not sonia.events


@pytest.mark.parametrize(
    "words",
    [
        "did I start a timer for ten minutes",
        "is there a 5 minute timer going",
        "how do I set a timer for 5 minutes",
        "what happens if I set a timer for 5 minutes",
        "would a 10 minute timer be enough for pasta",
        "can timers be set for 5 hours",
        "don't set a timer for five minutes",
        "I set a timer for ten minutes yesterday",
        "please don't delete my alarm",
        "was milk added to the shopping list",
        "ten minutes",
        "hold on two seconds",
        "list four citrus fruits",
        "add a little humour to it",
        "write a ruby method to shuffle a list",
        "I'll be home in twenty minutes",
        "ho messo un timer di 5 minuti?",
        "non mettere nessun timer di 5 minuti",
        "non cancellare la sveglia delle sette",
    ],
)
def test_questions_refusals_and_reports_change_nothing(sonia, words):
    assert not [call for call in understood(sonia, words).calls if CHANGES.match(call.name)]


@pytest.mark.parametrize(
    ("words", "lack"),
    [
        ("did I leave the back door unlocked", "devices in your home"),
        ("put on something by Nina Simone", "music"),
        ("ring my sister", "calls"),
        ("has my boss emailed me", "e-mail"),
        ("how much is left in my savings account", "bank"),
        ("any headlines this morning", "news"),
        ("is the motorway jammed", "traffic"),
        ("spegni la luce del bagno", "dispositivi di casa"),
    ],
)
def test_what_she_cannot_do_is_said_with_how_to_add_it(sonia, words, lack):
    said = sonia.hear(words)
    assert sonia.request.kind == "unavailable"
    assert lack in said and "MCP" in said


@pytest.mark.parametrize(
    "words",
    [
        "I adore Nina Simone", "who invented the telephone", "why do banks charge interest",
        "my alarm clock is thirty years old", "Ravi left his phone on the bus",
        "the bank stands opposite the bakery", "stop", "adoro la musica di Verdi",
    ],
)  # fmt: skip
def test_talk_about_such_things_is_no_request_for_them(sonia, words):
    assert sonia.hear(words) is None and sonia.request.talk


@pytest.mark.parametrize(
    "words", ["if I have 15 apples and eat 4 how many are left", "what's the log of 100 plus 2"]
)
def test_a_sum_is_never_done_in_part(sonia, words):
    request = understood(sonia, words)
    assert not request.calls and (request.is_open or request.kind == "chat")


@pytest.mark.parametrize(
    ("words", "answer"),
    [
        ("12 is what percent of 60", "is 20."),
        ("if you have 100 and divide it by 8 what's the answer", "is 12.5."),
        ("change two dozen inches to feet", "is 2 feet."),
        ("what time is it in the eastern time zone", "5 AM"),
        ("what time is it in LA", "2 AM in Los Angeles"),
        ("update my shopping list to include flour", "I added flour to"),
        ("my shopping list should have leeks on it", "I added leeks to"),
        ("can leeks be added to my shopping list", "I added leeks to"),
    ],
)
def test_small_words_do_not_change_the_answer(sonia, words, answer):
    assert answer in sonia.hear("what is 6 times 7", words)


def test_a_name_that_fits_no_timer_cancels_none(sonia):
    assert "can't find" in sonia.hear(
        "set a tea timer for 5 minutes", "bin that timer I had for the rice"
    )
    assert len(sonia.due()) == 1


def test_zones_are_named_and_compared(sonia):
    assert (
        sonia.hear("which time zone is Kathmandu in")
        == "Kathmandu is on UTC+5:45. It's 2:45 PM there."
    )
    assert sonia.hear("if it's 3 pm here what time is it in Tokyo") == (
        "Tokyo is 8 hours ahead of your zone: 3 PM in your zone is 11 PM in Tokyo."
    )
    assert "6 hours behind Athens" in sonia.hear("time difference between Athens and Toronto")


def test_with_the_shell_off_a_command_is_unavailable(open_bench, learner):
    assert understood(open_bench(learner), "delete the build folder").kind == "command"
    assert "--cmd-mode" in open_bench(learner, cmd_mode="off").hear("delete the build folder")


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_intent_has_its_cue_or_its_words(language):
    english = language_data("en", "grammar/common")["loose"]
    assert language_data(language, "grammar/common")["loose"].keys() == english.keys()
    for file in data_files(language, "examples"):
        for intent in language_data(language, f"examples/{file}"):
            if file in ("unavailable", "computer"):
                assert language_data(language, "lacks")[intent]
            elif file != "chat":
                assert patterns_of(file, language, intent)


def test_every_call_that_is_read_from_an_example_fits_its_tool(sonia):
    served = {k: v for k, v in examples().items() if not k.startswith(("chat", "unavail"))}
    for words in [line for lines in served.values() for line in lines[::12]]:
        for call in understood(sonia, words).calls:
            assert not checked(call.arguments, sonia.toolbox.providers.tool(call.name).spec)[1], (
                words
            )


PIECES = """set a timer alarm remind me to at 7 5 minutes and no, sorry list add the my in for what
time is zone note volume plus 1e9 cups grams dice - ? ’ ½ sveglia alle lista
ricordami di e""".split()


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=9).map(" ".join), max_size=3))
def test_no_jumble_of_words_breaks_a_reader(sonia, turns):
    for words in turns:
        assert "failed" not in (sonia.hear(words) or "")


@pytest.mark.parametrize("words", ["Change your voice", "use a different voice"])
def test_another_voice_is_not_another_volume(sonia, words):
    assert "/settings" in sonia.hear(words) and not sonia.request.calls
