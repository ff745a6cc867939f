"""Probes and Prometheus."""

import asyncio

import sqlalchemy as sa
from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import generate_latest

from worldview_gateway.context import Backend
from worldview_gateway.gauges import Gauges

router = APIRouter(tags=["operations"])


@router.get("/healthz")
async def liveness() -> dict[str, str]:
    """Report that the process is up. This depends on nothing else."""
    return {"status": "ok"}


@router.get("/readyz")
async def readiness(backend: Backend) -> dict[str, str]:
    """Report whether the database answers, so that evaluations can be queued and read."""
    await backend.database.read(lambda connection: connection.scalar(sa.select(1)))
    return {"status": "ok"}


@router.get("/metrics", response_class=PlainTextResponse)
async def metrics(backend: Backend) -> Response:
    """Get each target's latest scores and this process's operational metrics, in Prometheus's format."""
    page = await asyncio.to_thread(generate_latest, await backend.database.read(Gauges.read))
    page += await asyncio.to_thread(generate_latest, backend.runtime.registry)
    return Response(page, media_type="text/plain; version=0.0.4; charset=utf-8")
