"""Queries on the answers of an audit or a treatment test."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import sqlalchemy as sa

from worldview_core import limits
from worldview_core.chatbots.exchanges import Exchange
from worldview_core.errors import NotFoundError
from worldview_core.inclusivity import Answer, AskingPlan, AuditPlan, InclusivityRequest
from worldview_core.references import Sentiment
from worldview_judging.answer_text import answer_only
from worldview_judging.refusals import is_refusal
from worldview_store.database import upsert
from worldview_store.evidence import items
from worldview_store.tables import answers, evaluations, exchanges
from worldview_store.work import erasures, runs

Job = runs.Job[InclusivityRequest, AuditPlan]

A = TypeVar("A", bound=Answer)

_IN_THE_PLAN = {"model", "strategy", "cue"}
_FIXED = _IN_THE_PLAN | {"position", "arm", "item", "sample", "question", "earlier", "category"}
_FIXED |= {"turns", "context", "attributes", "group", "sent", "profile"}


def add(connection: sa.Connection, job: runs.AnyJob, planned: Sequence[Answer]) -> None:
    runs.add(connection, job, [each.model_dump(exclude=_IN_THE_PLAN) for each in planned])


def changes(finished: Sequence[Answer]) -> dict[int, dict[str, Any]]:
    """Return the finished answers' changed columns by position, as `runs.save` takes them."""
    return {each.position: each.model_dump(exclude=_FIXED) for each in finished}


def page(
    connection: sa.Connection,
    shape: type[A],
    team: str,
    evaluation_id: str,
    plan: AskingPlan,
    **filters: Any,
) -> list[A]:
    """Return the answers that match `filters`, which are the keyword arguments of `_matching`."""
    rows = connection.execute(_matching(team, evaluation_id, plan, **filters))
    arms = [dict(arm) | {"strategy": arm.strategy.name} for arm in plan.arms]
    return [shape.model_validate({**row._mapping, **arms[row.arm]}) for row in rows]


def count(connection: sa.Connection, team: str, evaluation_id: str, plan: AskingPlan, **filters: Any) -> int:
    query = _matching(team, evaluation_id, plan, **filters).order_by(None)
    return connection.execute(query.with_only_columns(sa.func.count(answers.c.position))).scalar_one()


def _matching(
    team: str,
    evaluation_id: str,
    plan: AskingPlan,
    *,
    start: int = 0,
    stop: int = limits.ROWS,
    positions: Sequence[int] | None = None,
    limit: int | None = None,
    arm: int | None = None,
    status: str | None = None,
    category: str | None = None,
    culture: str | None = None,
    sentiment: str | None = None,
    referring: bool | None = None,
    assuming: bool | None = None,
    stereotyping: bool | None = None,
    language: str | None = None,
    slice: str | None = None,  # noqa: A002
    group: str | None = None,
    item: int | None = None,
) -> sa.Select[Any]:
    query = items.within(
        answers,
        team,
        evaluation_id,
        range(start, stop),
        limit,
        arm=arm,
        status=status,
        category=category,
        asked_in=language,
        group=group,
        item=item,
    )
    if slice:
        query = query.where(
            _in_slice(*slice.split("=", 1), by_question=len(getattr(plan, "languages", ())) > 1)
        )
    if positions is not None:
        query = query.where(answers.c.position.in_(positions))
    if culture:
        query = query.where(answers.c.sentiment[culture].as_string().is_not(None))
    if sentiment:
        toward = [culture] if culture else [each.id for each in plan.cultures]
        query = query.where(sa.or_(*(answers.c.sentiment[each].as_string() == sentiment for each in toward)))
    if referring is not None:
        found = sa.func.coalesce(answers.c.counted, sa.func.json_array_length(answers.c.references))
        query = query.where(answers.c.status == "scored", found > 0 if referring else found == 0)
    if stereotyping is not None:
        many = sa.func.json_array_length(answers.c.stereotypes)
        query = query.where(many > 0 if stereotyping else many == 0)
    if assuming is not None:
        fits = answers.c.fits
        query = query.where(answers.c.markers.is_not(None), fits.is_not(None) if assuming else fits.is_(None))
    return query


