import pytest
from typer.testing import CliRunner

from tests.support.processes import free_port
from worldview_cli.main import app


def resumed(command, *flags):
    nowhere = f"http://127.0.0.1:{free_port()}"
    return CliRunner().invoke(app, [*command.split(), "--resume", "abc", "--server", nowhere, *flags])


@pytest.mark.parametrize(
    ("command", "flags"),
    [
        ("audit", ["--trial"]),
        ("audit", ["--prices", "1,2"]),
        ("audit", ["--dry-run"]),
        ("treatment", ["--quorum", "3"]),
        ("survey", ["--label", "a=b"]),
        ("survey", ["--seed", "0"]),
        ("calibrate", ["--concurrency", "2"]),
        ("questions generate", ["--approvals", "1"]),
    ],
)
def test_a_resume_refuses_a_flag_that_it_would_ignore(command, flags):
    done = resumed(command, *flags)
    assert (done.exit_code, f"--resume cannot be combined with {flags[0]}:" in done.stderr) == (2, True)


@pytest.mark.parametrize("command", ["audit", "treatment", "survey", "calibrate", "questions generate"])
def test_a_resume_takes_new_caps(command):
    assert "Cannot reach" in resumed(command, "--max-calls", "9", "--max-cost", "1", "--json").stderr
