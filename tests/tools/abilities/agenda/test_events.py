"""What a calendar's file means. It is 10:00 in Rome on Wednesday 24 March 2027."""

import time
from datetime import date, timedelta

import pytest

from sonia_tui.tools.events import Notice, Source
from tests.support.calendars import WEEK, calendar, event, zone

DAILY = "RRULE:FREQ=DAILY"
GOOD = event("Good", "20270325T120000")


def on(bench, when):
    result = bench.call("get_agenda", when=when)
    assert result.ok
    return result.spoken


def warnings(bench):
    return [each.text for each in bench.seen(Notice)]


@pytest.mark.filterwarnings("ignore:Timezone")
@pytest.mark.parametrize(
    ("start", "said"),
    [
        ("20270325T090000", "9 AM"),
        ("20270325T090000Z", "10 AM"),
        ("TZID=America/New_York:20270325T090000", "2 PM"),  # its clocks have gone forward
        ('TZID="Eastern Standard Time":20270325T090000', "2 PM"),
        ("TZID=/mozilla.org/20050126_1/Europe/London:20270325T090000", "10 AM"),
        ('TZID="(UTC+05:30) Chennai, Mumbai":20270325T090000', "4:30 AM"),
        ("TZID=Pacific/Auckland:20270326T090000", "9 PM"),
    ],
)
def test_a_time_is_told_by_the_machines_clock(having, start, said):
    bench = having(event("Call", start), zone("(UTC+05:30) Chennai\\, Mumbai", "+0530"))
    assert on(bench, "tomorrow") == f"Tomorrow you have “Call” at {said}."


def test_two_files_may_give_one_name_to_two_zones(open_bench, rome, tmp_path):
    for title, offset in (("East", "+0300"), ("West", "-0300")):
        call = event(title, "TZID=Customized Time Zone:20270325T090000")
        (tmp_path / f"{title}.ics").write_text(calendar(zone("Customized Time Zone", offset), call))
    said = on(open_bench(calendar=(str(tmp_path),)), "tomorrow")
    assert said == "Tomorrow you have “East” at 7 AM and “West” at 1 PM."


def test_a_repeat_follows_its_own_zones_clock(having):
    bench = having(event("Sync", "TZID=America/New_York:20200101T090000", "", DAILY))
    assert "2 PM" in on(bench, "Saturday") and "3 PM" in on(bench, "Sunday")


def test_exceptions_to_a_repeat(having):
    first, was = "TZID=Europe/Rome:20270301T090000", "RECURRENCE-ID;TZID=Europe/Rome:202703"
    bench = having(
        event("Sync", first, "", f"{DAILY};UNTIL=20270329", "EXDATE:20270325T080000Z", uid="a"),
        event("Late sync", "20270420T170000", "", f"{was}26T090000", uid="a"),
        event("Sync", "", "", f"{was}27T090000", "STATUS:CANCELLED", uid="a"),
        event("Off", "20270328T120000", "", "STATUS:cancelled"),
    )
    assert on(bench, "from tomorrow until Wednesday") == (
        "On Sunday, March 28th you have “Sync” at 9 AM. "
        "On Monday, March 29th you have “Sync” at 9 AM."
    )
    assert on(bench, "April 20") == "On Tuesday, April 20th you have “Late sync” at 5 PM."


def test_only_a_later_sequence_replaces_an_event_with_the_same_uid(having):
    versions = (("Old", 9, 0), ("New", 10, 1), ("Other", 11, 1))
    bench = having(
        *(event(t, f"20270325T{h:02}0000", "", f"SEQUENCE:{n}", uid="a") for t, h, n in versions)
    )
    assert on(bench, "tomorrow") == "Tomorrow you have “New” at 10 AM and “Other” at 11 AM."


def test_an_alarm_inside_an_event_changes_nothing(having):
    alarm = "BEGIN:VALARM\nUID:b\nTRIGGER:-PT5M\nREPEAT:2\nDURATION:PT1M\nEND:VALARM"
    weekly = event("Sync", "20270301T090000", "", "RRULE:FREQ=WEEKLY;BYDAY=MO, TH", uid="a")
    moved = event("Sync", "20270325T110000", "", "RECURRENCE-ID:20270325T090000", uid="a")
    bench = having(weekly.replace("UID", f"{alarm}\nUID"), moved)
    assert on(bench, "tomorrow") == "Tomorrow you have “Sync” at 11 AM."


def test_events_of_several_days(having):
    bench = having(
        event("Fair", "VALUE=DATE:20270301", "VALUE=DATE:20270327"),
        event("Flight", "20270327T220000", "20270328T070000"),
        event("Course", "20270201T090000", "", "DURATION:P59DT3H"),
    )
    assert "“Fair” until Friday, March 26th" in on(bench, "tomorrow")
    assert "“Fair” all day" in on(bench, "Friday") and "Fair" not in on(bench, "Saturday")
    assert "“Flight” until 7 AM" in on(bench, "Sunday")
    assert on(bench, "April 1") == "On Thursday, April 1st you have “Course” until 12 PM."


