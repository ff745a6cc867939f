"""One pass over a resource: its finalizer, the gateway, its status, its Events."""

from collections.abc import Callable
from datetime import datetime
from http import HTTPStatus
from typing import Protocol

from prometheus_client import CollectorRegistry, Counter

from worldview_operator.cluster import FAULTS, Cluster, cause_of, status_of
from worldview_operator.resources import FINALIZER, Kind, Resource
from worldview_operator.status import NotReady, Report
from worldview_operator.work_queue import WorkQueue
from worldview_runtime.logs import logger

log = logger("operator")

_RUNNING_SECONDS = 2


class Reconciler(Protocol):
    def apply(self, resource: Resource, report: Report) -> None: ...

    def remove(self, resource: Resource, report: Report) -> None: ...


class Controller:
    def __init__(
        self,
        cluster: Cluster,
        queue: WorkQueue,
        reconcilers: dict[Kind, Reconciler],
        resync_seconds: float,
        now: Callable[[], datetime],
        registry: CollectorRegistry,
    ) -> None:
        self._cluster = cluster
        self._queue = queue
        self._reconcilers = reconcilers
        self._resync_seconds = resync_seconds
        self._now = now
        self._passes = Counter(
            "worldview_operator_passes", "Passes over resources.", ["kind", "outcome"], registry=registry
        )

    def run(self) -> None:
        while keys := self._queue.take():
            for kind, name in keys:
                if self._queue.closed:
                    return
                if (after := self._attempt(kind, name)) is not None:
                    self._queue.add((kind, name), after)

    def _attempt(self, kind: Kind, name: str) -> float | None:
        """Reconcile a resource, and return the seconds until its next pass, or None if it is gone."""
        try:
            # Read afresh: a watch's copy can be older than the status that the last pass wrote.
            return self._pass(self._cluster.get(kind, name))
        except FAULTS as fault:
            if status_of(fault) == HTTPStatus.NOT_FOUND:
                return None
            # A conflict comes of an edit, which the watch is about to bring.
            if status_of(fault) == HTTPStatus.CONFLICT:
                return self._resync_seconds
            log.warning("Kubernetes refused", kind=kind, name=name, error=cause_of(fault))
        except Exception:
            log.exception("unexpected error", kind=kind, name=name)
        self._passes.labels(kind, "Error").inc()
        return self._resync_seconds

    def _pass(self, resource: Resource) -> float | None:
        report, reconciler = Report(resource, self._now()), self._reconcilers[resource.kind]
        held, cause = FINALIZER in resource.finalizers, None
        try:
            if resource.deleted:
                if held:
                    self._release(resource, report, reconciler)
                return None
            if not held:
                self._cluster.set_finalizers(resource, [*resource.finalizers, FINALIZER])
            reconciler.apply(resource, report)
        except NotReady as met:
            cause = met
        report.set_ready(cause)
        self._publish(resource, report)
        self._passes.labels(resource.kind, cause.reason if cause else "Synced").inc()
        if resource.kind is Kind.ENDPOINT and report.events:
            self._queue.make_due(Kind.MONITOR)
        running = report.status.get("running") and not cause
        return min(self._resync_seconds, _RUNNING_SECONDS) if running else self._resync_seconds

    def _release(self, resource: Resource, report: Report, reconciler: Reconciler) -> None:
        reconciler.remove(resource, report)
        self._cluster.set_finalizers(resource, [each for each in resource.finalizers if each != FINALIZER])
        log.info("removed", kind=resource.kind, name=resource.name)

    def _publish(self, resource: Resource, report: Report) -> None:
        # The status goes first: should it fail, the next pass finds the same changes, and tells them once.
        if report.status != resource.status:
            self._cluster.set_status(resource, report.status)
        for event in report.events:
            log.info("event", kind=resource.kind, name=resource.name, reason=event.reason)
            self._cluster.announce(resource, event)
