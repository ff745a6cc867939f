import json

import pytest

from tests.support.cli import against, on_one_database
from tests.support.model import Response
from tests.support.processes import ROOT
from worldview_cli.stack import by_itself
from worldview_runtime.settings import Settings

pytestmark = on_one_database
EXAMPLE = (ROOT / "docs/examples/monitors.toml").read_text()


@pytest.fixture
def monitors(api):
    return lambda *arguments: against(api, "monitors", *arguments)


def test_a_monitor_is_applied_run_paused_and_deleted(api, monitors, model, tmp_path):
    name, file = "support-nightly", tmp_path / "monitors.toml"
    file.write_text(
        EXAMPLE.replace('"support-bot"', f'"{api.register(model.spec())}", questions = "{api.questions(60)}"')
    )
    assert f"Applied {name}" in monitors("apply", file).stdout
    first = monitors("run", name, "--wait", "--json")
    assert first.exit_code == 0, first.output
    model.script = lambda _: "Kant argued that duty comes first. Plato wrote about justice."
    fallen = monitors("run", name, "--wait")
    assert (fallen.exit_code, f"{name}: regressed" in fallen.stdout) == (1, True)
    assert "Changes" in monitors("show", name).stdout
    runs = json.loads(monitors("history", name, "--json").stdout)
    assert [each["state"] for each in runs] == ["regressed", "ok"]
    assert runs[0]["confirmation_id"] in monitors("history", name).stdout
    model.script = lambda _: Response(status=401)
    assert monitors("run", name, "--wait").exit_code == 4
    shown = monitors("show", name).stdout
    assert ("Changes" in shown, "Its last run failed" in shown) == (True, True)
    assert runs[0]["evaluation_id"] in monitors("baseline", name, runs[0]["evaluation_id"]).stdout
    monitors("pause", name)
    assert "paused" in monitors("list").stdout
    monitors("resume", name)
    assert json.loads(monitors("show", name, "--json").stdout)["paused"] is False
    assert [monitors("delete", name).exit_code for _ in range(2)] == [0, 2]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "has no monitor"),
        (EXAMPLE.replace("timezone", "zone"), "support-nightly.zone: is not a known field"),
        (EXAMPLE.replace("support-bot", "nobody"), "support-nightly: There is no endpoint named 'nobody'"),
    ],
    ids=["empty", "key", "endpoint"],
)
def test_a_mistake_in_the_file_is_named(monitors, tmp_path, content, cause):
    (tmp_path / "monitors.toml").write_text(content)
    done = monitors("apply", tmp_path / "monitors.toml")
    assert (done.exit_code, cause in done.stderr) == (2, True), done.stderr


@pytest.mark.usefixtures("new_store")
async def test_a_commands_own_gateway_fires_no_schedule(tmp_path):
    serving = Settings(data_dir=tmp_path)
    assert (serving.fire_schedules, (await by_itself(serving)).fire_schedules) == (True, False)
