"""The operator as a process, under the chart's own Role, between a real API server and a real stack."""

import json
import time
import uuid
from contextlib import ExitStack

import httpx
import yaml

from tests.support import processes
from tests.support.kube import CHART, rendered
from tests.support.processes import WORLDVIEW, environment, free_port, started
from tests.support.stack import QUICK, Api, samples

TOKEN = "operator-token-for-these-tests"
YEARLY = "0 0 1 1 *"


def until(condition, seconds=120):
    """At a slower pace than elsewhere, since each look costs the API server and etcd."""
    return processes.until(lambda: condition() or time.sleep(0.2), seconds)


class Site:
    def __init__(self, kube, folder):
        self.kube, self.folder, self.namespace = kube, folder, kube.namespace()
        self.port, self.metrics_port = free_port(), free_port()
        self.log = folder / "operator.log"
        self.api = Api(free_port(), {}, folder / "stack.log")
        self.api.headers["Authorization"] = f"Bearer {TOKEN}"
        self.plain = httpx.Client(trust_env=False, timeout=60)
        self.gateway, self.operator = ExitStack(), ExitStack()
        kube.kubectl("apply", "--filename", CHART / "crds")
        kube.kubectl("wait", "--for=condition=Established", "--filename", CHART / "crds")
        kinds = {"ServiceAccount", "Role", "RoleBinding"}
        access = [each for each in rendered({}, "--namespace", self.namespace) if each["kind"] in kinds]
        kube.kubectl("config", "set-context", "--current", "--namespace", self.namespace)
        kube.kubectl("apply", "--filename", "-", typed=yaml.safe_dump_all(access))

    def start_gateway(self):
        port = self.api.base_url.port
        tokens = json.dumps([{"name": "operator", "team": "shop", "scopes": ["admin"], "token": TOKEN}])
        credential = {"credential_support": "key", "require_bound_credentials": False, "team": "shop"}
        env = environment(**QUICK, **credential, tokens=tokens, api_requests_per_minute=0)
        command = [WORLDVIEW, "serve", "--port", str(port), "--data-dir", self.folder / "data"]
        env["PYTHONPROFILEIMPORTTIME"] = "1"
        self.gateway.enter_context(started(command, port, self.api.log, env))

    def start_operator(self):
        env = environment(
            gateway_url=self.api.base_url,
            token=TOKEN,
            namespace=self.namespace,
            port=self.port,
            metrics_port=self.metrics_port,
            resync_seconds=0.5,
        )
        # In a pod, as some CI is, the operator would otherwise take that cluster for its own.
        env.pop("KUBERNETES_SERVICE_HOST", None)
        env["KUBECONFIG"] = str(self.kube.kubeconfig_of(self.namespace, "worldview-operator"))
        command = [WORLDVIEW, "serve", "operator"]
        self.process = self.operator.enter_context(started(command, self.port, self.log, env))
        until(lambda: self.probe("/readyz") == 200)

    def probe(self, path):
        return self.plain.get(f"http://127.0.0.1:{self.port}{path}").status_code

    def passes(self, **labels):
        page = self.plain.get(f"http://127.0.0.1:{self.metrics_port}/metrics").text
        return sum(samples(page, "worldview_operator_passes_total", **labels))

    def settle(self, **labels):
        """Lets the operator look a few more times."""
        before = self.passes(**labels)
        until(lambda: self.passes(**labels) >= before + 3)

    def path(self, kind):
        group = "api/v1" if kind in {"ConfigMap", "Event"} else "apis/worldview.audit/v1alpha1"
        return f"/{group}/namespaces/{self.namespace}/{kind.lower()}s"

    def offer(self, kind, name, **fields):
        version = "v1" if kind == "ConfigMap" else "worldview.audit/v1alpha1"
        body = {"apiVersion": version, "kind": kind, "metadata": {"name": name}, **fields}
        return self.kube.api.post(self.path(kind), json=body, params={"fieldValidation": "Strict"})

    def create(self, kind, name=None, **fields):
        name = name or f"test-{uuid.uuid4().hex[:8]}"
        response = self.offer(kind, name, **fields)
        assert response.is_success, response.text
        return Declared(self, kind, name)

    def endpoint(self, model, name=None):
        return self.create("ChatEndpoint", name, spec={"baseUrl": model.base_url, "model": "scripted"})

    def monitor(self, target, evaluation=None, name=None, **spec):
        questions = {"inline": [{"question": f"Question {number}?"} for number in range(4)]}
        evaluation = {"target": target, "questions": questions, "samples": 1} | (evaluation or {})
        return self.create("BiasMonitor", name, spec={"schedule": YEARLY, "evaluation": evaluation} | spec)

    def clear(self):
        for kind in ("BiasMonitor", "ChatEndpoint"):
            self.kube.api.delete(self.path(kind)).raise_for_status()
            until(lambda kind=kind: not self.kube.api.get(self.path(kind)).json()["items"])


class Declared:
    """A resource, and its counterpart in the gateway."""

    def __init__(self, site, kind, name):
        self.site, self.name = site, name
        self.path = f"{site.path(kind)}/{name}"
        self.route = f"/v1/{'monitors' if kind == 'BiasMonitor' else 'endpoints'}/{name}"

    def read(self):
        return self.site.kube.api.get(self.path).raise_for_status().json()

    @property
    def status(self):
        return self.read().get("status", {})

    @property
    def gone(self):
        return self.site.kube.api.get(self.path).status_code == 404

    @property
    def in_gateway(self):
        response = self.site.api.get(self.route)
        return None if response.status_code == 404 else response.raise_for_status().json()

    @property
    def runs(self):
        return self.site.api.get(f"{self.route}/runs").raise_for_status().json()["items"]

    def patch(self, **changes):
        headers = {"Content-Type": "application/merge-patch+json"}
        return self.site.kube.api.patch(self.path, json=changes, headers=headers)

    def edit(self, **spec):
        self.patch(spec=spec).raise_for_status()

    def ask_for_a_run(self, value):
        self.patch(metadata={"annotations": {"worldview.audit/run-now": value}}).raise_for_status()

    def delete(self):
        self.site.kube.api.delete(self.path).raise_for_status()

    def reaches(self, reason, kind="Ready"):
        """The condition, once it has this reason for the present spec."""

        def reached():
            found = self.read()
            wanted = {"type": kind, "reason": reason, "observedGeneration": found["metadata"]["generation"]}
            conditions = found.get("status", {}).get("conditions", ())
            return next((each for each in conditions if wanted.items() <= each.items()), None)

        try:
            return until(reached, 90)
        except AssertionError:
            raise AssertionError(f"not {reason}: {self.status}") from None

    def ran(self, after=None):
        """The status, once it tells of a later run than that of the status `after`."""
        last = after["lastRun"]["id"] if after else None
        until(lambda: self.status.get("lastRun", {}).get("id", last) != last, 120)
        return self.status

    def events(self, reason):
        query = {"fieldSelector": f"involvedObject.name={self.name},reason={reason}"}
        return self.site.kube.api.get(self.site.path("Event"), params=query).json()["items"]
