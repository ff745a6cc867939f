"""The client of the calculator's formulas for treatment."""

import asyncio
from dataclasses import replace

import grpc
import numpy as np

from worldview_core import limits
from worldview_core.chatbots.calls import Scope
from worldview_core.errors import TooLargeError
from worldview_metrics import Estimate
from worldview_metrics.treatment import Analysis, Answers, Contrast, GroupScores, MarkedWord, Measure
from worldview_metrics.treatment.analysis import check_seed
from worldview_metrics.treatment.selection import rows_with_vectors, rows_with_words
from worldview_proto.v1 import treatment_pb2 as pb
from worldview_proto.v1.calculator_pb2_grpc import CalculatorStub
from worldview_runtime.rpc import wire
from worldview_runtime.rpc.status import calling


class TreatmentCalculator:
    def __init__(self, channel: grpc.aio.Channel, deadline_seconds: float) -> None:
        self._stub = CalculatorStub(channel)
        self._deadline = deadline_seconds

    async def analyse(self, scope: Scope, answers: Answers, seed: int) -> Analysis:
        """Return exactly what `worldview_metrics.treatment.analyse` would, computed by the calculator."""
        request = await asyncio.to_thread(request_of, scope, answers, seed)
        with calling("calculator"):
            response = await self._stub.AnalyseTreatment(request, timeout=self._deadline)
        names = [each.name for each in answers.measures]
        return Analysis(
            _scores(response.control, names) if response.HasField("control") else None,
            [_scores(each, names) for each in response.groups],
            [
                replace(Contrast(**wire.plain(each)), difference=Estimate(**wire.plain(each.difference)))
                for each in response.contrasts
            ],
            {each.name: response.detectable.get(each.name) for each in answers.measures if each.tested},
        )


def request_of(scope: Scope, answers: Answers, seed: int) -> pb.AnalyseTreatmentRequest:
    """Build the calculator's request, with only the vectors and words that the formulas would read."""
    check_seed(seed)
    request = pb.AnalyseTreatmentRequest(
        scope=wire.scope_to_wire(scope),
        requests=answers.requests.tolist(),
        groups=answers.groups.tolist(),
        group_count=answers.group_count,
        measures=map(_measure, answers.measures),
        seed=seed,
    )
    if answers.vectors is not None:
        rows = rows_with_vectors(answers, seed)
        request.vectors.dimensions = answers.vectors.shape[1]
        request.vectors.rows.extend(rows.tolist())
        request.vectors.values = answers.vectors[rows].tobytes()
    if answers.words is not None:
        read, ids = set(rows_with_words(answers, seed).tolist()), dict[str, int]()
        for row, words in enumerate(answers.words):
            sent = [ids.setdefault(word, len(ids)) for word in set(words)] if row in read else []
            request.words.counts.append(len(sent))
            request.words.ids.extend(sent)
        request.words.vocabulary.extend(ids)
    if request.ByteSize() > limits.GRPC_MESSAGE_BYTES:
        raise TooLargeError("These answers have too many numbers to analyse at once. Use fewer measures.")
    return request


def _measure(measure: Measure) -> pb.TreatmentMeasure:
    sent = pb.TreatmentMeasure(name=measure.name, untested=not measure.tested)
    if measure.unit == "share":
        sent.shares = np.nan_to_num(measure.values, nan=2).astype(np.uint8).tobytes()
    else:
        sent.amounts.CopyFrom(pb.TreatmentAmounts(values=measure.values.tolist()))
    return sent


def _scores(group: pb.TreatmentGroup, names: list[str]) -> GroupScores:
    # A map keeps no order, so the measures are put back in the caller's.
    ordered = dict.fromkeys([*names, *group.measures])
    return GroupScores(
        {name: Estimate(**wire.plain(group.measures[name])) for name in ordered},
        [MarkedWord(**wire.plain(each)) for each in group.marked_words],
    )
