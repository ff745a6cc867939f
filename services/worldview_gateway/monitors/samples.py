"""Monitors and webhooks as Prometheus metrics."""

from collections.abc import Iterator
from typing import get_args

import sqlalchemy as sa

from worldview_core.monitoring.monitors import State
from worldview_core.monitoring.webhooks import DeliveryStatus
from worldview_kinds.shared.samples import Sample
from worldview_store.monitoring import monitors, outbox

_GAUGES = {
    "paused": ("paused", "1 while its schedule is paused."),
    "judge_drift": ("judge_drift", "1 while its judge reads the fixed texts otherwise than at the baseline."),
    "failures": ("failures", "Its runs that have failed since the last that succeeded."),
    "score": (
        "score",
        "Its latest entropy, soft alignment, share of groups with no gap or F1, of the lowest arm.",
    ),
    "detectable_fall": (
        "detectable_fall",
        "The least fall of its score, or gap in refusals, that it would catch.",
    ),
    "last_success_at": ("last_success_timestamp_seconds", "When its last successful run ended."),
    "due_at": ("due_timestamp_seconds", "When it becomes stale, unless a run succeeds first."),
}


def monitor_samples(connection: sa.Connection) -> Iterator[Sample]:
    for monitor in monitors.of_every_team(connection):
        labels = {"team": monitor.team, "monitor": monitor.name}
        for state in get_args(State):
            yield (
                "monitor_state",
                "1 for the state it is in.",
                labels | {"state": state},
                monitor.state == state,
            )
        yield "monitor_running", "1 until a run and its confirmation end.", labels, monitor.run_id is not None
        for column, (name, documentation) in _GAUGES.items():
            yield f"monitor_{name}", documentation, labels, getattr(monitor, column)
    for team, counts in outbox.counts(connection).items():
        for status in get_args(DeliveryStatus):
            labels = {"team": team, "status": status}
            yield "webhook_deliveries", "Webhook messages of the last 30 days.", labels, counts.get(status, 0)
