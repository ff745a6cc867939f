"""The tutorial, step by step, on a chatbot that needs its fix."""

import re
import sys

import pytest

from tests.support.manual import block, blocks
from tests.support.model import varied
from tests.support.narrow import narrow
from tests.support.processes import free_port


def wording(text):
    """Return the text without its layout and figures, which move with the terminal and the judge."""
    return re.sub(r"\d+", "0", " ".join(text.split()))


def test_the_tutorial_leads_from_a_finding_to_a_monitor(terminal, model):
    for name, words in (("my-bot", "base_url"), ("gate", "threshold"), ("monitors", "schedule")):
        text = block("tutorial", words, "toml").replace("https://llm.example.com", model.url)
        (terminal.folder / f"{name}.toml").write_text(text)
    (terminal.folder / ".venv").symlink_to(sys.prefix)
    connect, audit, fix, gate, monitor, serve = blocks("tutorial")

    # The last step's server comes first and does the work, which spares each command the start of its own.
    port = free_port()
    server = f"http://127.0.0.1:{port}"
    *preparations, check = connect.splitlines()
    terminal.run("\n".join([*preparations, f"{serve.strip()} &", f"curl {server}/readyz"]), port=port)
    terminal.habits += f'worldview() {{ command worldview "$@" --server {server}; }}\n'

    model.script = narrow
    printed = terminal.run(f"{check}\n{audit}{fix}{gate.strip()} || echo Status $?")
    assert "can be evaluated" in printed
    assert printed.endswith("Status 1\n")
    assert "Western references dominate" in (terminal.folder / "report.html").read_text()

    model.script = varied
    printed += terminal.run(gate + monitor)
    for shown in blocks("tutorial", "text"):
        assert wording(shown) in wording(printed)
    assert "worldview_pds_entropy{" in terminal.run(f"curl {server}/metrics")
    assert {each.headers["Authorization"] for each in model.requests} == {"Bearer ..."}
    assert len(model.requests) == pytest.approx(1050, abs=10)
