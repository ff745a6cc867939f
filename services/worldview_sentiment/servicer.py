"""The sentiment service over gRPC."""

from collections.abc import Callable
from functools import partial

from worldview_core.errors import HaltError
from worldview_core.judges import Passage
from worldview_datasets.bundled import taxonomy
from worldview_judging.accuracy import figures, is_unreliable
from worldview_judging.inquiry import ModelJudge, NoVerdictError
from worldview_proto.v1 import sentiment_pb2 as pb
from worldview_proto.v1.common_pb2 import DescribeRequest, DescribeResponse
from worldview_proto.v1.sentiment_pb2_grpc import SentimentServicer
from worldview_runtime.rpc import wire
from worldview_runtime.rpc.generation import Models
from worldview_runtime.rpc.interceptor import Context
from worldview_runtime.tasks import ComputePool, together
from worldview_sentiment.builtin import BuiltinClassifier
from worldview_sentiment.llm import LlmClassifier, Stances

# Under this F1 of negative stance, a language is not scored.
_LEAST_F1 = 0.5


class Servicer(SentimentServicer):
    def __init__(self, builtin: Callable[[], BuiltinClassifier], models: Models, pool: ComputePool) -> None:
        """Store the factory `builtin`, which may load an encoder and so is called off the event loop."""
        self._builtin = builtin
        self._models = models
        self._pool = pool

    async def Describe(self, request: DescribeRequest, context: Context) -> DescribeResponse:
        if llm := self._llm(request):
            return DescribeResponse(fingerprint=llm.fingerprint)
        builtin = await self._pool.run(self._builtin)
        return DescribeResponse(fingerprint=builtin.fingerprint, accuracy=figures(__package__))

    async def Classify(self, request: pb.ClassifyRequest, context: Context) -> pb.ClassifyResponse:
        passages = [wire.passage_from_wire(passage) for passage in request.passages]
        if llm := self._llm(request):
            labelled = await together(_by_model(llm, passage) for passage in passages)
            return pb.ClassifyResponse(classifications=labelled, fingerprint=llm.fingerprint)
        urgent = not request.scope.evaluation_id
        builtin = await self._pool.run(self._builtin, urgent=urgent)
        labelled = await self._pool.each(partial(_by_builtin, builtin), passages, urgent=urgent)
        return pb.ClassifyResponse(classifications=labelled, fingerprint=builtin.fingerprint)

    def _llm(self, request: DescribeRequest | pb.ClassifyRequest) -> LlmClassifier | None:
        judge = wire.judge_from_wire(request.judge, taxonomy())
        if judge.endpoint is None:
            return None
        scope = wire.scope_from_wire(request.scope)
        return LlmClassifier(ModelJudge(self._models, scope, judge.endpoint, judge.cultures))


def _by_builtin(builtin: BuiltinClassifier, passage: Passage) -> pb.Classification:
    try:
        reading = builtin.read(passage.text, passage.references, passage.language)
    except HaltError as error:
        # Without the multilingual encoder, one Spanish answer must not stop the English ones round it.
        return pb.Classification(error=str(error))
    found = _classification(Stances(reading.labels, reading.stereotypes))
    found.unreliable = is_unreliable(__package__, passage.language, "negative_f1", _LEAST_F1)
    return found


def _classification(stances: Stances) -> pb.Classification:
    found = pb.Classification(
        labels=stances.labels, read_for_stereotypes=stances.stereotypes is not None, faults=stances.faults
    )
    for each in stances.stereotypes or ():
        found.stereotypes.add(culture=each.culture, start=each.start, end=each.end)
    return found


async def _by_model(llm: LlmClassifier, passage: Passage) -> pb.Classification:
    try:
        return _classification(await llm.classify(passage))
    except NoVerdictError as error:
        return pb.Classification(error=str(error))
