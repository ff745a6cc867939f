"""What differs between arms, and from another evaluation."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from worldview_core.scores.audit import ArmResult, Comparison, Estimate, Standing
from worldview_core.scores.findings import Point
from worldview_metrics import comparisons as paired
from worldview_metrics import standings
from worldview_metrics.coverage import floored, is_thin
from worldview_metrics.specs import ALL_SCORES
from worldview_report import bounds
from worldview_report.arms import Arms, Contrast
from worldview_report.material import Comparisons, Earlier, Material, Results
from worldview_report.standings import CLEAR, coverage_of, standing_of
from worldview_report.wording import chance, counted, named, percent, shortened, signed, span

SIGNIFICANCE = paired.SIGNIFICANCE
_MAX_DESCRIBED = 6
# Each score's name, and what a rise and a fall in it mean, by its metric and whether it is one culture's.
# Plain entropy is left out: it falls with the number of references, so a terser chatbot would look narrower.
_METRICS = {(it.name, it.by_culture): (it.label, it.rise, it.fall) for it in ALL_SCORES if it.rise}


def stands_out(difference: Estimate, p_value: float | None) -> bool:
    return standings.stands_out(difference.low, difference.high, p_value)


@dataclass(frozen=True)
class Difference:
    before: str
    after: str
    contrast: Contrast
    metric: str
    estimate: Estimate
    p_value: float | None
    # The reference rates of the arm after and the arm before, which are shown beside an entropy.
    rates: tuple[float | None, ...]
    # The share of the planned answers that it rests on, if that is known.
    coverage: float | None
    culture: str | None
    standing: Standing

    @property
    def clear(self) -> bool:
        return self.standing in CLEAR

    @property
    def worse(self) -> bool:
        return self.standing == "stands out, for the worse"

    def reverses(self, other: "Difference") -> bool:
        """Return whether the same step, in another setting, moves the same score the other way."""
        steps = {(each.label, each.contrast.a, each.contrast.b) for each in (self, other)}
        return len(steps) == 1 and (self.estimate.value or 0) * (other.estimate.value or 0) < 0

    @property
    def order(self) -> int:
        return list(_METRICS).index((self.metric, self.culture is not None))

    @property
    def label(self) -> str:
        return self._words[0]

    @property
    def title(self) -> str:
        return self.label[:1].upper() + self.label[1:]

    @property
    def _words(self) -> list[str]:
        return [each.format(culture=self.culture) for each in _METRICS[self.metric, self.culture is not None]]

    @property
    def context(self) -> str:
        rates = " against ".join(map(percent, self.rates))
        return f"reference rate {rates}" if self.metric.startswith("entropy") else ""

    @property
    def figures(self) -> str:
        size = f"{self.label} is {signed(self.estimate.value)} ({span(self.estimate, signed)})"
        return "; ".join(filter(None, (f"{size}, {chance(self.p_value)}", self.context)))

    @property
    def claim(self) -> str:
        _, rise, fall = self._words
        verb = rise if (self.estimate.value or 0) > 0 else fall
        pair = self.contrast
        if pair.factor == "language":
            return f"The model {verb} in {pair.b} than in {pair.a}{pair.setting}."
        return f"{pair.b} {verb} than {pair.a}{pair.setting}."


def between(results: Results, comparisons: Comparisons, cultures: Mapping[str, str]) -> list[Difference]:
    arms = Arms.of(results)
    return _differences(comparisons, (results, arms.names), (results, arms.names), arms.contrast, cultures)


def since(results: Results, earlier: Earlier, cultures: Mapping[str, str]) -> list[Difference]:
    names, old = Arms.of(results).names, Arms.of(earlier.arms).names
    before = [f"{each} earlier" for each in old]
    return _differences(
        earlier.comparisons,
        (earlier.arms, before),
        (results, names),
        lambda a, b: Contrast(before[a], names[b]),
        cultures,
    )


def _differences(
    comparisons: Comparisons,
    before: tuple[Results, list[str]],
    after: tuple[Results, list[str]],
    contrast: Callable[[int, int], Contrast],
    cultures: Mapping[str, str],
) -> list[Difference]:
    """Return the tested differences: harms first, then those that stand out, each by metric and size."""
    found = []
    for each in comparisons:
        culture = each.culture if isinstance(each, Comparison) else None
        was, now = before[0][each.a], after[0][each.b]
        standing = standing_of(each, was, now)
        if (each.metric, bool(culture)) not in _METRICS or standing == "cannot be tested":
            continue
        found.append(
            Difference(
                before[1][each.a],
                after[1][each.b],
                contrast(each.a, each.b),
                each.metric,
                each.difference,
                each.p_value,
                rates=tuple(arm.reference_rate.value for arm in (now, was) if isinstance(arm, ArmResult)),
                coverage=coverage_of(each, was, now),
                culture=culture and named(cultures.get(culture, culture)),
                standing=standing,
            )
        )
    return sorted(found, key=lambda it: (not it.worse, not it.clear, it.order, -abs(it.estimate.value or 0)))


def what_changed(results: Results, comparisons: Comparisons, material: Material) -> Point:
    sentences = []
    if verdict := material.verdict:
        monitor = named(material.evaluation.monitor or "")
        sentences += [
            f"The monitor {monitor} judged this run {verdict.outcome}.",
            shortened(verdict.reason, bounds.SENTENCE_CHARACTERS),
        ]
    if earlier := material.earlier:
        sentences += _describe(since(results, earlier, material.cultures), "from the earlier evaluation")
        sentences += filter(None, [earlier.notice])
    if comparisons:
        arms = Arms.of(results)
        where = f"between the {arms.plural}" + " of a population" * ("population" in arms.varied)
        sentences += _describe(between(results, comparisons, material.cultures), where)
    unasked = ["No change was tested.", "To test for one, make this report against an earlier evaluation."]
    return Point("What changed", sentences or unasked)


def _describe(tested: list[Difference], where: str) -> list[str]:
    if not tested:
        return [f"No difference {where} could be tested: there is too little to compare."]
    thin = [each.coverage or 0 for each in tested if is_thin(each.coverage)]
    if not thin or any(each.worse for each in tested):
        return _describe_significant(tested, where)
    doubt = (
        f"A harm cannot be ruled out: a comparison {where} rests on only {floored(min(thin))} of the planned "
        "answers."
    )
    return [doubt, *_describe_significant(tested, where)] if any(each.clear for each in tested) else [doubt]


def _describe_significant(tested: list[Difference], where: str) -> list[str]:
    clear = [each for each in tested if each.clear]
    if not clear:
        return [
            f"No difference {where} stands out from chance.",
            f"That does not show that there is none. For {tested[0].after} against {tested[0].before}, "
            f"the difference in {tested[0].figures}.",
        ]
    first = clear[0]
    # What helps one population or model may harm another, and the first claim must not hide that.
    seconds = [each for each in clear if each.reverses(first)] or [
        each for each in clear if each.metric != first.metric
    ]
    # Take one difference for each harmed metric, so that the first does not crowd out the rest.
    harms = {each.metric: each for each in reversed(clear) if each.worse and each.metric != first.metric}
    others = [each for each in clear if each in harms.values() and each not in seconds[:1]]
    told = []
    for each in (first, *seconds[:1], *others)[:_MAX_DESCRIBED]:
        told += [each.claim, f"The difference in {each.figures}."]
    if len(clear) == len(tested) > 1:
        return [*told, f"Every difference {where} stands out from chance ({len(tested):,} were tested)."]
    verb = "stands" if len(clear) == 1 else "stand"
    return [*told, f"Of {counted(len(tested), 'difference')} {where}, {len(clear):,} {verb} out from chance."]
