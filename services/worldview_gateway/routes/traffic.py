"""Real traffic: its streams, and the two ways in."""

import asyncio
from typing import Annotated

import sqlalchemy as sa
from fastapi import APIRouter, HTTPException, Query, Request, Response

from worldview_core.errors import TooLargeError
from worldview_core.inclusivity import AnswerStatus
from worldview_core.judges import CULTURE_PATTERN
from worldview_core.monitoring.traffic import SLICE_NAME, Receipt, TrafficAnswer, TrafficSpec, TrafficStream
from worldview_gateway.context import Backend, NameInPath, Page, Paging, Team
from worldview_gateway.traffic import batches, otlp, traces
from worldview_gateway.traffic.users import read_turns
from worldview_kinds.shared import names
from worldview_store.traffic import attributes, intake, streams, texts
from worldview_store.traffic.tables import conversations
from worldview_store.work import erasures

router = APIRouter(prefix="/v1/traffic", tags=["traffic"])

# An SDK's exporter gives up on a batch after ten seconds.
_RETRY_AFTER = 2
_EXPORT = {
    otlp.JSON: {"schema": {"type": "object"}, "examples": {"empty": {"value": {"resourceSpans": []}}}},
    otlp.PROTOBUF: {"schema": {"type": "string", "format": "binary"}},
}


@router.put("/{name}")
async def put_stream(name: NameInPath, spec: TrafficSpec, backend: Backend, team: Team) -> TrafficStream:
    """Make a stream, or change it. Its name is the `target` of its gauges, and need not be an endpoint's."""

    def put(connection: sa.Connection) -> tuple[set[str], TrafficStream]:
        names.judge(connection, team, spec.choice)
        dropped = set(streams.slices_of(connection, team, name)) - set(spec.slices)
        return dropped, streams.put(connection, team, name, spec)

    dropped, stream = await backend.database.write(put)
    if dropped:
        await attributes.forget(backend.database, team, name)
    if not spec.keep_texts:
        await texts.expire(backend.database, team, name, 0)
    return stream


@router.get("")
async def list_streams(backend: Backend, team: Team, paging: Paging) -> Page[TrafficStream]:
    found = await backend.database.read(streams.page, team, paging.cursor, paging.fetch)
    return paging.of(found, lambda each: each.name)


@router.get("/{name}")
async def get_stream(name: NameInPath, backend: Backend, team: Team) -> TrafficStream:
    """Get a stream's settings, its backlog and the scores of its window."""
    return await backend.database.read(streams.get, team, name)


@router.delete("/{name}", status_code=204)
async def delete_stream(name: NameInPath, backend: Backend, team: Team) -> None:
    """Delete a stream with its conversations, its backlog, its history and its gauges."""
    stream = await backend.database.read(streams.find, team, name)
    await erasures.empty(backend.database, conversations, stream_id=stream.id)
    await backend.database.write(streams.delete, stream.id)
    await backend.database.scrub()


@router.post("/{name}/conversations", status_code=202)
async def take_conversations(name: NameInPath, batch: batches.Batch, backend: Backend, team: Team) -> Receipt:
    """Submit conversations. Those accepted are stored before the reply. After a 429, none is: send again."""
    spec = streams.spec_of(await backend.database.read(streams.find, team, name))
    arrivals, skipped = await asyncio.to_thread(batches.of_batch, batch, spec.slices)
    turns = await read_turns(spec.sample_rate, ((each.sample_key, each.said) for each in arrivals))
    return _receipt(await backend.database.write(intake.accept, team, name, arrivals, skipped, turns))


@router.post("/{name}/v1/traces", openapi_extra={"requestBody": {"required": True, "content": _EXPORT}})
async def take_traces(name: NameInPath, request: Request, backend: Backend, team: Team) -> Response:
    """Submit traces by OTLP/HTTP. An exporter adds `/v1/traces` itself, so give it the stream's URL."""
    spec = streams.spec_of(await backend.database.read(streams.find, team, name))
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    encoding = request.headers.get("content-encoding", "").strip().lower()
    found = await asyncio.to_thread(otlp.read, await request.body(), media_type, encoding, spec.slices)
    turns = await read_turns(spec.sample_rate, traces.user_turns_in(found))
    receipt = _receipt(await backend.database.write(traces.accept, team, name, found, turns))
    return Response(otlp.response(receipt, media_type), media_type=media_type)


@router.get("/{name}/conversations")
async def list_conversations(
    name: NameInPath,
    backend: Backend,
    team: Team,
    paging: Paging,
    status: AnswerStatus | None = None,
    culture: Annotated[str | None, Query(pattern=CULTURE_PATTERN)] = None,
    part: Annotated[
        str | None, Query(alias="slice", pattern=f"^{SLICE_NAME}=[^\\x00]+$", description="`NAME=VALUE`.")
    ] = None,
) -> Page[TrafficAnswer]:
    """List the stream's accepted answers, the last to arrive first."""
    found = await backend.database.read(
        texts.page, team, name, paging.cursor, paging.fetch, status=status, culture=culture, part=part
    )
    return paging.of(found, lambda each: each.id)


def _receipt(outcome: Receipt | intake.Overflow) -> Receipt:
    if isinstance(outcome, Receipt):
        return outcome
    if outcome.answers > outcome.limit:
        # No wait would help, and a sender that is told to wait would try for ever.
        raise TooLargeError(
            f"The batch has {outcome.answers:,} answers to judge, and the whole backlog holds "
            f"{outcome.limit:,}. Nothing was taken. Send smaller batches, or raise max_backlog."
        )
    raise HTTPException(
        429,
        f"{outcome.backlog:,} answers wait for the judge, and {outcome.answers:,} more would pass the limit "
        f"of {outcome.limit:,}. Nothing was taken. Send the batch again, or lower sample_rate.",
        {"Retry-After": str(_RETRY_AFTER)},
    )
