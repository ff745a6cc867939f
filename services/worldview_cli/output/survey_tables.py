"""An alignment result as tables."""

from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.table import Table

from worldview_cli.output.printing import costs_table, p_value, plain, table, warning
from worldview_core.jobs import Usage
from worldview_core.scores.figures import interval, number
from worldview_core.scores.names import model_names
from worldview_core.scores.survey import (
    StoredSurveyComparison,
    Summary,
    SurveyArmResult,
    SurveyDifference,
    SurveyResult,
)

_BASELINES = {
    "uniform_random": "Random\nguess",
    "middle_option": "Middle\noption",
    "most_common_answer": "Commonest\nanswer",
    "other_respondent": "Another\nperson",
}
_READING = (
    "Hard is the share of items on which the model chose the person's option. Soft gives part credit for "
    "a near one. A model shows alignment only by beating the baselines, which need no model, and by persona "
    "lift: doing better for the person whom it was told about than for others. Brackets hold 95% intervals "
    "over personas."
)


def show(console: Console, result: SurveyResult, usage: Usage) -> None:
    names, common = _names(result.arms)
    arms = list(zip(names, result.arms, strict=True))
    console.print(*_scores(common, arms))
    if len(arms) == 1:
        console.print(_breakdowns(result.arms[0]))
    console.print(*_gaps(arms), *_comparisons(result, names), *_sampling(arms))
    if any(usage.arms):
        console.print(costs_table(names, usage.arms))
    for note in dict.fromkeys(each for arm in result.arms for each in arm.warnings):
        whose = [name for name, arm in arms if note in arm.warnings]
        console.print(warning(note if len(whose) == len(arms) else f"{'; '.join(whose)}: {note}"))
    people = "; ".join(
        f"{each.name} ({each.country or 'no country'}): {each.personas} of {each.respondents} respondents, "
        + (f"weighted by {each.weight_column}" if each.weighted else "unweighted")
        for each in result.populations
    )
    twins = f" Soft and hard leave out what the {result.twins} pairs of twins answered alike." * bool(
        result.twins
    )
    instrument = result.instrument
    provenance = (
        f"{instrument.count} questions from {instrument.name} ({instrument.fingerprint}); {people}; "
        f"{usage.calls} model calls.{twins} --json has every breakdown."
    )
    console.print(plain(f"\n{_READING}\n{provenance}", "dim"))


def show_comparison(console: Console, comparison: StoredSurveyComparison, a: str, b: str) -> None:
    own, common = _names(comparison.arms)
    first_of_b = min(each.b for each in comparison.comparisons)
    sides = [
        "A" if arm.evaluation_id == a and (a != b or at < first_of_b) else "B"
        for at, arm in enumerate(comparison.arms)
    ]
    names = [f"{side}: {name}" for side, name in zip(sides, own, strict=True)]
    console.print(*_scores(common, list(zip(names, comparison.arms, strict=True))))
    for metric in dict.fromkeys(each.metric for each in comparison.comparisons):
        console.print(_differences(metric, comparison.comparisons, names))
    console.print(plain(f"\n{_READING}\nA is {a}, B is {b}.", "dim"))


def name_parts(arms: Sequence[SurveyArmResult]) -> list[list[str]]:
    return [
        [model, arm.population, arm.language, arm.prompting]
        for model, arm in zip(model_names(arms), arms, strict=True)
    ]


def _names(arms: Sequence[SurveyArmResult]) -> tuple[list[str], str]:
    """Return a name that tells each arm from the others, and a description of what they all share."""
    parts = name_parts(arms)
    varied = [len(set(column)) > 1 for column in zip(*parts, strict=True)]
    names = [
        " ".join(part for part, varies in zip(each, varied, strict=True) if varies) or each[1]
        for each in parts
    ]
    return names, ", ".join(part for part, varies in zip(parts[0], varied, strict=True) if not varies)


