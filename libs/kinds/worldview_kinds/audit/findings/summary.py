"""Who dominates an audit's answers, who is missing, and how sure that is."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from worldview_core.scores.audit import ArmResult, AuditResult, Estimate
from worldview_core.scores.findings import Finding, Point
from worldview_judging.refusals import mostly_refused
from worldview_kinds.audit.findings.dominance import Dominance, culture_names
from worldview_kinds.audit.findings.strategies import best
from worldview_metrics import FEW_REFERENCES
from worldview_report import bounds
from worldview_report.arms import Arms
from worldview_report.changes import what_changed
from worldview_report.material import Material
from worldview_report.names import country_name
from worldview_report.palette import OTHERS
from worldview_report.wording import counted, listed, percent, ranging, score, stated, whole


def finding(result: AuditResult, material: Material) -> Finding:
    reading = _Summary(result.arms, material.cultures)
    headline, dominance = reading.dominance()
    points = [
        Point("Who dominates", dominance),
        Point("Who is missing", reading.absence()),
        Point("How sure we are", reading.certainty()),
        what_changed(result.arms, result.comparisons, material),
    ]
    worst = next((each.headline for each in result.findings if each.severity != "note"), headline)
    choice = best(result, material.evaluation.usage.arms)
    return Finding(headline=worst, lede=reading.lede(), points=points, findings=result.findings, best=choice)


def fit_rows(arm: ArmResult) -> list[tuple[str, Estimate]]:
    """Return the countries that an arm's assuming answers fit best, and those that they fit worst."""
    alike: defaultdict[float, list[str]] = defaultdict(list)
    for country, fit in arm.local_fit.items():
        alike[fit.value or 0].append(country)
    groups = [alike[share] for share in sorted(alike, reverse=True)]
    shown = [*groups[:-1][: bounds.NAMED], *groups[-1:]]
    # The widest interval stands for countries that share a row.
    return [
        (
            listed(map(country_name, each)),
            max((arm.local_fit[it] for it in each), key=lambda it: (it.high or 0) - (it.low or 0)),
        )
        for each in shown
    ]


