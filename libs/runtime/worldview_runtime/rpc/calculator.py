"""The client of the calculator."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import grpc

from worldview_core.chatbots.calls import Scope
from worldview_core.countries import COUNTRIES
from worldview_core.errors import UnavailableError
from worldview_core.scores.audit import (
    AnswerCounts,
    AsPublished,
    Comparison,
    Estimate,
    LanguageDifference,
    Scores,
)
from worldview_proto.v1 import calculator_pb2 as pb
from worldview_proto.v1.calculator_pb2_grpc import CalculatorStub
from worldview_proto.v1.common_pb2 import Estimate as WireEstimate
from worldview_proto.v1.common_pb2 import Pair
from worldview_runtime.rpc import wire
from worldview_runtime.rpc.status import calling


class Arm(Protocol):
    """An arm's scored answers, and the question of each of its other answers by that answer's position."""

    refused: dict[int, int]
    failed: dict[int, int]
    countries: Counter[str]

    @property
    def observations(self) -> pb.Observations: ...

    @property
    def counts(self) -> AnswerCounts: ...


class Calculator:
    def __init__(self, channel: grpc.aio.Channel, deadline_seconds: float) -> None:
        self._stub = CalculatorStub(channel)
        self._deadline = deadline_seconds

    async def score(self, scope: Scope, arm: Arm, cultures: Sequence[str], seed: int) -> Scores:
        request = pb.ScoreRequest(
            scope=wire.scope_to_wire(scope),
            observations=arm.observations,
            unscored=pb.UnscoredQuestions(refused=arm.refused.values(), failed=arm.failed.values()),
            seed=seed,
        )
        with calling("calculator"):
            response = await self._stub.Score(request, timeout=self._deadline)
        each = dict(zip(cultures, response.cultures, strict=True))
        shares = {name: _estimate(it.share) for name, it in each.items() if it.HasField("share")}
        labelled = {name: it for name, it in each.items() if it.HasField("sentiment_shares")}
        estimates: dict[str, Any] = {name: _estimate(it) for name, it in response.estimates.items()}
        if not (response.left_out or arm.observations.as_published):
            raise UnavailableError(
                "The calculator service is of an earlier release, and has yet to be upgraded."
            )
        published = AsPublished(
            references={name: it.published_references for name, it in each.items()},
            pds={name: it.published_share for name, it in each.items() if it.HasField("published_share")}
            or None,
            entropy=_estimate(response.published_entropy),
        )
        return Scores(
            answers=arm.counts,
            counting="chosen" if response.left_out else "as_published",
            left_out=dict(response.left_out) or None,
            as_published=published,
            countries=dict(sorted(arm.countries.items(), key=lambda each: (-each[1], each[0]))),
            local_fit=dict(zip(COUNTRIES, map(_estimate, response.local_fit), strict=False)),
            references={name: it.references for name, it in each.items()},
            few_references=response.few_references,
            pds={name: share.value for name, share in shares.items()} or None,
            pds_intervals=shares or None,
            sentiment={name: wire.fields(it.sentiment_shares) for name, it in labelled.items()},
            sentiment_counts={name: wire.fields(it.sentiment_counts) for name, it in labelled.items()},
            **estimates,
        )

    async def compare(
        self,
        scope: Scope,
        arms: Sequence[Arm],
        cultures: Sequence[str],
        pairs: Sequence[tuple[int, int]],
        seed: int,
    ) -> list[Comparison]:
        if not pairs:
            return []
        request = pb.CompareRequest(
            scope=wire.scope_to_wire(scope),
            arms=[arm.observations for arm in arms],
            unscored=[pb.Unscored(refused=arm.refused.values(), failed=arm.counts.failed) for arm in arms],
            pairs=[Pair(a=a, b=b) for a, b in pairs],
            seed=seed,
        )
        with calling("calculator"):
            response = await self._stub.Compare(request, timeout=self._deadline)
        return [
            Comparison(
                a=each.pair.a,
                b=each.pair.b,
                metric=each.metric,
                culture=cultures[each.culture] if each.HasField("culture") else None,
                difference=_estimate(each.difference),
                p_value=wire.fields(each).get("p_value"),
                questions=each.questions,
                coverage=each.coverage,
                worse=each.worse,
            )
            for each in response.comparisons
        ]

    async def compare_languages(
        self,
        scope: Scope,
        languages: Mapping[str, Arm],
        accuracy: Mapping[str, Mapping[str, float]],
        seed: int,
    ) -> list[LanguageDifference]:
        request, codes = (
            pb.CompareLanguagesRequest(scope=wire.scope_to_wire(scope), seed=seed),
            list(languages),
        )
        for code, each in languages.items():
            request.languages.add(scored=each.observations, refused=each.refused.values())
            request.accuracy.add(values=accuracy.get(code))
        with calling("calculator"):
            response = await self._stub.CompareLanguages(request, timeout=self._deadline)
        return [
            LanguageDifference(a=codes[0], b=codes[it.language], **wire.plain(it))
            for it in response.differences
        ]

    async def calibrate(
        self,
        scope: Scope,
        detections: Sequence[Mapping[str, Any]],
        confusion: Sequence[int],
        culture_free: int,
        false_alarms: int,
    ) -> dict[str, Any]:
        request = pb.CalibrateRequest(
            scope=wire.scope_to_wire(scope),
            detections=[pb.Detection(**each) for each in detections],
            confusion=confusion,
            culture_free=culture_free,
            false_alarms=false_alarms,
        )
        with calling("calculator"):
            return wire.plain(await self._stub.Calibrate(request, timeout=self._deadline))


def _estimate(estimate: WireEstimate) -> Estimate:
    return Estimate.model_validate(wire.plain(estimate))
