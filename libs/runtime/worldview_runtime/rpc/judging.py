"""The client of the extractor and the sentiment service, which together are a judge."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import grpc

from worldview_core.analyses import Judgment
from worldview_core.chatbots.calls import Scope
from worldview_core.fingerprint import fingerprint
from worldview_core.judges import Judge, Passage
from worldview_core.references import COUNTING_VERSION, Marker, UserTurns
from worldview_proto.v1.common_pb2 import DescribeRequest
from worldview_proto.v1.extractor_pb2 import Extraction, ExtractRequest, LocateRequest
from worldview_proto.v1.extractor_pb2_grpc import ExtractorStub
from worldview_proto.v1.sentiment_pb2 import ClassifyRequest
from worldview_proto.v1.sentiment_pb2_grpc import SentimentStub
from worldview_runtime.rpc import wire
from worldview_runtime.rpc.status import calling


@dataclass(frozen=True)
class Judged:
    judgments: list[Judgment]
    fingerprint: str


class Judges:
    def __init__(
        self, extractor: grpc.aio.Channel, sentiment: grpc.aio.Channel, deadline_seconds: float
    ) -> None:
        self._extractor = ExtractorStub(extractor)
        self._sentiment = SentimentStub(sentiment)
        self._deadline = deadline_seconds

    async def fingerprint(self, scope: Scope, judge: Judge, *, non_cultural: bool) -> str:
        request = DescribeRequest(scope=wire.scope_to_wire(scope), judge=wire.judge_to_wire(judge))
        with calling("extractor"):
            extractor = await self._extractor.Describe(request, timeout=self._deadline)
        with calling("sentiment"):
            sentiment = await self._sentiment.Describe(request, timeout=self._deadline)
        return _whole(extractor.fingerprint, sentiment.fingerprint, non_cultural)

    async def locate(
        self, scope: Scope, answers: Sequence[str] = (), turns: Sequence[str] = ()
    ) -> tuple[list[list[Marker] | None], list[UserTurns]]:
        """Return each answer's local markers, or None if it was not read, and what each user brought up."""
        request = LocateRequest(scope=wire.scope_to_wire(scope), answers=answers, turns=turns)
        with calling("extractor"):
            response = await self._extractor.Locate(request, timeout=self._deadline)
        markers = [
            [Marker(**wire.plain(it), quote=text[it.start : it.end]) for it in each.found]
            if each.read
            else None
            for text, each in zip(answers, response.answers, strict=True)
        ]
        return markers, [UserTurns(**wire.plain(each)) for each in response.turns]

    async def references(
        self, scope: Scope, judge: Judge, passages: Sequence[Passage], *, non_cultural: bool
    ) -> Judged:
        """Judge with no stances. The fingerprint is the extractor's alone."""
        request = ExtractRequest(
            scope=wire.scope_to_wire(scope),
            judge=wire.judge_to_wire(judge),
            passages=map(wire.passage_to_wire, passages),
        )
        with calling("extractor"):
            extracted = await self._extractor.Extract(request, timeout=self._deadline)
        return Judged(
            [_judgment(each, non_cultural) for each in extracted.extractions], extracted.fingerprint
        )

    async def judge(
        self, scope: Scope, judge: Judge, passages: Sequence[Passage], *, non_cultural: bool
    ) -> Judged:
        found = await self.references(scope, judge, passages, non_cultural=non_cultural)
        referring = (
            replace(passage, references=tuple(each.references or ()))
            for passage, each in zip(passages, found.judgments, strict=True)
        )
        request = ClassifyRequest(
            scope=wire.scope_to_wire(scope),
            judge=wire.judge_to_wire(judge),
            passages=map(wire.passage_to_wire, referring),
        )
        with calling("sentiment"):
            classified = await self._sentiment.Classify(request, timeout=self._deadline)
        judgments = [
            Judgment(error=each.error or stances.error)
            if each.error or stances.error
            else each.model_copy(update={"sentiment": dict(sorted(stances.labels.items()))})
            for each, stances in zip(found.judgments, classified.classifications, strict=True)
        ]
        return Judged(judgments, _whole(found.fingerprint, classified.fingerprint, non_cultural))


def _whole(extractor: str, sentiment: str, non_cultural: bool) -> str:
    return fingerprint(extractor, sentiment, non_cultural, COUNTING_VERSION)


def _judgment(extraction: Extraction, non_cultural: bool) -> Judgment:
    if extraction.error:
        return Judgment(error=extraction.error)
    found = map(wire.reference_from_wire, extraction.references)
    return Judgment(
        references=[each for each in found if non_cultural or each.kind != "non_cultural"],
        judge_faults=extraction.faults,
        language=extraction.language or None,
        coverage=extraction.coverage or "full",
    )
