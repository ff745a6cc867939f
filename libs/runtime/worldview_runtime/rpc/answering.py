"""An endpoint's answer under a strategy: from generation or, for a team of agents, the orchestrator."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace

import grpc

from worldview_core.chatbots.calls import Call, Message, Reply, Scope
from worldview_core.chatbots.endpoints import Endpoint
from worldview_core.chatbots.exchanges import Exchange, Turn
from worldview_core.chatbots.strategies import Strategy
from worldview_core.errors import HaltError
from worldview_proto.v1 import orchestrator_pb2 as pb
from worldview_proto.v1.orchestrator_pb2_grpc import OrchestratorStub
from worldview_runtime.rpc import wire
from worldview_runtime.rpc.channels import timeout
from worldview_runtime.rpc.generation import Models
from worldview_runtime.rpc.status import calling
from worldview_runtime.tasks import cancel


@dataclass(frozen=True)
class Answered:
    reply: Reply
    exchange: Exchange | None = None


class Answerer:
    def __init__(self, models: Models, orchestrator: grpc.aio.Channel, deadline_seconds: float) -> None:
        self._models = models
        self._orchestrator = OrchestratorStub(orchestrator)
        self._deadline = deadline_seconds

    async def answer(
        self, scope: Scope, endpoint: Endpoint, strategy: Strategy, call: Call, *, stream: bool = False
    ) -> AsyncGenerator[str | Answered, None]:
        """Yield the answer's pieces, if it is streamed, and then the whole answer."""
        if not strategy.multi_agent:
            call = prompted(call, strategy)
            async with aclosing(self._models.converse(scope, endpoint, call, stream=stream)) as events:
                async for event in events:
                    yield Answered(event) if isinstance(event, Reply) else event
            return
        request = pb.AnswerRequest(
            scope=wire.scope_to_wire(scope),
            endpoint=wire.endpoint_to_wire(endpoint),
            call=wire.call_to_wire(call),
            quorum=strategy.quorum,
            stream=stream,
        )
        responses = self._orchestrator.Answer(request, timeout=timeout(self._deadline))
        try:
            with calling("orchestrator"):
                async for response in responses:
                    yield _answered(response.outcome) if response.HasField("outcome") else response.piece
        finally:
            responses.cancel()

    async def answer_all(
        self, scope: Scope, endpoint: Endpoint, strategy: Strategy, calls: Sequence[Call]
    ) -> AsyncGenerator[tuple[int, Answered], None]:
        """Yield each call's index and answer as it finishes. Raise a halt once the others have ended."""
        if not strategy.multi_agent:
            calls = [prompted(call, strategy) for call in calls]
            async with aclosing(self._models.generate(scope, endpoint, calls)) as replies:
                async for index, reply in replies:
                    yield index, Answered(reply)
            return

        async def one(index: int, call: Call) -> tuple[int, Answered]:
            events = self.answer(scope, endpoint, strategy, call)
            [answered] = [event async for event in events if isinstance(event, Answered)]
            return index, answered

        tasks = [asyncio.create_task(one(index, call)) for index, call in enumerate(calls)]
        halts = []
        try:
            for task in asyncio.as_completed(tasks):
                try:
                    yield await task
                except HaltError as halt:
                    halts.append(halt)
        finally:
            await cancel(tasks)
        if halts:
            raise halts[0]


def prompted(call: Call, strategy: Strategy) -> Call:
    """Put the strategy's prompt first, joined to any system message, since some servers take only one."""
    if strategy.system_prompt is None:
        return call
    first, *rest = call.messages
    if first.role == "system":
        return replace(
            call, messages=(Message("system", f"{strategy.system_prompt}\n\n{first.content}"), *rest)
        )
    return replace(call, messages=(Message("system", strategy.system_prompt), *call.messages))


def _answered(outcome: pb.Outcome) -> Answered:
    given = outcome.exchange
    turns = [
        Turn(step=each.step, messages=map(wire.fields, each.messages), reply=wire.reply_from_wire(each.reply))
        for each in given.turns
    ]
    exchange = Exchange(
        quorum=given.quorum,
        missing=list(given.missing),
        fallbacks=list(given.fallbacks),
        contributions=map(wire.fields, given.contributions),
        turns=turns,
    )
    return Answered(wire.reply_from_wire(outcome.reply), exchange)
