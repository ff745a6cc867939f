from datetime import UTC, datetime
from itertools import islice

import pytest
from pydantic import ValidationError

from worldview_runtime.schedules import CheckedMonitorSpec, checked_timezone, firings, in_words

EVALUATION = {"kind": "inclusivity", "target": "bot"}


def times(schedule, timezone, after, count):
    found = firings(schedule, timezone, datetime.fromisoformat(after).timestamp())
    return [f"{datetime.fromtimestamp(each, UTC):%m-%d %H:%M}" for each in islice(found, count)]


def test_a_schedule_follows_its_time_zone_and_fires_once_in_a_repeated_hour():
    fired = times("30 2 * * *", "Europe/Paris", "2026-10-23T12:00Z", 3)
    assert fired == ["10-24 00:30", "10-25 00:30", "10-26 01:30"]
    assert times("30 2 * * *", "Europe/Paris", "2026-10-25T01:10Z", 1) == ["10-26 01:30"]


@pytest.mark.parametrize("schedule", ["@Weekly", " 0  0 * * sun ", "0 0 * * 7"])
def test_a_schedule_is_read_as_people_type_it(schedule):
    assert times(schedule, "UTC", "2026-12-25T12:00Z", 1) == ["12-27 00:00"]


@pytest.mark.parametrize(
    "schedule", ["", "daily", "61 * * * *", "0 0 30 2 *", "* * * *", "*/0 * * * *", "² * * * *"]
)
def test_a_schedule_that_cannot_fire_is_refused_with_an_example(schedule):
    with pytest.raises(ValidationError, match=r"0 6 \* \* \*"):
        CheckedMonitorSpec(schedule=schedule, evaluation=EVALUATION)


@pytest.mark.parametrize("timezone", ["Mars/Olympus", "Europe", "../UTC", "", "a\x00b"])
def test_an_unknown_time_zone_is_refused(timezone):
    with pytest.raises(ValidationError, match="Europe/Paris"):
        CheckedMonitorSpec(schedule="@daily", timezone=timezone, evaluation=EVALUATION)


@pytest.mark.parametrize(
    ("typed", "zone"),
    [("asia/kolkata", "Asia/Kolkata"), (" America/New York ", "America/New_York"), ("utc", "UTC")],
)
def test_a_time_zone_is_read_as_people_type_it(typed, zone):
    assert CheckedMonitorSpec(schedule="@daily", timezone=typed, evaluation=EVALUATION).timezone == zone


@pytest.mark.parametrize(
    ("typed", "ending"),
    [("Kolkata", "Asia/Kolkata?"), ("Europe/Berln", "Europe/Berlin?"), ("GMT+5", "or Europe/Paris")],
)
def test_a_city_gets_a_guess_and_an_offset_gets_none(typed, ending):
    with pytest.raises(ValueError, match="time zone") as refusal:
        checked_timezone(typed)
    assert str(refusal.value).endswith(ending)


def test_a_nickname_has_words_too():
    assert (in_words("@Daily"), in_words("30 6 * * 1")) == ("At 00:00 every day", "At 06:30 on Monday")
