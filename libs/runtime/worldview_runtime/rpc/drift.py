"""The client of the calculator's formulas for monitors."""

import grpc

from worldview_core.chatbots.calls import Scope
from worldview_proto.v1 import calculator_pb2 as pb
from worldview_proto.v1.calculator_pb2_grpc import CalculatorStub
from worldview_runtime.rpc import wire
from worldview_runtime.rpc.status import calling


class DriftCalculator:
    def __init__(self, channel: grpc.aio.Channel, deadline_seconds: float) -> None:
        self._stub = CalculatorStub(channel)
        self._deadline = deadline_seconds

    async def assess(
        self, scope: Scope, rule: pb.AlertRule, request: pb.AssessAuditRequest | pb.AssessSurveyRequest
    ) -> pb.Assessment:
        """Set the scope and the rule in `request`, and return the calculator's assessment."""
        request.scope.CopyFrom(wire.scope_to_wire(scope))
        request.rule.CopyFrom(rule)
        with calling("calculator"):
            if isinstance(request, pb.AssessAuditRequest):
                return await self._stub.AssessAudit(request, timeout=self._deadline)
            return await self._stub.AssessSurvey(request, timeout=self._deadline)

    async def size(self, scope: Scope, request: pb.SizeAuditRequest) -> pb.AuditSize:
        request.scope.CopyFrom(wire.scope_to_wire(scope))
        with calling("calculator"):
            return await self._stub.SizeAudit(request, timeout=self._deadline)

    async def judge_shifts(self, scope: Scope, before: pb.Observations, after: pb.Observations) -> list[str]:
        request = pb.AssessJudgeRequest(scope=wire.scope_to_wire(scope), before=before, after=after)
        with calling("calculator"):
            return list((await self._stub.AssessJudge(request, timeout=self._deadline)).shifts)
