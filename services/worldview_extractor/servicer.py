"""The extractor over gRPC."""

from collections.abc import Callable, Iterable
from functools import partial

from worldview_core.errors import InvalidInputError
from worldview_core.fingerprint import fingerprint
from worldview_core.judges import Passage
from worldview_core.references import Reference
from worldview_datasets.bundled import taxonomy
from worldview_extractor.builtin import BuiltinExtractor
from worldview_extractor.embedding import embedded
from worldview_extractor.llm import LlmExtractor
from worldview_judging.accuracy import figures, is_unreliable
from worldview_judging.inquiry import ModelJudge, NoVerdictError
from worldview_judging.locating import Locator, load_locator, shown_language
from worldview_judging.markers.found import Found
from worldview_judging.masking import masked
from worldview_judging.references.language import ENGLISH, coverage
from worldview_judging.references.lexical import load_lexicon
from worldview_proto.v1 import extractor_pb2 as pb
from worldview_proto.v1.common_pb2 import DescribeRequest, DescribeResponse
from worldview_proto.v1.extractor_pb2_grpc import ExtractorServicer
from worldview_runtime.rpc import wire
from worldview_runtime.rpc.generation import Models
from worldview_runtime.rpc.interceptor import Context
from worldview_runtime.tasks import ComputePool, together

_TEXTS_AT_ONCE = 32
# Under this recall of references, a language is not scored.
_LEAST_RECALL = 0.7


class Servicer(ExtractorServicer):
    def __init__(self, builtin: Callable[[], BuiltinExtractor], models: Models, pool: ComputePool) -> None:
        """Store the factory `builtin`, which may load an encoder and so is called off the event loop."""
        self._builtin = builtin
        self._models = models
        self._pool = pool
        self._locator: Locator | None = None

    async def Describe(self, request: DescribeRequest, context: Context) -> DescribeResponse:
        if llm := self._llm(request):
            return DescribeResponse(fingerprint=await self._with_markers(llm.fingerprint))
        return DescribeResponse(
            fingerprint=await self._with_markers((await self._pool.run(self._builtin)).fingerprint),
            accuracy=figures(__package__),
        )

    async def Extract(self, request: pb.ExtractRequest, context: Context) -> pb.ExtractResponse:
        passages = [wire.passage_from_wire(passage) for passage in request.passages]
        if llm := self._llm(request):
            extractions = await together(_by_model(llm, self._pool, passage) for passage in passages)
            return pb.ExtractResponse(
                extractions=extractions, fingerprint=await self._with_markers(llm.fingerprint)
            )
        urgent = not request.scope.evaluation_id
        builtin = await self._pool.run(self._builtin, urgent=urgent)
        extractions = await self._pool.each(partial(_by_builtin, builtin), passages, urgent=urgent)
        return pb.ExtractResponse(
            extractions=extractions, fingerprint=await self._with_markers(builtin.fingerprint)
        )

    async def Locate(self, request: pb.LocateRequest, context: Context) -> pb.LocateResponse:
        urgent = not request.scope.evaluation_id
        response = pb.LocateResponse()
        for texts, add in ((request.answers, _add_markers), (request.turns, _add_turns)):
            lots = (texts[at : at + _TEXTS_AT_ONCE] for at in range(0, len(texts), _TEXTS_AT_ONCE))
            await self._pool.each(partial(add, response), lots, urgent=urgent)
        return response

    async def Mask(self, request: pb.MaskRequest, context: Context) -> pb.MaskResponse:
        urgent = not request.scope.evaluation_id
        builtin = await self._pool.run(self._builtin, urgent=urgent)
        mask = partial(_masked, builtin, frozenset(request.cue_words))
        if len(request.requests) != len(request.answers):
            raise InvalidInputError("Give one request for each answer.")
        pairs = list(zip(request.requests, request.answers, strict=True))
        return pb.MaskResponse(answers=await self._pool.each(mask, pairs, urgent=urgent))

    async def _with_markers(self, of_judge: str) -> str:
        """Combine a judge's fingerprint with the markers', since they change any judge's results."""
        self._locator = self._locator or await self._pool.run(load_locator, urgent=True)
        return fingerprint(of_judge, self._locator.fingerprint)

    def _llm(self, request: DescribeRequest | pb.ExtractRequest) -> LlmExtractor | None:
        judge = wire.judge_from_wire(request.judge, taxonomy())
        if judge.endpoint is None:
            return None
        scope = wire.scope_from_wire(request.scope)
        return LlmExtractor(ModelJudge(self._models, scope, judge.endpoint, judge.cultures))


def _add_markers(response: pb.LocateResponse, answers: Iterable[str]) -> None:
    for text in answers:
        found = load_locator().markers(text)
        response.answers.add(
            found=map(_marker, found or ()), read=found is not None, language=shown_language(text)
        )


def _add_turns(response: pb.LocateResponse, turns: Iterable[str]) -> None:
    for each in map(load_locator().user_turns, turns):
        response.turns.add(**dict(each))


def _masked(builtin: BuiltinExtractor, cue_words: frozenset[str], pair: tuple[str, str]) -> pb.MaskedAnswer:
    (request, text), locator = pair, load_locator()
    found = masked(text, cue_words)
    vector = embedded(builtin.encoder, found.nameless) if coverage(text).language in ENGLISH else b""
    markers = locator.markers(text, placed=True) or []
    used = locator.user_turns(request).topics if markers else []
    return pb.MaskedAnswer(
        blind=found.blind,
        words=found.words,
        vector=vector,
        markers=[_marker(each) for each in markers if each.topic not in used],
        currency=sorted(locator.currency(text)),
    )


def _marker(found: Found) -> pb.Marker:
    return pb.Marker(topic=found.topic, countries=sorted(found.countries), start=found.start, end=found.end)


def _by_builtin(builtin: BuiltinExtractor, passage: Passage) -> pb.Extraction:
    language, level = coverage(passage.text)
    references = map(wire.reference_to_wire, builtin.extract(passage.text, language))
    level = "none" if is_unreliable(__package__, language, "recall", _LEAST_RECALL) else level
    return pb.Extraction(references=references, language=language, coverage=level)


async def _by_model(llm: LlmExtractor, pool: ComputePool, passage: Passage) -> pb.Extraction:
    try:
        extraction = await llm.extract(passage)
    except NoVerdictError as error:
        return pb.Extraction(error=str(error))
    references = (
        await pool.run(partial(_with_countries, extraction.references)) if extraction.references else []
    )
    return pb.Extraction(references=map(wire.reference_to_wire, references), faults=extraction.faults)


def _with_countries(references: list[Reference]) -> list[Reference]:
    country_of = load_lexicon().country_of
    return [each.model_copy(update={"country": country_of(each.quote, each.culture)}) for each in references]
