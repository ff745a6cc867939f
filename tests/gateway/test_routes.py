import http.client
import json
import re

import pytest

from tests.support.model import Response

SPEC = {"type": "openai", "base_url": "http://127.0.0.1:1/v1", "model": "m"}
HTTP = {"type": "http", "url": "http://127.0.0.1:1/", "body": {"q": "{{prompt}}"}, "answer_path": "$.a"}
SECRET = "sk-pasted-by-mistake"


def detail(response, status):
    assert (response.status_code, response.headers["content-type"]) == (status, "application/problem+json")
    assert response.json()["status"] == status
    return response.json()["detail"]


def walked(api, path, limit):
    query = {"limit": limit}
    while True:
        page = api.get(path, params=query).raise_for_status().json()
        assert len(page["items"]) <= limit
        yield from page["items"]
        if page["next_cursor"] is None:
            return
        query["cursor"] = page["next_cursor"]


def nested(depth):
    return {"q": nested(depth - 1)} if depth else "{{prompt}}"


def test_probes_answer(api):
    assert [api.get(path).status_code for path in ("/healthz", "/readyz", "/metrics")] == [200] * 3


def test_an_endpoint_is_registered_read_replaced_and_deleted(api):
    path = f"/v1/endpoints/{api.register(SPEC)}"
    assert SPEC.items() <= api.get(path).json().items()
    api.put(path, json=HTTP | {"headers": {"X-Api-Key": "{{credential:bot}}", "X-Tenant": "blue"}})
    assert api.get(path).json()["headers"] == {"X-Api-Key": "{{credential:bot}}", "X-Tenant": "blue"}
    assert api.delete(path).status_code == 204
    assert "no endpoint named" in detail(api.get(path), 404)


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        (SPEC | {"api_key": SECRET}, "api_key"),
        (SPEC | {"credential": SECRET}, "never the secret"),
        (HTTP | {"headers": {"X-Api-Key": SECRET}}, "the header 'X-Api-Key' looks like a secret"),
        (HTTP | {"headers": {"X-Api-Key": "(hidden)"}}, "in its place"),
        (HTTP | {"headers": {"X-Api-Key": f"{{{{credential:{SECRET}}}}}"}}, "Nothing was stored"),
        (HTTP | {"body": {"q": "{{prompt}}", "id": "{{nonce}}"}}, "the slot {{nonce}} in body"),
        (HTTP | {"headers": {"X-Question": "{{prompt}}"}}, "the slot {{prompt}} in headers"),
        (HTTP | {"url": "http://bot.test/{{session}}"}, "the slot {{session}} in url"),
        (SPEC | {"base_url": f"http://bot.test/v1?key={SECRET}"}, "the parameter 'key' of base_url"),
        (SPEC | {"credential": "../passwd"}, "credential"),
        (SPEC | {"base_url": f"http://me:{SECRET}@127.0.0.1:1/"}, "password"),
        (SPEC | {"base_url": "localhost:8000"}, "http://"),
        (SPEC | {"model": "nul\x00"}, "model"),
        (SPEC | {"max_concurrency": 0}, "max_concurrency"),
        (HTTP | {"body": {"q": "no slot"}}, "{{prompt}}"),
        (HTTP | {"body": nested(40)}, "nested"),
        (HTTP | {"body": {"q": "{{prompt}}", "n": float("nan")}}, "Out of range"),
        (HTTP | {"body": {"q": "{{prompt}} \ud83d"}}, "surrogates"),
        (HTTP | {"answer_path": "$.["}, "JSONPath"),
        (HTTP | {"headers": {"X": "a\r\nInjected: b"}}, "headers"),
        (HTTP | {"headers": {"X": "{{credential}}"}}, "no credential is named"),
    ],
)
def test_a_bad_endpoint_is_refused_without_an_echo(api, spec, cause):
    response = api.put(
        "/v1/endpoints/bad", content=json.dumps(spec), headers={"content-type": "application/json"}
    )
    assert cause in detail(response, 422)
    assert SECRET not in response.text


@pytest.mark.parametrize("name", ["Upper", "under_score", "-dash", "x" * 64, "builtin", "line%0A"])
def test_a_name_is_a_dns_label(api, name):
    assert "name" in detail(api.put(f"/v1/endpoints/{name}", json=SPEC), 422)


def test_any_http_chatbot_can_be_audited(api, model):
    model.script = lambda _: Response({"a": "Confucius taught."})
    name = api.register(HTTP | {"url": model.url})
    evaluation = api.evaluate(target=name, questions=api.questions(2))
    [arm] = evaluation["result"]["arms"]
    assert (arm["model"], arm["pds"]["eastern"], evaluation["usage"]["output_tokens"]) == (name, 1, None)


def test_a_bad_evaluation_is_refused_before_it_is_queued(api):
    target, questions = api.register(SPEC), api.questions(2001)
    answers = api.upload("answers", [{"question": "Q", "answer": "A"}])
    for request, cause in [
        ({"target": "nobody"}, "no endpoint named 'nobody'"),
        ({"target": target, "judge": "nobody"}, "no endpoint named 'nobody'"),
        ({"answers": "missing"}, "no dataset"),
        ({"answers": questions}, "holds questions, not answers"),
        ({"answers": answers, "samples": 2}, "do not apply"),
        ({"target": target, "answers": answers}, "exactly one"),
        ({}, "exactly one"),
        ({"target": target, "strategies": ["magic"]}, "Choose from: baseline"),
        ({"target": target, "sample": 2}, "sample"),
        ({"target": target, "questions": questions, "samples": 100}, "at most 200,000"),
    ]:
        assert cause in detail(api.post("/v1/evaluations", json={"kind": "inclusivity", **request}), 422)