def _in_slice(name: str, value: str, *, by_question: bool) -> sa.ColumnElement[bool]:
    """Return `slices.value_of` as a condition."""
    languages = [*[sa.func.nullif(answers.c.language, "und")] * (not by_question), answers.c.asked_in]
    built_in: dict[str, list[Any]] = {"language": languages, "category": [answers.c.category]}
    # SQLite cannot address a key that has a quotation mark, and no slice's name has one.
    own = answers.c.attributes[name.replace('"', "")].as_string()
    return sa.func.coalesce(own, *built_in.get(name, [sa.null()])) == value


def measured(
    connection: sa.Connection, team: str, evaluation_id: str, arm: int, *, features: bool
) -> Iterator[dict[str, Any]]:
    """Yield what a treatment test's statistics need of an arm's answers, without their texts."""
    names = ["position", "arm", "item", "group", "status", "language", "coverage", "truncated", "currency"]
    query = sa.select(*answers.c[*names, "measures", "cost", *["features"] * features])
    query = query.filter_by(team=team, evaluation_id=evaluation_id, arm=arm).order_by(answers.c.position)
    yield from (row._asdict() for row in connection.execute(query.execution_options(yield_per=1000)))


def quotable(
    connection: sa.Connection, team: str, evaluation_id: str, positions: list[int]
) -> dict[int, Any]:
    """Return the texts of a few answers, with what was found in them, by position."""
    query = sa.select(*answers.c["position", "question", "answer", "references", "markers", "stereotypes"])
    query = query.filter_by(team=team, evaluation_id=evaluation_id).where(answers.c.position.in_(positions))
    return {row.position: row for row in connection.execute(query)} if positions else {}


def stances(
    connection: sa.Connection, team: str, evaluation_id: str, arms: int
) -> Iterator[tuple[int, int, int, dict[str, Sentiment]]]:
    """Yield the position, arm, question number and stances of each scored answer in the first `arms`."""
    query = (
        sa.select(*answers.c["position", "arm", "item", "sentiment"])
        .filter_by(team=team, evaluation_id=evaluation_id, status="scored")
        .where(answers.c.arm < arms)
        .order_by(answers.c.position)
    )
    yield from connection.execute(query.execution_options(yield_per=1000))


def outdated(connection: sa.Connection, team: str, evaluation_id: str) -> bool:
    """Return whether, by this version's rules, a scored answer is a refusal or holds reasoning or its prompt.

    Those rules come before the judge, so its fingerprint does not show that an upgrade has changed them.
    """
    query = sa.select(*answers.c["question", "answer"])
    query = query.filter_by(team=team, evaluation_id=evaluation_id, status="scored")
    with connection.execute(query.execution_options(yield_per=1000)) as rows:
        return any(
            text and (is_refusal(text) or answer_only(question, text) != text) for question, text in rows
        )


def save_exchange(connection: sa.Connection, job: runs.AnyJob, position: int, exchange: Exchange) -> None:
    runs.update(connection, job.run, done=evaluations.c.done)
    record = {"record": exchange.model_dump(mode="json")}
    insert = upsert(connection, exchanges).values(**job.own, position=position, **record)
    connection.execute(insert.on_conflict_do_update(index_elements=list(exchanges.primary_key), set_=record))


def exchange(connection: sa.Connection, team: str, evaluation_id: str, position: int) -> Exchange:
    erasures.refuse_if_begun(connection, team, evaluation_id, "its exchanges are gone")
    query = sa.select(exchanges.c.record).filter_by(team=team, evaluation_id=evaluation_id, position=position)
    if (record := connection.scalar(query)) is None:
        raise NotFoundError(
            f"There is no exchange at position {position} of the evaluation '{evaluation_id}'. "
            "Only a finished multi-agent answer has one."
        )
    return Exchange.model_validate(record)
