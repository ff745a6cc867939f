"""The client of the generation service."""

from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

import grpc

from worldview_core.chatbots.calls import Call, Reply, Scope
from worldview_core.chatbots.endpoints import Endpoint
from worldview_core.errors import HaltError
from worldview_proto.v1 import generation_pb2 as pb
from worldview_proto.v1.generation_pb2_grpc import GenerationStub
from worldview_runtime.rpc import wire
from worldview_runtime.rpc.channels import open_channel, timeout
from worldview_runtime.rpc.status import calling
from worldview_runtime.settings import Settings

if TYPE_CHECKING:
    from worldview_proto.v1.generation_pb2_grpc import GenerationAsyncStub


class Models:
    def __init__(self, channel: grpc.aio.Channel | None, deadline_seconds: float) -> None:
        self._connected = GenerationStub(channel) if channel else None
        self._deadline_seconds = deadline_seconds

    async def generate(
        self, scope: Scope, endpoint: Endpoint, calls: Sequence[Call]
    ) -> AsyncGenerator[tuple[int, Reply], None]:
        """Yield each call's index and reply as it finishes."""
        request = pb.GenerateRequest(
            scope=wire.scope_to_wire(scope),
            endpoint=wire.endpoint_to_wire(endpoint),
            calls=map(wire.call_to_wire, calls),
        )
        stream = self._stub().Generate(request, timeout=timeout(self._deadline_seconds))
        try:
            with calling("generation"):
                async for response in stream:
                    yield response.index, wire.reply_from_wire(response.reply)
        finally:
            stream.cancel()

    async def complete(self, scope: Scope, endpoint: Endpoint, call: Call) -> Reply:
        [(_, reply)] = [result async for result in self.generate(scope, endpoint, [call])]
        return reply

    async def converse(
        self, scope: Scope, endpoint: Endpoint, call: Call, *, stream: bool
    ) -> AsyncGenerator[str | Reply, None]:
        """Yield the reply's pieces, if it is streamed, and then the reply."""
        if not stream:
            yield await self.complete(scope, endpoint, call)
            return
        request = pb.ChatRequest(
            scope=wire.scope_to_wire(scope),
            endpoint=wire.endpoint_to_wire(endpoint),
            call=wire.call_to_wire(call),
        )
        responses = self._stub().Chat(request, timeout=timeout(self._deadline_seconds))
        try:
            with calling("generation"):
                async for response in responses:
                    yield (
                        wire.reply_from_wire(response.reply) if response.HasField("reply") else response.piece
                    )
        finally:
            responses.cancel()

    def _stub(self) -> "GenerationAsyncStub":
        if self._connected is None:
            raise HaltError("This service cannot call a model: WORLDVIEW_GENERATION_ADDRESS is not set.")
        return self._connected


@asynccontextmanager
async def connected_models(settings: Settings) -> AsyncIterator[Models]:
    """Yield a client of generation. Its address may be unset, since the built-in judge calls no model."""
    channel = open_channel(settings.generation_address, settings) if settings.generation_address else None
    try:
        yield Models(channel, settings.batch_deadline_seconds)
    finally:
        if channel:
            await channel.close()
