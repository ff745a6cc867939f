"""What a server means by an error. The signs that it is known by are in providers.toml."""

import json
import math
from contextlib import suppress
from email.utils import parsedate_to_datetime

from worldview_core.chatbots.calls import Call, Reply
from worldview_generation.faults import CHECK_THE_SERVER, SLOW_DOWN, Fault, Remedy, Symptom
from worldview_generation.providers import SIGNS
from worldview_generation.replies.events import Event
from worldview_generation.replies.responses import Response

_ERROR_CHARACTERS = 32_768
# A proxy in front of a silent server gives up before we do.
_TIMED_OUT = {408, 504, 524}


class KeyFault(Fault):
    """The server's rejection of our key or token, which a newer one may mend."""


def reply_from_error(status: int, body: str, call: Call, credential: str | None) -> Reply | None:
    """Return an empty reply if a filter or the token limit caused the error. Raise for other known causes.

    The status may be 200, since a server that has begun its reply can only put an error in the body.
    """
    body = without_prompt(call, body[:_ERROR_CHARACTERS])
    too_long = status == 413 or (status != 429 and SIGNS.too_long.search(body))
    if status in {200, 400, 403, 422, 451} and SIGNS.filtered.search(body) and not too_long:
        return Reply(status="refused")
    # This is checked before the key, since LiteLLM may answer a spent budget with 401.
    if status == 402 or SIGNS.no_quota.search(body):
        raise _quota_fault(status)
    # Gemini, for one, answers a wrong key with 400.
    if status == 401 or (status in {200, 400, 403} and SIGNS.wrong_key.search(body)):
        if credential:
            raise KeyFault(
                f"rejected the key in the credential '{credential}' (HTTP {status}). Put the right key in "
                "that credential, or name another",
                Remedy.HALT,
            )
        raise KeyFault(
            f"wants a key, and no credential is named for it (HTTP {status}). Where WorldView runs, set "
            "WORLDVIEW_CREDENTIAL_MY_KEY to the key. Then name the credential my-key (--credential my-key)",
            Remedy.HALT,
        )
    if too_long:
        raise Fault(f"found the prompt too long for its context (HTTP {status})", Remedy.GIVE_UP)
    if status in {200, 400, 422} and SIGNS.limit_reached.search(body):
        return Reply(status="answered", truncated=True)
    return None


def fault_from_event(event: Event) -> Fault:
    """Return the fault for an error inside a 200 reply, which may name the status that it stands for."""
    parts = [part for part in (event.fields, event.fields.get("error")) if isinstance(part, dict)]
    codes = {
        str(code)
        for part in parts
        for key in ("code", "status")
        if isinstance(code := part.get(key), int | str)
    }
    if "402" in codes:
        return _quota_fault(200)
    if "429" in codes or SIGNS.rate_limited.search(event.error_text):
        return Fault(
            f"kept limiting our rate (429 within a reply). {SLOW_DOWN}",
            Remedy.WAIT,
            symptom=Symptom.RATE_LIMIT,
        )
    return Fault(f"reported an error in place of a whole reply. {CHECK_THE_SERVER}", Remedy.RETRY)


def fault_from_status(response: Response, now: float) -> Fault:
    status = response.status
    if status == 429:
        return Fault(
            f"kept limiting our rate (HTTP 429). {SLOW_DOWN}",
            Remedy.WAIT,
            retry_after(response, now),
            Symptom.RATE_LIMIT,
        )
    if status >= 500 or status in {408, 409}:
        symptom = Symptom.SILENCE if status in _TIMED_OUT else None
        return Fault(
            f"answered HTTP {status}. {CHECK_THE_SERVER}", Remedy.RETRY, retry_after(response, now), symptom
        )
    if status < 400:
        return Fault(f"redirects (HTTP {status}), which is not followed. Give the final URL", Remedy.HALT)
    if status == 407:
        return Fault("is behind a proxy that wants a user and password in its URL (HTTP 407)", Remedy.HALT)
    if SIGNS.no_model.search(response.error_text):
        problem = (
            f"does not know the model (HTTP {status}). Check the model's name (on Azure, the deployment's)"
        )
    elif status in {404, 405}:
        problem = (
            f"answered HTTP {status}. Check the URL's path and any model's name. "
            "The base URL of a model's API often ends in /v1"
        )
    elif status == 403:
        problem = "denied access (HTTP 403). Check its key and that key's permissions"
    else:
        problem = f"rejected the request (HTTP {status}). Check the model's name and settings"
    suspect = status == 403 or SIGNS.perhaps_quota.search(response.error_text)
    return Fault(problem, Remedy.GIVE_UP, symptom=Symptom.REJECTION if suspect else None)


def without_prompt(call: Call, error: str) -> str:
    """Remove the prompt from an error that quotes it, so that its words are not taken for the error's."""
    for message in call.messages:
        # A prompt that is one bare word would take a field's name with it.
        if " " in message.content:
            error = error.replace(message.content, "").replace(json.dumps(message.content)[1:-1], "")
    return error


def retry_after(response: Response, now: float) -> float | None:
    """Return the seconds that the server asks us to wait, if any. Retry-After is a number or a date."""
    header = response.headers.get("Retry-After", "")
    in_body = SIGNS.retry_after.search(response.error_text)
    for number, unit in (
        (response.headers.get("retry-after-ms", ""), 0.001),
        (header, 1),
        (in_body[in_body.lastindex or 0] if in_body else "", 1),
    ):
        with suppress(ValueError):
            if math.isfinite(seconds := float(number) * unit):
                return max(0.0, seconds)
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(header).timestamp() - now)
    return None


def _quota_fault(status: int) -> Fault:
    return Fault(f"says that the account's quota or credit is spent (HTTP {status}). Add to it", Remedy.HALT)
