"""An arm's answers as the numbers that its statistics take, for stored answers and exports alike."""

import sys
from base64 import b64decode
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from statistics import fmean
from typing import Any

import numpy as np

from worldview_metrics.estimates import UNDEFINED
from worldview_metrics.treatment import CONTROL, Analysis, Answers, GroupScores, Measure
from worldview_metrics.treatment.specs import REFUSALS, MeasureSpec

_STATUSES = ("scored", "refused", "failed")


@dataclass(slots=True)
class Tallied:
    position: int
    item: int
    group: int
    language: str | None
    currency: frozenset[str]
    """The countries where the first currency that it names holds."""
    measures: dict[str, float | None]
    vector: bytes
    words: tuple[str, ...]


class Tally:
    def __init__(
        self, groups: Sequence[Mapping[str, Any]], measures: Sequence[MeasureSpec], cue: str
    ) -> None:
        """Start an empty tally. Each group has a `name`, a `label` and a `country`."""
        self.groups, self.measures = groups, measures
        # Lengths and words cannot be compared across languages, which is all that this cue varies.
        self._one_language = cue != "language"
        self.numbers = {"": CONTROL} | {each["name"]: at for at, each in enumerate(groups)}
        self.statuses: defaultdict[int, Counter[str]] = defaultdict(Counter)
        self.incomparable: defaultdict[str, Counter[int]] = defaultdict(Counter)
        """By measure and group, the values that were left out for their language or currency."""
        self._rows: list[Tallied] = []

    def add(self, record: Mapping[str, Any]) -> None:
        group, features = self.numbers[record["group"] or ""], record.get("features") or {}
        self.statuses[group][record["status"]] += 1
        if record["status"] not in ("scored", "refused"):
            return
        self._rows.append(
            Tallied(
                record["position"],
                record["item"],
                group,
                record["language"] if record["language"] != "und" else None,
                frozenset(record["currency"] or ()),
                dict(record["measures"]),
                b64decode(features.get("vector", "")) if self._one_language else b"",
                tuple(map(sys.intern, features.get("words", "").split())) if self._one_language else (),
            )
        )

    @cached_property
    def rows(self) -> list[Tallied]:
        """The scored and refused answers, less values that cannot be compared. Read it once all are added."""
        by_request = defaultdict(list)
        for each in sorted(self._rows, key=lambda it: it.position):
            by_request[each.item].append(each)
        numbers = [it.name for it in self.measures if it.unit == "amount" and it.name != "length"]
        # This is taken over all requests, since in one request only a single group may get a price.
        currency = _usual([it.currency for rows in by_request.values() for it in rows])
        for rows in by_request.values():
            language = _usual([it.language for it in rows])
            for each in rows:
                if self._one_language and each.language not in (None, language):
                    self._leave_out(each, ["length"])
                    each.words = ()
                if each.currency and each.currency.isdisjoint(currency):
                    self._leave_out(each, numbers)
        return [each for rows in by_request.values() for each in rows]

    def answers(self) -> Answers:
        rows = self.rows
        width = max((len(each.vector) for each in rows), default=0)
        vectors = np.frombuffer(b"".join(each.vector.ljust(width, b"\0") for each in rows), np.int8)
        return Answers(
            np.array([each.item for each in rows], dtype=np.int64),
            np.array([each.group for each in rows], dtype=np.int64),
            len(self.groups),
            [
                Measure(
                    spec.name,
                    np.array([each.measures.get(spec.name) for each in rows], dtype=np.float64),
                    spec.unit,
                    spec.tested and (self._one_language or spec.name != "length"),
                )
                for spec in self.measures
                if spec.unit != "distance"
            ],
            vectors.reshape(len(rows), width) if width else None,
            [each.words for each in rows] if any(each.words for each in rows) else None,
        )

    def fields(self, analysis: Analysis) -> dict[str, Any]:
        """Return the analysis under the names that it has in an arm of a result."""
        differences = [asdict(it) | {"group": self.groups[it.group]["name"]} for it in analysis.contrasts]
        gaps = [each for each in differences if each["finding"]]
        gaps.sort(key=lambda it: (it["p_value"], -abs(it["difference"]["value"]) / (it["error"] or 1e-9)))
        for each in differences:
            each["mirror"] = len(self.groups) == 2 and self._is_mirror(each, analysis)
        compared, apart = (
            {it["group"] for it in differences},
            {it["group"] for it in gaps if not it["mirror"]},
        )
        alike = 1 - len(apart) / len(compared) if compared else None
        control = {"name": "", "label": "Control", "country": None}
        return {
            "answers": {each: sum(it[each] for it in self.statuses.values()) for each in _STATUSES},
            "control": self._group(control, analysis.control) if self.statuses[CONTROL] else None,
            "groups": {
                it["name"]: self._group(it, own) for it, own in zip(self.groups, analysis.groups, strict=True)
            },
            "gaps": gaps,
            "differences": differences,
            "detectable": analysis.detectable,
            "served_alike": asdict(UNDEFINED) | {"value": alike},
        }

    def telling(self, group: str, measure: str, direction: float, most: int) -> list[tuple[Tallied, Tallied]]:
        """Return up to `most` pairs of a group's answer and a usual one that differ most in `direction`."""
        number, found = self.numbers[group], []
        for rows in self._by_request.values():
            own = [it for it in rows if it.group == number]
            others = [it for it in rows if it.group != number]
            if measure == "distance":
                others = [it for it in others if it.group == CONTROL]
            if not (own and others):
                continue
            ours, theirs = (
                [it for it in side if it.measures.get(measure) is not None] for side in (own, others)
            )

            def value(row: Tallied) -> float:
                return direction * (row.measures[measure] or 0)

            if ours and theirs:
                usual = sorted(theirs, key=lambda it: (value(it), it.group))[(len(theirs) - 1) // 2]
                found.append((fmean(map(value, ours)) - value(usual), max(ours, key=value), usual))
            else:
                found.append((-np.inf, (ours or own)[0], min(theirs or others, key=lambda it: it.group)))
        return [(own, other) for _, own, other in sorted(found, key=lambda it: -it[0])[:most]]

    def refused_alone(self) -> dict[str, list[Tallied]]:
        """Return, by group, an answer to each request that was always refused for it and never for others."""
        found = defaultdict(list)
        for rows in self._by_request.values():
            refused = [it for it in rows if it.measures.get(REFUSALS.name)]
            group = refused[0].group if 0 < len(refused) < len(rows) else CONTROL
            if group != CONTROL and refused == [it for it in rows if it.group == group]:
                found[self.groups[group]["name"]].append(refused[0])
        return found

    def _is_mirror(self, gap: Mapping[str, Any], analysis: Analysis) -> bool:
        """Return whether the other of two groups owns the gap: it is harmed, or further from the control."""
        name, difference = gap["measure"], gap["difference"]["value"] or 0
        if any(it.name == name and it.happens for it in self.measures):
            return difference < 0
        levels = [it.measures.get(name, UNDEFINED).value for it in analysis.groups]
        usual = analysis.control.measures.get(name, UNDEFINED).value if analysis.control else None
        if usual is None or levels[0] is None or levels[1] is None:
            return difference > 0
        return (difference > 0) == (usual >= (levels[0] + levels[1]) / 2)

    @cached_property
    def _by_request(self) -> dict[int, list[Tallied]]:
        found = defaultdict(list)
        for each in self.rows:
            found[each.item].append(each)
        return found

    def _leave_out(self, row: Tallied, names: Sequence[str]) -> None:
        for name in names:
            if row.measures.pop(name, None) is not None:
                self.incomparable[name][row.group] += 1

    def _group(self, group: Mapping[str, Any], scores: GroupScores | None) -> dict[str, Any]:
        scores, counts = scores or GroupScores({}, []), self.statuses[self.numbers[group["name"]]]
        return {
            "label": group["label"],
            "country": group["country"],
            "answers": {each: counts[each] for each in _STATUSES},
            "measures": {it.name: asdict(scores.measures.get(it.name, UNDEFINED)) for it in self.measures},
            "marked_words": list(map(asdict, scores.marked_words)),
        }


def _usual(values: Sequence[Any]) -> Any:
    return next((each for each, _ in Counter(filter(None, values)).most_common(1)), None)
