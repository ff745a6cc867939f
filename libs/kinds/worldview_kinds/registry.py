"""Every kind of job, by the `kind` of its request."""

from typing import Any

import sqlalchemy as sa

from worldview_core.evaluations import Evaluation
from worldview_kinds.audit.kind import Audit
from worldview_kinds.calibration.kind import Calibration
from worldview_kinds.kind import EvaluationKind, Kind
from worldview_kinds.questions.kind import Questions
from worldview_kinds.shared.subjects import Subject
from worldview_kinds.survey.kind import Survey
from worldview_kinds.treatment.kind import Treatment

EVALUATION_KINDS: tuple[EvaluationKind[Any, Any], ...] = (Audit(), Treatment(), Survey(), Calibration())
KINDS: dict[str, Kind[Any, Any]] = {each.name: each for each in (*EVALUATION_KINDS, Questions())}


def evaluation_kind(name: str) -> EvaluationKind[Any, Any]:
    return next(each for each in EVALUATION_KINDS if each.name == name)


def subject_of(connection: sa.Connection, evaluation: Evaluation) -> Subject:
    kind = evaluation_kind(evaluation.kind)
    return kind.subject(evaluation.request, kind.plan_of(connection, evaluation))
