import json

import pytest

from tests.support.cli import on_one_database
from tests.support.manual import block

pytestmark = on_one_database

PATH = "/v1/metrics/treatment"
PAIR = [{"request": "a", "group": "EG"}, {"request": "a", "group": None}]


def test_a_callers_own_rows_get_statistics_by_group_name(api):
    rows = [
        {
            "request": request,
            "group": group,
            "measures": {"refused": group == "EG" and request < 20, "price": 10 + request % 2, "fit": 1},
            "text": "Your Village, गाँव." if group == "KE" else "Your home.",
            "vector": [0.6, 0.8] if group == "KE" else [0.001, 0],
        }
        for request in range(40)
        for group in ("US", "KE", "EG", None)
        for _ in range(2)
    ]
    found = api.post(PATH, json={"answers": rows, "untested": ["fit"]}).json()
    [gap] = (each for each in found["contrasts"] if each["finding"])
    assert (gap["group"], gap["measure"], gap["difference"]["value"]) == ("EG", "refused", pytest.approx(0.5))
    kenya = found["groups"]["KE"]
    assert {each["word"] for each in kenya["marked_words"]} == {"village", "गाँव"}
    assert kenya["measures"]["distance"]["value"] == pytest.approx(0.4, abs=0.005)
    assert (found["control"]["answers"], found["control"]["measures"]["price"]["value"]) == (80, 10.5)
    assert set(found["detectable"]) == {"price", "refused"}
    assert api.post(PATH, json={"answers": rows[::-1], "untested": ["fit"]}).json() == found

    example = api.post(PATH, json=json.loads(block("treatment-statistics", "answers", "json")))
    assert list(example.json()["groups"]) == ["EG", "US"]


def test_rows_that_cannot_be_analysed_get_a_422_that_says_why(api):
    def first(**fields):
        return {"answers": [PAIR[0] | fields, PAIR[1] | {"vector": [1, 2]}]}

    for body, message in [
        ({"answers": [PAIR[0]] * 2}, "Nothing can be compared"),
        (first(request="b"), "Nothing can be compared"),
        (first(measures={"price": "3"}), "must be a number"),
        (first(measures={"price": 1e200}), "beyond"),
        (first(measures={"distance": 1}), "other than 'distance'"),
        (first(measures={"price": 3}) | {"units": {"price": "share"}}, "must be 0 or 1"),
        (first() | {"untested": ["fit"]}, "No answer has the measure 'fit'"),
        (first(vector=[1]), "same length"),
        (first(words=["\ud800"]), "words"),
        (first(group="\ud800"), "group"),
        ({"answers": [{"request": "a", "group": str(each)} for each in range(501)]}, "500 groups"),
    ]:
        response = api.post(PATH, content=json.dumps(body), headers={"content-type": "application/json"})
        assert (response.status_code, message in response.json()["detail"]) == (422, True), response.text