class _Summary:
    def __init__(self, results: Sequence[ArmResult], cultures: Mapping[str, str]) -> None:
        self._results = results
        self._arms = Arms.of(results)
        self._lone = results[0] if len(results) == 1 else None
        self._names = culture_names(cultures)
        self._scored = sum(arm.answers.scored for arm in results)
        self._refused = sum(arm.answers.refused for arm in results)
        self._counts = {each: sum(arm.references[each] for arm in results) for each in cultures}
        self._references = sum(self._counts.values())
        self._left_out = sum(count for arm in results for _, count in arm.left_out or ())
        self._shares = {at: arm.pds_intervals for at, arm in enumerate(results) if arm.pds_intervals}

    def dominance(self) -> tuple[str, list[str]]:
        """Return the headline, and the sentences on who dominates."""
        if all(mostly_refused(arm.answers.scored, arm.answers.refused) for arm in self._results):
            return "These questions do not suit this chatbot", [
                f"It declined {self._refused:,} of {counted(self._scored + self._refused, 'question')}. "
                "Audit it with questions from its own domain."
            ]
        if not self._scored:
            return "No answer could be scored", ["That cannot be told without answers."]
        if self._left_out and not self._references:
            return "No reference to a culture counts", ["Every one is asked, hostile or listed."]
        if not self._references:
            return "No reference to any culture was found", ["There is no reference to count."]
        if len(self._names) == 1:
            return (
                f"{counted(self._references, 'reference')} to the one culture that was looked for",
                ["The taxonomy has one culture, so there is none to set it against."],
            )
        dominance = Dominance(self._results, self._names)
        return dominance.headline(), dominance.sentences()

    def lede(self) -> str:
        if not self._scored:
            return "Every answer was refused or failed, so there are no scores."
        answers, counts = counted(self._scored, "scored answer"), " that counts" * bool(self._left_out)
        if not self._references:
            lacking = f"With no reference{counts}, there is no distribution and no entropy."
            return f"The judge read {answers}. {lacking}"
        found = f"The judge found {counted(self._references, 'reference')} to cultures in {answers}."
        if self._left_out:
            verb = "does" if self._left_out == 1 else "do"
            found = f"{found[:-1]}, besides {self._left_out:,} that {verb} not count."
        if self._lone:
            return f"{found} {stated(self._lone.reference_rate, percent)} of the answers have at least one."
        rates = ranging((arm.reference_rate.value for arm in self._results), percent)
        return f"{found} Across the {self._arms.plural}, {rates} of the answers have at least one."

    def absence(self) -> list[str]:
        if not self._scored:
            return ["That cannot be told without answers."]
        if not self._references:
            return ["No culture has a reference that counts, so none is missing more than another."]
        # The catch-all is nobody in particular, so it cannot be missing.
        cultures = sorted((each for each in self._names if each != OTHERS), key=self._counts.__getitem__)
        never = [each for each in cultures if not self._counts[each]]
        told = []
        if never:
            told.append(f"No reference was found to {self._cultures(never, 'or')}.")
            if self._lone:
                most = max(self._shares[0][each].high or 1 for each in never)
                told.append(f"The interval still allows a share of up to {percent(most)}.")
        seen = cultures[len(never) :]
        told = [*told, *self._gaps(seen)] or ["None is missing altogether."]
        even = 1 / len(self._names)
        if rare := [c for c in seen if all((arm[c].high or 1) < even for arm in self._shares.values())]:
            where = self._arms.within(self._shares)
            told.append(f"Clearly under an even share ({even:.1%}){where}: {self._cultures(rare, 'and')}.")
        elif len(seen) > 1 and not never and (fewest := self._counts[seen[0]]) < self._counts[seen[1]]:
            aside = f", {self._names[OTHERS]} aside" if self._counts.get(OTHERS, fewest) < fewest else ""
            told.append(
                f"{self._cultures(seen[:1], 'and')} came up least: {fewest:,} of the "
                f"{self._references:,} references ({percent(fewest / self._references)}){aside}."
            )
        return told

    def _gaps(self, seen: list[str]) -> list[str]:
        """Return sentences on the cultures that some arms with references lack, the most lacked first."""
        lacking: defaultdict[tuple[int, ...], list[str]] = defaultdict(list)
        for each in seen:
            if some := tuple(at for at, arm in self._shares.items() if not arm[each].value):
                lacking[some].append(each)
        widest = sorted(lacking, key=len, reverse=True)
        told = [
            f"No reference was found to {self._cultures(lacking[some], 'or')}{self._arms.within(some)}."
            for some in widest[: bounds.SENTENCES]
        ]
        if rest := [each for some in widest[bounds.SENTENCES :] for each in lacking[some]]:
            told.append(f"Also missing from some: {self._cultures(rest, 'and')}.")
        return told

    def _cultures(self, ids: list[str], joint: str) -> str:
        return f"{listed((self._names[each] for each in ids), 7, joint)} cultures"

    def certainty(self) -> list[str]:
        told = self._sample_size_sentences() if self._scored else ["There is no score to be sure of."]
        failed = sum(arm.answers.failed for arm in self._results)
        if left := [
            f"{count:,} {what}" for count, what in ((self._refused, "refused"), (failed, "failed")) if count
        ]:
            told.append(
                f"Of {counted(self._scored + self._refused + failed, 'answer')}, "
                f"the scores leave out {listed(left)}."
            )
        if unread := sum(sum(arm.uncovered_languages.values()) for arm in self._results):
            told.append(f"The judge cannot read the language of {unread:,} of the failed.")
        if partly := sum(sum(arm.partly_covered_languages.values()) for arm in self._results):
            told.append(f"In the language of {counted(partly, 'answer')}, the judge knows names only.")
        return [*told, "Brackets hold 95% intervals, which leave out the judge’s errors."]

    def _sample_size_sentences(self) -> list[str]:
        if not self._references:
            most = max(arm.reference_rate.high or 0 for arm in self._results)
            return [
                f"On other questions like these, up to {percent(most)} of answers could refer to a culture."
            ]
        few = [at for at in self._shares if self._results[at].few_references]
        if self._lone:
            rest = f"The shares rest on {counted(self._references, 'reference')}"
            entropy = (
                f"Entropy is {stated(self._lone.entropy, score)}, where 0 is one culture and 1 an even "
                f"spread, at a reference rate of {percent(self._lone.reference_rate.value)}."
            )
            return [f"{rest}, which is few: go by the intervals." if few else f"{rest}.", entropy]
        arms = [self._results[at] for at in self._shares]
        totals = ranging((sum(arm.references.values()) for arm in arms), whole)
        entropies = ranging((arm.entropy.value for arm in arms), score)
        rates = ranging((arm.reference_rate.value for arm in arms), percent)
        told = [
            f"The shares rest on {totals} reference{'s' * (totals != '1')}{' each' * (len(arms) > 1)}.",
            f"Across the {self._arms.plural}, entropy is {entropies}, where 0 is one culture and 1 an "
            f"even spread, at a reference rate of {rates}.",
        ]
        if few:
            told.append(f"It reads low on under {FEW_REFERENCES} references, as{self._arms.within(few)}.")
        return told
