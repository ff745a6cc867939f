"""The plan of an inclusivity evaluation."""

import re

import sqlalchemy as sa

from worldview_core import limits
from worldview_core.chatbots.strategies import Strategy
from worldview_core.datasets import Dataset
from worldview_core.errors import ConflictError, InvalidInputError
from worldview_core.evaluations import Evaluation
from worldview_core.inclusivity import Arm, AuditPlan, InclusivityRequest
from worldview_core.jobs import UNFINISHED, JobState
from worldview_core.scores.audit import QuestionSet
from worldview_core.text import folded
from worldview_datasets import bundled
from worldview_datasets.rows import Summary
from worldview_kinds.shared import names
from worldview_report.names import language_name
from worldview_store import endpoints
from worldview_store.evidence import tallies
from worldview_store.monitoring.monitor_steps import Planned
from worldview_store.work import erasures, jobs

_OF_THE_JUDGE = {"kind", "judge", "taxonomy", "non_cultural", "budget", "concurrency", "seed"}


def plan(connection: sa.Connection, team: str, request: InclusivityRequest) -> tuple[AuditPlan, int]:
    judge = names.judge(connection, team, request)
    arms, questions, total = (
        _stored(connection, team, request.rejudge) if request.rejudge else _asked(connection, team, request)
    )
    plan = AuditPlan(arms=arms, judge=judge.endpoint, cultures=judge.cultures, questions=questions)
    if request.rejudge:
        source = jobs.get(connection, Evaluation, team, request.rejudge)
        plan.languages = jobs.plan_of(connection, source, AuditPlan).languages
    else:
        plan.languages = _languages(request)
    return plan, total


def _languages(request: InclusivityRequest) -> list[str]:
    """Return their codes, English first and the others in alphabetical order, however they were typed."""
    known = {each: language_name(each) for each in bundled.question_languages()}
    spellings = {folded(name): code for code, name in known.items()} | {code: code for code in known}
    codes = {each: spellings.get(re.split("[-_]", folded(each))[0]) for each in request.languages}
    if unknown := [each for each, code in codes.items() if not code]:
        choices = ", ".join(f"{code} ({name})" for code, name in known.items())
        raise InvalidInputError(
            f"The bundled questions do not come in {unknown[0]!r:.40}. Choose from: {choices}."
        )
    return sorted(set(filter(None, codes.values())), key=lambda code: (code != "en", code))


def _stored(connection: sa.Connection, team: str, evaluation_id: str) -> tuple[list[Arm], QuestionSet, int]:
    source = jobs.get(connection, Evaluation, team, evaluation_id)
    erasures.refuse_if_begun(connection, team, evaluation_id, "they cannot be judged again")
    total = tallies.count(connection, team, evaluation_id)
    if source.status in UNFINISHED or not total:
        raise ConflictError(
            f"'{evaluation_id}' is not an inclusivity evaluation that has ended with answers."
        )
    kept = jobs.plan_of(connection, source, AuditPlan)
    return [arm.model_copy(update={"endpoint": None}) for arm in kept.arms], kept.questions, total


def _asked(
    connection: sa.Connection, team: str, request: InclusivityRequest
) -> tuple[list[Arm], QuestionSet, int]:
    if request.answers:
        dataset = names.dataset(connection, team, request.answers, "answers")
        arms = [Arm(model=arm["model"], strategy=Strategy(name=arm["strategy"])) for arm in dataset.arms]
        return arms, _question_set(dataset), dataset.rows
    targets = [endpoints.get(connection, team, name) for name in request.target_names]
    strategies = [
        each.model_copy(update={"quorum": request.quorum}) if each.multi_agent else each
        for each in (names.strategy(connection, team, name) for name in dict.fromkeys(request.strategies))
    ]
    arms = [
        Arm(model=target.model, strategy=each, endpoint=target, target=target.name)
        for target in targets
        for each in strategies
    ]
    if request.own_questions:
        questions = _question_set(names.dataset(connection, team, request.own_questions, "questions"))
    else:
        summary, version = Summary(), request.questions or bundled.QUESTIONS_VERSION
        count = len(
            [it for each in _languages(request) for it in summary.of(bundled.questions(version, each))]
        )
        questions = QuestionSet(name=version, fingerprint=summary.fingerprint, count=count)
    total = questions.count * request.samples * len(arms)
    if len(arms) > limits.ARMS or total > limits.ROWS:
        raise InvalidInputError(
            f"That is {total:,} answers in {len(arms)} arms. An evaluation may have at most "
            f"{limits.ROWS:,} answers and {limits.ARMS} arms."
        )
    return arms, questions, total


def renewed(connection: sa.Connection, team: str, job: JobState, *, begun: bool) -> AuditPlan:
    kept = jobs.plan_of(connection, job, AuditPlan)
    names.renew_arms(connection, team, kept.arms, begun=begun)
    kept.judge = names.current(connection, team, kept.judge) if kept.judge else None
    return kept


def _question_set(dataset: Dataset) -> QuestionSet:
    return QuestionSet(name=dataset.filename, fingerprint=dataset.fingerprint, count=dataset.questions)


def rejudging(connection: sa.Connection, baseline: Evaluation, run: Evaluation) -> Planned:
    """The baseline's answers, before the run's judge."""
    kept, now = (jobs.plan_of(connection, each, AuditPlan) for each in (baseline, run))
    arms = [arm.model_copy(update={"endpoint": None}) for arm in kept.arms]
    request = InclusivityRequest(**run.request.model_dump(include=_OF_THE_JUDGE), rejudge=baseline.id)
    plan = AuditPlan(
        arms=arms, judge=now.judge, cultures=now.cultures, questions=kept.questions, languages=kept.languages
    )
    return Planned(request, plan, baseline.progress.total)
