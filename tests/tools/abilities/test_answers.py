"""Sums, measures, the clock, chance, the machine and help. The sentences are model-written."""

import re
from collections import namedtuple

import psutil
import pytest
from hypothesis import HealthCheck, given
from hypothesis import settings as examples
from hypothesis import strategies as st
from num2words import num2words

from sonia_tui.tools.contract import Turn
from sonia_tui.tools.reading.numbers import numbers_in
from sonia_tui.tools.words import words_of


@pytest.mark.parametrize(
    ("words", "ending"),
    [
        ("What's 12 times 7?", "12 times 7 is 84."),
        ("what is 15% of 80", "is 12."),
        ("what is 2/3 of 90", "is 60."),
        ("80 plus 15 percent", "is 92."),
        ("20 percent off 50", "is 40."),
        ("what percent of 80 is 20", "is 25."),
        ("square root of one hundred and forty-four", "is 12."),
        ("cube root of -27", "is -3."),
        ("two to the fifth power", "is 32."),
        ("2 + 3 * 4 ^ 2", "is 50."),
        ("(2+3)*4", "is 20."),
        ("0.1+0.2", "is 0.3."),
        ("what's 1,250 times 1000", "is 1,250,000."),
        ("three point one four times two", "is 6.28."),
        ("subtract 3 from 10", "is 7."),
        ("the sum of two hundred and three hundred", "is 500."),
        ("what is the average of 2, 4 and 9", "is 5."),
        ("how many times does 5 go into 100", "is 20."),
        ("20% tip on $85", "is 17, which makes 102."),
        ("split a 100 dollar bill three ways with a 10 percent tip", "is 36.67 each."),
        ("1/0", "has no answer."),
        ("square root of minus 4", "among the real numbers."),
        ("9^9^9^9", "too large for me to work out."),
        ("99999999 factorial", "too large for me to work out."),
        ("quanto fa duemilatrecento più ventuno", "fa 2321."),
        ("quanto è il 20 per cento di 150", "fa 30."),
        ("3,5 per 3", "fa 10,5."),
        ("dividi 90 euro tra 4 persone", "fa 22,50 a testa."),
        ("how many cups in a gallon", "1 gallon is 16 cups."),
        ("ounces in a pound", "1 pound is 16 ounces."),
        ("how many ounces are in 2 cups", "is 16 fluid ounces."),
        ("convert 5 miles to km", "is 8.05 kilometers."),
        ("what is 98.6 fahrenheit in celsius", "is 37 degrees Celsius."),
        ("-40 C to F", "is -40 degrees Fahrenheit."),
        ("how many teaspoons in half a cup", "is 24 teaspoons."),
        ("1 1/2 cups to ml", "is 354.88 milliliters."),
        ("5 feet 10 inches in cm", "is 177.8 centimeters."),
        ("100 km/h in mph", "is 62.14 miles per hour."),
        ("how many megabytes in 2 GiB", "is 2147.48 megabytes."),
        ("convert 3 kg to miles", "they measure different things."),
        ("quanti grammi sono due tazze di farina", "circa 250 grammi."),
        ("converti 3 etti in once", "10,58 once."),
        ("what time is it in Tokyo", "It's 6 PM in Tokyo."),
        ("what's the time in honolulu right now", "It's 11 PM on Tuesday in Honolulu."),
        ("time in Paris, Texas", "It's 4 AM in Paris, Texas."),
        ("what time is it in Nepal", "It's 2:45 PM in Nepal."),
        ("what time is it in Australia", "8 PM in Canberra. Australia has other time zones too."),
        ("what time is it in Arizona", "It's 2 AM in Arizona."),
        ("what time is it in UTC+5:30", "It's 2:30 PM in UTC+5:30."),
        ("what time is it in pacific time", "It's 2 AM in Pacific Time."),
        ("what time is it in Narnia", "Try a large city nearby."),
        ("che ore sono a Londra", "Londra: sono le 9:00."),
        ("che ora è in Giappone", "Giappone: sono le 18:00."),
        ("what day of the week was July 4 1976", "Sunday, July 4th, 1976, 18525 days ago."),
        ("how many days until Christmas", "Saturday, December 25th, 2027, in 276 days."),
        ("when is Thanksgiving", "Thursday, November 25th, 2027, in 246 days."),
        ("quanti giorni mancano a Pasqua", "domenica, 28 marzo 2027, tra 4 giorni."),
    ],
)
def test_the_answer_is_computed(rome, bench, words, ending):
    assert bench.hear(words).endswith(ending)


