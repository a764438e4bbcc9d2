import pytest

from sonia_tui.engines.hearing.echo_guard import TextGuard


def after(written, language):
    guard = TextGuard()
    guard.sounding(1.0)
    guard.spoke(written, language)
    return guard


@pytest.mark.parametrize(
    ("language", "written", "heard"),
    [
        ("en", "It's 3:05 PM.", "It's 3.05 p.m."),
        ("en", "It's 3:05 PM.", "It's 305 PM."),
        ("en", "It's 3:05 PM.", "three oh five p.m."),
        ("en", "About $60k.", "$60,000."),
        ("en", "About $60k.", "sixty thousand dollars"),
        ("en", "At 90 km/h.", "90 kilometers per hour"),
        ("en", "Add 1/2 cup.", "half a cup"),
        ("en", "Wait twenty-five minutes.", "25 minutes"),
        ("en", "On 2026-03-04.", "March 4th, 2026."),
        ("it", "Ci sono -1,5 °C.", "meno 1,5 gradi"),
        ("it", "Alle 8:30.", "alle otto e trenta"),
        ("it", "Alle 8:30.", "alle 8.30"),
    ],
)
def test_an_echo_is_known_in_digits_and_in_words(language, written, heard):
    assert after(written, language).is_echo(heard, began=0.9)


@pytest.mark.parametrize("heard", ["Make it 45.", "No, 8:30 AM.", "sixty dollars"])
def test_the_users_own_numbers_are_no_echo(heard):
    assert not after("It's 3:05 PM.", "en").is_echo(heard, began=0.9)
