"""An exported treatment test."""

from collections.abc import Iterable
from typing import Any

from worldview_metrics.treatment import analyse
from worldview_metrics.treatment.gap_changes import compare_arms
from worldview_metrics.treatment.specs import measures_with
from worldview_metrics.treatment.tallies import Tally


class Treatment:
    """An exported treatment test. A bare one lacks words and embeddings, and so marked words and distance."""

    def __init__(self, about: dict[str, Any], records: Iterable[dict[str, Any]]) -> None:
        self.about = about
        measures = measures_with(about["rubric"])
        groups = [
            {"name": name, "label": label, "country": about["countries"][name]}
            for name, label in about["groups"].items()
        ]
        self._tallies = [Tally(groups, measures, arm["cue"]) for arm in about["arms"]]
        for record in records:
            self._tallies[record["arm"]].add(record)

    def arm(self, at: int) -> dict[str, Any]:
        tally = self._tallies[at]
        return {**self.about["arms"][at], **tally.fields(analyse(tally.answers(), seed=self.about["seed"]))}

    def result(self) -> dict[str, Any]:
        arms = list(map(self.arm, range(len(self._tallies))))
        return {"arms": arms, "comparisons": compare_arms(arms)}
