"""Reconciling a BiasMonitor with the gateway's monitor of the same name."""

from worldview_core.monitoring.monitors import Monitor
from worldview_operator import findings, ownership
from worldview_operator.declarations import Refusals, declare
from worldview_operator.dependencies import Dependencies
from worldview_operator.gateway import Gateway, Refusal
from worldview_operator.questions import Questions
from worldview_operator.resources import RUN_NOW, Json, Resource, for_the_api
from worldview_operator.status import Event, Hold, NotReady, Report

_FIELDS = ("schedule", "timezone", "evaluation", "policy")


class Monitors:
    def __init__(
        self, gateway: Gateway, refusals: Refusals, questions: Questions, dependencies: Dependencies
    ) -> None:
        self._gateway = gateway
        self._refusals = refusals
        self._questions = questions
        self._dependencies = dependencies

    def apply(self, resource: Resource, report: Report) -> None:
        found = self._own(resource, report)
        try:
            # Suspending comes first, so that it stops the spending even when the rest of the spec is refused.
            if found and resource.spec["suspend"]:
                found = self._paused(resource, report, found, True)
            found = self._declared(resource, report, found)
            found = self._paused(resource, report, found, resource.spec["suspend"])
            found = self._pinned(resource, report, found)
            found = self._started(resource, report, found)
        except Hold as hold:
            found = found and self._paused(resource, report, found, True)
            raise NotReady(hold.reason, f"{hold.message} No run starts until then.") from None
        finally:
            # A monitor whose new spec is refused goes on under the old one, and its verdicts still count.
            findings.show(report, Monitor.model_validate(found, extra="ignore") if found else None)

    def remove(self, resource: Resource, report: Report) -> None:
        if not self._questions.prune(resource, _dataset(ownership.remove(self._gateway, resource, report))):
            raise NotReady("QuestionsInUse", "It will go once no evaluation is reading its questions.")

    def _own(self, resource: Resource, report: Report) -> Json | None:
        try:
            found = ownership.own(self._gateway, resource, report)
        except NotReady as cause:
            if cause.reason == ownership.CONFLICT:
                findings.show(report, None)
            raise
        if found and (kind := found["evaluation"]["kind"]) != resource.spec["evaluation"]["kind"]:
            # Until its next run, its last score would be shown as a score of the other kind.
            raise NotReady(
                "Refused", f"The gateway has a monitor of this name of the kind {kind}. Delete it."
            )
        return found

    def _declared(self, resource: Resource, report: Report, found: Json | None) -> Json:
        spec = resource.spec
        endpoints = self._dependencies.endpoints(spec["evaluation"])
        self._dependencies.check_strategies(spec["evaluation"])
        evaluation = for_the_api(
            {key: each for key, each in spec["evaluation"].items() if key != "questions"}
        )
        dataset = self._questions.dataset(resource, _dataset(found))
        wanted = {
            "schedule": spec["schedule"],
            "timezone": spec["timeZone"],
            "evaluation": evaluation | ({_field(evaluation): dataset} if dataset else {}),
            "policy": for_the_api(spec.get("policy", {})),
        }
        # An edit of an endpoint, such as giving it prices, can make the same spec acceptable.
        with self._refusals.remembered(resource.path, wanted, endpoints):
            shown = declare(self._gateway, resource, report, wanted, found, _FIELDS)
        if shown is not found:
            self._questions.prune(resource, _dataset(found), keep=dataset)
        return shown

    def _paused(self, resource: Resource, report: Report, found: Json, paused: bool) -> Json:
        if found["paused"] == paused:
            return found
        if paused:
            action, event = "pause", Event("Suspended", "The schedule starts no runs.")
        else:
            action, event = "resume", Event("Resumed", "The schedule starts runs again.")
        return self._act(resource, report, event, "POST", action)

    def _pinned(self, resource: Resource, report: Report, found: Json) -> Json:
        pinned = resource.spec.get("baseline")
        if not pinned or set(pinned) == set(found["baseline"]):
            return found
        event = Event("BaselinePinned", f"Runs are compared with {', '.join(pinned)}.")
        try:
            # An evaluation that was refused as unfinished may be the run that has ended since.
            with self._refusals.remembered(resource.path, pinned, found["evaluation"], found["running"]):
                return self._act(resource, report, event, "PUT", "baseline", {"evaluations": pinned})
        except Refusal as refusal:
            raise NotReady("BaselineRefused", refusal.message) from None

    def _started(self, resource: Resource, report: Report, found: Json) -> Json:
        """Start a run if one is owed. The gateway's history decides that, so no crash starts one twice."""
        if found["running"]:
            return found
        last = found["last_run"]["id"] if found["last_run"] else ""
        asked = resource.metadata.get("annotations", {}).get(RUN_NOW)
        request = resource.status.get("runRequest", {})
        if asked is not None and asked != request.get("value"):
            # Only noted for now. Storing the status brings another pass, which starts the run.
            report.set(runRequest={"value": asked, "after": last})
            return found
        if request.get("after", last) != last:
            # It has been served. A restored backup, whose last run is the one before, must not revive it.
            report.set(runRequest={"value": request["value"]})
        if request.get("after") == last:
            event = Event("RunStarted", f"{RUN_NOW} asked for a run.")
        elif not last and not found["paused"]:
            event = Event("RunStarted", "This is its first run.")
        else:
            return found
        with self._refusals.remembered(resource.path, found["evaluation"], request):
            return self._act(resource, report, event, "POST", "runs")

    def _act(
        self,
        resource: Resource,
        report: Report,
        event: Event,
        method: str,
        action: str,
        body: Json | None = None,
    ) -> Json:
        """Send an action to the gateway, note its Event, and return the monitor as it then is."""
        self._gateway.call(method, f"{resource.path}/{action}", json=body)
        report.events.append(event)
        shown: Json = self._gateway.call("GET", resource.path)
        return shown


def _dataset(monitor: Json | None) -> str | None:
    return monitor["evaluation"].get(_field(monitor["evaluation"])) if monitor else None


def _field(evaluation: Json) -> str:
    """Return the API's name for a resource's `questions`."""
    return "requests" if evaluation["kind"] == "treatment" else "questions"
