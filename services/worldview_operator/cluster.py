"""All that the operator asks of Kubernetes. The chart's Role allows this and nothing more."""

import base64
import os
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from http import HTTPStatus
from typing import Any, TypeVar

from kubernetes import client, config, watch
from kubernetes.client.exceptions import ApiException
from urllib3.exceptions import HTTPError

from worldview_core.errors import InvalidInputError
from worldview_operator.resources import GROUP, QUESTIONS_LABEL, VERSION, Json, Kind, Resource
from worldview_operator.status import Event

T = TypeVar("T")

FAULTS = (ApiException, HTTPError)

_SECONDS = 30.0
# The server ends each watch after this long, so a longer silence means that the connection is dead.
_WATCH_SECONDS = 120
_EVENT_CHARACTERS = 1024


def connection() -> client.ApiClient:
    try:
        if "KUBERNETES_SERVICE_HOST" in os.environ:
            config.load_incluster_config()  # type: ignore[no-untyped-call]
        else:
            config.load_kube_config()  # type: ignore[no-untyped-call]
    except config.ConfigException as error:
        raise InvalidInputError(
            f"The operator cannot reach Kubernetes. Run it in a pod, or set KUBECONFIG. {error}"
        ) from None
    return client.ApiClient()


def status_of(fault: Exception) -> int | None:
    return fault.status if isinstance(fault, ApiException) else None


def cause_of(fault: Exception) -> str:
    """Describe a fault without the response's body, which can quote a spec."""
    return f"HTTP {fault.status} {fault.reason}" if isinstance(fault, ApiException) else type(fault).__name__


class Cluster:
    def __init__(self, api: client.ApiClient, namespace: str) -> None:
        self._custom: Any = client.CustomObjectsApi(api)
        self._core: Any = client.CoreV1Api(api)
        self._namespace = namespace

    def names(self, kind: Kind) -> tuple[list[str], str]:
        """Return the names of a kind's resources, and the version from which to watch them."""
        found = self._custom.list_namespaced_custom_object(*self._place(kind), _request_timeout=_SECONDS)
        return [each["metadata"]["name"] for each in found["items"]], found["metadata"]["resourceVersion"]

    def changes(self, kind: Kind, version: str) -> Iterator[tuple[str | None, str]]:
        """Yield each changed resource's name, or None for a bookmark, with the version reached."""
        watcher: Any = watch.Watch
        for event in watcher().stream(
            self._custom.list_namespaced_custom_object,
            *self._place(kind),
            resource_version=version,
            allow_watch_bookmarks=True,
            timeout_seconds=_WATCH_SECONDS,
            _request_timeout=_WATCH_SECONDS + _SECONDS,
        ):
            if event:
                metadata = event["raw_object"]["metadata"]
                yield metadata.get("name") or None, metadata["resourceVersion"]

    def get(self, kind: Kind, name: str) -> Resource:
        found = self._custom.get_namespaced_custom_object(*self._place(kind), name, _request_timeout=_SECONDS)
        return Resource(kind, found["metadata"], found["spec"], found.get("status", {}))

    def find(self, kind: Kind, name: str) -> Resource | None:
        return _unless_missing(lambda: self.get(kind, name))

    def set_finalizers(self, resource: Resource, finalizers: list[str]) -> None:
        """Replace the finalizers. It is a conflict if the resource changed: others may have added theirs."""
        metadata = {"finalizers": finalizers, "resourceVersion": resource.metadata["resourceVersion"]}
        self._custom.patch_namespaced_custom_object(
            *self._place(resource.kind), resource.name, {"metadata": metadata}, _request_timeout=_SECONDS
        )

    def set_status(self, resource: Resource, status: Json) -> None:
        """Replace the whole status, despite any edit meanwhile, since it tells of what has been done."""
        self._custom.patch_namespaced_custom_object_status(
            *self._place(resource.kind),
            resource.name,
            [
                {"op": "test", "path": "/metadata/uid", "value": resource.metadata["uid"]},
                {"op": "add", "path": "/status", "value": status},
            ],
            _content_type="application/json-patch+json",
            _request_timeout=_SECONDS,
        )

    def announce(self, resource: Resource, event: Event) -> None:
        now = datetime.now(UTC)
        body = client.CoreV1Event(
            metadata=client.V1ObjectMeta(generate_name=f"{resource.name}-"),
            involved_object=client.V1ObjectReference(
                api_version=f"{GROUP}/{VERSION}",
                kind=resource.kind.value,
                namespace=self._namespace,
                name=resource.name,
                uid=resource.metadata["uid"],
            ),
            type="Warning" if event.warning else "Normal",
            reason=event.reason,
            message=event.message[:_EVENT_CHARACTERS],
            source=client.V1EventSource(component="worldview-operator"),
            first_timestamp=now,
            last_timestamp=now,
            count=1,
        )
        self._core.create_namespaced_event(self._namespace, body, _request_timeout=_SECONDS)

    def questions(self, config_map: str, key: str) -> bytes | None:
        """Return a key's content, or None if it is missing or its ConfigMap is not labelled as questions."""
        read = self._core.read_namespaced_config_map
        found = _unless_missing(lambda: read(config_map, self._namespace, _request_timeout=_SECONDS))
        if found is None or (found.metadata.labels or {}).get(QUESTIONS_LABEL) != "true":
            return None
        if key in (found.data or {}):
            return str(found.data[key]).encode()
        # kubectl puts a file that is not UTF-8, such as a spreadsheet's export, here.
        return base64.b64decode(found.binary_data[key]) if key in (found.binary_data or {}) else None

    def _place(self, kind: Kind) -> tuple[str, str, str, str]:
        return GROUP, VERSION, self._namespace, kind.plural


def _unless_missing(read: Callable[[], T]) -> T | None:
    try:
        return read()
    except ApiException as error:
        if error.status == HTTPStatus.NOT_FOUND:
            return None
        raise