@pytest.mark.parametrize(
    "words",
    [
        "what is 5",
        "100 percent",
        "one of two",
        "and one",
        "times two",
        "2027-03-24",
        "give me a tip",
        "how many people",
        "what is a mile",
        "two cups of coffee",
        "what time is it in my dream",
    ],
)
def test_other_talk_with_numbers_is_left_to_the_model(bench, words):
    assert bench.hear(words) is None


def test_a_sum_goes_on_from_the_last_until_the_conversation_is_cleared(bench):
    assert bench.hear("10 divided by 3", "and times three") == "3.3333 times 3 is 10."
    assert bench.hear("e meno quattro") == "10 meno 4 fa 6."
    bench.toolbox.forget()
    assert bench.hear("and times two") is None


@pytest.mark.parametrize(
    ("expression", "ending"),
    [
        ("sqrt(16) + 2**3", "is 12."),
        ("17 % 5", "is 2."),
        ("1.5e3 / 3", "is 500."),
        ("-2^2", "is -4."),
        ("__import__('os').getcwd()", "as a sum."),
        ("(" * 200 + "1" + ")" * 200, "as a sum."),
        ("", "as a sum."),
    ],
)
def test_a_models_expression_is_read_and_never_run(bench, expression, ending):
    assert bench.call("calculate", expression=expression).spoken.endswith(ending)


def test_cups_to_grams_asks_of_what(bench):
    assert bench.hear("2 cups in grams").endswith("Of what?")
    assert bench.hear("sugar") == "2 cups of sugar is about 400 grams."
    assert "don't know how much" in bench.hear("2 cups of gravel in grams")
    assert bench.call("convert_units", amount=1, **{"from": "Kg", "to": "lbs"}).spoken.endswith(
        "2.2 pounds."
    )


@given(st.integers(0, 10**9), st.sampled_from(["en", "it"]))
def test_a_number_in_words_is_read_whole(number, language):
    words = words_of(num2words(number, lang=language))
    assert numbers_in(language).whole(words) == (number, len(words))


PARTS = """0 1 2.5 999999999999 half a plus - times / ^ ( ) % ! of to in and root tip split people
cups kg c f how many it"""


@examples(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=400)
@given(st.lists(st.sampled_from(PARTS.split()), max_size=7))
def test_no_row_of_words_breaks_a_sum_or_a_conversion(bench, words):
    assert not re.search("tool failed|get the details", bench.hear(" ".join(words)) or "")


@pytest.mark.parametrize(
    ("words", "outcomes"),
    [
        ("flip a coin", {"It's heads.", "It's tails."}),
        ("lancia una moneta", {"È uscita testa.", "È uscita croce."}),
        ("roll a die", {f"I rolled {n}." for n in range(1, 7)}),
        ("roll a four-sided die", {f"I rolled {n}." for n in range(1, 5)}),
        ("pick a number between minus one and 1", {f"I pick {n}." for n in (-1, 0, 1)}),
    ],
)
def test_chance_gives_every_outcome_and_no_other(bench, words, outcomes):
    assert {bench.hear(words) for _ in range(150)} == outcomes


def test_dice_are_added_up_within_a_limit(bench):
    *throws, total = map(int, re.findall(r"\d+", bench.hear("roll 3d20")))
    assert (len(throws), sum(throws)) == (3, total)
    assert "from 1 to 100" in bench.hear("roll a million dice")


def test_the_machine_is_really_asked(bench, monkeypatch):
    total = float(re.findall(r"\d+(?:\.\d+)?", bench.hear("how much memory is free"))[1])
    assert total == pytest.approx(psutil.virtual_memory().total / 2**30, abs=0.1)
    assert "gigabyte liberi" in bench.hear("quanto spazio ho sul disco")
    battery = namedtuple("Battery", "percent secsleft power_plugged")(41.6, 5430, False)
    monkeypatch.setattr(psutil, "sensors_battery", lambda: battery)
    assert "42%, with about 1 hour and 30 minutes left" in bench.hear("how's my battery")


def test_help_names_only_what_is_on(open_bench):
    usual = open_bench().hear("what can you do?")
    assert "alarms" in usual and "shell" in usual and "weather" not in usual
    other = open_bench(cmd_mode="off", weather=True).hear("what can you do?")
    assert "weather" in other and "shell" not in other
    with_a_small_model = Turn("", "en", model_has_tools=False)
    assert "shell" not in open_bench().call("list_abilities", with_a_small_model).spoken
