"""Starting and stopping the generation service."""

import os
import random
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from worldview_core.access import is_loopback
from worldview_generation.admission import Admission
from worldview_generation.attempts import Attempts
from worldview_generation.caller import Caller
from worldview_generation.generator import Generator
from worldview_generation.leases import Leases
from worldview_generation.network.credentials import Credentials
from worldview_generation.network.transport import opened_transport
from worldview_generation.servicer import Servicer
from worldview_generation.webhooks import WebhookSender
from worldview_proto.v1.generation_pb2_grpc import add_GenerationServicer_to_server
from worldview_runtime.process import Runtime
from worldview_runtime.rpc.server import serving
from worldview_runtime.tasks import TaskPool, repeating
from worldview_store.access.keyring import Keyring
from worldview_store.calls.group_commit import GroupCommit
from worldview_store.schema import opened

_WEBHOOKS_AT_ONCE = 32
_WEBHOOK_POLL_SECONDS = 0.5
_PRUNE_SECONDS = 3600


@asynccontextmanager
async def running(runtime: Runtime) -> AsyncIterator[str]:
    settings = runtime.settings
    async with opened(settings) as database, opened_transport(settings) as transport:
        writes = GroupCommit(database, settings.outage_seconds)
        leases = Leases(writes, settings.lease_seconds)
        admission = Admission(writes, settings.lease_seconds)
        keyring = Keyring(settings, database, exposed=not is_loopback(settings.host))

        async def must_be_bound() -> bool:
            if settings.require_bound_credentials is not None:
                return settings.require_bound_credentials
            # An API that needs tokens has users elsewhere, though a proxy on loopback may be all we see.
            await keyring.refresh()
            return keyring.required

        credentials = Credentials(
            os.environ, settings.credentials_dir, team=settings.team, must_be_bound=must_be_bound
        )
        attempts = Attempts(
            settings, runtime.registry, Caller(transport, credentials), credentials, random.Random()
        )
        generator = Generator(attempts, admission, leases, runtime.registry, settings.shutdown_seconds)
        register = partial(add_GenerationServicer_to_server, Servicer(generator))
        pool = TaskPool(_WEBHOOKS_AT_ONCE)
        sender = WebhookSender(database, transport, pool, settings.webhook_retry_seconds, random.Random())
        async with (
            pool,
            repeating(sender.deliver, _WEBHOOK_POLL_SECONDS),
            repeating(sender.prune, _PRUNE_SECONDS),
            repeating(leases.renew, settings.lease_seconds / 4),
            serving(runtime, "generation", register) as address,
        ):
            try:
                yield address
            finally:
                await generator.drain()
