"""The FastAPI application."""

from importlib.metadata import version
from typing import Any

from fastapi import Depends, FastAPI, Request
from fastapi.dependencies.utils import get_flat_params
from fastapi.params import Query
from fastapi.telemetry import TelemetryConfig

from worldview_core.errors import InvalidInputError, database_disk_full
from worldview_gateway.access import rules
from worldview_gateway.access.guard import Guard
from worldview_gateway.access.oidc import Provider
from worldview_gateway.access.recorder import Recorder
from worldview_gateway.context import Backend, Services
from worldview_gateway.http import problems
from worldview_gateway.http.middleware import BodyLimit, RequestMetrics
from worldview_gateway.http.screening import screen_body
from worldview_gateway.routes import (
    access,
    budgets,
    chat,
    console,
    datasets,
    endpoints,
    erasures,
    evaluations,
    exports,
    monitors,
    operations,
    owners,
    questions,
    reports,
    strategies,
    traffic,
    webhooks,
)
from worldview_gateway.routes.scoring import analyses, comparisons, scores, surveys, treatment, trends
from worldview_runtime import tracing
from worldview_store import disk
from worldview_store.access.keyring import Keyring


class _Documented(FastAPI):
    def openapi(self) -> dict[str, Any]:
        document = super().openapi()
        if "securitySchemes" not in document["components"]:
            rules.describe(document)
        return document


def create_app(services: Services, keyring: Keyring) -> FastAPI:
    app = _Documented(
        title="WorldView Audit",
        summary="Whose cultures a chatbot speaks for, and how it speaks of them.",
        version=version("worldview-audit"),
        responses=problems.RESPONSES,
        generate_unique_id_function=lambda route: route.name,
        redoc_url=None,
        telemetry=_telemetry(),
        dependencies=[Depends(screen_body)],
    )
    app.state.services = services
    problems.install(app)
    for resource in (
        endpoints,
        strategies,
        datasets,
        evaluations,
        reports,
        erasures,
        exports,
        comparisons,
        monitors,
        owners,
        webhooks,
        questions,
        analyses,
        scores,
        trends,
        surveys,
        treatment,
        traffic,
        budgets,
        access,
    ):
        app.include_router(resource.router, dependencies=[Depends(_known_parameters_only)])
    app.include_router(chat.router, dependencies=[Depends(_refuse_if_disk_full)])
    app.include_router(operations.router)
    app.include_router(console.router)
    # The last to be added is the first to see a request.
    app.add_middleware(BodyLimit)
    settings = services.runtime.settings
    provider = (
        Provider(settings)
        if settings.oidc_issuer or settings.oidc_audience or settings.oidc_jwks_url
        else None
    )
    app.add_middleware(Guard, settings, keyring, provider, Recorder(app, services.database))
    app.add_middleware(RequestMetrics, registry=services.runtime.registry)
    return app


def _telemetry() -> TelemetryConfig:
    """Trace every request but probes and scrapes. FastAPI's logs stay off: they would quote exceptions."""
    return TelemetryConfig(
        tracing=tracing.enabled(),
        tracer_provider=tracing.spans.provider if tracing.spans else None,
        exclude=lambda scope: scope["path"] in {"/healthz", "/readyz", "/metrics"},
        operation_spans=False,
        metrics=False,
        logs=False,
    )


async def _known_parameters_only(request: Request) -> None:
    """Refuse an unknown query parameter, since a misspelt filter would otherwise return everything."""
    if request.query_params:
        # These are not read from the OpenAPI document, which takes a second to build.
        fields = get_flat_params(request.scope["route"].dependant)
        known = [each.alias for each in fields if isinstance(each.field_info, Query)]
        if unknown := [name for name in request.query_params if name not in known]:
            taken = ", ".join(known) or "none"
            raise InvalidInputError(f"There is no query parameter '{unknown[0]:.64}'. It takes: {taken}.")


async def _refuse_if_disk_full(request: Request, backend: Backend) -> None:
    """Refuse a chat call if the disk is full, since generation would wait until it could record the call."""
    if request.method == "POST" and await backend.database.read(disk.is_full):
        raise database_disk_full()
