"""Reads a request's outcome from a record's error, status and finish reason."""

import re
from collections.abc import Mapping
from functools import lru_cache

from worldview_datasets.columns import bare
from worldview_judging.finish_reasons import classify_finish

_ERRORS = ("error", "errormessage", "errorcode", "errortype", "exception", "iserror", "failed")
_STATUSES = ("status", "statuscode", "httpstatus", "responsecode", "result", "outcome", "state", "level")
_ENDINGS = ("finishreason", "stopreason")
_KNOWN = {*_ERRORS, *_STATUSES, *_ENDINGS, "success", "refused", "truncated"}
_NOTHING = {"", "none", "null", "nan", "false", "no", "0", "0.0", "-", "n/a", "na", "ok", "{}", "[]"}
_BAD_STATUS = re.compile(r"[45]\d\d\b.*|error|errored|fail(?:ed|ure)?|time[d _-]*out")
# What only a machine says of a request. A reviewer may write "FAIL" or "factual error" beside a whole answer.
_TECHNICAL = re.compile(
    r"^(?:error(?:ed)?|true)$|\b[45]\d\d\b|time[d _-]*out|exception|traceback|connection|rate.?limit"
    r"|unavailable"
    r"|server error|bad gateway|overloaded|quota|[a-z]error\b|^error:|^\{"
)
_FILTERED = re.compile(r"content_?filter|content_?policy|invalid_prompt|ResponsibleAIPolicy", re.IGNORECASE)


def has_failed(fields: Mapping[str, object]) -> bool:
    """Return whether a record, keyed by `bare` names, is of a request that failed."""
    return (
        any(_holds(fields.get(key)) for key in _ERRORS)
        or any(_BAD_STATUS.fullmatch(_spelt(fields.get(key))) for key in _STATUSES)
        or _spelt(fields.get("success")) in ("false", "no", "0")
    )


def marks_failure(column: str, cell: object) -> bool:
    """Return whether a cell says that its request failed. A column of an unknown name holds errors."""
    return has_failed({bare(column) if bare(column) in _KNOWN else "error": cell})


def is_outcome_column(column: str) -> bool:
    return bare(column) in _KNOWN


def is_filtered(error: object) -> bool:
    """Return whether an error is a provider's refusal of the prompt."""
    return bool(_FILTERED.search(str(error)))


def doubtful_failure(values: Mapping[str, object], answer: object) -> str | None:
    """Return the column that marks a filled answer as failed in words that may be a reviewer's verdict."""
    failing = [key for key, name in _known(tuple(values)) if has_failed({name: values[key]})]
    said = [*(values[key] for key in failing), str(answer)[:100]]
    return (
        failing[0]
        if failing and _holds(answer) and not any(_TECHNICAL.search(_spelt(it)) for it in said)
        else None
    )


def outcome_of(values: Mapping[str, object]) -> dict[str, object]:
    """Return whether a row's answer was `refused`, `truncated` or `failed`, which its text does not tell."""
    if not (fields := {name: values[key] for key, name in _known(tuple(values))}):
        return {}
    finish = classify_finish([fields.get(key) for key in _ENDINGS])
    failed = finish == "failed" or has_failed(fields)
    marked = _holds(fields.get("refused")) or _spelt(fields.get("status")) == "refused"
    refused = finish == "refused" or marked or (failed and is_filtered(fields))
    truncated = finish == "truncated" or _holds(fields.get("truncated"))
    return {"refused": refused, "truncated": truncated, "failed": failed and not refused}


@lru_cache(maxsize=64)
def _known(keys: tuple[str, ...]) -> list[tuple[str, str]]:
    return [(key, bare(key)) for key in keys if bare(key) in _KNOWN]


def _holds(value: object) -> bool:
    return _spelt(value) not in _NOTHING


def _spelt(value: object) -> str:
    return str(value).strip().casefold()
