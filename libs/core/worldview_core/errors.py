"""The one family of errors. A message says what happened, where, and what to do.

Messages reach users and logs, so they never quote a secret or an answer.
"""

import errno
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

_DISK_FULL_ERRNOS = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}
_SQLITE_FULL = 13
_POSTGRESQL_FULL = "53100"
# Plain messages, by pydantic's error type.
_MESSAGES = {
    "missing": "is required",
    "extra_forbidden": "is not a known field",
    "too_short": "give at least {min_length:,}",
    "too_long": "give at most {max_length:,}",
    "string_too_short": "is too short; it needs {min_length:,} or more characters",
    "string_too_long": "is too long; it may have {max_length:,} characters",
    "greater_than": "must be over {gt}",
    "greater_than_equal": "must be at least {ge}",
    "less_than": "must be under {lt}",
    "less_than_equal": "must be at most {le}",
    "union_tag_invalid": "{discriminator} must be one of {expected_tags}",
    "union_tag_not_found": "{discriminator} is required",
    **dict.fromkeys(("int_type", "int_parsing", "int_from_float"), "must be a whole number"),
    **dict.fromkeys(("float_type", "float_parsing", "finite_number"), "must be a number"),
    **dict.fromkeys(("bool_type", "bool_parsing"), "must be true or false"),
    **dict.fromkeys(("list_type", "tuple_type"), "must be a list"),
    **dict.fromkeys(("dict_type", "model_type", "model_attributes_type"), "must be an object, in braces"),
    "string_type": "must be text",
}
# Plain messages for a pattern mismatch, by the start of the field's pattern.
_PATTERNS = {
    "^[a-z0-9]([a-z0-9-]": "must be up to 63 lower-case letters, digits and inner hyphens",
    "^[a-z0-9][a-z0-9_-]": "must be up to 63 lower-case letters, digits and inner hyphens or underscores",
    "^[A-Za-z0-9_-]": "must be a short run of letters, digits, hyphens and underscores",
    r"^[^\x00-": "must be one line, with no control characters",
    r"^[\x20-": "must be one line of ASCII text",
}


class WorldviewError(Exception):
    """The base class of the errors whose messages are written for users."""


class InvalidInputError(WorldviewError):
    """A request, file or setting that cannot be used as it is."""


class NotFoundError(WorldviewError):
    """The team has nothing of that name."""


class ConflictError(WorldviewError):
    """The resource's current state does not allow the operation."""


class TooLargeError(WorldviewError):
    """The input exceeds a stated limit."""


class HaltError(WorldviewError):
    """Work cannot continue until someone fixes a cause such as a wrong key or an unreachable model."""


class BudgetError(HaltError):
    """A cap of the evaluation or of the team allows no further call."""


class UnavailableError(WorldviewError):
    """One of our own services, or the database, does not answer. Trying again may work."""


class DiskFullError(UnavailableError):
    """A disk has no room for a write. Trying again works once space is freed."""


class DeadlineError(WorldviewError):
    """The time allowed for a call ran out."""


def database_disk_full() -> DiskFullError:
    return DiskFullError("The database's disk is full. Free some space there; jobs then go on by themselves.")


def full_disk(error: BaseException) -> DiskFullError | None:
    """Return a DiskFullError if the error, or its cause, is the system's or a database's full disk."""
    if isinstance(error, DiskFullError):
        return error
    if isinstance(error, OSError) and error.errno in _DISK_FULL_ERRNOS:
        return DiskFullError(
            f"A file could not be written because the disk is full ({error.strerror}). "
            "Free some space, in the temporary folder too, and try again."
        )
    if (
        getattr(error, "sqlite_errorcode", None) == _SQLITE_FULL
        or getattr(error, "sqlstate", None) == _POSTGRESQL_FULL
    ):
        return database_disk_full()
    return full_disk(error.__cause__) if error.__cause__ else None


def explain(faults: Iterable[Mapping[str, Any]]) -> str:
    """Return pydantic's errors in one line, without the input that its own message would echo."""
    return "; ".join(f"{field}: {message}" if field else message for field, message in worded(faults))


def worded(faults: Iterable[Mapping[str, Any]]) -> list[tuple[str, str]]:
    """Return the field and a plain message for each of pydantic's first ten errors."""
    return [(".".join(str(it)[:64] for it in each["loc"]), _message(each)) for each in islice(faults, 10)]


def _message(fault: Mapping[str, Any]) -> str:
    kind, bounds = fault["type"], fault.get("ctx") or {}
    if kind == "string_pattern_mismatch":
        known = (words for start, words in _PATTERNS.items() if bounds["pattern"].startswith(start))
        return next(known, "is not in the form that this field takes")
    if kind in _MESSAGES:
        return _MESSAGES[kind].format_map(bounds)
    return str(fault["msg"]).removeprefix("Value error, ").replace("Input should", "must")[:1000]
