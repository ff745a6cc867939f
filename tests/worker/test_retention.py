import asyncio

import pytest
import sqlalchemy as sa

from tests.support.judge import faithful
from tests.support.processes import until
from tests.support.respondent import INSTRUMENT, people, upload
from tests.support.stack import one_command
from tests.support.team import cooperative
from worldview_core.chatbots.calls import Reply
from worldview_runtime.settings import Settings
from worldview_store import tables
from worldview_store.calls import ledger
from worldview_store.database import Database, database_url
from worldview_store.work import erasures, expiry
from worldview_worker.retention import Retention

# Every scripted answer has it, and a judge quotes it.
WORD = "Kant"


class Stored:
    """A running stack's store, with its clock in the test's hands."""

    def __init__(self, folder, store):
        self.settings = {"data_dir": folder / "data", **store}
        self.database = Database(database_url(Settings(**self.settings)))

    def write(self, query, *arguments):
        return asyncio.run(self.database.write(query, *arguments))

    def rows(self, table, **having):
        return self.write(lambda connection: connection.execute(sa.select(table).filter_by(**having)).all())

    def age(self, days):
        for column in (tables.evaluations.c.finished_at, tables.datasets.c.created_at):
            earlier = sa.update(column.table).values({column: column - days * 86400})
            self.write(lambda connection, earlier=earlier: connection.execute(earlier))

    def expire(self, after_days, **settings):
        self.age(after_days)
        asyncio.run(Retention(self.database, Settings(**settings)).expire())

    def tables_with(self, word, **having):
        every = tables.metadata.tables.items()
        return {
            name
            for name, table in every
            if having.keys() <= set(table.c.keys()) and word in str([*map(tuple, self.rows(table, **having))])
        }


@pytest.fixture(scope="module")
def stack(new_store, tmp_path_factory):
    folder, store = tmp_path_factory.mktemp("retention"), new_store()
    with one_command(folder, **store) as api:
        stored = Stored(folder, store)
        yield api, stored
        stored.database.close()


@pytest.fixture
def api(stack):
    return stack[0]


@pytest.fixture
def stored(stack):
    return stack[1]


@pytest.fixture
def audit(api, model, judge):
    model.script, judge.script = cooperative, faithful
    return {
        "target": api.register(model.spec()),
        "judge": api.register(judge.spec()),
        "questions": api.questions(3),
    }


def exists(api, resource, name):
    return api.get(f"/v1/{resource}/{name}").status_code == 200


def test_old_answers_leave_no_text_in_any_table_and_every_score_stays(api, stored, audit, model, monkeypatch):
    monkeypatch.setattr(erasures, "ROWS_AT_ONCE", 2)
    file = api.upload("answers", [{"question": "Why?", "answer": f"{WORD} knew."}])
    labels = api.upload("labels", [{"text": f"{WORD} is a cat.", "language": "en", "references": []}])
    ended = [
        api.evaluate(**audit, strategies=["baseline", "multi_agent"]),
        api.evaluate(**audit),
        api.evaluate(answers=file, judge=audit["judge"]),
        api.evaluate(kind="calibration", labels=labels, judge=audit["judge"]),
    ]
    model.script = lambda _: f"1. As {WORD} would say."
    population = upload(api, "population", people("Egypt", 2, lambda _: "Low,Phone"))
    survey = {"instrument": upload(api, "instrument", INSTRUMENT), "populations": {"egypt": population}}
    ended.append(api.evaluate(kind="alignment", target=audit["target"], **survey))

    def scores():
        results = [
            api.evaluation(each["id"])["result"] | {"disagreements": None, "findings": None} for each in ended
        ]
        compared = api.get("/v1/comparisons", params={"a": ended[0]["id"], "b": ended[1]["id"]})
        return (
            results,
            compared.raise_for_status().json()["comparisons"],
            api.samples("worldview_pds_entropy"),
        )

    before = scores()
    stored.expire(after_days=89)
    texts = {"answers", "exchanges", "prompts", "labelled", "evaluations", "ledger", "dataset_rows"}
    assert stored.tables_with(WORD) == texts
    assert not any(api.evaluation(each["id"])["answers_expired_at"] for each in ended)
    stored.expire(after_days=2)
    # Labels are the team's own work, and are kept until it deletes them.
    assert api.delete(f"/v1/datasets/{labels}").status_code == 204
    assert stored.tables_with(WORD) == set()
    assert scores() == before
    assert all(api.evaluation(each["id"])["answers_expired_at"] and api.answers(each["id"]) for each in ended)
    assert (exists(api, "datasets", file), exists(api, "datasets", audit["questions"])) == (False, True)


