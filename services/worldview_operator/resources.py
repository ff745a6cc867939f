"""The two kinds of resource, and their specs in the API's spelling."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from pydantic.alias_generators import to_snake

GROUP = "worldview.audit"
VERSION = "v1alpha1"
FINALIZER = f"{GROUP}/cleanup"
RUN_NOW = f"{GROUP}/run-now"
QUESTIONS_LABEL = f"{GROUP}/questions"

Json = dict[str, Any]

# The keys under these are the user's own, and a chatbot tells `sessionId` from `session_id`.
_VERBATIM = {"body", "headers", "populations"}


class Kind(StrEnum):
    """The kinds, in the order of reconciling, so that no run asks an endpoint that is about to change."""

    ENDPOINT = "ChatEndpoint"
    MONITOR = "BiasMonitor"

    @property
    def plural(self) -> str:
        return f"{self.lower()}s"

    @property
    def noun(self) -> str:
        """What the gateway calls its counterpart."""
        return "endpoint" if self is Kind.ENDPOINT else "monitor"

    def path(self, name: str) -> str:
        return f"/v1/{self.noun}s/{name}"


@dataclass(frozen=True)
class Resource:
    kind: Kind
    metadata: Json
    spec: Json
    status: Json

    @property
    def name(self) -> str:
        return str(self.metadata["name"])

    @property
    def path(self) -> str:
        """Its counterpart's path in the gateway's API."""
        return self.kind.path(self.name)

    @property
    def owner(self) -> str:
        """The owner's name that it gives the gateway. No other resource has it, in any cluster."""
        return f"kubernetes:{self.metadata['namespace']}:{self.metadata['uid']}"

    @property
    def finalizers(self) -> list[str]:
        return list(self.metadata.get("finalizers", ()))

    @property
    def deleted(self) -> bool:
        return "deletionTimestamp" in self.metadata


def for_the_api(spec: Json) -> Json:
    return {to_snake(key): value if key in _VERBATIM else _converted(value) for key, value in spec.items()}


def _converted(value: object) -> object:
    if isinstance(value, list):
        return [_converted(each) for each in value]
    return for_the_api(value) if isinstance(value, dict) else value
