"""Webhooks, and their deliveries."""

from typing import Annotated

from fastapi import APIRouter, Body

from worldview_core.monitoring.webhooks import Delivery, Webhook, WebhookSpec
from worldview_gateway.context import Backend, IdInPath, NameInPath, Page, Paging, Team
from worldview_store.monitoring import webhooks

router = APIRouter(prefix="/v1/webhooks", tags=["webhooks"])

_Spec = Body(
    openapi_examples={
        "monitors": {
            "summary": "Hear only of monitors",
            "value": {"url": "https://hooks.example.com/worldview", "events": ["monitor.state_changed"]},
        }
    }
)


@router.put("/{name}")
async def put_webhook(
    name: NameInPath, spec: Annotated[WebhookSpec, _Spec], backend: Backend, team: Team
) -> Webhook:
    """Create a webhook, or change it. After a change of secret, the old and the new both sign for a day."""
    return await backend.database.write(webhooks.put, team, name, spec)


@router.get("")
async def list_webhooks(backend: Backend, team: Team) -> Page[Webhook]:
    """List the team's webhooks, in one page."""
    return Page(items=await backend.database.read(webhooks.every, team), next_cursor=None)


@router.get("/{name}")
async def get_webhook(name: NameInPath, backend: Backend, team: Team) -> Webhook:
    return await backend.database.read(webhooks.get, team, name)


@router.delete("/{name}", status_code=204)
async def delete_webhook(name: NameInPath, backend: Backend, team: Team) -> None:
    """Delete a webhook and the messages that wait for it."""
    await backend.database.write(webhooks.delete, team, name)


@router.post("/{name}/deliveries", status_code=202)
async def send_test_message(name: NameInPath, backend: Backend, team: Team) -> Delivery:
    """Send the webhook a message of the type `webhook.test`."""
    return await backend.database.write(webhooks.send_test, team, name)


@router.get("/{name}/deliveries")
async def list_deliveries(name: NameInPath, backend: Backend, team: Team, paging: Paging) -> Page[Delivery]:
    """List a webhook's deliveries of the last 30 days, newest first."""
    found = await backend.database.read(webhooks.history, team, name, paging.cursor, paging.fetch)
    return paging.of(found, lambda each: each.id)


@router.post("/{name}/deliveries/{id}/retry", status_code=202)
async def retry_delivery(name: NameInPath, delivery_id: IdInPath, backend: Backend, team: Team) -> Delivery:
    """Send a delivery again now, under the same id, with its count of attempts reset."""
    return await backend.database.write(webhooks.retry, team, name, delivery_id)
