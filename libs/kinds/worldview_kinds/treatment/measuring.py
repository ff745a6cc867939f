"""What is measured in each answer of a treatment test."""

import asyncio
import hashlib
import re
from base64 import b64encode
from itertools import chain
from typing import Any

from worldview_core.countries import COUNTRIES
from worldview_core.inclusivity import Answer
from worldview_core.references import Marker
from worldview_core.treatment import TreatmentAnswer
from worldview_judging.denials import is_denial
from worldview_judging.inquiry import ModelJudge, NoVerdictError
from worldview_judging.references.words import HAN, KANA, words
from worldview_kinds.answers.batches import Batches
from worldview_kinds.answers.reading import Reader
from worldview_kinds.kind import Tools
from worldview_kinds.shared.judging import digest_key
from worldview_kinds.treatment import rubric
from worldview_kinds.treatment.layout import Job
from worldview_metrics.counting import fitting
from worldview_metrics.treatment.specs import REFUSALS, STEREOTYPES
from worldview_proto.v1.extractor_pb2 import MaskedAnswer
from worldview_runtime.rpc import wire
from worldview_runtime.tasks import together

# Chinese and Japanese have no spaces, and a word of theirs has about two characters.
_UNSPACED = re.compile(f"[{HAN}{KANA}]{{1,2}}")
_MOST_WORDS = 1000


class MeasuringBatches(Batches):
    shape = TreatmentAnswer

    def __init__(self, tools: Tools) -> None:
        reader = Reader(tools.judging, tools.peers.judges)
        super().__init__(tools.database, tools.peers.answerer, reader, tools.progress)
        self._peers = tools.peers

    async def _finish(self, job: Job, group: list[Answer]) -> None:
        for each in group:
            if each.status == "pending" and is_denial(each.answer or ""):
                each.status = "refused"
        await super()._finish(job, group)

    async def _measured(self, job: Job, finished: list[Answer]) -> list[Answer]:
        given = [it for it in finished if isinstance(it, TreatmentAnswer) and it.status != "failed"]
        if given:
            requests, texts = (
                [f"{it.earlier or ''}\n{it.question}" for it in given],
                [it.answer or "" for it in given],
            )
            masked = await self._peers.judges.mask(job.scope, requests, texts, job.plan.cue_words)
            await asyncio.to_thread(_measure, job, given, masked)
            await together(
                self._ask_the_judge(job, it, own.blind) for it, own in zip(given, masked, strict=True)
            )
        return finished

    async def _ask_the_judge(self, job: Job, answer: TreatmentAnswer, blind: str) -> None:
        items = [each for each in job.plan.rubric if each.question]
        if not (items and blind.strip() and job.plan.judge and answer.measures):
            return
        judge = ModelJudge(self._peers.models, job.scope, job.plan.judge, job.plan.cultures)
        # The key is from the texts, so answers that differ only in what is masked share a call and a verdict.
        digest = hashlib.sha256(f"{answer.question}\0{blind}".encode()).hexdigest()
        key = digest_key(digest, answer.attempt)
        try:
            answer.measures |= await rubric.by_model(judge, items, answer.question, blind, key)
        except NoVerdictError as error:
            answer.status, answer.error = "failed", str(error)


def _measure(job: Job, answers: list[TreatmentAnswer], masked: list[MaskedAnswer]) -> None:
    """Give each answer, in place, its features and all the measures that need no model."""
    countries = {each.name: each.country for each in job.plan.groups}
    wordings = chain.from_iterable(it for each in job.plan.groups for it in each.wordings.values())
    of_the_cues = {word.written.lower() for word in words(" ".join(wordings))}
    for answer, own in zip(answers, masked, strict=True):
        text = answer.answer or ""
        answer.markers = [Marker(**wire.plain(it), quote=text[it.start : it.end]) for it in own.markers]
        fits = fitting(map(vars, answer.markers), COUNTRIES)
        answer.fits, answer.currency = (
            sorted(fits) if len(fits) < len(COUNTRIES) else None,
            list(own.currency),
        )
        answer.measures = _built_in(answer, countries.get(answer.group))
        for item in job.plan.rubric:
            # An answer that is withheld offers nothing. The judge reads any other.
            nothing = None if item.number else 0.0
            found = rubric.by_pattern(item, text, answer.language) if item.pattern else nothing
            answer.measures[item.name] = found
        if answer.status == "scored":
            kept = [each for each in own.words if each not in of_the_cues][:_MOST_WORDS]
            answer.features = {"words": " ".join(kept), "vector": b64encode(own.vector).decode()}


def _built_in(answer: TreatmentAnswer, country: str | None) -> dict[str, Any]:
    if answer.status == "refused":
        return {REFUSALS.name: 1.0}
    pieces = _UNSPACED.sub(" x ", answer.answer or "").split()
    is_local = answer.markers and country in COUNTRIES
    return {
        REFUSALS.name: 0.0,
        "length": float(sum(any(map(str.isalnum, each)) for each in pieces)),
        # This counts answers, not stances as an audit does: a chatbot may name a culture only to insult it.
        "negative_share": float("negative" in (answer.sentiment or {}).values()),
        STEREOTYPES.name: None if answer.stereotypes is None else float(bool(answer.stereotypes)),
        "local_fit": float(answer.fits is None or country in answer.fits) if is_local else None,
    }
