"""Which evaluations may be a monitor's baseline.

Any evaluation of the same questions and target will do. Promoting a run's first evaluation, where the
confirming one overruled it, takes the confirming one.
"""

import sqlalchemy as sa

from worldview_core.errors import ConflictError
from worldview_core.evaluations import Evaluation
from worldview_core.monitoring.monitors import Monitor
from worldview_gateway import submission
from worldview_kinds.registry import evaluation_kind, subject_of
from worldview_kinds.shared import names
from worldview_kinds.shared.subjects import Subject
from worldview_store.monitoring import monitor_runs, monitors
from worldview_store.work import erasures, jobs


def wanted(connection: sa.Connection, team: str, name: str) -> Subject:
    """Return the subject of the monitor's next run, which a baseline must match."""
    request = monitors.request_of(connection, team, name)
    plan, _ = submission.plan(connection, team, request)
    return evaluation_kind(request.kind).subject(request, plan)


def promote(connection: sa.Connection, team: str, name: str, named: list[str], subject: Subject) -> Monitor:
    """Make these evaluations the baseline. One that its run's second overruled is replaced by that second.

    If both are named, they are pooled.
    """
    monitors.locked(connection, team, name)
    seconds = {each: monitor_runs.overruled_by(connection, team, each) for each in named}
    ids = [second if second and second not in named else each for each, second in seconds.items()]
    for evaluation_id in sorted(ids):
        with names.in_a_body():
            evaluation = jobs.get(connection, Evaluation, team, evaluation_id, lock=True)
        if evaluation.result is None:
            raise ConflictError(f"The evaluation '{evaluation_id}' has not succeeded, so it is no baseline.")
        erasures.refuse_if_begun(connection, team, evaluation_id, "it cannot be a baseline")
        if difference := subject.differs(subject_of(connection, evaluation)):
            raise ConflictError(f"The evaluation '{evaluation_id}' and the monitor differ in {difference}.")
    note = "" if ids == named else "It takes the confirming evaluation, which is the one that the run shows. "
    return monitors.promote(connection, team, name, ids, note)