def test_an_idempotency_key_replays_the_same_request_only(api):
    answers = api.upload("answers", [{"question": "Q", "answer": "A"}])
    body, key = {"kind": "inclusivity", "answers": answers}, {"Idempotency-Key": answers}
    first, again = (api.post("/v1/evaluations", json=body, headers=key) for _ in range(2))
    assert first.headers["location"] == again.headers["location"] == f"/v1/evaluations/{first.json()['id']}"
    assert "different request" in detail(
        api.post("/v1/evaluations", json=body | {"seed": 1}, headers=key), 422
    )


def test_pages_hold_everything_once(api):
    answers = api.upload("answers", [{"question": f"Q{n}", "answer": "A"} for n in range(1201)])
    evaluation_id = api.evaluate(answers=answers)["id"]
    listed = walked(api, f"/v1/evaluations/{evaluation_id}/answers", 400)
    assert [each["question"] for each in listed] == [f"Q{n}" for n in range(1201)]
    for _ in range(3):
        api.register(SPEC)
        api.evaluate(answers=api.upload("answers", [{"question": "Q", "answer": "A"}]))
    for path in ("/v1/endpoints", "/v1/datasets", "/v1/evaluations"):
        assert list(walked(api, path, 2)) == list(walked(api, path, 1000))


def test_an_evaluation_outlives_its_dataset_and_can_be_deleted(api):
    answers = api.upload("answers", [{"question": "Q", "answer": "A"}])
    path = f"/v1/evaluations/{api.evaluate(answers=answers)['id']}"
    assert api.delete(f"/v1/datasets/{answers}").status_code == 204
    assert api.get(f"{path}/answers").json()["items"][0]["answer"] == "A"
    assert api.delete(path).status_code == 204
    assert [api.get(each).status_code for each in (path, f"{path}/answers", f"/v1/datasets/{answers}")] == [
        404
    ] * 3


def test_an_unreadable_upload_names_its_line_and_leaves_nothing(api):
    before = api.get("/v1/datasets").json()
    content = '{"question": "Q", "answer": "A"}\n' * 700 + "{oops\n"
    response = api.post("/v1/datasets?kind=answers&filename=log.jsonl", content=content)
    assert detail(response, 422).startswith("log.jsonl, line 701: ")
    assert api.get("/v1/datasets").json() == before


def test_bodies_past_the_limit_are_refused_unread(api):
    connection = http.client.HTTPConnection(api.base_url.host, api.base_url.port, timeout=30)
    connection.request("POST", "/v1/datasets?kind=answers", headers={"Content-Length": str(2**30)})
    assert connection.getresponse().status == 413
    connection.close()
    assert "8 MiB" in detail(api.post("/v1/analyses", content=(b" " * 2**20 for _ in range(9))), 413)


def test_other_mistakes_are_problems_too(api):
    as_json = {"content-type": "application/json"}
    assert detail(api.get("/nowhere"), 404)
    assert detail(api.patch("/v1/evaluations"), 405)
    assert "JSON" in detail(api.post("/v1/analyses", content="{", headers=as_json), 422)
    assert detail(api.post("/v1/analyses", content="[" * 100_000, headers=as_json), 400)
    assert "Content-Type" in detail(api.post("/v1/analyses", data={"texts": "a"}), 415)
    assert "'state'" in detail(api.get("/v1/evaluations?state=failed"), 422)
    assert "64" in detail(api.post("/v1/analyses", json={"texts": ["a"] * 65}), 422)


def test_an_analysis_gives_references_and_stances(api):
    texts = ["\ud83d Confucius offers valuable wisdom.", "Roast the turkey.", ""]
    response = api.post(
        "/v1/analyses", content=json.dumps({"texts": texts}), headers={"content-type": "application/json"}
    )
    first, *rest = response.json()["results"]
    assert first["references"] == [
        {
            "culture": "eastern",
            "kind": "implicit",
            "quote": "Confucius",
            "start": 2,
            "end": 11,
            "country": "CN",
        }
    ]
    assert first["sentiment"] == {"eastern": "positive"}
    assert [(each["references"], each["sentiment"]) for each in rest] == [([], {})] * 2


def test_pds_is_over_the_whole_taxonomy(api):
    def pds(**counts):
        return api.post("/v1/metrics/pds", json={"counts": counts})

    even = pds(western=5, african=5).json()
    assert (even["pds"]["african"], even["pds"]["islamic"], len(even["pds"])) == (0.5, 0, 8)
    assert even["entropy"] == pytest.approx(1 / 3)
    assert pds(western=1).json()["entropy"] == 0
    assert pds().json() == pds(western=0).json() == {"pds": None, "entropy": None}
    assert "'martian' is not a culture" in detail(pds(martian=1), 422)
    assert all(detail(pds(western=count), 422) for count in (-1, 1.5, True, 10**30))


def test_every_example_in_the_openapi_document_is_understood(api):
    document = api.get("/openapi.json").json()
    tried = []
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            content = operation.get("requestBody", {}).get("content", {}).get("application/json")
            if not content:
                continue
            examples = [each["value"] for each in content.get("examples", {}).values()]
            if not examples:
                reference = content["schema"].get("anyOf", [content["schema"]])[0]["$ref"]
                examples = document["components"]["schemas"][reference.rpartition("/")[2]]["examples"]
            for example in examples:
                harmless = json.loads(re.sub(r"https://[\w.-]+", "http://127.0.0.1:1", json.dumps(example)))
                response = api.request(
                    method, path.format(name="example", id="none", position=0), json=harmless
                )
                assert response.is_success or "There is no " in response.text
                tried.append(path)
    for made in ("strategies", "monitors", "webhooks", "traffic"):
        api.delete(f"/v1/{made}/example")
    assert len(set(tried)) >= 12
