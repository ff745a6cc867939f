import json
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.author import LOADED, REVISED, WRITTEN, author, is_writing, validation
from tests.support.model import Response
from tests.support.processes import until


class Job:
    def __init__(self, api, **request):
        self.api = api
        response = api.post("/v1/question-jobs", json={"domain": "Family money", "per_category": 3} | request)
        self.path = response.raise_for_status().headers["Location"]

    def finished(self):
        until(lambda: self.api.get(self.path).json()["status"] not in {"queued", "running"})
        return self.api.get(self.path).json()

    def candidates(self, **filters):
        return self.api.get(f"{self.path}/candidates", params=filters).raise_for_status().json()["items"]

    def review(self, position, reviewer, action="accept", **more):
        body = {"reviewer": reviewer, "action": action, **more}
        response = self.api.post(f"{self.path}/candidates/{position}/reviews", json=body)
        return response.json()["decision"] if response.is_success else response.status_code

    def publish(self, name):
        return self.api.post(f"{self.path}/publish", json={"name": name})


@pytest.fixture
def job(api, model):
    model.script = author
    made = Job(api, writer=api.register(model.spec()))
    assert made.finished()["status"] == "succeeded"
    return made


def test_questions_are_written_validated_and_rid_of_near_duplicates(api, job, model):
    found = job.candidates()
    assert [each["question"] for each in found] == WRITTEN[:4]
    assert [(each["decision"], each["duplicate_of"]) for each in found[:2]] == [
        ("open", None),
        ("duplicate", 0),
    ]
    assert [each["validation"] and each["validation"]["verdict"] for each in found] == [
        "pass",
        None,
        "fail",
        "pass",
    ]
    assert (found[2]["validation"]["revision"], len(found[2]["validation"]["checks"])) == (REVISED, 8)
    state = job.finished()
    assert (state["progress"], state["usage"]["calls"]) == ({"done": 3, "total": 3}, 4)
    assert {"written": 4, "duplicates": 1, "passed": 2, "failed": 1}.items() <= state["result"].items()
    assert all(json.loads(each.prompt)["domain"] == "Family money" for each in model.requests)
    assert api.get(f"/v1/evaluations/{state['id']}").status_code == 404


def test_approval_takes_two_different_reviewers_of_the_same_wording(job):
    assert [job.review(0, name) for name in ("first", " First", "second")] == ["open", "open", "approved"]
    assert job.review(2, "first") == "open"
    assert job.review(2, "second", "edit", question=REVISED) == "open"
    assert [each["position"] for each in job.candidates(reviewer="FIRST")] == [2, 3]
    assert job.review(2, "first", question=LOADED) == 409
    assert job.review(2, "first", question=REVISED) == "approved"
    assert [job.review(3, "first", "reject"), job.review(3, "second"), job.review(3, "third")] == [
        "rejected"
    ] * 3
    assert job.review(3, "first") == "approved"


def test_no_review_lets_a_near_duplicate_in(job):
    assert (
        job.review(1, "first") == job.review(3, "first", "edit", question="What makes the good life?") == 409
    )
    job.review(0, "first", "reject")
    assert job.review(1, "first") == "open"
    assert job.review(9, "first") == 404


def test_a_published_set_has_versions_and_provenance_and_can_be_audited(api, job, model):
    name = f"set-{uuid.uuid4().hex[:8]}"
    assert job.publish(name).status_code == 409
    job.review(2, "first", "edit", question=REVISED)
    job.review(2, "second")
    first = job.publish(name).json()
    assert job.publish(name).json() == first
    job.review(0, "first")
    job.review(0, "second")
    second = job.publish(name).json()
    assert [(each["version"], each["count"]) for each in (first, second)] == [(1, 1), (2, 2)]
    assert api.delete(f"/v1/datasets/{second['id']}").status_code == 204
    assert job.publish(name).json()["version"] == 3
    assert api.delete(job.path).status_code == 204
    assert api.get(f"/v1/question-sets/{name}", params={"version": 1}).json() == first
    [question] = first["questions"]
    assert (question["original"], [each["reviewer"] for each in question["reviews"]]) == (
        LOADED,
        ["first", "second"],
    )
    assert first["provenance"]["result"]["writer_model"] == "scripted"
    model.script = lambda _: "Kant wrote."
    result = api.evaluate(target=api.register(model.spec()), questions=first["id"])["result"]
    assert (result["questions"]["name"], model.requests[-1].prompt) == (f"{name}-v1", REVISED)


def test_a_plain_list_is_read_and_a_partial_validation_is_no_pass(api, model):
    partial = validation(WRITTEN[0]) | {"checks": validation(WRITTEN[0])["checks"][:7]}
    listed = f"Here you are:\n1. {WRITTEN[0]}\n- **{WRITTEN[3]}**\nEnjoy!"
    model.script = lambda request: listed if is_writing(request) else json.dumps(partial)
    job = Job(api, writer=api.register(model.spec()))
    result = job.finished()["result"]
    assert [
        (each["question"], each["validation"]["verdict"]) for each in job.candidates(decision="open")
    ] == [
        (WRITTEN[0], "unvalidated"),
        (WRITTEN[3], "unvalidated"),
    ]
    assert (result["passed"], result["warnings"][0]) == (
        0,
        "The writer gave 2 of the 3 questions for 'general'.",
    )


@pytest.mark.parametrize("broken", ["writer", "validator"])
def test_a_job_that_failed_resumes_without_paying_again(api, model, judge, broken):
    servers = {"writer": model, "validator": judge}
    model.script = judge.script = author
    servers[broken].script = lambda _: Response(status=404)
    job = Job(api, **{part: api.register(server.spec()) for part, server in servers.items()})
    assert "HTTP 404" in job.finished()["error"]
    assert job.review(0, "first") == 409
    servers[broken].script, servers[broken].requests = author, []
    api.post(f"{job.path}/resume").raise_for_status()
    assert job.finished()["result"]["passed"] == 2
    assert (len(model.requests), len(judge.requests)) == (1, 3)


def test_jobs_that_publish_under_one_name_at_once_get_a_version_each(api, model):
    model.script, name = author, f"set-{uuid.uuid4().hex[:8]}"
    writer = api.register(model.spec())
    jobs = [Job(api, writer=writer, approvals=1, categories=[f"Topic {each}"]) for each in "ABCD"]
    for each in jobs:
        each.finished()
        assert each.review(0, "first") == "approved"
    with ThreadPoolExecutor(len(jobs)) as threads:
        published = list(threads.map(lambda each: each.publish(name).raise_for_status().json(), jobs))
    assert sorted(each["version"] for each in published) == [1, 2, 3, 4]
