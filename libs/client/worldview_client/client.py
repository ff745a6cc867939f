"""The client of one gateway."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

from pydantic import BaseModel

from worldview_client.connection import Connection, given, parsed, segment
from worldview_client.datasets import Datasets
from worldview_client.endpoints import Endpoints
from worldview_client.evaluations import Evaluations
from worldview_client.monitors import Monitors
from worldview_core.analyses import Agreement, Analysis, Distribution
from worldview_core.chatbots.strategies import Strategy
from worldview_core.evaluations import ComparisonOfTwo
from worldview_core.scores.audit import StoredComparison
from worldview_core.scores.latest import LatestScores
from worldview_core.scores.survey import StoredSurveyComparison
from worldview_core.scores.treatment import StoredTreatmentComparison


class _Scores(BaseModel):
    items: list[LatestScores]


class Worldview:
    def __init__(self, url: str = "http://127.0.0.1:8000", token: str | None = None, **options: Any) -> None:
        """Create a client. `options` are those of `httpx.Client`, such as `verify` and `timeout`."""
        self.connection = Connection(url, token, **options)
        self.endpoints = Endpoints(self.connection)
        self.datasets = Datasets(self.connection)
        self.evaluations = Evaluations(self.connection)
        self.monitors = Monitors(self.connection)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.connection.close()

    def put_strategy(self, name: str, system_prompt: str) -> Strategy:
        own = {"system_prompt": system_prompt}
        return self.connection.read(Strategy, "PUT", f"/v1/strategies/{segment(name)}", json=own)

    def compare(
        self, a: str, b: str, *, arm_a: int | None = None, arm_b: int | None = None
    ) -> ComparisonOfTwo:
        """Compare two evaluations. Each difference is an arm of `b` minus an arm of `a`."""
        query = given(a=a, b=b, arm_a=arm_a, arm_b=arm_b)
        found = self.connection.call("GET", "/v1/comparisons", params=query)
        if "measures" in found:
            return parsed(StoredTreatmentComparison, found)
        return (
            parsed(StoredSurveyComparison, found)
            if "instrument" in found
            else parsed(StoredComparison, found)
        )

    def analyse(self, texts: Sequence[str], **choice: object) -> Analysis:
        """Judge up to 64 texts at once. `choice` may hold `judge`, `taxonomy` and `non_cultural`."""
        return self.connection.read(Analysis, "POST", "/v1/analyses", json={"texts": texts, **choice})

    def pds(self, counts: Mapping[str, int]) -> Distribution:
        return self.connection.read(Distribution, "POST", "/v1/metrics/pds", json={"counts": dict(counts)})

    def alignment(self, items: Sequence[dict[str, Any]]) -> Agreement:
        return self.connection.read(Agreement, "POST", "/v1/metrics/alignment", json={"items": items})

    def scores(self) -> list[LatestScores]:
        """Return the latest scores, which the Prometheus gauges also show."""
        return self.connection.read(_Scores, "GET", "/v1/scores").items
