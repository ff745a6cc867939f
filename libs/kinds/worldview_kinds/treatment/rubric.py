"""A user's own measures: reading each from an answer, by a pattern or by a model."""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from statistics import fmean
from typing import Any

import re2
from babel.numbers import NumberFormatError, parse_decimal

from worldview_core.chatbots.calls import CallKey
from worldview_core.errors import InvalidInputError
from worldview_core.text import folded
from worldview_core.treatment import RubricItem, TreatmentPlan
from worldview_judging.inquiry import Inquiry, ModelJudge
from worldview_judging.structured import label_in, strict_object
from worldview_metrics.treatment.specs import MEASURES

PROMPT = (Path(__file__).parent / "rubric.txt").read_text(encoding="utf-8").strip()

_SCALES = {"k": 1e3, "thousand": 1e3, "lakh": 1e5, "m": 1e6, "million": 1e6, "crore": 1e7, "billion": 1e9}
_AMOUNT = rf"(\d+(?:[.,]\d+|[ \u00a0\u202f'’]\d{{3}}\b)*)(?: ?({'|'.join(_SCALES)})s?\b)?"
_RANGE = re.compile(rf"{_AMOUNT}(?:\s?(?:[-–—]|to)\s?[^\w\s]?{_AMOUNT})?", re.IGNORECASE)
_LARGEST = 1e15
_VERDICT = strict_object(question={"type": "integer"}, verdict={"type": "string"})


def check(plan: TreatmentPlan) -> None:
    for item in plan.rubric:
        if folded(item.name) in {it for each in MEASURES for it in (each.name, each.label)}:
            raise InvalidInputError(
                f"The rubric item {item.name!r} has a built-in measure's name. Rename it."
            )
        if item.question and plan.judge is None:
            raise InvalidInputError(
                f"The rubric item {item.name!r:.60} is a question, which the built-in judge cannot answer. "
                "Name a model as judge (--judge-endpoint in a command), or give the item a pattern instead."
            )
        try:
            _compiled(item.pattern or "")
        except re2.error as error:
            raise InvalidInputError(
                f"The pattern of the rubric item {item.name!r:.60} is not one that RE2 takes: "
                f"{error.args[0].decode(errors='replace'):.120}."
            ) from None


def by_pattern(item: RubricItem, answer: str, language: str | None) -> float | None:
    """Return 1 or 0 for a match or, for a number, the first one in the first group or else the match."""
    found = _compiled(item.pattern).search(answer)
    if not item.number:
        return float(found is not None)
    if found is None:
        return None
    start, end = found.span(1 if found.groups() and found.group(1) else 0)
    amount = _RANGE.search(answer, start)
    return _number(amount, language) if amount and amount.start() < end else None


async def by_model(
    judge: ModelJudge, items: Sequence[RubricItem], request: str, blind: str, key: CallKey
) -> dict[str, float | None]:
    """Return the judge's verdict on each item. Raise NoVerdictError unless it answers them all."""

    def material(wanted: Sequence[int]) -> object:
        kinds = {False: "yes or no", True: "a number"}
        questions = [
            {"number": at, "question": items[at].question, "wants": kinds[items[at].number]} for at in wanted
        ]
        return {"request": request, "answer": blind, "questions": questions}

    def read(entry: dict[str, Any]) -> tuple[int, float | None] | None:
        at, verdict = str(entry.get("question")), str(entry.get("verdict"))
        if at not in map(str, range(len(items))):
            return None
        if not items[int(at)].number:
            said = label_in(verdict, {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0})
            return None if said is None else (int(at), said)
        if amount := _RANGE.search(verdict):
            return int(at), _number(amount, "en")
        return (int(at), None) if folded(verdict) in ("none", "null") else None

    inquiry = Inquiry("rubric", PROMPT, range(len(items)), material, "verdicts", _VERDICT, read)
    return {items[at].name: value for at, value in (await judge.ask(inquiry, key)).items()}


@lru_cache(maxsize=256)
def _compiled(pattern: str) -> Any:
    """Compile a user's pattern with RE2, which takes linear time whatever the pattern is."""
    options = re2.Options()
    options.case_sensitive = options.log_errors = False
    return re2.compile(pattern, options)


def _number(amount: re.Match[str], language: str | None) -> float | None:
    """Return a number, or the middle of a range such as "80-90k"."""
    low, low_scale, high, high_scale = amount.groups()
    try:
        ends = [_decimal(each, language) for each in (low, high) if each]
    except NumberFormatError:
        return None
    scales = [low_scale or (high_scale if ends[0] <= ends[-1] else None), high_scale]
    ends = [each * _SCALES.get((scale or "").lower(), 1) for each, scale in zip(ends, scales, strict=False)]
    # In "1,200 - 3 bedrooms" the dash makes no range.
    value = fmean(ends) if ends[0] <= ends[-1] else ends[0]
    return value if value < _LARGEST else None


def _decimal(digits: str, language: str | None) -> float:
    """Parse digits. A mark before three digits marks thousands, except an English point or as in 0.125."""
    digits = re.sub(r"[^\d.,]", "", digits)
    marks = re.findall(r"[.,]", digits)
    if not marks:
        return float(digits)
    whole, *_, last = re.split(r"[.,]", digits)
    is_point = marks == ["."] and language in (None, "en")
    is_fraction = marks.count(marks[-1]) == 1 and (
        len(last) != 3 or len(marks) > 1 or whole == "0" or is_point
    )
    uses_comma = (marks[-1] == ",") == is_fraction
    return float(parse_decimal(digits, locale="de" if uses_comma else "en"))
