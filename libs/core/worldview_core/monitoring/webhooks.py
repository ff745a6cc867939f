"""A team's webhooks, and the delivery of each message to them."""

import base64
import binascii
from datetime import datetime
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from worldview_core.chatbots.endpoints import Url

Event = Literal["evaluation.succeeded", "evaluation.failed", "evaluation.cancelled", "monitor.state_changed"]
DeliveryStatus = Literal["pending", "delivered", "failed"]
SECRET_PREFIX = "whsec_"


def _checked_secret(secret: str) -> str:
    try:
        key = base64.b64decode(secret.removeprefix(SECRET_PREFIX), validate=True)
    except (binascii.Error, ValueError):
        key = b""
    if not 24 <= len(key) <= 64:
        raise ValueError(f"must be {SECRET_PREFIX} and then 24 to 64 random bytes in base64")
    return secret


class _Subscription(BaseModel):
    url: Url
    events: list[Event] = Field(list(get_args(Event)), min_length=1, max_length=20)


class WebhookSpec(_Subscription):
    model_config = ConfigDict(extra="forbid")

    secret: Annotated[str, AfterValidator(_checked_secret)] | None = Field(
        None, repr=False, description="Left out, it stays as it is, or is made for a new webhook."
    )


class Webhook(_Subscription):
    name: str
    secret: str | None = Field(None, repr=False, description="Shown once: in the reply that made it.")


class Delivery(BaseModel):
    id: str = Field(description="The `webhook-id` header, the same on every attempt.")
    status: DeliveryStatus
    attempts: int
    error: str | None = Field(description="Of the last attempt.")
    next_attempt_at: datetime | None
    created_at: datetime
    payload: dict[str, Any]
