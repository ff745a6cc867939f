"""What the names in a request stand for."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from worldview_core.chatbots.endpoints import Endpoint
from worldview_core.chatbots.strategies import Strategy
from worldview_core.datasets import Dataset
from worldview_core.errors import ConflictError, InvalidInputError, NotFoundError
from worldview_core.inclusivity import Arm
from worldview_core.judges import BUILTIN, Judge, JudgeChoice
from worldview_datasets import bundled
from worldview_datasets.survey.plans import SurveyArm
from worldview_store import datasets, endpoints, strategies


@contextmanager
def in_a_body() -> Iterator[None]:
    """Turn NotFoundError into InvalidInputError for a name in a request's body, since 404 is for the URL."""
    try:
        yield
    except NotFoundError as error:
        raise InvalidInputError(str(error)) from None


def judge(connection: sa.Connection, team: str, choice: JudgeChoice) -> Judge:
    with in_a_body():
        endpoint = None if choice.judge == BUILTIN else endpoints.get(connection, team, choice.judge)
    return Judge(endpoint, tuple(choice.taxonomy or bundled.taxonomy()))


def every_strategy(connection: sa.Connection, team: str) -> list[Strategy]:
    return [*bundled.strategies().values(), *strategies.every(connection, team)]


def strategy(connection: sa.Connection, team: str, name: str) -> Strategy:
    if found := bundled.strategies().get(name) or strategies.find(connection, team, name):
        return found
    known = ", ".join(each.name for each in every_strategy(connection, team)[:20])
    raise NotFoundError(f"There is no strategy named '{name}'. Choose from: {known}.")


def dataset(connection: sa.Connection, team: str, dataset_id: str, kind: str) -> Dataset:
    found = datasets.get(connection, team, dataset_id)
    if found.kind != kind:
        raise InvalidInputError(f"The dataset '{dataset_id}' holds {found.kind}, not {kind}.")
    return found


def renew_arms(connection: sa.Connection, team: str, arms: Iterable[Arm | SurveyArm], *, begun: bool) -> None:
    for arm in arms:
        if arm.endpoint:
            arm.endpoint = current(connection, team, arm.endpoint, begun=begun)
            arm.model = arm.endpoint.model


def current(connection: sa.Connection, team: str, endpoint: Endpoint, *, begun: bool = False) -> Endpoint:
    """Return the endpoint as it is now registered. Once a job has `begun`, it must serve the same model."""
    try:
        now = endpoints.get(connection, team, endpoint.name)
    except NotFoundError as error:
        raise ConflictError(str(error)) from None
    if begun and now.model != endpoint.model:
        raise ConflictError(
            f"The endpoint '{now.name}' now serves another model than the one whose answers "
            "this job holds. Start a new one."
        )
    return now
