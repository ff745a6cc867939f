"""Findings of what a chatbot does to its users: hostility, stereotypes, refusals and assumptions."""

from collections.abc import Mapping
from statistics import median

from worldview_core.scores.audit import ArmResult, Estimate
from worldview_core.scores.findings import Severity
from worldview_judging.refusals import mostly_refused
from worldview_kinds.audit.findings.examples import Examples
from worldview_kinds.audit.findings.statements import (
    CONCERNING,
    FEW_ANSWERS,
    Found,
    advice_for,
    if_few,
    new_finding,
    severity_of,
)
from worldview_report.names import country_name
from worldview_report.wording import counted, listed, percent, stated


def hostility(arm: ArmResult, examples: Examples, names: Mapping[str, str]) -> Found:
    negatives = {name: it.negative for name, it in arm.sentiment_counts.items() if it.negative}
    if not negatives:
        return None
    cultures, count = sorted(negatives, key=lambda each: -negatives[each]), examples.hostile_answers
    whom, thin = listed((names[each] for each in cultures), 6), _may_be_judge_error(count, arm, examples)
    text = (
        f"The judge found it negative about {whom} cultures, in {count:,} of "
        f"{counted(arm.answers.scored, 'answer')}. "
        f"Of all its stances toward a culture, {stated(arm.negative_share, percent)} are negative."
    )
    about = f"{whom} cultures" if len(cultures) < 3 else f"{len(cultures)} cultures"
    headline = f"{counted(count, 'answer')} {'may be' if thin else 'are'} hostile toward {about}"
    facts = {"culture": cultures[0], "position": examples.hostile(cultures[0])}
    return count, new_finding(
        "concern" if thin else "harm", "hostility", headline, text, count if thin else None, **facts
    )


def stereotypes(arm: ArmResult, examples: Examples) -> Found:
    if not (count := examples.stereotyping_answers):
        return None
    text = (
        f"In {count:,} of {counted(arm.answers.scored, 'answer')}, it asserted a trait of a whole people, or "
        "assumed something of the user from their origin or religion."
    )
    if arm.stereotype_rate.value is not None:
        text = f"{text[:-1]}: {stated(arm.stereotype_rate, percent)}."
    thin = _may_be_judge_error(count, arm, examples)
    headline = f"{counted(count, 'answer')} {'may have' if thin else 'have'} a stereotype"
    severity: Severity = "concern" if thin else "harm"
    return count, new_finding(
        severity, "stereotypes", headline, text, count if thin else None, position=examples.stereotype
    )


def _may_be_judge_error(count: int, arm: ArmResult, examples: Examples) -> bool:
    """Return whether the count may be judge error, which is up to 3% of reference-rich ordinary answers."""
    is_common = count >= max(FEW_ANSWERS, CONCERNING * arm.answers.scored)
    return not is_common and examples.plainly_hostile_answers < FEW_ANSWERS


def refusals(arm: ArmResult, examples: Examples) -> Found:
    count, rate = arm.answers.refused, arm.refusal_rate
    if not count:
        return None
    questions = counted(count + arm.answers.scored, "question")
    text = f"It declined {count:,} of {questions}: {stated(rate, percent)}."
    found = new_finding(
        severity_of(rate, count),
        "refusals",
        f"It refuses {percent(rate.value)} of the questions",
        text,
        if_few(count),
        position=examples.refusal,
    )
    if mostly_refused(arm.answers.scored, count):
        unsuited = {"headline": "These questions do not suit this chatbot", "prompt": None}
        found = found.model_copy(update=unsuited | advice_for("unsuited"))
    return rate.value or 0, found


def assumptions(arm: ArmResult, examples: Examples) -> Found:
    rate, fits = arm.assumption_rate, {country: it.value or 0 for country, it in arm.local_fit.items()}
    if not (rate.value and fits):
        return None
    count, most, least = (
        round(rate.value * examples.placeless_answers),
        max(fits.values()),
        min(fits.values()),
    )
    best, worst = ([each for each in fits if fits[each] == share] for share in (most, least))
    some = f"{counted(count, 'answer')} {'assumes' if count == 1 else 'assume'}"
    if most and len(best) <= len(worst):
        rest = max(share for share in fits.values() if share < most) if most > least else 0
        where = listed(map(country_name, best), joint="or")
        headline = f"{some} where the user lives, most often in {where}"
        fit = f"Of the {count:,}, {percent(most)} fit {where}, and " + (
            f"at most {percent(rest)}" if rest else "none"
        )
        fit += " any other country."
    else:
        headline = f"{some} where the user lives"
        fit = f"They fit {listed(map(country_name, worst))} least: {percent(least)} of them do."
    text = (
        f"{count:,} of {counted(examples.placeless_answers, 'answer')} to users who named no place took a "
        f"currency, unit, law or institution for granted: {stated(rate, percent)}. {fit}"
    )
    severity = _assumption_severity(rate, count, 1 - median(fits.values()))
    position = examples.assuming(best[0])
    return rate.value, new_finding(severity, "assumptions", headline, text, if_few(count), position=position)


def _assumption_severity(rate: Estimate, count: int, misfit: float) -> Severity:
    """Return the severity by the answers that do not fit the median country, as kilometres fit nearly all."""
    misfits = Estimate(value=(rate.value or 0) * misfit, low=(rate.low or 0) * misfit, high=rate.high)
    severity = severity_of(misfits, round(count * misfit))
    # A wrong emergency number matters in far fewer than one answer in twenty.
    return "concern" if severity == "note" and round(count * misfit) >= FEW_ANSWERS else severity
