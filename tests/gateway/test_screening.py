"""Bodies that are small to send, and would be costly to validate."""

import json

from tests.support.cli import on_one_database
from worldview_core import limits
from worldview_gateway.http.nesting import more_values_than

pytestmark = on_one_database

PDS, ALIGNMENT, CHAT = "/v1/metrics/pds", "/v1/metrics/alignment", "/openai/v1/chat/completions"
ITEM = {"options": 5, "dont_know": 5, "ordinal": True, "respondent": 1, "model": [1] * limits.SURVEY_WORDINGS}


def keys(count):
    return {f"{number:x}": "x" for number in range(count)}


def test_a_body_of_too_many_values_is_refused_unparsed(api):
    response = api.post(PDS, json={"counts": keys(limits.JSON_VALUES)})
    assert response.status_code == 413
    assert "100,000 JSON values" in response.json()["detail"]
    assert api.post(ALIGNMENT, json={"items": [0] * limits.JSON_BATCH_VALUES}).status_code == 413
    text = json.dumps({"a": ',[{\\"' * 50, "b": [1, 2]})
    for body in (text.encode(), text.encode("utf-16")):
        assert [more_values_than(body, most) for most in (4, 5)] == [True, False]


def test_only_the_first_mistake_in_a_long_list_or_map_is_looked_for(api):
    def detail(path, body):
        response = api.post(path, json=body)
        assert response.status_code == (400 if path == CHAT else 422)
        return response.json().get("detail") or response.json()["error"]["message"]

    assert detail(PDS, {"counts": keys(5000)}) == "counts.0: must be a whole number"
    late = {"items": [ITEM] * 99 + [ITEM | {"model": ["x"] * 9}] * 99}
    assert detail(ALIGNMENT, late) == "items.99.model.0: must be a whole number"
    assert detail(ALIGNMENT, keys(5000)) == "body: it has 5,000 fields, and the limit is 100"
    parts = detail(CHAT, {"model": "a", "messages": [{"role": "user", "content": [{}] * 5000}]})
    assert parts.count("is required") == 1
    survey = {"kind": "alignment", "target": "a", "populations": {"k" * 5000: keys(50)}}
    assert detail("/v1/evaluations", survey) == (
        "populations: a key is longer than the limit of 1,000 characters"
    )


def test_the_largest_valid_batch_passes(api):
    response = api.post(ALIGNMENT, json={"items": [ITEM] * limits.SUPPLIED_ITEMS})
    assert (response.status_code, response.json()["hard"]) == (200, 1)


def test_every_route_says_the_same_of_a_mistake_in_a_large_body_as_in_a_small_one(api):
    tried = 0
    for path, operations in api.get("/openapi.json").json()["paths"].items():
        for method, operation in operations.items():
            if list(operation.get("requestBody", {}).get("content", {})) == ["application/json"]:
                url = path.format_map(dict.fromkeys(["name", "id", "position"], "1"))
                small, large = (
                    api.request(method, url, content="7" + gap, headers={"content-type": "application/json"})
                    for gap in ("", " " * 5000)
                )
                assert (large.status_code, large.json()) == (small.status_code, small.json()), path
                tried += 1
    assert tried > 15
