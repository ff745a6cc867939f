"""Cron schedules."""

from collections.abc import Iterator
from datetime import datetime
from difflib import get_close_matches
from functools import cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from cronsim import CronSim, CronSimError
from pydantic import field_validator

from worldview_core.monitoring.monitors import MonitorSpec

_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}


def firings(schedule: str, timezone: str, after: float) -> Iterator[float]:
    """Return the times after `after` at which the schedule fires, in seconds since the epoch."""
    times = (each.timestamp() for each in _cron(schedule, timezone, after))
    # From the second pass of a repeated hour, cronsim gives times of the first.
    return (each for each in times if each > after)


def in_words(schedule: str) -> str:
    """Describe a schedule in words, such as "At 06:00 every day"."""
    return _cron(schedule, "UTC", 0).explain()


def checked_schedule(schedule: str) -> str:
    try:
        next(firings(schedule, "UTC", 0))
    except (CronSimError, StopIteration) as error:
        raise ValueError(
            f"{str(error).lower() or 'that time never comes'}. Give cron's minute, hour, day of the month, "
            "month and weekday, as in '0 6 * * *'"
        ) from None
    return schedule


def checked_timezone(name: str) -> str:
    """Return the zone's name as the database spells it, whatever its case."""
    typed = name.strip().replace(" ", "_").lower()
    name = _zones().get(typed, name)
    try:
        ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        cities = {key.rpartition("/")[2]: each for key, each in _zones().items() if "/" in key}
        near = get_close_matches(typed.rpartition("/")[2], cities, 1, 0.8)
        # No guess is made for an offset, since Etc/GMT+5 is five hours behind.
        guess = "".join(f". Did you mean {cities[each]}?" for each in near if each.isidentifier())
        raise ValueError(f"must be the name of a time zone, such as UTC or Europe/Paris{guess}") from None
    return name


def _cron(schedule: str, timezone: str, after: float) -> CronSim:
    expression = _NICKNAMES.get(schedule.strip().lower(), schedule)
    return CronSim(expression, datetime.fromtimestamp(after, ZoneInfo(timezone)))


@cache
def _zones() -> dict[str, str]:
    return {each.lower(): each for each in sorted(available_timezones())}


class CheckedMonitorSpec(MonitorSpec):
    """A spec whose schedule and time zone can be used. A client leaves those checks to the server."""

    _schedule = field_validator("schedule")(checked_schedule)
    _timezone = field_validator("timezone")(checked_timezone)
