"""The metrics of a generation service that runs alone. Unlike the other services', they name teams."""

from collections import defaultdict
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from aiohttp import web
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.metrics_core import Metric

from worldview_core.access import Permission, is_loopback
from worldview_core.chatbots.calls import DEFAULT_TEAM
from worldview_core.errors import UnavailableError
from worldview_runtime.process import Runtime
from worldview_store.access.keyring import Keyring
from worldview_store.schema import opened

_PRIVATE_LABELS = {"team", "endpoint"}


@dataclass(frozen=True)
class _Collected:
    families: list[Metric]

    def collect(self) -> Iterable[Metric]:
        return self.families


@asynccontextmanager
async def serving_metrics(runtime: Runtime) -> AsyncIterator[int]:
    """Serve /metrics and yield the port. A request with no token gets totals over teams and endpoints."""
    settings = runtime.settings
    exposed = not is_loopback(settings.host) or bool(settings.grpc_token or settings.grpc_tls_dir)
    async with opened(settings) as database:
        keyring = Keyring(settings, database, exposed=exposed)

        async def page(request: web.Request) -> web.Response:
            families = list(runtime.registry.collect())
            if not await _may_see_names(keyring, request, families):
                families = list(_totals(families))
            body = generate_latest(_Collected(families))
            return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_PLAIN_0_0_4})

        app = web.Application()
        app.router.add_get("/metrics", page)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
        await runner.setup()
        try:
            await web.TCPSite(runner, settings.host, settings.metrics_port or 0).start()
            yield runner.addresses[0][1]
        finally:
            await runner.cleanup()


async def _may_see_names(keyring: Keyring, request: web.Request, families: list[Metric]) -> bool:
    secret = request.headers.get("Authorization", "").partition(" ")[2].strip()
    try:
        caller = await keyring.find(secret)
    except UnavailableError:
        # No token can be checked, and the totals matter most during an outage.
        return False
    if caller and Permission.scrape in caller.scopes:
        return True
    teams = {sample.labels.get("team", DEFAULT_TEAM) for family in families for sample in family.samples}
    # A second team shows that the gateway has tokens, even where this service was told of none.
    return not keyring.required and teams <= {DEFAULT_TEAM}


def _totals(families: list[Metric]) -> Iterator[Metric]:
    for family in families:
        sums: dict[tuple[str, tuple[tuple[str, str], ...]], float] = defaultdict(float)
        for sample in family.samples:
            if not sample.name.endswith("_created"):
                labels = tuple(each for each in sample.labels.items() if each[0] not in _PRIVATE_LABELS)
                sums[sample.name, labels] += sample.value
        total = Metric(family.name, family.documentation, family.type)
        for (name, labels), value in sums.items():
            total.add_sample(name, dict(labels), value)
        yield total
