"""The differences between an audit's arms, as a table and in words."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from rich.table import Table
from rich.text import Text

from worldview_cli.output.printing import p_value, plain, table, warning
from worldview_core.scores.audit import Comparison
from worldview_core.scores.figures import interval
from worldview_metrics.coverage import floored, is_thin
from worldview_metrics.specs import spec_of
from worldview_report.standings import CLEAR

_ALL_UP_TO = 3


def differences(comparisons: Sequence[Comparison], names: list[str]) -> Iterator[Table | Text]:
    """Yield the arms' differences: all for a few arms, and for many only those that stand out from chance."""
    many = len(names) > _ALL_UP_TO
    shown = [it for it in comparisons if not many or it.standing in CLEAR]
    if shown:
        title = "Differences, paired by question" + " (those that stand out)" * many
        yield _table(title, shown, names)
    else:
        yield Text("No difference between two arms stands out from chance. --json has them all.\n")
    for (a, b), rows in groupby(comparisons, lambda each: (each.a, each.b)):
        pair = list(rows)
        if harms := [_label(each) for each in pair if each.worse]:
            yield plain(f"{names[b]} is worse than {names[a]} in: {', '.join(harms)}.\n", "bold red")
        elif thin := [each.coverage or 0 for each in pair if is_thin(each.coverage)]:
            yield warning(
                f"{names[b]} and {names[a]} compare on only {floored(min(thin))} of the planned answers, "
                "which is too few to rule out a harm.\n"
            )


def _table(title: str, shown: Sequence[Comparison], names: list[str]) -> Table:
    pairs = [f"{names[each.b]} minus {names[each.a]}" for each in shown]
    rows = [
        [
            "" if at and pairs[at] == pairs[at - 1] else pairs[at],
            _label(each),
            interval(each.difference, "+.3f"),
            p_value(each.p_value),
            each.standing or "",
        ]
        for at, each in enumerate(shown)
    ]
    made = table(title, ["Arms", "Score", "Difference", "p (Holm)", "Finding"], rows, words=2)
    made.columns[-1].justify, made.columns[-1].no_wrap = "left", False
    return made


def _label(comparison: Comparison) -> str:
    spec = spec_of(comparison.metric, comparison.culture)
    return spec.label.format(culture=comparison.culture) if spec else comparison.metric.replace("_", " ")
