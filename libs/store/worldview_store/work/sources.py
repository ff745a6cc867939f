"""Keeping a dataset, or an evaluation's answers, for the jobs and monitors that read it.

Whoever begins to use a source shares a lock on its row, and whoever removes one takes that lock alone.
So either the user finds the source gone, or the remover finds it in use.
"""

from collections.abc import Iterable

import sqlalchemy as sa
from pydantic import TypeAdapter

from worldview_core.errors import ConflictError, InvalidInputError
from worldview_core.evaluations import EvaluationRequest
from worldview_core.jobs import UNFINISHED, JobRequest
from worldview_store.monitoring.monitor_tables import monitors
from worldview_store.tables import datasets, evaluations, holds
from worldview_store.work import erasures

_REQUESTS: TypeAdapter[JobRequest] = TypeAdapter(EvaluationRequest)


def hold(connection: sa.Connection, team: str, source_ids: Iterable[str]) -> None:
    """Lock these sources until the end of the transaction, which must store the job or monitor using them."""
    for source_id in sorted(source_ids):
        own = {"team": team, "id": source_id}
        dataset = sa.select(datasets.c.id).filter_by(**own).where(datasets.c.contents.is_not(None))
        if connection.scalar(dataset.with_for_update(read=True)):
            continue
        if not connection.scalar(sa.select(evaluations.c.id).filter_by(**own).with_for_update(read=True)):
            raise InvalidInputError(f"The dataset or evaluation '{source_id}' has been deleted.")
        erasures.refuse_if_begun(connection, team, source_id, "they cannot be judged again")


def refuse_if_in_use(connection: sa.Connection, team: str, source_id: str) -> None:
    """Lock a dataset or evaluation for removal, and raise if a baseline or an unfinished job uses it."""
    for table in (datasets, evaluations):
        connection.execute(sa.select(table.c.id).filter_by(team=team, id=source_id).with_for_update())
    if holder := connection.scalar(sa.select(holds.c.holder).filter_by(team=team, evaluation_id=source_id)):
        raise ConflictError(
            f"It is in the baseline of the monitor '{holder.removeprefix('monitor/')}'. "
            "Promote another, or delete the monitor."
        )
    jobs = sa.select(evaluations.c.id, evaluations.c.datasets).filter_by(team=team)
    for user, used in connection.execute(jobs.where(evaluations.c.status.in_(UNFINISHED))).all():
        if source_id in used:
            raise ConflictError(f"Evaluation {user} is using it. Wait for that, or cancel it.")


def refuse_if_monitored(connection: sa.Connection, team: str, dataset_id: str) -> None:
    """Raise if a monitor's runs need the dataset. Call `refuse_if_in_use` first, which takes the lock."""
    for name, spec in connection.execute(sa.select(*monitors.c["name", "spec"]).filter_by(team=team)).all():
        if dataset_id in _REQUESTS.validate_python(spec["evaluation"]).sources:
            raise ConflictError(f"The monitor '{name}' is using it. Change or delete the monitor first.")
