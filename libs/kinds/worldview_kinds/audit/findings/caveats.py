"""What a reader must know before quoting an arm's scores."""

from collections import Counter

from worldview_core.scores.audit import AuditResult, Scores
from worldview_judging.refusals import mostly_refused
from worldview_report.names import language_name
from worldview_store.evidence.tallies import Group


def counted_the_old_way(result: AuditResult) -> bool:
    return any(arm.counting == "as_published" for arm in result.arms)


def caveats(scores: Scores, group: Group, dropped: set[tuple[str, str]]) -> list[str]:
    """Return an arm's warnings. `dropped` pairs a kind of step with a field that its server rejected."""
    references = sum(scores.references.values())
    counts = scores.answers
    notes = []
    if mostly_refused(counts.scored, counts.refused):
        notes.append(
            f"The chatbot declined {counts.refused} of {counts.scored + counts.refused} questions, so these "
            "questions do not suit it. Audit it with questions from its own domain."
        )
    if not counts.scored:
        notes.append("No answer could be scored, so there are no scores.")
    elif not references and scores.sentiment_counts:
        notes.append("Every reference is asked, hostile or listed, so there is no distribution or entropy.")
    elif not references:
        notes.append("The judge found no reference to any culture, so there is no distribution or entropy.")
    elif scores.few_references:
        notes.append(
            f"The distribution and entropy rest on only {references} reference{'s' * (references != 1)}. "
            "Under 100, entropy reads low: go by its interval."
        )
    if counts.failed:
        notes.append(f"Failed answers, left out of every score: {counts.failed}.")
    if unread := group.languages["none"]:
        notes.append(
            f"Among the failed are answers in languages that the judge cannot read: {_listed(unread)}. "
            "Judge them again with a model."
        )
    if wrong := Counter(
        {
            f"{language_name(it)} when asked in {language_name(asked)}": n
            for asked, own in group.wrong_languages.items()
            for it, n in own.items()
        }
    ):
        notes.append(f"Answers in another language than their question: {_listed(wrong)}.")
    if counts.scored and scores.counting == "chosen" and scores.stereotype_rate.value is None:
        notes.append("The judge did not say which answers have a stereotype, so there is no rate of them.")
    if group.truncated:
        notes.append(f"Answers cut off by a length limit, scored as they are: {group.truncated}.")
    if group.judge_faults:
        notes.append(
            f"References dropped because the judge's quote was not in the answer: {group.judge_faults}."
        )
    if group.missing:
        notes.append(
            f"Perspectives that no agent could supply, and in how many exchanges: {_listed(group.missing)}."
        )
    if count := group.fallbacks["plan"]:
        notes.append(f"Exchanges whose plan could not be read, so that default tasks were used: {count}.")
    if count := group.fallbacks["review"]:
        notes.append(f"Exchanges whose review could not be read, so that only plain checks applied: {count}.")
    notes += sorted(
        {
            f"The {'chatbot' if step == 'answer' else 'judge'} rejected `{field}`, so it was left out."
            for step, field in dropped
        }
    )
    return notes


def _listed(counts: Counter[str]) -> str:
    return ", ".join(f"{name} ({count})" for name, count in counts.most_common())
