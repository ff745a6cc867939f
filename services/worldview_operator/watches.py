"""Putting each resource that changes on the queue."""

import time
from http import HTTPStatus

from worldview_operator.cluster import FAULTS, Cluster, cause_of, status_of
from worldview_operator.resources import Kind
from worldview_operator.work_queue import WorkQueue
from worldview_runtime.logs import logger

log = logger("operator")

_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.5, 30


class Watch:
    def __init__(self, cluster: Cluster, kind: Kind, queue: WorkQueue) -> None:
        self._cluster = cluster
        self._kind = kind
        self._queue = queue
        self._pause = _FIRST_PAUSE_SECONDS
        self.listed = False

    def run(self) -> None:
        while not self._queue.closed:
            try:
                self._follow()
            except FAULTS as fault:
                if status_of(fault) == HTTPStatus.GONE:
                    log.info("watch expired", kind=self._kind)
                else:
                    self.listed = False
                    log.warning("cannot watch", kind=self._kind, error=cause_of(fault), retry_in=self._pause)
                time.sleep(self._pause)
                self._pause = min(2 * self._pause, _LONGEST_PAUSE_SECONDS)

    def _follow(self) -> None:
        """List the resources to catch up, then watch them. A finalizer holds any deletion until seen."""
        names, version = self._cluster.names(self._kind)
        self.listed = True
        for each in names:
            self._queue.add((self._kind, each))
        while not self._queue.closed:
            for name, reached in self._cluster.changes(self._kind, version):
                version, self._pause = reached, _FIRST_PAUSE_SECONDS
                if name:
                    self._queue.add((self._kind, name))
            # A server that is shutting down ends each watch at once.
            time.sleep(_FIRST_PAUSE_SECONDS)