def test_only_an_opaque_event_takes_up_time(having):
    bench = having(
        event("Talk", "20270324T150000", "20270324T160000", "TRANSP:TRANSPARENT"),
        event("Away", "VALUE=DATE:20270325"),
    )
    assert (
        bench.hear("am I free at 3") == "You are free today at 3 PM. There is only “Talk” at 3 PM."
    )
    assert (
        bench.hear("am I free tomorrow at 3")
        == "You are busy tomorrow at 3 PM, with “Away” all day."
    )


def test_the_same_event_in_two_calendars_is_told_once(open_bench, rome, tmp_path):
    files = [tmp_path / "a.ics", tmp_path / "b.ics"]
    files[0].write_text(calendar(event("Dentist", "20270325T140000Z")))
    files[1].write_text(calendar(event("dentist", "TZID=Europe/Rome:20270325T150000")))
    bench = open_bench(calendar=tuple(map(str, files)))
    assert on(bench, "tomorrow") == "Tomorrow you have “Dentist” at 3 PM."


@pytest.mark.parametrize(
    "broken",
    [
        event("Bad", "20270325T990000"),
        event("Bad", "20270325T090000", "soon"),
        event("Bad", "TZID=Nowhere:20270325T090000"),
        event("Bad", "20270325T090000", "", "BEGIN:VALARM"),
        *(
            event("Bad", "19900101T090000", "", f"RRULE:FREQ={rule}")
            for rule in ("SECONDLY", "HOURLY", "HOURLY;BYSETPOS=2", "DAILY;INTERVAL=0", "OFTEN")
        ),
    ],
)
def test_a_broken_event_costs_only_itself_and_she_does_not_call_its_time_free(having, broken):
    bench = having(broken, GOOD)
    doubt = "I could not read an event of the calendar mine.ics, so there may be more."
    assert on(bench, "tomorrow") == f"Tomorrow you have “Good” at 12 PM. {doubt}"
    assert bench.hear("am I free tomorrow at 9") == f"I know of nothing tomorrow at 9 AM. {doubt}"
    assert on(bench, "3 March 1980") == "You had nothing on Monday, March 3rd, 1980."
    [warning] = warnings(bench)
    assert "mine.ics has events that are left out (1)" in warning


def test_a_rule_that_never_matches_is_not_searched_to_the_end_of_time(having):
    rule = "RRULE:FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30"
    bench = having(*(event("Never", "20270101T090000", "", rule) for _ in range(10)), GOOD)
    began = time.process_time()
    assert on(bench, "tomorrow") == "Tomorrow you have “Good” at 12 PM."
    assert time.process_time() - began < 5


def test_ten_years_of_events_answer_quickly(having):
    days = (date(2017, 4, 1) + timedelta(days=n) for n in range(3650))
    single = (event(f"At {h}", f"{d:%Y%m%d}T{h}0000Z") for d in days for h in (10, 12, 14, 16))
    bench = having(*single, *(event(f"R{n}", "20170101T060000", "", DAILY) for n in range(5)))
    assert "“At 10” at 11 AM" in on(bench, "tomorrow")
    began = time.process_time()
    assert bench.hear("what's next") == "Next is “At 10”, today at 11 AM."
    assert bench.hear("when is my vet appointment") == "I find no “vet” in the next 12 months."
    assert time.process_time() - began < 3


@pytest.mark.parametrize(
    "saved",
    [
        lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\r\n\r\n"),
        lambda data: data.replace(b"\n", b"\r").rstrip(),
        lambda data: data.replace(b"\n", b" \n"),
        lambda data: data.replace(b"\xc3\xa8", b"\xc3\r\n \xa8"),
        lambda data: data.replace(b"BEGIN:VEVENT", b"begin:vevent").replace(b"DTS", b"dts"),
        lambda data: data.replace(b"\xc3\xa8", b"e\xcc\x80"),
        lambda data: WEEK.encode() + data,
    ],
)
def test_files_as_they_are_really_saved(open_bench, rome, tmp_path, saved):
    data = calendar(event("Caffè", "20270327T090000Z", "", DAILY)).encode()
    (file := tmp_path / "A.ICS").write_bytes(saved(data))
    bench = open_bench(calendar=(str(file),))
    assert on(bench, "Sunday") == "On Sunday, March 28th you have “Caffè” at 11 AM."
    assert warnings(bench) == []


def test_a_title_stays_text(having):
    bench = having(event("[bold]Hi\x1b[2J <b>x</b>\\n\u202eevil" + "!" * 500, "20270325T090000"))
    [said, [source]] = on(bench, "tomorrow"), bench.seen(Source)
    for text in (said, source.quote, source.passage):
        assert "evil" in text and len(text) < 200 and not set("[<\x1b\n\u202e") & set(text)


def test_only_the_owners_own_refusal_takes_an_invitation_out(having):
    def answered(who):
        return f"ATTENDEE;PARTSTAT=DECLINED:mailto:{who}@example.org"

    bench = having(
        "X-WR-CALNAME:ada@example.org",
        event("Sales call", "20270325T090000", "", answered("bob"), answered("Ada")),
        event("Review", "20270325T110000", "", answered("bob")),
    )
    assert on(bench, "tomorrow") == "Tomorrow you have “Review” at 11 AM."
