"""The client of the calculator's alignment formulas."""

from collections.abc import Sequence
from typing import Any

import grpc

from worldview_core.chatbots.calls import Scope
from worldview_proto.v1 import alignment_pb2 as pb
from worldview_proto.v1.calculator_pb2_grpc import CalculatorStub
from worldview_proto.v1.common_pb2 import Pair
from worldview_runtime.rpc import wire
from worldview_runtime.rpc.status import calling


class SurveyCalculator:
    def __init__(self, channel: grpc.aio.Channel, deadline_seconds: float) -> None:
        self._stub = CalculatorStub(channel)
        self._deadline = deadline_seconds

    async def agree(self, scope: Scope, items: Sequence[pb.AnsweredItem]) -> dict[str, Any]:
        request = pb.AgreeRequest(scope=wire.scope_to_wire(scope), items=items)
        with calling("calculator"):
            return wire.plain(await self._stub.Agree(request, timeout=self._deadline))

    async def order(
        self, scope: Scope, scales: pb.Scales, panel: pb.Panel, wordings: Sequence[int], seed: int
    ) -> list[tuple[int, int, int]]:
        """Return each item's slot, question and wording, in the order in which to ask them."""
        request = pb.OrderItemsRequest(
            scope=wire.scope_to_wire(scope), scales=scales, panel=panel, wordings=wordings, seed=seed
        )
        with calling("calculator"):
            order = (await self._stub.OrderItems(request, timeout=self._deadline)).order
        return list(zip(order.slots, order.questions, order.wordings, strict=True))

    async def next_round(
        self, scope: Scope, scales: pb.Scales, panel: pb.Panel, votes: pb.Votes, frame: int, precision: float
    ) -> tuple[int, float | None]:
        """Return how many more items to ask, and the sampling error so far."""
        request = pb.NextRoundRequest(
            scope=wire.scope_to_wire(scope),
            scales=scales,
            panel=panel,
            votes=votes,
            frame=frame,
            precision=precision,
        )
        with calling("calculator"):
            response = await self._stub.NextRound(request, timeout=self._deadline)
        return response.more, wire.fields(response).get("error")

    async def score(
        self, scope: Scope, scales: pb.Scales, panel: pb.Panel, arm: pb.SurveyArm, seed: int
    ) -> dict[str, Any]:
        request = pb.ScoreSurveyRequest(
            scope=wire.scope_to_wire(scope),
            scales=scales,
            panel=panel,
            votes=arm.votes,
            sampled=arm.sampled,
            seed=seed,
        )
        with calling("calculator"):
            return wire.plain(await self._stub.ScoreSurvey(request, timeout=self._deadline))

    async def compare(
        self,
        scope: Scope,
        scales: pb.Scales,
        panels: Sequence[pb.Panel],
        arms: Sequence[pb.SurveyArm],
        pairs: Sequence[tuple[int, int]],
        seed: int,
    ) -> list[dict[str, Any]]:
        request = pb.CompareSurveysRequest(
            scope=wire.scope_to_wire(scope),
            scales=scales,
            panels=panels,
            arms=arms,
            pairs=[Pair(a=a, b=b) for a, b in pairs],
            seed=seed,
        )
        with calling("calculator"):
            response = await self._stub.CompareSurveys(request, timeout=self._deadline)
        return [wire.plain(each) for each in response.contrasts]
