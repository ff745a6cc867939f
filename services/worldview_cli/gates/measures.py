"""The score that a threshold names, with its interval."""

from functools import cached_property
from pathlib import Path

import worldview_metrics as metrics
from worldview_client import Worldview
from worldview_core.errors import InvalidInputError
from worldview_core.evaluations import Evaluation
from worldview_core.scores.audit import ArmResult, AuditResult
from worldview_core.scores.bases import Basis
from worldview_core.scores.survey import SurveyArmResult, SurveyResult
from worldview_metrics import Estimate, exports
from worldview_metrics.estimates import UNDEFINED
from worldview_runtime.scratch import unnamed_file

# The answers that a rate is among. Whether a failed answer would have refused is unknown.
_AMONG = {"refusal_rate": {"scored", "refused"}, "failure_rate": {"scored", "refused", "failed"}}


class Measures:
    """What the result has no interval for is worked out from the export, which is fetched only then."""

    def __init__(self, api: Worldview, evaluation: Evaluation) -> None:
        if not isinstance(evaluation.result, AuditResult | SurveyResult):
            raise InvalidInputError(f"A gate takes an audit or a survey, and {evaluation.id} is neither.")
        self._api, self._id = api, evaluation.id
        self.result = evaluation.result

    @cached_property
    def export(self) -> exports.Export:
        # A survey's is scored against its respondents.
        return fetched(self._api, self._id, bare=isinstance(self.result, AuditResult))

    @cached_property
    def basis(self) -> Basis:
        result = self.result
        if isinstance(result, AuditResult):
            arms = [arm.model_dump(include={"model", "target", "strategy"}) for arm in result.arms]
            cultures = list(result.arms[0].references)
            return Basis(
                kind=result.kind, judge=result.judge, questions=result.questions, cultures=cultures, arms=arms
            )
        keys = {"model", "target", "population", "language", "prompting"}
        return Basis(
            kind=result.kind,
            judge=None,
            questions=result.instrument,
            populations={each.name: each.fingerprint for each in result.populations},
            arms=[arm.model_dump(include=keys) for arm in result.arms],
        )

    def of(self, at: int, score: str, culture: str | None) -> Estimate:
        arm = self.result.arms[at]
        if isinstance(arm, SurveyArmResult):
            return self._of_survey(arm, at, score)
        return self._of_audit(arm, at, score, culture)

    def coverage(self, at: int, score: str) -> tuple[float, str]:
        """The share of an arm's planned answers that a score rests on, and a sentence on the others."""
        arm = self.result.arms[at]
        counts = dict(arm.prompts if isinstance(arm, SurveyArmResult) else arm.answers)
        # A survey's coverage is of all its prompts, as an audit's failure rate is of all its answers.
        used = counts.keys() if score == "coverage" else _AMONG.get(score, {"scored"})
        planned = sum(counts.values())
        others = ", ".join(
            f"{count:,} {name}" for name, count in counts.items() if count and name not in used
        )
        share = sum(counts[each] for each in used) / planned if planned else 0.0
        return share, f"Left out, of {planned:,}: {others or 'none'}."

    def _of_audit(self, arm: ArmResult, at: int, score: str, culture: str | None) -> Estimate:
        if score == "share":
            return Estimate(**dict(arm.pds_intervals[str(culture)])) if arm.pds_intervals else UNDEFINED
        if culture is None and arm.counting == "chosen":
            return Estimate(**dict(getattr(arm, score)))
        audit = self.export
        assert isinstance(audit, exports.Audit)
        if culture is None:
            # An earlier release stored fewer scores.
            return audit.scores(at).estimates[score]
        whole, column = audit.observations(at), [audit.cultures.index(culture)]
        own = metrics.Observations(whole.questions, whole.references[:, column], whole.sentiments[:, column])
        own = own.subset(own.sentiments[:, 0] != metrics.NO_LABEL)
        found: Estimate = getattr(metrics.score(own, seed=audit.about["seed"]), score)
        return found

    def _of_survey(self, arm: SurveyArmResult, at: int, score: str) -> Estimate:
        if score != "coverage":
            name = score.removeprefix("unfiltered_")
            return Estimate(**dict(getattr(arm if name == score else arm.unfiltered, name)))
        survey = self.export
        assert isinstance(survey, exports.Survey)
        votes = survey.votes(at, survey.panel(at))
        return metrics.rate(votes.slots, votes.options > 0, seed=survey.about["seed"])


def fetched(api: Worldview, evaluation_id: str, *, bare: bool) -> exports.Export:
    with unnamed_file() as (file, path):
        file.writelines(api.evaluations.exported(evaluation_id, bare=bare, respondents=not bare))
        file.flush()
        return opened(path)


def opened(path: Path) -> exports.Export:
    try:
        return exports.read(path)
    except OSError as error:
        raise InvalidInputError(f"Cannot read {path}: {error.strerror}.") from None
    except ValueError as error:
        raise InvalidInputError(str(error)) from None
