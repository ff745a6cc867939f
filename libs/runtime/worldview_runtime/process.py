"""What a service is handed when it starts."""

from dataclasses import dataclass, replace
from typing import Any, Self

from prometheus_client import CollectorRegistry, ProcessCollector

from worldview_runtime.rpc.interceptor import Interceptor
from worldview_runtime.settings import Settings


@dataclass(frozen=True)
class Runtime:
    """A process's settings, metrics and interceptor. Its services share them, and so one page of metrics."""

    settings: Settings
    registry: CollectorRegistry
    interceptor: Interceptor

    @classmethod
    def of(cls, settings: Settings) -> Self:
        registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        return cls(settings, registry, Interceptor(registry))

    def with_settings(self, **changes: Any) -> Self:
        return replace(self, settings=self.settings.model_copy(update=changes))


def address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
