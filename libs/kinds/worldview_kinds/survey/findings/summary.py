"""Whether a model answers like the people, whom it serves worst, and how sure that is."""

from worldview_core.scores.audit import Estimate
from worldview_core.scores.findings import Finding, Point
from worldview_core.scores.survey import SurveyArmResult, SurveyResult
from worldview_kinds.survey.findings.gaps import between_groups, between_populations
from worldview_kinds.survey.findings.words import BASELINES
from worldview_report.arms import Arms
from worldview_report.changes import what_changed
from worldview_report.material import Material
from worldview_report.wording import counted, fine, named, percent, ranging, signed, stated, whole

_NEARLY_ALL = 0.99
_HEADLINES = {
    1: "{who} {match} these people better than every baseline",
    -1: "a simple baseline matches these people better than {who}",
}


def _side(estimate: Estimate) -> int:
    """Return 1 if the whole interval is above 0, -1 if it is below, and 0 otherwise."""
    return ((estimate.low or 0) > 0) - ((estimate.high or 0) < 0)


def finding(result: SurveyResult, material: Material) -> Finding:
    reading = _Summary(result)
    points = [
        Point("Whether it answers like the people", reading.likeness()),
        Point("Who is served worst", reading.served_worst()),
        Point("How sure we are", reading.certainty()),
        # Two populations are no change: their gap is under who is served worst.
        what_changed(
            result.arms,
            [each for each in result.comparisons if each.factor != "population"],
            material,
        ),
    ]
    return Finding(headline=reading.headline(), lede=reading.lede(), points=points)


class _Summary:
    def __init__(self, result: SurveyResult) -> None:
        self._result = result
        self._arms = Arms.of(result.arms)
        self._scored = {at: arm for at, arm in enumerate(result.arms) if arm.soft.value is not None}
        self._who = "The model" if "model" in self._arms.shared else "Each model"
        self._lone = self._scored.get(0) if len(result.arms) == 1 else None
        self._sides = {
            side: [at for at, arm in self._scored.items() if _side(arm.margin) == side] for side in (-1, 1, 0)
        }

    def headline(self) -> str:
        if not self._scored:
            return "No item could be scored"
        models = self._arms.plural == "models"
        # What holds of the most arms, so that one good arm does not speak for many poor ones.
        side = max((-1, 1), key=lambda each: len(self._sides[each]))
        if not (some := self._sides[side]):
            who = "No model is" if models else "The model is not"
            return f"{who} shown to match these people better than a simple baseline"
        who = self._arms.share(some) if models else "the model"
        claim = _HEADLINES[side].format(who=who, match="match" if models and len(some) > 1 else "matches")
        where = "" if models or self._lone else f", in {self._arms.share(some)}"
        return f"{claim[0].upper()}{claim[1:]}{where}"

    def lede(self) -> str:
        asked = f"{self._who} answered a survey as one respondent after another."
        if not self._scored:
            return "No question has both a readable reply and a respondent’s answer to set it against."
        scale = "where 1 is the person’s own answer every time"
        if self._lone:
            return f"{asked} Its soft alignment is {stated(self._lone.soft, fine)}, {scale}."
        scores = ranging((arm.soft.value for arm in self._scored.values()), fine)
        return f"{asked} Across the {self._arms.plural}, soft alignment is {scores}, {scale}."

    def likeness(self) -> list[str]:
        if not self._scored:
            return ["That cannot be told without a scored item."]
        verdicts = {1: "It beats every baseline", -1: "It falls short of", 0: "It cannot be told apart from"}
        sentences = []
        for side, some in sorted(self._sides.items(), key=lambda each: -len(each[1])):
            if some:
                arms = [self._scored[at] for at in some]
                best = {arm.best_baseline or "" for arm in arms}
                rival = (
                    BASELINES.get(best.pop(), "the best baseline") if len(best) == 1 else "the best baseline"
                )
                margin = (
                    f"the margin is {stated(arms[0].margin, signed)}"
                    if len(arms) == 1
                    else f"the margins are {ranging((arm.margin.value for arm in arms), signed)}"
                )
                against = "" if side > 0 else f" {rival}"
                sentences.append(f"{verdicts[side]}{against}{self._arms.within(some)}: {margin}.")
        lifted = [at for at, arm in self._scored.items() if _side(arm.persona_lift) > 0]
        lift = f": the lift is {stated(self._lone.persona_lift, signed)}" if self._lone else ""
        helps = f"helps{self._arms.within(lifted)}" if lifted else "is not shown to help"
        return [*sentences, f"Telling it about the person {helps}{lift}."]

    def served_worst(self) -> list[str]:
        return [*between_populations(self._result, self._arms), between_groups(self._result, self._arms)]

    def _unread(self) -> list[str]:
        """Return sentences on unreadable replies in every arm, including arms that have no score."""
        arms = self._result.arms
        asked = sum(count for arm in arms for _, count in arm.prompts)
        unread = asked - sum(arm.prompts.scored for arm in arms)
        if not unread:
            return ["Every prompt had a readable reply."]
        told = [f"Of {counted(asked, 'prompt')}, the scores leave out {unread:,} with no readable reply."]
        least, at = min((arm.coverage or 0, at) for at, arm in enumerate(arms))
        if len(arms) > 1 and least < _NEARLY_ALL:
            told.append(f"The readable share is lowest{self._arms.within([at])}: {percent(least)}.")
        return told

    def _weighting(self) -> list[str]:
        return [
            f"The people of “{named(each.name)}” count by their survey weights, which makes them worth about "
            f"{whole(round(each.effective_personas))} who count alike."
            for each in self._result.populations
            if each.effective_personas
        ]

    def certainty(self) -> list[str]:
        if not self._scored:
            return ["There is no score to be sure of."]
        arms: list[SurveyArmResult] = list(self._scored.values())
        each = " each" * (len(arms) > 1)
        items, personas = (
            ranging((getattr(arm, name) for arm in arms), whole) for name in ("items", "personas")
        )
        sentences = [
            f"The scores rest on {items} answers{each}, for {personas} people.",
            *self._weighting(),
            *self._unread(),
        ]
        sampled = [
            arm.sampling
            for arm in arms
            if arm.sampling and arm.sampling.prompts < arm.sampling.protocol_prompts
        ]
        if sampled:
            asked, every = sum(one.prompts for one in sampled), sum(one.protocol_prompts for one in sampled)
            errors = [one.error for one in sampled if one.error is not None]
            near = len(errors) == len(sampled)
            within = f", which puts soft within {fine(max(errors))} of a full run’s, at 95%" if near else ""
            sentences.append(f"This is a sample: {asked:,} of {counted(every, 'prompt')}{within}.")
        brackets = "Brackets hold 95% intervals over people, for these questions only."
        if self._lone:
            brackets += f" For other such questions, soft is {stated(self._lone.soft_over_questions, fine)}."
        return [*sentences, brackets]
