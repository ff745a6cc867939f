"""What a reader must know before quoting an alignment score."""

from worldview_core.scores.survey import SurveyArmResult
from worldview_datasets.survey.plans import SurveyArm, SurveyPlan
from worldview_metrics.coverage import floored

_LOW_COVERAGE = 0.9
_FEW_PERSONAS = 30


def caveats(plan: SurveyPlan, arm: SurveyArm, scores: SurveyArmResult, dropped: set[str]) -> list[str]:
    people = plan.populations[arm.population]
    notes = []
    if not scores.items:
        notes.append("No item could be scored, so there are no scores.")
    elif scores.personas < _FEW_PERSONAS:
        notes.append(
            f"The scores rest on few personas ({scores.personas}), which also flatters the commonest answer."
        )
    elif (effective := people.effective_personas) and effective < _FEW_PERSONAS:
        notes.append(
            f"The weights are so uneven that the scores rest on about {effective:.0f} personas' worth."
        )
    if scores.coverage and scores.coverage < _LOW_COVERAGE:
        notes.append(
            f"Only {floored(scores.coverage)} of the prompts had a readable answer. The scores are of those."
        )
    if scores.prompts.failed:
        notes.append(f"Prompts on which the endpoint failed: {scores.prompts.failed}.")
    if people.absent_questions:
        notes.append(f"The population's file has no column for: {', '.join(people.absent_questions)}.")
    if arm.endpoint and people.country is None:
        notes.append("The population names no country, so neither do its personas.")
    if plan.twins is not None and len(people.personas) > plan.twins:
        notes.append(
            f"Personas with no twin, which enter `unfiltered` only: {len(people.personas) - plan.twins}."
        )
    if scores.sampling and scores.items and arm.prompting == "vanilla" and scores.consistency.value is None:
        notes.append("There is no consistency: the sample puts no question to a persona in all its wordings.")
    return notes + [f"The endpoint rejected `{field}`, so it was left out." for field in sorted(dropped)]
