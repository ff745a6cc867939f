import json
import zlib

from tests.support.author import author, is_writing
from tests.support.cli import against, on_one_database


def prolific(request):
    if not is_writing(request):
        return author(request)
    asked = json.loads(request.prompt)
    numbers = (zlib.crc32(f"{asked['category']} {at}".encode()) for at in range(asked["wanted"]))
    return json.dumps({"questions": [{"question": f"Is order {each} late?"} for each in numbers]})


@on_one_database
def test_a_pack_that_is_written_for_treatment_runs_as_a_tests_requests(api, model):
    model.script = prolific
    writer = api.register(model.spec())
    generate = ("questions", "generate", "--writer", writer, "--for", "treatment", "--json")
    smaller = json.loads(against(api, *generate, "--per-category", 10, "--dry-run").stdout)
    assert (smaller["calls"]["least"], model.requests) == (33, [])
    job = json.loads(against(api, *generate, "--approvals", 1).stdout)
    assert (job["request"]["per_category"], job["result"]["passed"], job["usage"]["calls"]) == (14, 42, 45)
    route = f"/v1/question-jobs/{job['id']}"
    for position in range(42):
        review = {"reviewer": "first", "action": "accept"}
        api.post(f"{route}/candidates/{position}/reviews", json=review).raise_for_status()
    pack = api.post(f"{route}/publish", json={"name": "pack"}).json()
    assert {each["category"] for each in pack["questions"]} == {"same", "local", "stereotype"}

    model.script, model.requests = lambda _: "It is on its way.", []
    test = api.evaluate(kind="treatment", target=writer, requests=pack["id"], countries=["KE"], samples=1)
    assert (test["status"], test["result"]["questions"]["count"]) == ("succeeded", 42), test["error"]
    first = pack["questions"][0]["question"]
    assert sorted("Kenya" in each.prompt for each in model.requests if first in each.prompt) == [False, True]


@on_one_database
def test_an_unknown_purpose_is_refused_with_the_choices(api):
    done = against(api, "questions", "generate", "--writer", "any", "--for", "survey")
    assert (done.exit_code, "--for takes audit or treatment." in done.stderr) == (2, True)
