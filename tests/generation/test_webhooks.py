import base64
import uuid

import pytest
from standardwebhooks.webhooks import Webhook, WebhookVerificationError

from tests.support.cli import on_one_database
from tests.support.model import Response, in_turn, scripted_model
from tests.support.processes import until

OWN_SECRET = "whsec_" + base64.b64encode(b"a secret of 24 bytes....").decode()


class Subscription:
    def __init__(self, api, receiver):
        self.api, self.receiver, self.url = api, receiver, f"/v1/webhooks/hook-{uuid.uuid4().hex[:8]}"

    def put(self, **more):
        return self.api.put(self.url, json={"url": f"{self.receiver.url}/in", **more})

    def settled(self, count=1):
        def listed():
            found = self.api.get(f"{self.url}/deliveries").json()["items"]
            return len(found) == count and all(each["status"] != "pending" for each in found) and found

        return until(listed)


@pytest.fixture
def hook(api):
    with scripted_model() as receiver:
        receiver.script = lambda _: Response()
        made = Subscription(api, receiver)
        yield made
        api.delete(made.url)


def test_a_finished_evaluation_is_announced_with_a_signature_and_none_of_its_text(api, hook):
    secret = hook.put(events=["evaluation.succeeded"]).json()["secret"]
    answers = api.upload("answers", [{"question": "Private?", "answer": "Kant is private.", "model": "مودل"}])
    done = api.evaluate(answers=answers)
    hook.settled()
    [request] = hook.receiver.requests
    message = Webhook(secret).verify(request.raw, request.headers)
    assert (message["type"], message["data"]["id"]) == ("evaluation.succeeded", done["id"])
    assert message["data"]["arms"][0]["entropy"] == done["result"]["arms"][0]["entropy"]
    assert b"rivate" not in request.raw
    with pytest.raises(WebhookVerificationError):
        Webhook(OWN_SECRET).verify(request.raw, request.headers)
    assert secret not in hook.put().text + api.get(hook.url).text + api.get("/v1/webhooks").text


@on_one_database
def test_failures_and_cancellations_are_announced_to_those_who_asked_for_them(api, hook, model):
    hook.put(events=["evaluation.failed", "evaluation.cancelled"])
    request = {"target": api.register(model.spec()), "questions": api.questions(2)}
    api.evaluate(**request)
    api.evaluate(**request, budget={"max_calls": 1})
    model.hold(after=0)
    api.post(f"/v1/evaluations/{api.submit(**request)}/cancel")
    assert [each["payload"]["type"] for each in hook.settled(2)] == [
        "evaluation.cancelled",
        "evaluation.failed",
    ]


@on_one_database
def test_a_message_is_tried_again_under_one_id_and_no_redirect_is_followed(api, hook, model):
    moved = Response(status=307, headers={"Location": model.url})
    hook.receiver.script = in_turn(Response(status=503), moved, Response(status=204))
    hook.put(secret=OWN_SECRET)
    sent = api.post(f"{hook.url}/deliveries").json()
    [delivery] = hook.settled()
    assert (delivery["status"], delivery["attempts"], model.requests) == ("delivered", 3, [])
    for request in hook.receiver.requests:
        assert request.headers["webhook-id"] == sent["id"]
        assert Webhook(OWN_SECRET).verify(request.raw, request.headers)["type"] == "webhook.test"


def test_a_receiver_that_is_gone_fails_the_message_until_it_is_retried_under_both_secrets(api, hook):
    hook.receiver.script = in_turn(Response(status=410), Response())
    first = hook.put().json()["secret"]
    api.post(f"{hook.url}/deliveries")
    [failed] = hook.settled()
    assert (failed["status"], failed["error"]) == ("failed", "The receiver answered HTTP 410.")
    assert api.samples("worldview_webhook_deliveries", status="failed") == [1]
    hook.put(secret=OWN_SECRET)
    api.post(f"{hook.url}/deliveries/{failed['id']}/retry").raise_for_status()
    assert hook.settled()[0]["status"] == "delivered"
    last = hook.receiver.requests[-1]
    assert all(Webhook(each).verify(last.raw, last.headers) for each in (first, OWN_SECRET))


def test_a_weak_secret_is_refused_without_being_quoted(hook):
    refusal = hook.put(secret="hunter2")
    assert refusal.status_code == 422
    assert "hunter2" not in refusal.text
