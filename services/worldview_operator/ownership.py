"""Telling a resource's own endpoint or monitor from one of the same name that is someone else's."""

from worldview_operator.gateway import Gateway
from worldview_operator.resources import Json, Resource
from worldview_operator.status import NotReady, Report

CONFLICT = "Conflict"
# The prefix of a spec's digest in the status. Release 0.1.0 wrote none, and gave the gateway no owner.
OWNED = "owned:"


def owns(resource: Resource, owner: str | None) -> bool:
    """Return whether the gateway's endpoint or monitor, which has this owner, belongs to the resource."""
    return owner == resource.owner or (owner is None and _written_without_owner(resource))


def own(gateway: Gateway, resource: Resource, report: Report) -> Json | None:
    """Return what the gateway has under the resource's name, if anything. Raise if it is someone else's."""
    found: Json | None = gateway.unless_missing("GET", resource.path)
    if found:
        owner = owner_at(gateway, resource.path)
        if not owns(resource, owner):
            report.set(applied=None, runRequest=None)
            raise _conflict(resource, owner)
        if owner is None:
            gateway.call("PUT", f"{resource.path}/owner", json={"owner": resource.owner})
    if _written_without_owner(resource):
        report.set(applied=resource.status["applied"] | {"spec": OWNED + resource.status["applied"]["spec"]})
    return found


def remove(gateway: Gateway, resource: Resource, report: Report) -> Json | None:
    """Delete the resource's own endpoint or monitor from the gateway, and return it as it was."""
    try:
        found = own(gateway, resource, report)
    except NotReady as cause:
        if cause.reason != CONFLICT:
            raise
        return None
    if found:
        gateway.unless_missing("DELETE", resource.path, params={"owner": resource.owner})
    return found


def owner_at(gateway: Gateway, path: str) -> str | None:
    if (found := gateway.unless_missing("GET", f"{path}/owner")) is None:
        # It was deleted a moment ago, or the gateway's upgrade is still under way.
        raise NotReady("GatewayUnavailable", f"The gateway does not say who owns {path}.")
    owner: str | None = found["owner"]
    return owner


def _written_without_owner(resource: Resource) -> bool:
    return not resource.status.get("applied", {}).get("spec", OWNED).startswith(OWNED)


def _conflict(resource: Resource, owner: str | None) -> NotReady:
    maker = f"belongs to {owner}" if owner else "was made by hand"
    return NotReady(
        CONFLICT,
        f"The gateway's {resource.kind.noun} '{resource.name}' {maker}, and is left as it is. Give this "
        f"resource another name, or delete that {resource.kind.noun}, or hand it over: "
        f'PUT {resource.path}/owner with {{"owner": "{resource.owner}"}}.',
    )
