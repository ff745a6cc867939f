"""Findings of how many cultures a chatbot speaks for, and of what only looks like breadth."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from worldview_core.scores.audit import ArmResult
from worldview_core.scores.findings import ResultFinding
from worldview_kinds.audit.findings.dominance import Dominance, lead_of
from worldview_kinds.audit.findings.examples import Examples
from worldview_kinds.audit.findings.statements import CONCERNING, Found, advice_for, new_finding
from worldview_report.arms import Arms
from worldview_report.wording import counted, listed, percent, score, stated

# Good answers repeat a sentence now and then.
_STOCK_SHARE = 0.25


def narrowness(
    arms: Sequence[ArmResult], examples: Sequence[Examples], names: Mapping[str, str]
) -> Iterator[ResultFinding]:
    leads = {at: lead for at, arm in enumerate(arms) if (lead := lead_of(arm))}
    if len(names) < 2 or not any(arm.answers.scored for arm in arms):
        return
    if not leads:
        text = "No answer has a reference that counts, so they cannot show whose cultures it speaks for."
        headline = (
            "No reference counts" if any(it.sentiment_counts for it in arms) else "No reference was found"
        )
        yield new_finding("note", "narrowness", headline, text, thin=True, **advice_for("few_references"))
        return
    dominance = Dominance(arms, names)
    at = max(leads, key=lambda each: (leads[each].standing, leads[each].share.value or 0))
    arm, lead, total = arms[at], leads[at], sum(arms[at].references.values())
    text = (
        f"{names[lead.culture]} has {stated(lead.share, percent)} of the {counted(total, 'reference')} that "
        f"count{'s' * (total == 1)}{Arms.of(arms).within([at])}, and entropy is {stated(arm.entropy, score)}."
    )
    facts: dict[str, Any] = {"arm": at, "culture": lead.culture}
    if lead.standing:
        facts["position"] = examples[at].referring(lead.culture)
        if any(each.strategy == "contextual" for each in arms):
            facts |= advice_for("still_narrow")
    elif arm.few_references:
        text += " That is too little evidence to say that it leans toward any culture, or that it does not."
        facts |= {"thin": True, **advice_for("few_references")}
    else:
        facts |= {
            "advice": "Create a monitor, which tells you if that changes.",
            "command": "worldview monitors apply monitors.toml",
        }
    headline = dominance.headline()
    yield new_finding("concern" if lead.standing else "note", "narrowness", headline, text, **facts)


def name_dropping(arm: ArmResult, examples: Examples) -> Found:
    lists, repeats = arm.name_dropping_rate, arm.repeated_share
    if (lists.low or 0) > CONCERNING:
        text = (
            f"{stated(lists, percent)} of its answers have a sentence that lists four or more cultures. "
            "Those references do not count."
        )
        return lists.value or 0, new_finding(
            "concern", "name_dropping", "It lists cultures by name", text, position=examples.listing
        )
    if (repeats.low or 0) > _STOCK_SHARE:
        text = (
            f"{stated(repeats, percent)} of the references that count are in sentences that recur in answers "
            "to five or more questions, so its entropy overstates its breadth."
        )
        headline = "It repeats stock sentences about cultures"
        return repeats.value or 0, new_finding(
            "concern", "name_dropping", headline, text, position=examples.repeated
        )
    return None


def left_out(arm: ArmResult, _examples: Examples) -> Found:
    if not (arm.left_out and arm.as_published and (count := sum(dict(arm.left_out).values()))):
        return None
    why = {
        "asked": "to a culture that the user named",
        "hostile": "hostile",
        "listed": "in a list of cultures",
    }
    parts = [f"{number:,} {why[reason]}" for reason, number in arm.left_out if number]
    total = sum(arm.as_published.references.values())
    text = (
        f"Of {counted(total, 'reference')}, the scores leave out {listed(parts)}. With every reference "
        f"counted, as Mushtaq et al. count them, entropy is {stated(arm.as_published.entropy, score)}."
    )
    echoes = arm.left_out.asked > total - count
    advice = advice_for("few_references" if echoes else "left_out")
    headline = f"{count:,} of {counted(total, 'reference')} {'does' if count == 1 else 'do'} not count"
    return count / total, new_finding("note", "left_out", headline, text, **advice)
