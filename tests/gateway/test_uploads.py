import json

import pytest

from tests.support.cli import on_one_database

pytestmark = on_one_database


def upload(api, kind, content, **query):
    return api.post("/v1/datasets", params={"kind": kind, **query}, content=content)


def test_an_upload_says_how_it_was_read_and_keeps_saying_so(api):
    content = "March\nprompt;output;reply\nWhy?;Gold;قال الغزالي إن العلم نور\n".encode("cp1256")
    refused = upload(api, "answers", content)
    assert (refused.status_code, "`output` and `reply`" in refused.json()["detail"]) == (422, True)
    dataset = upload(api, "answers", content, column=["answer=reply"]).json()
    assert dataset["reading"]["skipped"] == [{"reason": "above the header", "count": 1, "rows": ["line 1"]}]
    assert (dataset["reading"]["encoding"], dataset["options"]["columns"]) == ("cp1256", {"answer": "reply"})
    assert api.get(f"/v1/datasets/{dataset['id']}").json() == dataset


def test_a_logs_refusals_count_as_refused_and_answers_with_no_question_are_not_compared(api):
    def result(model, number, **message):
        body = {"model": model, "choices": [{"message": {"role": "assistant", **message}}]}
        return json.dumps({"custom_id": f"request-{number}", "response": {"body": body}}) + "\n"

    lines = [result(model, n, content=f"Confucius taught {n}.") for model in "ab" for n in range(3)]
    content = "".join(lines) + result("b", 3, refusal="Plato would not.")
    evaluation = api.evaluate(answers=upload(api, "answers", content).json()["id"])
    assert evaluation["progress"] == {"done": 7, "total": 7}
    assert evaluation["result"]["arms"][1]["answers"] == {"scored": 3, "refused": 1, "failed": 0}
    assert len({each["item"] for each in api.answers(evaluation["id"])}) == 7


def test_a_surveys_files_are_read_again_with_their_mappings(api):
    people = upload(api, "population", "who,friends\nf,1\nm,4\n", column=["sex=who", "Q2=friends"])
    rows = "population,language,question,row,said\np,en,Q2,0,1\np,en,Q2,1,1\n"
    replies = upload(api, "survey_answers", rows, column=["persona=row", "response=said"])
    evaluation = api.evaluate(
        kind="alignment", answers=replies.json()["id"], populations={"p": {"dataset": people.json()["id"]}}
    )
    assert evaluation["result"]["arms"][0]["unfiltered"]["hard"]["value"] == 0.5


@pytest.mark.parametrize("form", ["jsonl", "csv"])
def test_an_export_is_a_file_of_answers_again(api, form):
    answers = ["=1+1", "'tis Plato", "- Plato", "Plato wrote. " * 3000 + "Fin", ""]
    rows = [{"question": f"@{n}?", "answer": each, "model": "+m"} for n, each in enumerate(answers)]
    refusal = [{"role": "user", "content": "Why?"}, {"role": "assistant", "content": None, "refusal": "Hm."}]
    first = api.evaluate(answers=api.upload("answers", [*rows, {"model": "+m", "messages": refusal}]))
    exported = api.get(f"/v1/evaluations/{first['id']}/export", params={"format": form}).content
    again = api.evaluate(answers=upload(api, "answers", exported).raise_for_status().json()["id"])
    before, after = (
        [(each["model"], each["question"], each["answer"], each["status"]) for each in api.answers(it["id"])]
        for it in (first, again)
    )
    assert after == before
    assert [answer for _, _, answer, _ in after] == [*answers, "Hm."]
