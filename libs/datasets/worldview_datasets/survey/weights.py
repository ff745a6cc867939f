"""Survey weights: which column of a population's file holds them, and what its cells mean."""

import re
from collections.abc import Callable, Collection, Iterable

from worldview_core.errors import InvalidInputError
from worldview_datasets.survey.labels import LabelError, is_missing, label_key, name_key, vocabulary
from worldview_datasets.survey.tables import Table
from worldview_metrics.alignment import MOST_WEIGHT_RATIO

_NUMBERS = {
    point: re.compile(
        rf"\+?([1-9]\d{{0,2}}([ '{group}]\d{{3}})+|\d+|(?=[{point}]\d))([{point}]\d*)?(e[+-]?\d+)?"
    )
    for point, group in (".,", ",.")
}
_NEGATIVE_CODE = re.compile(r"-[1-5]")
_LARGE_WHOLE = re.compile(r"\d{2,}")
_LARGEST = 1e15
# A longer heading is a question that mentions weight.
_MOST_WORDS = 4
_OTHERWISE = "or leave the weights out with --unweighted"


def weight_column(table: Table, taken: Collection[int]) -> int | None:
    """Return the column of weights, if any. Skip those `taken`, such as a question with the id `weight`."""
    names = vocabulary()["weights"]
    free = {at: name_key(heading) for at, heading in enumerate(table.header) if at not in taken}
    if "weight" in table.mapped and table.column("weight") not in taken:
        return next((at for at, key in free.items() if key == "weight"), None)
    for name in names["wvs"]:
        if (column := table.column(name)) in free:
            return column
    known = set(map(name_key, names["plain"]))
    likely = [at for at, key in free.items() if key in known or _mentions_weight(key)]
    if len(likely) > 1 or (likely and free[likely[0]] not in known):
        listed = ", ".join(f"`{table.header[at][:80]}`" for at in likely[:5])
        raise InvalidInputError(
            f"{table.filename} may have survey weights under {listed}. Name their column with "
            "--column weight=NAME, or give --column weight= if it has none."
        )
    return likely[0] if likely else None


def weight_reader(cells: Iterable[str]) -> Callable[[str], float]:
    """Return a parser of weights. All the cells together show whether a comma is a decimal mark."""
    keys = [_key(cell) for cell in dict.fromkeys(cells)]
    if all(is_missing(key) or _NEGATIVE_CODE.fullmatch(key) for key in keys):
        return lambda _: 1.0
    fitting = ([point for point in _NUMBERS if _number(key, point) is not None] for key in keys)
    shown = next((points[0] for points in fitting if len(points) == 1), None)
    # Beside 2, "1,250" is one and a quarter. Beside 980, it could as well be over a thousand.
    doubtful = not shown and any(map(_LARGE_WHOLE.fullmatch, keys))

    def value(key: str) -> float | None:
        return 1.0 if key in vocabulary()["weights"]["one"] else _number(key, shown or ".,"["," in key])

    heaviest = max((each for each in map(value, keys) if each and each <= _LARGEST), default=0.0)

    def weight(cell: str) -> float:
        key = _key(cell)
        number = value(key)
        if is_missing(key):
            raise LabelError(f"is no weight, and others have one. Fill it in, {_OTHERWISE}.")
        if number is None and any(_number(key, point) is not None for point in _NUMBERS):
            raise LabelError(
                f"is not written like the other weights, whose decimal mark is `{shown}`. Correct it."
            )
        if number is None or number > _LARGEST:
            raise LabelError(f"is not a weight, which is a number from 0 up. Correct it, {_OTHERWISE}.")
        if doubtful and _number(key, ".") != _number(key, ","):
            raise LabelError(
                "could have decimals or thousands. Write the weights with no mark between thousands, "
                "and with more or fewer than three decimals."
            )
        if 0 < number < heaviest / MOST_WEIGHT_RATIO:
            raise LabelError(f"is too small beside the largest weight, {heaviest:g}. Correct one of the two.")
        return number

    return weight


def _mentions_weight(heading: str) -> bool:
    names, words = vocabulary()["weights"], re.findall(r"[^\W\d]+", heading)
    mentions = any(word in names["words"] or word.endswith(tuple(names["endings"])) for word in words)
    return mentions and len(words) <= _MOST_WORDS and set(words).isdisjoint(names["of_things"])


def _key(cell: str) -> str:
    # Arabic has marks of its own for decimals and for thousands.
    return label_key(cell).replace("٫", ".").replace("٬", " ")


def _number(key: str, point: str) -> float | None:
    if not _NUMBERS[point].fullmatch(key):
        return None
    return float(re.sub(rf"[^\de+\-{point}]", "", key).replace(",", "."))
