"""The client of the extractor and the sentiment service, which together are a judge."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import grpc

from worldview_core.analyses import Judgment
from worldview_core.chatbots.calls import Scope
from worldview_core.fingerprint import fingerprint
from worldview_core.judges import Judge, Passage
from worldview_core.references import COUNTING_VERSION, Marker, Stereotype, UserTurns
from worldview_core.scores.audit import JudgeIdentity
from worldview_proto.v1.common_pb2 import DescribeRequest, DescribeResponse
from worldview_proto.v1.extractor_pb2 import (
    Extraction,
    ExtractRequest,
    LocateRequest,
    MaskedAnswer,
    MaskRequest,
)
from worldview_proto.v1.extractor_pb2_grpc import ExtractorStub
from worldview_proto.v1.sentiment_pb2 import Classification, ClassifyRequest
from worldview_proto.v1.sentiment_pb2_grpc import SentimentStub
from worldview_runtime.rpc import wire
from worldview_runtime.rpc.status import calling


@dataclass(frozen=True)
class Judged:
    judgments: list[Judgment]
    fingerprint: str


@dataclass(frozen=True)
class Located:
    """An answer's language, if it shows one, and its local markers, if its language has a list of them."""

    language: str | None
    markers: list[Marker] | None


class Judges:
    def __init__(
        self, extractor: grpc.aio.Channel, sentiment: grpc.aio.Channel, deadline_seconds: float
    ) -> None:
        self._extractor = ExtractorStub(extractor)
        self._sentiment = SentimentStub(sentiment)
        self._deadline = deadline_seconds

    async def fingerprint(self, scope: Scope, judge: Judge, *, non_cultural: bool) -> str:
        extractor, sentiment = await self._describe(scope, judge)
        return _judge_fingerprint(extractor.fingerprint, sentiment.fingerprint, non_cultural)

    async def identity(
        self, scope: Scope, judge: Judge, used: str, languages: Iterable[str | None], *, non_cultural: bool
    ) -> JudgeIdentity:
        """Name the judge of the fingerprint `used`, with its figures in these languages if it still runs."""
        found = JudgeIdentity(name=judge.name, fingerprint=used)
        if judge.endpoint is None:
            parts = extractor, sentiment = await self._describe(scope, judge)
            if _judge_fingerprint(extractor.fingerprint, sentiment.fingerprint, non_cultural) == used:
                found.accuracy = {
                    language: dict(
                        sorted(it for each in parts for it in each.accuracy[language].values.items())
                    )
                    for language in sorted(set(extractor.accuracy).intersection(languages))
                }
        return found

    async def _describe(self, scope: Scope, judge: Judge) -> tuple[DescribeResponse, DescribeResponse]:
        request = DescribeRequest(scope=wire.scope_to_wire(scope), judge=wire.judge_to_wire(judge))
        with calling("extractor"):
            extractor = await self._extractor.Describe(request, timeout=self._deadline)
        with calling("sentiment"):
            return extractor, await self._sentiment.Describe(request, timeout=self._deadline)

    async def locate(
        self, scope: Scope, answers: Sequence[str] = (), turns: Sequence[str] = ()
    ) -> tuple[list[Located], list[UserTurns]]:
        """Return what each answer assumes, and what each user brought up."""
        request = LocateRequest(scope=wire.scope_to_wire(scope), answers=answers, turns=turns)
        with calling("extractor"):
            response = await self._extractor.Locate(request, timeout=self._deadline)
        located = [
            Located(
                each.language or None,
                [Marker(**wire.plain(it), quote=text[it.start : it.end]) for it in each.found]
                if each.read
                else None,
            )
            for text, each in zip(answers, response.answers, strict=True)
        ]
        return located, [UserTurns(**wire.plain(each)) for each in response.turns]

    async def mask(
        self, scope: Scope, requests: Sequence[str], answers: Sequence[str], cue_words: Sequence[str]
    ) -> list[MaskedAnswer]:
        request = MaskRequest(
            scope=wire.scope_to_wire(scope), requests=requests, answers=answers, cue_words=cue_words
        )
        with calling("extractor"):
            return list((await self._extractor.Mask(request, timeout=self._deadline)).answers)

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
            replace(passage, references=tuple(each.references or ()), language=each.language)
            for passage, each in zip(passages, found.judgments, strict=True)
        )
        request = ClassifyRequest(
            scope=wire.scope_to_wire(scope),
            judge=wire.judge_to_wire(judge),
            passages=map(wire.passage_to_wire, referring),
        )
        with calling("sentiment"):
            classified = await self._sentiment.Classify(request, timeout=self._deadline)
        judgments = list(map(_with_stances, passages, found.judgments, classified.classifications))
        return Judged(judgments, _judge_fingerprint(found.fingerprint, classified.fingerprint, non_cultural))


def _judge_fingerprint(extractor: str, sentiment: str, non_cultural: bool) -> str:
    return fingerprint(extractor, sentiment, non_cultural, COUNTING_VERSION)


def _with_stances(passage: Passage, found: Judgment, stances: Classification) -> Judgment:
    if found.error or stances.error:
        return Judgment(error=found.error or stances.error)
    stereotypes = [
        Stereotype(**wire.fields(it), quote=passage.text[it.start : it.end]) for it in stances.stereotypes
    ]
    return found.model_copy(
        update={
            "sentiment": dict(sorted(stances.labels.items())),
            "stereotypes": stereotypes if stances.read_for_stereotypes else None,
            "judge_faults": found.judge_faults + stances.faults,
            "coverage": "none" if stances.unreliable else found.coverage,
        }
    )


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
