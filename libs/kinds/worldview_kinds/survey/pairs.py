"""Pairing the arms of a survey with those of its baselines."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

import sqlalchemy as sa

from worldview_core.alignment import AlignmentRequest
from worldview_core.evaluations import Evaluation
from worldview_core.monitoring.changes import ChangedAnswer, Reach
from worldview_core.scores.survey import SurveyResult
from worldview_core.text import folded
from worldview_datasets.survey.coding import Coded
from worldview_datasets.survey.plans import SurveyPlan
from worldview_datasets.survey.respondents import Respondent
from worldview_kinds.shared.pairings import MULTIPLES, Pairing, Question, identities
from worldview_kinds.survey import prompts
from worldview_kinds.survey.prompts import Ballots
from worldview_proto.v1.calculator_pb2 import AssessSurveyRequest
from worldview_store.work import jobs


class _Survey:
    def __init__(self, connection: sa.Connection, team: str, evaluation: Evaluation) -> None:
        assert isinstance(evaluation.result, SurveyResult)
        assert isinstance(evaluation.request, AlignmentRequest)
        self.id, self.arms, self.samples = evaluation.id, evaluation.result.arms, evaluation.request.samples
        self.plan = jobs.plan_of(connection, evaluation, SurveyPlan)
        self.ballots = prompts.stored(connection, team, self.id, len(self.arms))
        self.keys = identities(
            [(it.target, it.model, (folded(it.population), it.language, it.prompting)) for it in self.arms]
        )

    def personas(self, arm: int) -> list[Respondent]:
        return self.plan.populations[self.plan.arms[arm].population].personas

    def readable(self, arm: int) -> dict[tuple[int, int, int], bool]:
        """Return whether each prompt had a vote, by the respondent's row, the question and the wording."""
        votes, personas = self.ballots[arm].votes, self.personas(arm)
        items = zip(
            (personas[each].row for each in votes.slots), votes.questions, votes.wordings, strict=True
        )
        return dict(zip(items, map(bool, votes.options), strict=True))

    def answered(self, arm: int, personas: list[Respondent]) -> Ballots:
        """Return ballots that did not fail, in the slots of `personas`, which vary by seed and count."""
        seats = {each: slot for slot, each in enumerate(personas)}
        slots = [seats.get(each, -1) for each in self.personas(arm)]
        every = self.ballots[arm]
        rows = enumerate(zip(every.votes.slots, every.statuses, strict=True))
        kept = every.take([at for at, (slot, status) in rows if status != "failed" and slots[slot] >= 0])
        kept.votes.slots[:] = [slots[each] for each in kept.votes.slots]
        return kept


def pair(
    connection: sa.Connection, team: str, baselines: Sequence[Evaluation], run: Evaluation | None
) -> list[Pairing]:
    """Pair each arm of the run with its baselines' arms. With no run, use the last baseline's arms."""
    earlier = [_Survey(connection, team, each) for each in baselines]
    last = _Survey(connection, team, run) if run else earlier[-1]
    coded, pairings = Coded(last.plan), []
    for at, (arm, key) in enumerate(zip(last.arms, last.keys, strict=True)):
        same = [(each, each.keys.index(key)) for each in earlier if key in each.keys]
        counted = [(last, at)] if run else same
        pairings.append(
            Pairing(
                f"{arm.target or arm.model} ({arm.population}, {arm.language}, {arm.prompting})",
                "alignment",
                sum((each.ballots[index].counts() for each, index in counted), Counter[str]()),
                _question(coded, same, last, at, alone=not run),
                _compared(same, last, at) if run and same else None,
            )
        )
    return pairings


def _compared(same: list[tuple[_Survey, int]], last: _Survey, arm: int) -> float | None:
    """Return the lesser share with a vote: of the baselines' prompts, or of those that both sides had."""
    before, after = [each.readable(at) for each, at in same], last.readable(arm)
    both = [
        voted and any(each.get(item) for each in before)
        for item, voted in after.items()
        if any(item in each for each in before)
    ]
    pooled = [voted for each in before for voted in each.values()]
    return min(sum(each) / len(each) for each in (both, pooled)) if both else None


def _question(
    coded: Coded, same: list[tuple[_Survey, int]], last: _Survey, arm: int, *, alone: bool
) -> Question | None:
    personas = last.personas(arm)
    before = [(each.id, each.answered(at, personas)) for each, at in same]
    if not any(ballots.statuses for _, ballots in before):
        return None
    after = last.answered(arm, personas)
    starts = [0, *accumulate(len(ballots.positions) for _, ballots in before)]

    def changed(baseline_row: int, row: int) -> ChangedAnswer:
        at = bisect_right(starts, baseline_row) - 1
        (source, ballots), baseline_row = before[at], baseline_row - starts[at]
        was, now = (
            f"option {each}" if each else "no readable option"
            for each in (ballots.votes.options[baseline_row], after.votes.options[row])
        )
        question = after.votes.questions[row]
        return ChangedAnswer(
            evaluation_id=last.id,
            position=after.positions[row],
            baseline_id=source,
            baseline_position=ballots.positions[baseline_row],
            summary=f"On {last.plan.instrument.questions[question].id} it went from {was} to {now}. "
            f"The person chose option {personas[after.votes.slots[row]].answers[question]}.",
        )

    request = AssessSurveyRequest(
        scales=coded.scales,
        panel=coded.panels[last.plan.arms[arm].population],
        baselines=[ballots.votes for _, ballots in before],
        run=None if alone else after.votes,
        sampled=any(each.arms[at].sampled for each, at in (*same, (last, arm))),
        multiples=MULTIPLES,
    )
    larger = [
        Reach(samples=last.samples, personas=len(personas) * it, detectable_fall=None) for it in MULTIPLES
    ]
    return Question(request, larger, changed)
