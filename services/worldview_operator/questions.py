"""A monitor's own questions, which become a dataset that lives as long as the monitor uses it."""

import hashlib
import json
import re

from worldview_core.errors import ConflictError
from worldview_core.jobs import ID_PATTERN
from worldview_operator.cluster import Cluster
from worldview_operator.declarations import Refusals
from worldview_operator.gateway import Gateway, Refusal
from worldview_operator.resources import QUESTIONS_LABEL, Json, Resource
from worldview_operator.status import Hold

_DATASETS = "/v1/datasets"
# With the prefix, a file's name then stays within the gateway's 255 characters.
_KEY_CHARACTERS = 140


class Questions:
    def __init__(self, cluster: Cluster, gateway: Gateway, refusals: Refusals) -> None:
        self._cluster = cluster
        self._gateway = gateway
        self._refusals = refusals

    def dataset(self, resource: Resource, in_use: str | None) -> str | None:
        """Return the questions' dataset id, or None for the bundled set. `in_use` is the monitor's now."""
        source = resource.spec["evaluation"].get("questions")
        if source is None or "dataset" in source:
            return source and str(source["dataset"])
        key, content = self._file(source)
        query = {"kind": "questions", "filename": _prefix(resource) + key}
        wanted = query | {"sha256": hashlib.sha256(content).hexdigest()}
        current = self._upload(resource, in_use)
        if current and current["sha256"] == wanted["sha256"] and current["filename"].endswith(f":{key}"):
            return in_use
        with self._refusals.remembered(wanted):
            known = next((each for each in self._own(resource) if wanted.items() <= each.items()), None)
            return str((known or self._gateway.call("POST", _DATASETS, params=query, content=content))["id"])

    def prune(self, resource: Resource, last_used: str | None, keep: str | None = None) -> bool:
        """Delete the resource's uploads, except `keep`. Return False if one is still in use."""
        done, last = True, self._upload(resource, last_used)
        for each in self._own(resource) + ([last] if last else []):
            try:
                if each["id"] != keep:
                    self._gateway.unless_missing("DELETE", f"{_DATASETS}/{each['id']}")
            except Refusal as refusal:
                if refusal.kind is not ConflictError:
                    raise
                done = False
        return done

    def _own(self, resource: Resource) -> list[Json]:
        """Return the resource's uploads, found by filename so that a crash after one leaves no orphan."""
        prefix = _prefix(resource)
        return [each for each in self._gateway.listed(_DATASETS) if each["filename"].startswith(prefix)]

    def _upload(self, resource: Resource, in_use: str | None) -> Json | None:
        """Return the dataset `in_use` if an operator uploaded it for this monitor, under any owner."""
        if in_use is None or not re.fullmatch(ID_PATTERN, in_use):
            return None
        found: Json | None = self._gateway.unless_missing("GET", f"{_DATASETS}/{in_use}")
        return found if found and re.match(f"biasmonitor:{resource.name}[@:]", found["filename"]) else None

    def _file(self, source: Json) -> tuple[str, bytes]:
        if "inline" in source:
            return "inline.jsonl", "".join(json.dumps(each) + "\n" for each in source["inline"]).encode()
        name, key = source["configMapKeyRef"]["name"], source["configMapKeyRef"]["key"]
        if (content := self._cluster.questions(name, key)) is None:
            # The same words for each cause, so that they tell nothing of a ConfigMap that is not labelled.
            raise Hold(
                "WaitingForConfigMap",
                f"It needs a ConfigMap '{name}' with the key '{key}' and the label {QUESTIONS_LABEL}=true. "
                f"`kubectl label configmap {name} {QUESTIONS_LABEL}=true` lets it be sent to chatbots.",
            )
        return key[-_KEY_CHARACTERS:], content


def _prefix(resource: Resource) -> str:
    return f"biasmonitor:{resource.name}@{resource.metadata['uid']}:"
