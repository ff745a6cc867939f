"""A deployment in small: a process for each service, with two workers and two gateways, on PostgreSQL."""

from contextlib import contextmanager

import psycopg

from tests.support.forks import launch
from tests.support.processes import WORLDVIEW, environment, free_port, listening, until
from tests.support.stack import GRPC_SERVICES, QUICK, Api

NAMES = (*GRPC_SERVICES, "worker-a", "worker-b", "gateway-a", "gateway-b")


class Cluster:
    def __init__(self, folder, postgres):
        self.postgres = postgres
        self.processes = {}
        self._folder = folder
        self._url = postgres.new_database()
        self._ports = {}
        while len(set(self._ports.values())) < len(NAMES):
            self._ports = {name: free_port() for name in NAMES}
        self.gateways = [Api(self._ports[name], self.processes, self.log(name)) for name in NAMES[-2:]]

    def log(self, name):
        return self._folder / f"{name}.log"

    def mend(self):
        """Start whatever is not running."""
        down = [
            name for name in NAMES if name not in self.processes or self.processes[name].poll() is not None
        ]
        for name in down:
            self._start(name)
        for name in down:
            until(
                lambda name=name: listening(self._ports[name]) or self.processes[name].poll() is not None, 180
            )
            assert self.processes[name].poll() is None, self.log(name).read_text()

    def holder(self, evaluation_id):
        """The name of the worker that has the evaluation, or None."""
        [(executor,)] = self.query(
            "SELECT executor_id FROM dbos.workflow_status WHERE workflow_uuid = %s", f"{evaluation_id}.0"
        )
        return next(
            (name for name, each in self.processes.items() if f"-{each.pid}-" in (executor or "")), None
        )

    def query(self, statement, *values):
        with psycopg.connect(self._url) as connection:
            return connection.execute(statement, values).fetchall()

    def _start(self, name):
        service = name.partition("-")[0]
        settings = {f"{each}_address": f"127.0.0.1:{self._ports[each]}" for each in GRPC_SERVICES}
        if service != "generation":
            # Their work waits on replies that the tests hold back, so it outlasts any grace.
            settings["shutdown_seconds"] = 0.2
        command = [WORLDVIEW, "serve", service, "--port", str(self._ports[name])]
        env, log = environment(**QUICK | settings, database_url=self._url), self.log(name)
        log.write_bytes(b"")
        self.processes[name] = launch(command, env, self._folder, log, log)


@contextmanager
def running_cluster(folder, postgres):
    cluster = Cluster(folder, postgres)
    try:
        cluster.mend()
        yield cluster
    finally:
        for gateway in cluster.gateways:
            gateway.close()
        for process in cluster.processes.values():
            process.kill()
            process.wait()
