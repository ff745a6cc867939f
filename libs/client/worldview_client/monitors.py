"""Evaluations on a schedule."""

from collections.abc import Iterator, Sequence
from typing import Any

from worldview_client.connection import Connection, poll_until, segment
from worldview_core.monitoring.monitors import Monitor, MonitorRun, MonitorSpec


class Monitors:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def __iter__(self) -> Iterator[Monitor]:
        return self._connection.pages(Monitor, "/v1/monitors")

    def put(self, name: str, spec: MonitorSpec | dict[str, Any]) -> Monitor:
        # Samples that were given are kept, even where they are the default.
        given = spec.model_dump(mode="json", exclude_unset=True) if isinstance(spec, MonitorSpec) else spec
        return self._connection.read(Monitor, "PUT", _path(name), json=given)

    def patch(self, name: str, **changes: Any) -> Monitor:
        """Change only the fields given, as in `policy={"least_effect": 0.1}`. None restores a default."""
        return self._connection.read(Monitor, "PATCH", _path(name), json=changes)

    def get(self, name: str) -> Monitor:
        return self._connection.read(Monitor, "GET", _path(name))

    def delete(self, name: str) -> None:
        self._connection.call("DELETE", _path(name))

    def pause(self, name: str) -> Monitor:
        return self._connection.read(Monitor, "POST", f"{_path(name)}/pause")

    def resume(self, name: str) -> Monitor:
        return self._connection.read(Monitor, "POST", f"{_path(name)}/resume")

    def set_baseline(self, name: str, evaluation_ids: Sequence[str]) -> Monitor:
        chosen = {"evaluations": list(evaluation_ids)}
        return self._connection.read(Monitor, "PUT", f"{_path(name)}/baseline", json=chosen)

    def run(self, name: str) -> MonitorRun:
        """Start a run, or return the one under way."""
        return self._connection.read(MonitorRun, "POST", f"{_path(name)}/runs")

    def runs(self, name: str) -> Iterator[MonitorRun]:
        """Iterate over the monitor's runs, newest first."""
        return self._connection.pages(MonitorRun, f"{_path(name)}/runs")

    def get_run(self, name: str, run_id: str) -> MonitorRun:
        return self._connection.read(MonitorRun, "GET", f"{_path(name)}/runs/{segment(run_id)}")

    def wait(self, name: str, run_id: str, *, timeout: float | None = None) -> MonitorRun:
        """Return the run once it and its confirmation have ended."""
        return poll_until(
            lambda: self.get_run(name, run_id),
            lambda now: now.status != "running",
            f"The run {run_id}",
            timeout,
        )


def _path(name: str) -> str:
    return f"/v1/monitors/{segment(name)}"
