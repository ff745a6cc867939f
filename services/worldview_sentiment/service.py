"""Starting and stopping the sentiment service."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from worldview_proto.v1.sentiment_pb2_grpc import add_SentimentServicer_to_server
from worldview_runtime.process import Runtime
from worldview_runtime.rpc.generation import connected_models
from worldview_runtime.rpc.server import serving
from worldview_runtime.tasks import ComputePool
from worldview_sentiment.builtin import load_classifier
from worldview_sentiment.servicer import Servicer


@asynccontextmanager
async def running(runtime: Runtime) -> AsyncIterator[str]:
    async with connected_models(runtime.settings) as models, ComputePool() as pool:
        builtin = partial(load_classifier, runtime.settings.encoder, runtime.settings.multilingual_encoder)
        servicer = Servicer(builtin, models, pool)
        async with serving(
            runtime, "sentiment", partial(add_SentimentServicer_to_server, servicer)
        ) as address:
            yield address