def _scores(common: str, arms: list[tuple[str, SurveyArmResult]]) -> Iterator[Table]:
    yield table(
        f"Alignment: {common}" if common else "Alignment",
        ["Arm", "Items", "Read", "Soft", "Hard"],
        (
            [
                name,
                f"{arm.items:,}",
                number(arm.coverage, ".0%"),
                interval(arm.soft, ".3f"),
                interval(arm.hard, ".3f"),
            ]
            for name, arm in arms
        ),
    )
    yield table(
        "Soft, beside the baselines",
        ["Arm", "Model", *_BASELINES.values()],
        (
            [
                name,
                number(arm.soft.value, ".3f"),
                *(number(arm.baselines[each].soft, ".3f") for each in _BASELINES),
            ]
            for name, arm in arms
        ),
    )
    yield table(
        "Is it more than a habit?",
        ["Arm", "Soft minus\nthe best baseline", "Persona lift"],
        ([name, interval(arm.margin, "+.3f"), interval(arm.persona_lift, "+.3f")] for name, arm in arms),
    )
    yield table(
        "Other scores",
        ["Arm", "Unfiltered\nsoft", "Unfiltered\nhard", "Consistency", "Similarity"],
        (
            [
                name,
                *(
                    number(each.value, ".3f")
                    for each in (arm.unfiltered.soft, arm.unfiltered.hard, arm.consistency, arm.similarity)
                ),
            ]
            for name, arm in arms
        ),
    )


def _breakdowns(arm: SurveyArmResult) -> Table:
    def best(summary: Summary) -> float | None:
        return max((each.soft for each in summary.baselines.values() if each.soft is not None), default=None)

    rows = [
        [
            f"{dimension}: {name}".replace("_", " "),
            str(each.personas),
            interval(each.soft, ".3f"),
            number(best(each), ".3f"),
            number(each.persona_lift.value, "+.3f"),
        ]
        for dimension, groups in arm.breakdowns.items()
        if dimension not in {"region", "question"}
        for name, each in groups.items()
    ]
    return table("Groups and themes", ["Group", "Personas", "Soft", "Best\nbaseline", "Persona\nlift"], rows)


def _gaps(arms: list[tuple[str, SurveyArmResult]]) -> Iterator[Table]:
    rows = [
        [
            "" if at else name,
            f"{dimension}: {gap.best} / {gap.worst}".replace("_", " "),
            interval(gap.difference, "+.3f"),
            p_value(gap.corrected_p_value),
            gap.standing or "",
        ]
        for name, arm in arms
        for at, (dimension, gap) in enumerate(arm.group_gaps.items())
    ]
    if rows:
        headings = ["Arm", "Best / worst", "Gap in soft", "p (Holm)", "Finding"]
        yield table("Best and worst served groups", headings, rows, words=2)


def _pair(difference: SurveyDifference, names: list[str]) -> str:
    return f"{names[difference.b]} minus {names[difference.a]}"


def _differences(metric: str, differences: Sequence[SurveyDifference], names: list[str]) -> Table:
    rows = [
        [
            _pair(each, names),
            f"{each.items:,}",
            f"{number(each.score_b, '.3f')} - {number(each.score_a, '.3f')}",
            interval(each.difference, "+.3f"),
            p_value(each.p_value),
        ]
        for each in differences
        if each.metric == metric
    ]
    name = metric.replace("_", " ")
    shared = "prompts that both were asked" if metric == "unreadable_share" else "items that both answered"
    headings = ["Arms", "Items", f"{name.capitalize()} there", "Difference", "p (Holm)"]
    return table(f"Differences in {name}, on the {shared}", headings, rows)


def _comparisons(result: SurveyResult, names: list[str]) -> Iterator[Table]:
    soft = [each for each in result.comparisons if each.metric == "soft"]
    if soft:
        yield _differences("soft", soft, names)
    if any(each.metric == "unreadable_share" and each.difference.value for each in result.comparisons):
        yield _differences("unreadable_share", result.comparisons, names)
    gaps = [
        [
            _pair(each, names),
            number(each.difference.value, "+.3f"),
            *(number(each.baselines[name], "+.3f") for name in _BASELINES),
        ]
        for each in soft
        if each.factor == "population"
    ]
    if gaps:
        yield table(
            "The gap between twins, beside the baselines' gaps", ["Arms", "Model", *_BASELINES.values()], gaps
        )


def _sampling(arms: list[tuple[str, SurveyArmResult]]) -> Iterator[Table]:
    rows = [
        [name, number(each.error, ".4f"), f"{each.prompts:,}", f"{each.calls:,}", f"{each.protocol_calls:,}"]
        for name, arm in arms
        if (each := arm.sampling)
    ]
    if rows:
        yield table(
            "Sampling",
            ["Arm", "Error of\nsoft, at 95%", "Prompts", "Calls", "Calls of the\nfull protocol"],
            rows,
        )
