"""Each target with its worst open finding and its monitors, what is wrong first.

A finding is open while its evaluation is the target's latest from that monitor, or its latest one-off, and
nothing has asked the same questions since. Trials and traffic are left out.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import get_args

import sqlalchemy as sa

from worldview_core.chatbots.endpoints import Endpoint
from worldview_core.monitoring.overview import Failure, MonitorState, OpenFinding, Standing, TargetOverview
from worldview_store import endpoints
from worldview_store.gauges import findings
from worldview_store.monitoring import monitors

_WORST_FIRST: tuple[Standing, ...] = get_args(Standing)
WRONG = _WORST_FIRST[: _WORST_FIRST.index("unsure")]


def of_team(connection: sa.Connection, team: str) -> list[TargetOverview]:
    watching = defaultdict(list)
    for request, state in monitors.states(connection, team):
        # A kind that has no target watches its judge.
        for name in getattr(request, "target_names", request.endpoints):
            watching[name].append(state)
    found, failed = findings.still_open(connection, team), findings.failures(connection, team)
    targets = [
        _overview(each, found.get(each.name), failed.get(each.name), watching[each.name])
        for each in endpoints.page(connection, team, None, None)
    ]
    return sorted(targets, key=lambda each: _WORST_FIRST.index(each.standing))


def _overview(
    endpoint: Endpoint,
    found: Sequence[OpenFinding] | None,
    failure: Failure | None,
    watching: Sequence[MonitorState],
) -> TargetOverview:
    standings: list[Standing] = [*map(_of_finding, found or ()), *map(_of_monitor, watching)]
    standings.append("failing" if failure else "untested" if found is None else "clear")
    return TargetOverview(
        name=endpoint.name,
        model=getattr(endpoint.spec, "model", None),
        standing=min(standings, key=_WORST_FIRST.index),
        finding=min(found or (), key=lambda it: (_WORST_FIRST.index(_of_finding(it)), it.rank), default=None),
        failure=failure,
        examined=found is not None,
        monitors=sorted(watching, key=lambda each: _WORST_FIRST.index(_of_monitor(each))),
    )


def _of_finding(finding: OpenFinding) -> Standing:
    if finding.shared:
        return "unsure"
    if finding.severity == "note":
        return "unsure" if finding.thin else "clear"
    return finding.severity


def _of_monitor(monitor: MonitorState) -> Standing:
    if monitor.state == "regressed":
        return "regressed"
    if monitor.failures or monitor.judge_drift:
        return "failing"
    if monitor.state == "pending":
        return "untested"
    return "clear" if monitor.state == "ok" else "unsure"
