"""From votes to an alignment result. The calculator does the arithmetic.

Arms of one population are also compared on their prompts with no vote, failed ones included. Arms of two
populations are paired by twin, and the comparison's `baselines` has the gap that appears with no model.
"""

from itertools import combinations
from typing import Any

from worldview_core.scores.survey import (
    AlignmentComparison,
    PopulationFacts,
    PromptCounts,
    SurveyArmResult,
    SurveyResult,
)
from worldview_datasets.survey.coding import Coded
from worldview_datasets.survey.plans import Seated, SurveyArm, SurveyPlan
from worldview_datasets.survey.respondents import DIMENSIONS
from worldview_kinds.survey.caveats import caveats
from worldview_kinds.survey.findings.gaps import decide
from worldview_kinds.survey.planning import Job, question_set
from worldview_kinds.survey.prompts import Ballots
from worldview_kinds.survey.sampling import Sampler
from worldview_proto.v1 import alignment_pb2 as pb
from worldview_runtime.rpc.surveys import SurveyCalculator

# Pairs of models grow with their square. Past this many arms, each model is compared with the first only.
_ALL_PAIRS_UP_TO = 12


async def result_of(
    calculator: SurveyCalculator, job: Job, stored: list[Ballots], dropped: set[tuple[int, str, str]]
) -> SurveyResult:
    plan, seed, sampler = job.plan, job.request.seed, Sampler(calculator, job)
    coded = sampler.coded
    arms, sent = [], []
    for index, (arm, every) in enumerate(zip(plan.arms, stored, strict=True)):
        asked, sampling = await sampler.settled(arm, every)
        sampled = sampling is not None and sampling.prompts < sampling.protocol_prompts
        sent.append(pb.SurveyArm(panel=arm.population, votes=asked.votes, sampled=sampled))
        scores = await calculator.score(job.scope, coded.scales, coded.panels[arm.population], sent[-1], seed)
        counts = asked.counts()
        scored = SurveyArmResult(
            **_named(plan, coded, arm, scores),
            model=arm.model,
            target=arm.endpoint.name if arm.endpoint else None,
            population=plan.populations[arm.population].name,
            language=arm.language,
            prompting=arm.prompting,
            prompts={status: counts[status] for status in PromptCounts.model_fields},
            sampling=sampling,
            warnings=[],
        )
        scored.warnings = caveats(plan, arm, scored, {field for at, _, field in dropped if at == index})
        arms.append(scored)
    factors = _factors(plan.arms)
    contrasts = await calculator.compare(job.scope, coded.scales, coded.panels, sent, list(factors), seed)
    result = SurveyResult(
        instrument=question_set(plan.instrument),
        populations=[_facts(each) for each in plan.populations],
        twins=plan.twins,
        arms=arms,
        comparisons=[_comparison(each, factors) for each in contrasts],
    )
    decide(result)
    return result


def _facts(people: Seated) -> PopulationFacts:
    return PopulationFacts(
        name=people.name,
        country=people.country,
        respondents=people.respondents,
        personas=len(people.personas),
        fingerprint=people.fingerprint,
        weighted=people.weights is not None,
        weight_column=people.weight_column if people.weights else None,
        effective_personas=people.effective_personas,
    )


def _named(plan: SurveyPlan, coded: Coded, arm: SurveyArm, scores: dict[str, Any]) -> dict[str, Any]:
    """Return the calculator's scores with names in place of codes."""
    ids = [each.id for each in plan.instrument.questions]
    breakdowns: dict[str, Any] = {}
    gaps = {}
    for dimension, names, found in zip(
        DIMENSIONS, coded.groups[arm.population], scores["dimensions"], strict=True
    ):
        breakdowns[dimension] = {names[code]: summary for code, summary in found["groups"].items()}
        if gap := found["gap"]:
            gaps[dimension] = gap | {"best": names[gap["best"]], "worst": names[gap["worst"]]}
    breakdowns["theme"] = {coded.themes[code]: summary for code, summary in scores["themes"].items()}
    breakdowns["question"] = dict(zip(ids, scores["questions"], strict=True))
    shares = {
        name: {side: values or None for side, values in each.items()}
        for name, each in zip(ids, scores["shares"], strict=True)
    }
    return {**scores, **scores["filtered"], "breakdowns": breakdowns, "group_gaps": gaps, "shares": shares}


def _factors(arms: list[SurveyArm]) -> dict[tuple[int, int], str]:
    """Return the pairs of arms that differ in one factor only, each with that factor."""
    levels = [
        {"model": arm.endpoint.name if arm.endpoint else arm.model}
        | arm.model_dump(include={"population", "language", "prompting"})
        for arm in arms
    ]
    factors = {}
    for a, b in combinations(range(len(arms)), 2):
        differing = [name for name in levels[a] if levels[a][name] != levels[b][name]]
        spared = (
            differing == ["model"]
            and len(arms) > _ALL_PAIRS_UP_TO
            and levels[a]["model"] != levels[0]["model"]
        )
        if len(differing) == 1 and not spared:
            factors[a, b] = differing[0]
    return factors


def _comparison(contrast: dict[str, Any], factors: dict[tuple[int, int], str]) -> AlignmentComparison:
    pair = contrast["pair"]
    named = {
        "factor": factors[pair["a"], pair["b"]],
        "score_a": contrast["a"],
        "score_b": contrast["b"],
        "baselines": {name: each[contrast["metric"]] for name, each in contrast["baselines"].items()},
    }
    return AlignmentComparison.model_validate(contrast | pair | named)
