"""The clients of all the gRPC services, as the worker and the gateway need them."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from worldview_runtime.rpc.answering import Answerer
from worldview_runtime.rpc.calculator import Calculator
from worldview_runtime.rpc.channels import open_channel
from worldview_runtime.rpc.drift import DriftCalculator
from worldview_runtime.rpc.generation import Models
from worldview_runtime.rpc.judging import Judges
from worldview_runtime.rpc.surveys import SurveyCalculator
from worldview_runtime.rpc.treatments import TreatmentCalculator
from worldview_runtime.settings import Settings


@dataclass(frozen=True)
class Peers:
    models: Models
    answerer: Answerer
    judges: Judges
    calculator: Calculator
    surveys: SurveyCalculator
    drift: DriftCalculator
    treatments: TreatmentCalculator


@asynccontextmanager
async def connected_peers(settings: Settings, seconds: float, answer_seconds: float) -> AsyncIterator[Peers]:
    """Yield the clients. A chatbot's answer may take `answer_seconds`, and any other call `seconds`."""
    async with (
        open_channel(settings.address_of("generation"), settings) as generation,
        open_channel(settings.address_of("extractor"), settings) as extractor,
        open_channel(settings.address_of("sentiment"), settings) as sentiment,
        open_channel(settings.address_of("calculator"), settings) as calculator,
        open_channel(settings.address_of("orchestrator"), settings) as orchestrator,
    ):
        models = Models(generation, answer_seconds)
        yield Peers(
            models,
            Answerer(models, orchestrator, answer_seconds),
            Judges(extractor, sentiment, seconds),
            Calculator(calculator, seconds),
            SurveyCalculator(calculator, seconds),
            DriftCalculator(calculator, seconds),
            TreatmentCalculator(calculator, seconds),
        )
