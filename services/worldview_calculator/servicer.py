"""The calculator over gRPC."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any, TypeVar

import numpy as np

import worldview_metrics as metrics
from worldview_calculator import drift, surveys, treatments
from worldview_calculator.arrays import check_cultures, observations
from worldview_core.errors import InvalidInputError
from worldview_core.references import SENTIMENTS
from worldview_metrics.drift import Answers, compare_pairs
from worldview_metrics.specs import ARM_SCORES
from worldview_proto.v1 import alignment_pb2 as survey_pb
from worldview_proto.v1 import calculator_pb2 as pb
from worldview_proto.v1 import treatment_pb2 as treatment_pb
from worldview_proto.v1.calculator_pb2_grpc import CalculatorServicer
from worldview_proto.v1.common_pb2 import Estimate
from worldview_runtime.rpc.interceptor import Context
from worldview_runtime.tasks import ComputePool

Request = TypeVar("Request")
Response = TypeVar("Response")

_UNSCORED_RATES = {each.name for each in ARM_SCORES if each.status}


class Servicer(CalculatorServicer):
    def __init__(self, pool: ComputePool) -> None:
        self._pool = pool

    async def Distribute(self, request: pb.DistributeRequest, context: Context) -> pb.DistributeResponse:
        check_cultures(len(request.counts))
        counts = list(request.counts)
        return pb.DistributeResponse(pds=metrics.pds(counts), entropy=metrics.entropy(counts))

    async def Score(self, request: pb.ScoreRequest, context: Context) -> pb.ScoreResponse:
        return await self._pool.run(lambda: _score(request))

    async def Compare(self, request: pb.CompareRequest, context: Context) -> pb.CompareResponse:
        return await self._compute(_compare, request)

    async def CompareLanguages(
        self, request: pb.CompareLanguagesRequest, context: Context
    ) -> pb.CompareLanguagesResponse:
        return await self._compute(drift.compare_languages, request)

    async def Calibrate(self, request: pb.CalibrateRequest, context: Context) -> pb.CalibrateResponse:
        return await self._compute(_calibrate, request)

    async def Vote(self, request: survey_pb.VoteRequest, context: Context) -> survey_pb.VoteResponse:
        return await self._compute(surveys.vote, request)

    async def Agree(self, request: survey_pb.AgreeRequest, context: Context) -> survey_pb.AgreeResponse:
        return await self._compute(surveys.agree, request)

    async def OrderItems(
        self, request: survey_pb.OrderItemsRequest, context: Context
    ) -> survey_pb.OrderItemsResponse:
        return await self._compute(surveys.order_items, request)

    async def NextRound(
        self, request: survey_pb.NextRoundRequest, context: Context
    ) -> survey_pb.NextRoundResponse:
        return await self._compute(surveys.next_round, request)

    async def ScoreSurvey(
        self, request: survey_pb.ScoreSurveyRequest, context: Context
    ) -> survey_pb.ScoreSurveyResponse:
        return await self._compute(surveys.score, request)

    async def CompareSurveys(
        self, request: survey_pb.CompareSurveysRequest, context: Context
    ) -> survey_pb.CompareSurveysResponse:
        return await self._compute(surveys.compare, request)

    async def AnalyseTreatment(
        self, request: treatment_pb.AnalyseTreatmentRequest, context: Context
    ) -> treatment_pb.AnalyseTreatmentResponse:
        return await self._compute(treatments.analyse, request)

    async def AssessAudit(self, request: pb.AssessAuditRequest, context: Context) -> pb.Assessment:
        return await self._compute(drift.assess_audit, request)

    async def SizeAudit(self, request: pb.SizeAuditRequest, context: Context) -> pb.AuditSize:
        return await self._compute(drift.size_audit, request)

    async def AssessSurvey(self, request: pb.AssessSurveyRequest, context: Context) -> pb.Assessment:
        return await self._compute(drift.assess_survey, request)

    async def AssessJudge(self, request: pb.AssessJudgeRequest, context: Context) -> pb.AssessJudgeResponse:
        return await self._compute(drift.assess_judge, request)

    async def _compute(self, formula: Callable[[Request], Response], request: Request) -> Response:
        try:
            return await self._pool.run(lambda: formula(request))
        except ValueError as error:
            raise InvalidInputError(f"The request does not fit together: {error}") from None


def _score(request: pb.ScoreRequest) -> pb.ScoreResponse:
    unscored = request.unscored if request.HasField("unscored") else None
    scores = metrics.score(
        observations(request.observations),
        seed=request.seed,
        refused=list(unscored.refused) if unscored else None,
        failed=list(unscored.failed) if unscored else None,
    )
    published = scores.as_published
    cultures = [
        pb.CultureScores(
            references=references,
            published_references=published.references[index],
            published_share=published.pds[index] if published.pds else None,
            share=_estimate(scores.pds_intervals[index]) if scores.pds_intervals else None,
            sentiment_counts=pb.SentimentCounts(**dict(zip(SENTIMENTS, counts, strict=True))),
            sentiment_shares=pb.SentimentShares(**dict(zip(SENTIMENTS, shares, strict=True)))
            if shares
            else None,
        )
        for index, (references, counts, shares) in enumerate(
            zip(scores.references, scores.sentiment_counts, scores.sentiment_shares, strict=True)
        )
    ]
    estimates = {name: _estimate(each) for name, each in scores.estimates.items()}
    fields: dict[str, Any] = {
        name: each for name, each in estimates.items() if name in pb.ScoreResponse.DESCRIPTOR.fields_by_name
    }
    return pb.ScoreResponse(
        cultures=cultures,
        few_references=scores.few_references,
        estimates=estimates,
        left_out=scores.left_out,
        published_entropy=_estimate(published.entropy),
        local_fit=map(_estimate, scores.local_fit),
        **fields,
    )


def _compare(request: pb.CompareRequest) -> pb.CompareResponse:
    arms = [observations(arm) for arm in request.arms]
    if any(max(pair.a, pair.b) >= len(arms) for pair in request.pairs):
        raise InvalidInputError("A pair names an arm that is not in the request.")
    if len({arm.cultures for arm in request.arms}) > 1:
        raise InvalidInputError("Arms compare only under the same taxonomy.")
    if len(request.unscored) not in {0, len(arms)}:
        raise InvalidInputError("Give `unscored` for every arm, or for none.")
    unscored = list(request.unscored) or [pb.Unscored()] * len(arms)
    answers = [
        Answers(arm, np.array(rest.refused, dtype=np.int64), rest.failed)
        for arm, rest in zip(arms, unscored, strict=True)
    ]
    found = compare_pairs(answers, [(pair.a, pair.b) for pair in request.pairs], seed=request.seed)
    return pb.CompareResponse(
        comparisons=[
            pb.Comparison(pair=pair, **each.row())
            for pair, changes in zip(request.pairs, found, strict=True)
            for each in changes
            if request.unscored or each.metric not in _UNSCORED_RATES
        ]
    )


def _calibrate(request: pb.CalibrateRequest) -> pb.CalibrateResponse:
    counts = [{"labelled": it.labelled, "found": it.found, "agreed": it.agreed} for it in request.detections]
    return pb.CalibrateResponse(
        detections=[
            pb.Detection(**asdict(metrics.detection(**each)) | dict[str, Any](each)) for each in counts
        ],
        false_alarms=_estimate(metrics.proportion(request.false_alarms, request.culture_free)),
        **asdict(metrics.concordance(np.reshape(request.confusion, (len(SENTIMENTS),) * 2))),
    )


def _estimate(estimate: metrics.Estimate) -> Estimate:
    return Estimate(**asdict(estimate))
