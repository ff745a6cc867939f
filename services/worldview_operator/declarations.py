"""Writing to the gateway only what it lacks, since each write is an entry in the team's activity log."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager

from cachetools import TTLCache

from worldview_core.errors import WorldviewError
from worldview_core.fingerprint import fingerprint
from worldview_operator.gateway import Gateway, Refusal
from worldview_operator.ownership import OWNED
from worldview_operator.resources import Json, Resource
from worldview_operator.status import Event, Report

# What a spec lacked, such as a strategy, may have been added by then.
_REFUSAL_SECONDS = 300
_REFUSALS = 10_000


class Refusals:
    def __init__(self, clock: Callable[[], float]) -> None:
        self._known = TTLCache[str, tuple[type[WorldviewError], str]](_REFUSALS, _REFUSAL_SECONDS, clock)

    @contextmanager
    def remembered(self, *request: object) -> Iterator[None]:
        """Run the block and remember a refusal. If this request was refused lately, raise that instead."""
        key = fingerprint(*request)
        if known := self._known.get(key):
            raise Refusal(*known)
        try:
            yield
        except Refusal as refusal:
            self._known[key] = refusal.kind, refusal.message
            raise


def declare(
    gateway: Gateway,
    resource: Resource,
    report: Report,
    wanted: Json,
    found: Json | None,
    fields: Collection[str],
) -> Json:
    """Write the spec if it differs, and return the gateway's copy. `fields` are those that a PUT sets.

    The gateway fills in defaults and hides some headers, so its copy never equals the spec. The status keeps
    a digest of each, and a change on either side shows as a digest that no longer fits.
    """

    def digests(shown: Json) -> Json:
        return {
            "spec": OWNED + fingerprint(wanted),
            "gateway": fingerprint({key: shown.get(key) for key in fields}),
        }

    before = report.status.get("applied")
    if found and digests(found) == before:
        return found
    shown: Json = gateway.call("PUT", resource.path, params={"owner": resource.owner}, json=wanted)
    report.set(applied=digests(shown))
    if before and not found:
        report.events.append(Event("Repaired", "It was missing from the gateway, and is back.", warning=True))
    elif before == report.status["applied"]:
        report.events.append(Event("Repaired", "An edit made in the gateway was undone.", warning=True))
    elif found:
        report.events.append(
            Event("Updated", "The gateway has the new spec.")
            if before
            else Event("Adopted", "It has taken up the one that the gateway holds for it.")
        )
    return shown
