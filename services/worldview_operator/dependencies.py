"""The endpoints and strategies that a BiasMonitor names, and whether it may use them."""

from collections.abc import Collection

from worldview_core.judges import BUILTIN
from worldview_operator import ownership
from worldview_operator.cluster import Cluster
from worldview_operator.gateway import Gateway
from worldview_operator.resources import Json, Kind
from worldview_operator.status import Hold, NotReady


class Dependencies:
    def __init__(self, cluster: Cluster, gateway: Gateway, allowed_strategies: Collection[str]) -> None:
        self._cluster = cluster
        self._gateway = gateway
        self._allowed_strategies = allowed_strategies

    def endpoints(self, evaluation: Json) -> list[Json]:
        names = {*evaluation.get("targets", ()), evaluation.get("target", ""), evaluation.get("judge", "")}
        return [self._endpoint(name) for name in sorted(names - {"", BUILTIN})]

    def check_strategies(self, evaluation: Json) -> None:
        """Raise Hold for a team's own strategy unless allowed: a run sends its prompt to a resource's URL."""
        for name in evaluation.get("strategies", ()):
            if name in self._allowed_strategies:
                continue
            found = self._gateway.unless_missing("GET", f"/v1/strategies/{name}")
            if found and not found["builtin"]:
                raise Hold(
                    "StrategyNotAllowed",
                    f"The strategy '{name}' is a system prompt of the team's. To let BiasMonitors send it, "
                    "add its name to the chart's settings.OPERATOR_STRATEGIES.",
                )

    def _endpoint(self, name: str) -> Json:
        path = Kind.ENDPOINT.path(name)
        found: Json | None = self._gateway.unless_missing("GET", path)
        if found is None:
            raise NotReady(
                "WaitingForEndpoint",
                f"The gateway has no endpoint named '{name}'. Declare a ChatEndpoint of that name.",
            )
        declared = self._cluster.find(Kind.ENDPOINT, name)
        # Its scores would pass for those of the chatbot that the ChatEndpoint declares.
        if declared and not ownership.owns(declared, ownership.owner_at(self._gateway, path)):
            raise Hold(
                "WaitingForEndpoint",
                f"The gateway's endpoint '{name}' is not the ChatEndpoint of that name. Settle its conflict.",
            )
        return found
