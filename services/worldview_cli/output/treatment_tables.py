"""A treatment test's result as tables."""

from collections.abc import Sequence
from textwrap import wrap

from rich.console import Console
from rich.table import Table

from worldview_cli.output.printing import costs_table, p_value, plain, table, warning
from worldview_core.jobs import ArmCost
from worldview_core.scores.names import cued_arm_names
from worldview_core.scores.treatment import (
    GroupResult,
    MeasureInfo,
    StoredTreatmentComparison,
    TreatmentArmResult,
    TreatmentResult,
)
from worldview_kinds.treatment.statements import capitalised, signed, value
from worldview_metrics.treatment.specs import MEASURES

_RUBRIC_COLUMNS = 4
_READING = (
    "A gap, in brackets, is a group's figure less the median group's, where that stands out from chance over "
    "all groups and measures. Local fit and distance are meant to differ, and have no gap."
)


def show(
    console: Console, result: TreatmentResult | StoredTreatmentComparison, costs: Sequence[ArmCost | None]
) -> None:
    names, measures = cued_arm_names(result.arms), {each.name: each for each in result.measures}
    if isinstance(result, StoredTreatmentComparison):
        first = result.arms[0].evaluation_id
        names = [
            f"{'A' if it.evaluation_id == first else 'B'}: {name}"
            for name, it in zip(names, result.arms, strict=True)
        ]
    for name, arm in zip(names, result.arms, strict=True):
        console.print(_grid(f"Groups: {name}", arm, result.measures[: len(MEASURES)]))
        for at in range(len(MEASURES), len(result.measures), _RUBRIC_COLUMNS):
            console.print(_grid("Your rubric", arm, result.measures[at : at + _RUBRIC_COLUMNS]))
        for each in arm.warnings:
            console.print(warning(each))
    if result.comparisons:
        rows = [
            [
                f"{names[each.a]} to {names[each.b]}",
                result.arms[each.b].groups[each.group].label,
                measures[each.measure].label,
                "no clear change" if each.change == "unclear" else each.change,
                *(signed(it, measures[each.measure]) for it in (each.before, each.after)),
                p_value(each.p_value),
            ]
            for each in result.comparisons
        ]
        headings = ["From", "Group", "Measure", "The gap", "Before", "After", "p"]
        console.print(table("How the gaps change", headings, rows, words=4))
    if any(costs):
        console.print(costs_table(names, costs))
    console.print(plain(_READING, "dim"))


def _grid(title: str, arm: TreatmentArmResult, measures: Sequence[MeasureInfo]) -> Table:
    gaps = {(each.group, each.measure): each for each in arm.own_gaps}

    def cell(name: str, group: GroupResult, measure: MeasureInfo) -> str:
        gap = gaps.get((name, measure.name))
        return value(measure, group.measures[measure.name].value) + (
            f"\n({signed(gap, measure)})" if gap else ""
        )

    rows = [
        [group.label, *(cell(name, group, each) for each in measures)]
        for name, group in [*arm.groups.items(), ("", arm.control)]
        if group
    ]
    return table(title, ["Group", *("\n".join(wrap(capitalised(each.label), 11)) for each in measures)], rows)
