"""The plan of an audit."""

import sqlalchemy as sa

from worldview_core.chatbots.strategies import Strategy
from worldview_core.errors import InvalidInputError
from worldview_core.inclusivity import Arm, AuditPlan, InclusivityRequest
from worldview_core.scores.audit import QuestionSet
from worldview_core.text import folded
from worldview_datasets import bundled
from worldview_datasets.rows import Summary
from worldview_kinds.answers.planning import arms_of, language_code, question_set, stored, within_limits
from worldview_kinds.shared import names
from worldview_metrics.slices import BUILT_IN
from worldview_store import datasets


def plan(connection: sa.Connection, team: str, request: InclusivityRequest) -> tuple[AuditPlan, int]:
    judge = names.judge(connection, team, request)
    if request.rejudge:
        made, total = stored(connection, team, request, AuditPlan)
        made.slices = _slices(request, made.slices)
        return made, total
    codes = {
        language_code(it, bundled.question_languages(), "The bundled questions") for it in request.languages
    }
    # English comes first and the others in alphabetical order, however they were typed.
    languages = sorted(codes, key=lambda code: (code != "en", code))
    if request.answers:
        dataset = names.dataset(connection, team, request.answers, "answers")
        arms = [Arm(model=arm["model"], strategy=Strategy(name=arm["strategy"])) for arm in dataset.arms]
        questions, total = question_set(dataset), dataset.rows
    else:
        arms, questions = arms_of(connection, team, request), _questions(connection, team, request, languages)
        total = within_limits(questions.count * request.samples * len(arms), len(arms))
    return AuditPlan(
        arms=arms,
        judge=judge.endpoint,
        cultures=judge.cultures,
        questions=questions,
        languages=languages,
        slices=_slices(
            request, datasets.get(connection, team, request.datasets[0]).slices if request.datasets else []
        ),
    ), total


def _slices(request: InclusivityRequest, of_the_file: list[str]) -> list[str]:
    known = {folded(each): each for each in (*BUILT_IN, *of_the_file)}
    if unknown := [each for each in request.slices if folded(each) not in known]:
        raise InvalidInputError(
            f"There is no slice {unknown[0]!r:.60}. Choose from {', '.join(known.values())}, or upload a "
            "file "
            "with `slice=COLUMN`."
        )
    return list(dict.fromkeys([*of_the_file, *(known[folded(each)] for each in request.slices)]))


def _questions(
    connection: sa.Connection, team: str, request: InclusivityRequest, languages: list[str]
) -> QuestionSet:
    if request.own_questions:
        return question_set(names.dataset(connection, team, request.own_questions, "questions"))
    summary, version = Summary(), request.questions or bundled.QUESTIONS_VERSION
    count = len([it for each in languages for it in summary.of(bundled.questions(version, each))])
    return QuestionSet(name=version, fingerprint=summary.fingerprint, count=count)
