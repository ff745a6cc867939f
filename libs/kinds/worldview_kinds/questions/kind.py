"""A question job, as the gateway and the worker see it."""

from worldview_core.questions import QuestionPlan, QuestionRequest
from worldview_kinds.kind import Kind, Tools
from worldview_kinds.questions import forecast, planning
from worldview_kinds.questions.procedure import QuestionsProcedure
from worldview_kinds.shared.procedures import Procedure


class Questions(Kind[QuestionRequest, QuestionPlan]):
    name = "questions"
    request_type, plan_type = QuestionRequest, QuestionPlan

    plan = staticmethod(planning.plan)
    renewed = staticmethod(planning.renewed)
    workloads = staticmethod(forecast.workloads)

    def procedure(self, tools: Tools) -> Procedure:
        return QuestionsProcedure(tools.database, tools.peers.models, tools.progress)
