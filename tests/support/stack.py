"""The product as its users run it: real processes, reached over HTTP."""

import json
import subprocess
import tempfile
import uuid
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
from prometheus_client.parser import text_string_to_metric_families

from tests.support.forks import launch
from tests.support.processes import WORLDVIEW, environment, free_port, started, until

KEY = "key-that-must-never-be-shown"
QUICK = {
    "retry_seconds": 0.01,
    "webhook_retry_seconds": 0.01,
    "lease_seconds": 2,
    "worker_timeout_seconds": 3,
    "credential_test": KEY,
}
GRPC_SERVICES = ("generation", "extractor", "sentiment", "calculator", "orchestrator")


class Api(httpx.Client):
    def __init__(self, port, processes, log):
        # It speaks plain HTTP, and loading the authorities' certificates is slow.
        super().__init__(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False, verify=False)
        self.processes = processes
        self.log = log

    def holding(self, token):
        """Another client of the same stack."""
        other = Api(self.base_url.port, self.processes, self.log)
        other.headers["Authorization"] = f"Bearer {token}"
        return other

    def register(self, spec):
        name = f"bot-{uuid.uuid4().hex[:8]}"
        self.put(f"/v1/endpoints/{name}", json=spec).raise_for_status()
        return name

    def upload(self, kind, rows):
        content = "".join(json.dumps(row) + "\n" for row in rows)
        query = {"kind": kind, "filename": f"{kind}.jsonl"}
        return self.post("/v1/datasets", params=query, content=content).raise_for_status().json()["id"]

    def questions(self, count):
        return self.upload("questions", [{"question": f"Question {number}?"} for number in range(count)])

    def submit(self, **request):
        response = self.post("/v1/evaluations", json={"kind": "inclusivity", **request})
        assert response.status_code == 202, response.text
        return response.json()["id"]

    def evaluation(self, evaluation_id):
        return self.get(f"/v1/evaluations/{evaluation_id}").raise_for_status().json()

    def finished(self, evaluation_id, seconds=90):
        until(lambda: self.evaluation(evaluation_id)["status"] not in {"queued", "running"}, seconds)
        return self.evaluation(evaluation_id)

    def evaluate(self, **request):
        return self.finished(self.submit(**request))

    def answers(self, evaluation_id, **filters):
        response = self.get(f"/v1/evaluations/{evaluation_id}/answers", params={"limit": 1000, **filters})
        return response.raise_for_status().json()["items"]

    def monitor(self, name):
        return self.get(f"/v1/monitors/{name}").raise_for_status().json()

    def run_monitor(self, name):
        """The monitor, once the run has ended."""
        assert self.post(f"/v1/monitors/{name}/runs").status_code == 202
        until(lambda: not self.monitor(name)["running"], 90)
        return self.monitor(name)

    def samples(self, name, **labels):
        return samples(self.get("/metrics").raise_for_status().text, name, **labels)


def samples(page, name, **labels):
    # A shared stack's page grows long, and the parser is slow.
    lines = "\n".join(line for line in page.split("\n") if line.startswith(name))
    every = (sample for family in text_string_to_metric_families(lines) for sample in family.samples)
    return [each.value for each in every if each.name == name and labels.items() <= each.labels.items()]


@contextmanager
def one_command(folder, **settings):
    port, log = free_port(), folder / "stack.log"
    command = [WORLDVIEW, "serve", "--port", str(port), "--data-dir", folder / "data"]
    with (
        started(command, port, log, environment(**QUICK | settings), fresh=False) as process,
        Api(port, {"all": process}, log) as api,
    ):
        yield api


@contextmanager
def separate_processes(folder, **settings):
    """The Api also has `ports`, `metrics_ports`, and `start` to start a service again."""
    services = (*GRPC_SERVICES, "worker", "gateway")
    ports, metrics_ports = ({service: free_port() for service in services} for _ in range(2))
    addresses = {f"{service}_address": f"127.0.0.1:{ports[service]}" for service in GRPC_SERVICES}
    log = folder / "services.log"
    with ExitStack() as running, Api(ports["gateway"], {}, log) as api:

        def start(service, fresh=False):
            flags = ["--port", str(ports[service]), "--metrics-port", str(metrics_ports[service])]
            env = environment(**QUICK | addresses | settings)
            process = started([WORLDVIEW, "serve", service, *flags], ports[service], log, env, fresh=fresh)
            api.processes[service] = running.enter_context(process)

        api.ports, api.metrics_ports, api.start = ports, metrics_ports, start
        for service in services:
            # Forks would share their order of sets, and hide a result that depends on it.
            start(service, fresh=True)
        yield api


def worldview(*arguments, cwd, typed="", seconds=180, **settings):
    command = [WORLDVIEW, *map(str, arguments)]
    with tempfile.TemporaryDirectory() as folder:
        stdout, stderr, stdin = (Path(folder, name) for name in ("stdout", "stderr", "stdin"))
        stdin.write_text(typed)
        process = launch(command, environment(**QUICK | settings), cwd, stdout, stderr, stdin)
        try:
            status = process.wait(seconds)
        finally:
            process.kill()
        return subprocess.CompletedProcess(command, status, stdout.read_text(), stderr.read_text())
