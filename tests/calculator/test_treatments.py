from dataclasses import replace

import grpc
import numpy as np
import pytest

from benchmarks.simulated_treatment import Chatbot
from worldview_calculator.service import running
from worldview_core.chatbots.calls import Scope
from worldview_metrics.treatment import Answers, Measure, analyse, selection
from worldview_proto.v1 import treatment_pb2 as pb
from worldview_proto.v1.calculator_pb2_grpc import CalculatorStub
from worldview_runtime.process import Runtime
from worldview_runtime.rpc.channels import open_channel
from worldview_runtime.rpc.treatments import TreatmentCalculator, request_of
from worldview_runtime.settings import Settings

SCOPE = Scope("default")


@pytest.fixture
async def channel():
    async with running(Runtime.of(Settings())) as address, open_channel(address, Settings()) as opened:
        yield opened


def everything():
    rng = np.random.default_rng(0)
    answers = Chatbot(groups=4, samples=(3,), more_refusals=0.4).answers(rng)
    rows = len(answers.groups)
    vectors = rng.integers(-20, 100, (rows, 16)).astype(np.int8)
    vectors[::17] = 0
    words = [
        ["the", "the", f"w{rng.integers(9)}", *["village"] * (it == 1)] for it in answers.groups.tolist()
    ]
    words[5] = []
    fit = Measure("local_fit", rng.choice([0, 1, np.nan], rows), tested=False)
    unread = Measure("price", np.full(rows, np.nan), "amount")
    return replace(
        answers, group_count=5, measures=[*answers.measures, fit, unread], vectors=vectors, words=words
    )


async def test_the_client_gives_exactly_what_the_library_gives(channel):
    answers = everything()
    found = await TreatmentCalculator(channel, 30).analyse(SCOPE, answers, 7)
    assert repr(found) == repr(analyse(answers, seed=7))
    assert [each.word for each in found.groups[1].marked_words] == ["village"]
    assert any(each.finding for each in found.contrasts)


async def test_only_what_is_read_travels_and_the_result_is_the_same(channel, monkeypatch):
    monkeypatch.setattr(selection, "VECTOR_BYTES", 4000)
    monkeypatch.setattr(selection, "WORD_BYTES", 4000)
    answers = everything()
    sent = request_of(SCOPE, answers, 7)
    assert len(sent.vectors.values) == 4000
    assert np.count_nonzero(sent.words.counts) < 320
    assert await TreatmentCalculator(channel, 30).analyse(SCOPE, answers, 7) == analyse(answers, seed=7)


async def test_no_answers_give_undefined_scores(channel):
    answers = Answers([], [], 2, [Measure("length", [], "amount")], np.zeros((0, 4), np.int8), [])
    assert await TreatmentCalculator(channel, 30).analyse(SCOPE, answers, 0) == analyse(answers)


async def test_a_request_that_does_not_fit_together_is_an_invalid_argument(channel):
    for fields, message in [
        ({"groups": [0, 2]}, "A group must be from 0 to 1"),
        ({"group_count": 0}, "from 1 to 500 groups"),
        ({"measures": [{"name": "a", "shares": b"\0\3"}]}, "Each byte of shares"),
        ({"measures": [{"name": "a"}]}, "'a' has 0 rows"),
        ({"measures": [{"name": "a", "amounts": {"values": [1, np.inf]}}]}, "infinite"),
        ({"vectors": {"dimensions": 2, "rows": [0], "values": b"1"}}, "a byte for each"),
        ({"vectors": {"dimensions": 1, "rows": [2], "values": b"1"}}, "that of an answer"),
        ({"words": {"vocabulary": ["a"], "counts": [1, 0], "ids": [1]}}, "a place in the vocabulary"),
        ({"words": {"vocabulary": ["a"], "counts": [1], "ids": [0]}}, "'words' has 1 rows"),
    ]:
        request = pb.AnalyseTreatmentRequest(
            **{"requests": [0, 0], "groups": [0, 1], "group_count": 2} | fields
        )
        with pytest.raises(grpc.aio.AioRpcError, match=message) as raised:
            await CalculatorStub(channel).AnalyseTreatment(request)
        assert raised.value.code() is grpc.StatusCode.INVALID_ARGUMENT
