"""A treatment test's gauges."""

from collections.abc import Iterator

from worldview_core.scores.latest import LatestTreatment
from worldview_kinds.shared.samples import ENDED, Sample, with_bounds


def samples(latest: LatestTreatment) -> Iterator[Sample]:
    yield "treatment_last_success_timestamp_seconds", ENDED, {}, latest.finished_at.timestamp()
    gaps = len(latest.own_gaps) if latest.differences else None
    yield "treatment_gaps", "Gaps that are findings.", {}, gaps
    yield "treatment_served_alike", "Share of the groups with no gap.", {}, latest.served_alike.value
    yield (
        "treatment_coverage",
        "Share of a group's answers that did not fail, at its least.",
        {},
        latest.coverage,
    )
    for measure, size in latest.detectable.items():
        yield (
            "treatment_detectable_gap",
            "The gap that is found nine times in ten.",
            {"measure": measure},
            size,
        )
    for name, group in latest.groups.items():
        for measure, each in group.measures.items():
            yield "treatment_measure", "A group's mean.", {"group": name, "measure": measure}, each.value
    for gap in latest.differences:
        labels = {"group": gap.group, "measure": gap.measure}
        yield from with_bounds(
            "treatment_gap", "A group's mean, less the median group's.", labels, gap.difference
        )
        yield "treatment_gap_found", "1 if the gap is a finding.", labels, gap.finding and not gap.mirror