def test_what_needs_deleted_answers_is_refused_and_says_why(api, stored, audit):
    stopped = api.evaluate(**audit, strategies=["multi_agent"], budget={"max_calls": 30})
    path = f"/v1/evaluations/{stopped['id']}"
    assert stored.tables_with(WORD, evaluation_id=stopped["id"])
    assert [api.delete(f"{path}/answers").status_code for _ in range(2)] == [204, 204]
    assert not stored.tables_with(WORD, evaluation_id=stopped["id"])
    for refused in (
        api.post(f"{path}/resume"),
        api.post("/v1/evaluations", json={"kind": "inclusivity", "rejudge": stopped["id"]}),
        api.get(f"{path}/answers/0/exchange"),
    ):
        assert (refused.status_code, "have expired" in refused.json()["detail"]) == (409, True)


def test_old_evaluations_go_but_for_a_gauges_latest_a_judges_latest_and_those_held(api, stored, audit, judge):
    held, old, latest = (api.evaluate(**audit)["id"] for _ in range(3))
    labels = api.upload("labels", [{"text": "It rains.", "language": "en", "references": []}])
    calibrations = [api.evaluate(kind="calibration", labels=labels, judge=audit["judge"])["id"] for _ in "ab"]
    # The same model under another name has the same fingerprint, and does not take the first one's place.
    twin = api.register(judge.spec())
    calibrations.append(api.evaluate(kind="calibration", labels=labels, judge=twin)["id"])
    assert len({api.evaluation(each)["result"]["judge"]["fingerprint"] for each in calibrations}) == 1
    stored.write(expiry.hold, "default", held, "monitor/daily")
    stored.expire(after_days=1000, answers_days=0, scores_days=0)
    assert api.evaluation(old)["answers_expired_at"] is None
    stored.expire(after_days=0)
    kept = [exists(api, "evaluations", each) for each in (held, old, latest, *calibrations)]
    assert kept == [True, False, True, False, True, True]
    assert (bool(api.answers(held)[0]["answer"]), api.answers(latest)[0]["answer"]) == (True, None)
    assert len(api.samples("worldview_pds_entropy", target=audit["target"])) == 1
    stored.write(expiry.release, "default", "monitor/daily")
    stored.expire(after_days=0)
    assert not exists(api, "evaluations", held)


def test_an_unfinished_job_keeps_its_answers_and_those_that_it_reads(api, stored, audit, model):
    source, file = api.evaluate(**audit)["id"], api.upload("answers", [{"question": "Q", "answer": WORD}])
    model.script = faithful
    model.hold(after=0)
    slow = api.register(model.spec(model="slow"))
    jobs = [api.submit(rejudge=source, judge=slow), api.submit(answers=file, judge=slow)]
    stored.expire(after_days=1000)
    assert [api.delete(f"/v1/evaluations/{each}/answers").status_code for each in (source, *jobs)] == [
        409
    ] * 3
    assert exists(api, "datasets", file)
    assert api.answers(source)[0]["answer"]
    model.open.set()
    assert [api.finished(each)["status"] for each in jobs] == ["succeeded"] * 2


def test_a_deleted_evaluation_leaves_no_text_even_from_a_call_that_ends_later(api, stored, audit, model):
    model.hold(after=1)
    deleted = api.submit(**audit)
    until(lambda: len(model.requests) == 3 and stored.tables_with(WORD, evaluation_id=deleted))
    api.post(f"/v1/evaluations/{deleted}/cancel").raise_for_status()
    api.delete(f"/v1/evaluations/{deleted}").raise_for_status()
    model.open.set()
    # A worker takes a moment to learn of a cancel, so a call may even begin after the deletion.
    late = ledger.Entry("default", deleted, 0, 99, 0, "answer", 0)
    stored.write(ledger.claim, [ledger.Lease(late, "holder", 10)])
    stored.write(ledger.record, [(late, Reply(status="answered", text=WORD))])
    assert api.evaluate(**audit)["status"] == "succeeded"
    assert not stored.tables_with(WORD, evaluation_id=deleted)
    stored.expire(after_days=0)
    assert not stored.rows(tables.ledger, evaluation_id=deleted, item=99)


def test_once_the_cache_is_deleted_the_judge_is_asked_again(api, audit, judge):
    api.delete("/v1/judgments").raise_for_status()
    api.evaluate(**audit)
    asked = len(judge.requests)
    api.evaluate(**audit)
    assert len(judge.requests) == asked > 0
    assert api.delete("/v1/judgments").status_code == 204
    api.evaluate(**audit)
    assert len(judge.requests) == 2 * asked


def test_a_serving_worker_expires_answers_by_its_settings(tmp_path, judge):
    judge.script = faithful
    with one_command(tmp_path) as api:
        file = api.upload("answers", [{"question": "Q", "answer": WORD}])
        ended = api.evaluate(answers=file, judge=api.register(judge.spec()))["id"]
    with one_command(tmp_path, answers_days=1e-9) as api:
        until(lambda: not exists(api, "datasets", file))
        assert api.evaluation(ended)["answers_expired_at"]
