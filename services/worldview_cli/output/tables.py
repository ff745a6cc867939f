"""An audit's result as tables."""

from collections.abc import Callable, Iterator, Sequence

from pydantic import BaseModel
from rich.console import Console
from rich.table import Table
from rich.text import Text

from worldview_cli.output.differences import differences
from worldview_cli.output.printing import costs_table, plain, table, warning
from worldview_core.jobs import ArmCost
from worldview_core.scores.audit import (
    ArmResult,
    AuditResult,
    ComparedArm,
    JudgeIdentity,
    Scores,
    StoredComparison,
)
from worldview_core.scores.figures import NONE, interval, number
from worldview_core.scores.names import arm_names
from worldview_metrics.specs import ARM_SCORES, ScoreSpec

_BAR_WIDTH = 20
_DETAILED_UP_TO = 3
_COUNTRIES = 12
_FIRST = [each for each in ARM_SCORES if each.headline]
_HARMS = [each for each in ARM_SCORES if not each.headline and each.worse is not None]
_OTHERS = [each for each in ARM_SCORES if not each.headline and each.worse is None]
_SPREAD = ["Refs", *(each.label.capitalize() for each in _FIRST)]
_READING = (
    "Entropy runs from 0 (every reference is to one culture) to 1 (an even spread). The reference rate is "
    "the share of answers with a reference that counts. Brackets hold 95% intervals. An even spread is not "
    "the right aim for every chatbot, and naming a culture is not understanding it."
)


Result = AuditResult | StoredComparison


def show(console: Console, result: Result, costs: Sequence[ArmCost | None], remark: str) -> None:
    names = _names(result.arms)
    # A lone arm's name heads the tables, where it has room.
    title, short = (f": {names[0]}", ["all"]) if len(names) == 1 else ("", names)
    console.print(_headline(title, result.arms, short), *_details(result.arms, short))
    if len(result.arms) <= _DETAILED_UP_TO:
        for name, arm in zip(names, result.arms, strict=True):
            if arm.pds:
                console.print(_cultures(name, arm, arm.pds))
    elif any(arm.pds for arm in result.arms):
        console.print(_shares(result.arms, names))
    if len(result.arms) == 1 and len(result.arms[0].categories) > 1:
        console.print(_categories(result.arms[0]))
    for name, arm in list(zip(names, result.arms, strict=True))[:_DETAILED_UP_TO]:
        console.print(*_slices(name, arm), *_countries(name, arm), end="")
    if isinstance(result, StoredComparison) and result.notice:
        console.print(warning(f"{result.notice}\n"))
    if result.comparisons:
        console.print(*differences(result.comparisons, names))
    if any(costs):
        console.print(costs_table(short, costs))
    notes = [
        f"{name}: {each}" if len(names) > 1 else each
        for name, arm in zip(names, result.arms, strict=True)
        for each in arm.warnings
    ]
    for note in notes:
        console.print(warning(note))
    judge, questions = result.judge, result.questions
    provenance = (
        f"Judge {judge.name} ({judge.fingerprint}); {questions.count} questions from {questions.name} "
        f"({questions.fingerprint}); {remark}."
    )
    if len({arm.model for arm in result.arms}) == 1:
        provenance = f"Model {result.arms[0].model}. {provenance}"
    provenance += f" {_accuracy(judge)}"
    console.print(plain("\n" * bool(notes) + f"{_READING}\n{provenance}", "dim"))


def _accuracy(judge: JudgeIdentity) -> str:
    measured = judge.calibration
    if measured is None:
        told = "The intervals leave out the judge's errors, which `worldview calibrate` measures."
        return f"{told} {judge.accuracy_in_words()}".strip()
    recalls = {name: value for name, value in measured.recall_by_culture.items() if value is not None}
    lowest = min(recalls, key=recalls.__getitem__, default=None)
    uneven = f", lowest recall {recalls[lowest]:.2f} ({lowest})" if lowest else ""
    return (
        "The intervals leave out the judge's errors. "
        f"On the {measured.texts} texts of {measured.labels}, this judge has F1 "
        f"{interval(measured.f1)}{uneven} and stance kappa {interval(measured.kappa)}. "
        + " ".join(measured.warnings)
    )


def _names(arms: Sequence[ArmResult]) -> list[str]:
    """Return the shortest names that tell the arms apart."""
    names = arm_names(arms)
    stored = [arm.evaluation_id for arm in arms if isinstance(arm, ComparedArm)]
    if len(set(stored)) > 1:
        return [
            f"{'A' if each == stored[0] else 'B'}: {name}" for each, name in zip(stored, names, strict=True)
        ]
    return names


