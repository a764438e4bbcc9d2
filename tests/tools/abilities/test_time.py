import time
from datetime import datetime

import pytest

from sonia_tui.tools.abilities.time.ability import spoken_date, spoken_time
from sonia_tui.tools.reading.saying import spoken_duration


@pytest.mark.parametrize(
    ("hour", "minute", "english", "italian"),
    [
        (0, 5, "It's 12:05 AM.", "È mezzanotte e 5."),
        (1, 0, "It's 1 AM.", "È l'una."),
        (12, 30, "It's 12:30 PM.", "È mezzogiorno e 30."),
        (17, 21, "It's 5:21 PM.", "Sono le 17 e 21."),
    ],
)
def test_the_time_is_said_as_people_say_it(hour, minute, english, italian):
    now = datetime(2027, 3, 1, hour, minute)
    assert (spoken_time(now, "en"), spoken_time(now, "it")) == (english, italian)


def test_dates_and_lengths_are_too():
    assert spoken_date(datetime(2027, 3, 22), "en") == "Today is Monday, March 22nd, 2027."
    assert spoken_date(datetime(2027, 3, 1), "it") == "Oggi è lunedì, primo marzo 2027."
    assert spoken_duration(3661, "it") == "un'ora, un minuto e un secondo"
    assert spoken_duration(11_400, "en") == "3 hours and 10 minutes"


def test_a_change_of_time_zone_is_followed(bench, monkeypatch):
    with monkeypatch.context() as patch:
        for zone, offset in [("AAA-9", "+09:00"), ("BBB+5", "-05:00")]:
            patch.setenv("TZ", zone)
            assert bench.say("what time is it").text.endswith(f"{offset})")
    time.tzset()
