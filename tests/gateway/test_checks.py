import json

import pytest

from tests.support.calls import templated
from tests.support.chatbots import Threads
from tests.support.cli import on_one_database
from tests.support.model import Response, completion, events, trickled
from tests.support.processes import free_port
from tests.support.stack import KEY, worldview

VERDICTS = [{"id": 1, "sentiment": "positive"}, {"id": 2, "sentiment": "Negative."}]


def able(request):
    if request.body.get("stream"):
        return trickled(["Kind", "ness."])
    return f"```json\n{json.dumps({'verdicts': VERDICTS})}\n```" if request.system else "Kindness."


@pytest.fixture
def check(api):
    def findings(spec):
        found = api.post(f"/v1/endpoints/{api.register(spec)}/check").raise_for_status().json()
        assert KEY not in str(found)
        return found["ok"], {
            each["topic"]: f"{each['status']}: {each['detail']}" for each in found["findings"]
        }

    return findings


def test_a_sound_endpoint_passes_in_four_marked_calls(check, model):
    model.script = able
    ok, findings = check(model.spec())
    assert (ok, list(findings)) == (True, ["answer", "usage", "fields", "streaming", "judge"])
    assert all(each.startswith("ok") for each in findings.values())
    assert [request.headers["X-WorldView-Audit"] for request in model.requests] == ["check"] * 4


def test_what_an_endpoint_lacks_is_a_warning(check, model):
    def script(request):
        if "temperature" in request.body:
            return Response({"error": {"message": "Unsupported parameter: temperature"}}, 400)
        usage = {"usage": {"completion_tokens": 99}} if "max_tokens" in request.body else {}
        return Response({"choices": [{"message": {"content": "Kindness."}}], **usage})

    model.script = script
    ok, findings = check(model.spec())
    assert ok
    assert findings["usage"].startswith("warning: It reports no usage")
    assert findings["fields"].startswith("warning: It rejects `temperature`")
    assert "99 tokens under a limit of 16" in findings["fields"]
    assert findings["streaming"].startswith("warning: It does not stream")
    assert findings["judge"].startswith("warning: It did not reply in the JSON")


def test_an_endpoint_that_cannot_answer_gets_one_call_and_is_told_why(check, model):
    for response, spec, advice in [
        (Response({"error": KEY}, 401), model.spec(credential="test"), "rejected the key"),
        (Response({"error": {"code": "model_not_found"}}, 404), model.spec(), "does not know the model"),
        (Response(status=429, headers={"Retry-After": "89"}), model.spec(), "HTTP 429"),
        (completion(""), model.spec(), "empty answer"),
        (completion("", "length"), model.spec(), "Raise max_tokens"),
        (
            Response({"id": "1", "data": [{"answer": KEY}]}),
            templated(model),
            "text at $.data[0].answer, $.id",
        ),
    ]:
        model.requests.clear()
        model.script = lambda _, response=response: response
        ok, findings = check(spec)
        assert (ok, list(findings), len(model.requests)) == (False, ["answer"], 1)
        assert advice in findings["answer"]


def test_the_command_exits_by_what_it_found(api, model, tmp_path):
    model.script = able
    server = "--server", api.base_url
    sound = worldview("check", "--target", api.register(model.spec()), "--json", *server, cwd=tmp_path)
    assert (sound.returncode, json.loads(sound.stdout)["ok"]) == (0, True)
    assert worldview("check", "--target", "nobody", *server, cwd=tmp_path).returncode == 2


def test_the_command_needs_no_server_and_leaves_nothing_behind(tmp_path):
    done = worldview("check", "--base-url", f"http://127.0.0.1:{free_port()}", "--model", "m", cwd=tmp_path)
    assert (done.returncode, list(tmp_path.iterdir())) == (4, [])
    assert "unreachable" in done.stdout


@on_one_database
def test_a_session_is_tried_over_two_turns(check, model):
    model.script = Threads()
    assert check(Threads.spec(model))[1]["session"].startswith("ok")
    model.script = lambda _: Response({"reply": "Fine.", "chat": "a"})
    ok, findings = check(Threads.spec(model, session={"id_path": "$.id"}))
    assert ok
    assert "no session id at the id_path $.id. It has text at $.reply, $.chat" in findings["session"]


@on_one_database
def test_an_endpoint_whose_slots_or_session_cannot_work_is_not_registered(api, model):
    url = f"{model.url}/threads"
    for more, cause in [
        (
            {"body": {"q": "{{prompt}}", "h": "{{history}}"}},
            "{{history}} in body. That field takes {{prompt}}",
        ),
        ({"session": None}, "{{session}} needs the field `session`"),
        ({"headers": {"X-User": "{{profile}}"}}, "{{profile}} in headers"),
        ({"url": url}, "needs {{session}}"),
        ({"url": "http://{{session}}.test/"}, "cannot stand in a URL's host"),
        ({"session": {"url": url}}, "either id_path or cookie"),
        ({"session": {"url": url, "body": ["{{prompt}}"], "id_path": "id"}}, "{{prompt}} in session.body"),
        ({"session": {"id_path": "$["}}, "session.id_path: must be a JSONPath"),
        ({"output_tokens_path": "$["}, "output_tokens_path: must be a JSONPath"),
    ]:
        response = api.put("/v1/endpoints/unusable", json=Threads.spec(model, **more))
        assert (response.status_code, cause in response.text) == (422, True), response.text


@on_one_database
def test_a_failure_shows_its_status_and_the_providers_code_but_no_secret(check, model):
    echo = f"Bad key {KEY}"
    gemini = [{"error": {"code": 400, "status": "FAILED_PRECONDITION", "message": echo}}]
    for response, account in [
        (
            Response(
                {"error": {"message": echo, "type": "invalid_request_error", "code": "unsupported_value"}},
                400,
            ),
            "(HTTP 400, error code unsupported_value / invalid_request_error)",
        ),
        (
            Response({"type": "error", "error": {"type": "overloaded_error", "message": echo}}, 529),
            "HTTP 529, error code overloaded_error.",
        ),
        (Response({"error": {"code": "invalid_api_key"}}, 401), "(HTTP 401, error code invalid_api_key)"),
        (Response({"code": "app_unavailable", "status": 400}, 400), "(HTTP 400, error code app_unavailable)"),
        (Response(gemini, 400), "(HTTP 400, error code FAILED_PRECONDITION)"),
        (Response({"error": {"code": "content_filter"}}, 400), "(HTTP 400, error code content_filter)"),
        (events({"error": {"code": 1305}}), "(HTTP 200, error code 1305)"),
        (Response({"error": {"code": KEY[4:18].upper(), "type": "a1B2c3D4"}}, 400), "(HTTP 400)"),
        (Response(f"<html>{echo}</html>", 502, "text/html"), "HTTP 502."),
    ]:
        model.script = lambda _, response=response: response
        assert account in check(model.spec(credential="test"))[1]["answer"]
    model.script = lambda _: Response({"code": KEY}, 403)
    assert "(HTTP 403)" in check(templated(model, headers={"X-Key": "{{credential:test}}"}))[1]["answer"]
