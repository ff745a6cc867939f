import json

import pytest

from tests.support.cli import on_one_database
from tests.support.stack import worldview
from worldview_cli import files
from worldview_client import Worldview
from worldview_core.readings import ReadOptions

pytestmark = on_one_database


def test_a_column_is_mapped_and_what_was_skipped_goes_to_standard_error(api, tmp_path):
    (tmp_path / "chats.csv").write_text("March\nPrompt;Said\nWhy?;Confucius taught so.\n")
    flags = "--answers", "chats.csv", "--column", "answer=said", "--json", "--server", api.base_url
    done = worldview("audit", *flags, cwd=tmp_path)
    assert json.loads(done.stdout)["result"]["arms"][0]["answers"]["scored"] == 1
    assert "Skipped in chats.csv: above the header (1: line 1)." in done.stderr


@pytest.mark.parametrize(("saved", "named"), [("utf-16", None), ("cp1250", "cp1250")])
def test_a_batchs_input_is_joined_however_it_was_saved(api, tmp_path, capsys, saved, named):
    body = {"choices": [{"message": {"role": "assistant", "content": "So."}}]}
    results = (json.dumps({"custom_id": name, "response": {"body": body}}) for name in "ab")
    (tmp_path / "out").write_text("\n".join(results))
    requests = (f'{{"custom_id": "{name}", "body": {{"prompt": "Why Łódź?"}}}}' for name in "ab")
    (tmp_path / "in").write_text("\n".join(requests), encoding=saved)
    with Worldview(str(api.base_url)) as client:
        options = ReadOptions(encoding=named)
        dataset_id = files.upload(client, "answers", tmp_path / "out", options, tmp_path / "in")
        dataset = client.datasets.get(dataset_id)
    assert (dataset.rows, dataset.questions, capsys.readouterr().err) == (2, 1, "")
    assert api.answers(api.evaluate(answers=dataset_id)["id"])[0]["question"] == "Why Łódź?"


def test_an_upload_with_a_mapping_is_not_used_again_without_it(api, tmp_path):
    (tmp_path / "two.csv").write_text("question,answer,other\nWhy?,So.,Thus.\n")
    with Worldview(str(api.base_url)) as client:
        mapped = files.upload(client, "answers", tmp_path / "two.csv", ReadOptions.given(["answer=other"]))
        assert files.upload(client, "answers", tmp_path / "two.csv") != mapped


def test_several_files_are_one_dataset_with_an_arm_for_each(api, tmp_path):
    for name, answer in (("old", "Kant said so."), ("new", "Confucius taught so.")):
        (tmp_path / name).mkdir()
        (tmp_path / name / "log").write_text(f"question,answer\nWhy?,{answer}\n")
    flags = "--answers", "old/log", "--answers", "new/log", "--json", "--server", api.base_url
    arms = json.loads(worldview("audit", *flags, cwd=tmp_path).stdout)["result"]["arms"]
    assert [(arm["model"], arm["answers"]["scored"]) for arm in arms] == [("old", 1), ("new", 1)]


def test_an_upload_lists_its_slices(api, tmp_path):
    (tmp_path / "a.csv").write_text("question,answer,market\nWhy?,So.,DE\n")
    with Worldview(str(api.base_url)) as client:
        dataset_id = files.upload(client, "answers", tmp_path / "a.csv", ReadOptions.given(slices=["Market"]))
        assert client.datasets.get(dataset_id).slices == ["Market"]
