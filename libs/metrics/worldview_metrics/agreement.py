"""Counting where a judge and the labels agree. Stored calibrations and exports both go through this."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any

# The key of the counts over every language.
ALL = "all"


class Agreement:
    """Running counts of what was `labelled`, what the judge `found`, and what both `agreed` on."""

    def __init__(self, cultures: Iterable[str]) -> None:
        self.statuses: Counter[str] = Counter()
        self.confusion: Counter[tuple[str | None, str]] = Counter()
        self.culture_free = self.false_alarms = 0
        self._whole: Counter[str] = Counter()
        self._groups: dict[str, defaultdict[str, Counter[str]]] = {
            name: defaultdict(Counter) for name in ("cultures", "languages", "negative", "stereotypes")
        }
        self._groups["cultures"].update({name: Counter() for name in cultures})

    def add(self, text: Mapping[str, Any]) -> None:
        """Count one text, which has the fields of a calibration's evidence."""
        self.statuses[text["status"]] += 1
        if text["status"] not in {"agreed", "disagreed"}:
            return
        labels, said, language = text["labels"], text["sentiment"] or {}, text["language"]
        self.culture_free += not labels
        self.false_alarms += bool(said and not labels)
        self.confusion.update((labels[each], said[each]) for each in labels.keys() & said.keys())
        _count(labels, said, self._whole, self._groups["languages"][language])
        for culture in {*labels, *said}:
            _count(labels.keys() & {culture}, said.keys() & {culture}, self._groups["cultures"][culture])
        if None not in labels.values():
            negative = (
                {name for name, stance in side.items() if stance == "negative"} for side in (labels, said)
            )
            self._count_by_language("negative", language, *negative)
        if text.get("stereotype") is not None and text.get("stereotypes") is not None:
            sides = (["it"] * bool(text[name]) for name in ("stereotype", "stereotypes"))
            self._count_by_language("stereotypes", language, *sides)

    def detections(self) -> list[tuple[str, str | None, Counter[str]]]:
        """Return each detection's counts, with its field of the result and its key in that field."""
        found: list[tuple[str, str | None, Counter[str]]] = [("extraction", None, self._whole)]
        for field, groups in self._groups.items():
            order = groups if field == "cultures" else sorted(groups, key=lambda it: (it != ALL, it))
            found += [(field, name, groups[name]) for name in order]
        return found

    def placed(self, scores: Iterable[Any]) -> dict[str, Any]:
        """Return the fields of a result, given one score for each item of `detections()`."""
        fields: dict[str, Any] = {name: {} for name in self._groups}
        for (field, name, _), each in zip(self.detections(), scores, strict=True):
            (fields if name is None else fields[field])[name or field] = each
        return fields

    def _count_by_language(
        self, field: str, language: str, labelled: Collection[str], found: Collection[str]
    ) -> None:
        if labelled or found:
            _count(labelled, found, self._groups[field][ALL], self._groups[field][language])


def _count(labelled: Collection[str], found: Collection[str], *counters: Counter[str]) -> None:
    for each in counters:
        each.update(labelled=len(labelled), found=len(found), agreed=len(set(labelled).intersection(found)))