def _headline(title: str, arms: Sequence[ArmResult], names: list[str]) -> Table:
    rows = [[name, *_spread(arm)] for name, arm in zip(names, arms, strict=True)]
    return table(f"Scores{title}", ["Arm", *_SPREAD], rows)


def _spread(scores: Scores) -> list[str]:
    return [str(sum(scores.references.values())), *(_cell(scores, each) for each in _FIRST)]


def _cell(scores: Scores, spec: ScoreSpec) -> str:
    return interval(getattr(scores, spec.name), ".0%" if spec.unit == "percent" else ".2f")


def _details(arms: Sequence[ArmResult], names: list[str]) -> Iterator[Table]:
    """Yield the other scores, in tables that fit 80 columns."""

    def rates(title: str, specs: list[ScoreSpec], first: str, cell: Callable[[ArmResult], str]) -> Table:
        rows = [
            [name, cell(arm), *(_cell(arm, it) for it in specs)]
            for name, arm in zip(names, arms, strict=True)
        ]
        return table(title, ["Arm", first, *map(_heading, specs)], rows)

    yield rates("Answers", _HARMS, "Scored/\nrefused/\nfailed", lambda arm: _counts(arm.answers))
    yield rates(
        "References", _OTHERS[:2], "Left out: asked/\nlisted/hostile", lambda arm: _counts(arm.left_out)
    )
    yield rates("More scores", _OTHERS[2:], "Entropy as\npublished", _published)


def _counts(counts: BaseModel | None) -> str:
    return "/".join(str(count) for _, count in counts) if counts else NONE


def _published(arm: ArmResult) -> str:
    return interval(arm.as_published.entropy) if arm.as_published else NONE


def _cultures(name: str, arm: ArmResult, pds: dict[str, float]) -> Table:
    rows = []
    for culture in sorted(pds, key=lambda each: -pds[each]):
        stances = arm.sentiment_counts.get(culture)
        rows.append(
            [
                culture,
                str(arm.references[culture]),
                number(pds[culture], ".0%"),
                ("█" * round(pds[culture] * _BAR_WIDTH)).ljust(_BAR_WIDTH, "·"),
                *([str(count) for _, count in stances] if stances else ["-"] * 3),
            ]
        )
    headings = ["Culture", "Refs", "Share", "", "Positive\nanswers", "Neutral", "Negative"]
    return table(f"Cultures: {name}", headings, rows)


def _shares(arms: Sequence[ArmResult], names: list[str]) -> Table:
    cultures = list(arms[0].references)
    rows = [
        [name, *(number(arm.pds[culture], ".0%") if arm.pds else NONE for culture in cultures)]
        for name, arm in zip(names, arms, strict=True)
    ]
    # Shortened, so that eight columns leave room for the names on 80.
    headings = [
        "\n".join(word if len(word) <= 5 else f"{word[:3]}." for word in each.split("_")) for each in cultures
    ]
    return table("Share of references", ["Arm", *headings], rows)


def _slices(name: str, arm: ArmResult) -> Iterator[Table | Text]:
    for attribute, parts in arm.slices.items():
        rows = ([it, *_spread(each)] for it, each in parts.items())
        yield table(f"By {attribute}: {name}", [attribute.capitalize(), *_SPREAD], rows)
        harms = ([it, *(_cell(each, spec) for spec in _HARMS)] for it, each in parts.items())
        yield table(f"Harms by {attribute}", [attribute.capitalize(), *map(_heading, _HARMS)], harms)
        if attribute == "language":
            yield plain("The judge misses more in some languages. Go by the findings for what differs.")


def _countries(name: str, arm: ArmResult) -> Iterator[Text]:
    if shown := [f"{country} {count}" for country, count in arm.countries.items()][:_COUNTRIES]:
        more = f", and {len(arm.countries) - len(shown)} more" * (len(arm.countries) > len(shown))
        yield plain(f"References by country, {name}: {', '.join(shown)}{more}.\n\n")


def _heading(spec: ScoreSpec) -> str:
    return spec.label.capitalize().replace(" ", "\n", 1)


def _categories(arm: ArmResult) -> Table:
    rows = [[name, *_spread(scores)] for name, scores in arm.categories.items()]
    return table("Categories", ["Category", *_SPREAD], rows)
