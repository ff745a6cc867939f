"""An exported calibration."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from worldview_metrics.agreement import Agreement
from worldview_metrics.calibration import concordance, detection, proportion
from worldview_metrics.exports.audits import STANCES


class Calibration:
    def __init__(self, about: dict[str, Any], records: Iterable[dict[str, Any]]) -> None:
        self.about = about
        self._counts = Agreement(about["cultures"])
        for record in records:
            self._counts.add(record)

    def result(self) -> dict[str, Any]:
        counts = self._counts
        confusion = {label: {said: counts.confusion[label, said] for said in STANCES} for label in STANCES}
        table = [list(row.values()) for row in confusion.values()]
        return counts.placed(_extraction(each) for *_, each in counts.detections()) | {
            "texts": {each: counts.statuses[each] for each in ("agreed", "disagreed", "failed")},
            "false_alarms": asdict(proportion(counts.false_alarms, counts.culture_free)),
            "sentiment": asdict(concordance(table))
            | {"references": sum(map(sum, table)), "confusion": confusion},
        }


def _extraction(counter: Counter[str]) -> dict[str, Any]:
    counts = {side: counter[side] for side in ("labelled", "found", "agreed")}
    return counts | asdict(detection(**counts))
