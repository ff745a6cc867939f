import grpc
import numpy as np
import pytest

import worldview_metrics as metrics
from worldview_calculator.service import running
from worldview_core.errors import InvalidInputError
from worldview_proto.v1 import calculator_pb2 as pb
from worldview_proto.v1.calculator_pb2_grpc import CalculatorStub
from worldview_proto.v1.common_pb2 import Pair
from worldview_runtime.process import Runtime
from worldview_runtime.rpc.channels import open_channel
from worldview_runtime.settings import Settings


@pytest.fixture
async def address():
    async with running(Runtime.of(Settings())) as bound:
        yield bound


@pytest.fixture
async def calculator(address):
    async with open_channel(address, Settings()) as channel:
        yield CalculatorStub(channel)


def arm(seed, rates):
    references = np.random.default_rng(seed).poisson(rates, (40, 3))
    sentiments = np.where(references, metrics.POSITIVE, metrics.NO_LABEL)
    sent = pb.Observations(
        cultures=3, questions=range(40), references=references.flat, sentiments=sentiments.flat
    )
    return metrics.Observations(np.arange(40), references, sentiments), sent


async def test_scores_are_the_librarys(calculator):
    observations, sent = arm(0, [2, 1, 0])
    response = await calculator.Score(pb.ScoreRequest(observations=sent, seed=3))
    entropy = response.entropy
    assert (
        metrics.Estimate(entropy.value, entropy.low, entropy.high)
        == metrics.score(observations, seed=3).entropy
    )
    assert [each.HasField("sentiment_shares") for each in response.cultures] == [True, True, False]


async def test_what_is_undefined_is_unset_and_not_zero(calculator):
    response = await calculator.Score(pb.ScoreRequest(observations=pb.Observations(cultures=8)))
    assert not response.entropy.HasField("value")
    assert not (await calculator.Distribute(pb.DistributeRequest(counts=[0, 0]))).HasField("entropy")


async def test_p_values_are_corrected_over_the_pairs_of_each_metric(calculator):
    arms, sent = zip(arm(0, [2, 1, 1]), arm(1, [2, 0.5, 0.5]), arm(2, [2, 0.2, 0]), strict=True)
    pairs = [(0, 1), (0, 2), (1, 2)]
    response = await calculator.Compare(
        pb.CompareRequest(arms=sent, pairs=[Pair(a=a, b=b) for a, b in pairs])
    )
    alone = [it for a, b in pairs for it in metrics.compare(arms[a], arms[b]) if it.metric == "entropy"]
    raw = [each.p_value for each in alone]
    corrected = list(map(max, raw, metrics.holm([each.permutation_p_value for each in alone])))
    assert [each.p_value for each in response.comparisons if each.metric == "entropy"] == corrected != raw


async def test_observations_that_do_not_fit_are_an_invalid_argument(calculator):
    with pytest.raises(grpc.aio.AioRpcError) as raised:
        await calculator.Score(pb.ScoreRequest(observations=pb.Observations(cultures=2, questions=[0])))
    assert raised.value.code() is grpc.StatusCode.INVALID_ARGUMENT


async def test_a_port_in_use_is_never_shared(address):
    with pytest.raises(InvalidInputError, match="cannot listen"):
        async with running(Runtime.of(Settings(port=address.rpartition(":")[2]))):
            pass
