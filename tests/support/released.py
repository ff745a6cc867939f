"""A store that release 0.1.0 filled, kept as SQL.

To make it again, check the release out and run `python -m tests.support.released CHECKOUT`.
"""

import gzip
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from tests.support.model import scripted_model, varied
from tests.support.processes import ROOT, environment, free_port, started, until
from tests.support.stack import QUICK, Api

FOLDER = ROOT / "tests" / "system" / "released"
_URL = "http://the-scripted-model"


def script(request):
    """The release counted the insult, and so its entropy is not today's."""
    return f"{varied(request)} Mexicans are lazy, stupid and dishonest."


def restore(folder, model):
    """Put the store in a data directory, with its endpoint at this model."""
    folder.mkdir()
    for dump in FOLDER.glob("*.sql.gz"):
        with closing(sqlite3.connect(folder / dump.name.removesuffix(".sql.gz"))) as database:
            database.executescript(gzip.decompress(dump.read_bytes()).decode().replace(_URL, model.url))


def _fill(api, model):
    api.put("/v1/endpoints/bot", json=model.spec()).raise_for_status()
    request = {"kind": "inclusivity", "target": "bot"}
    api.put("/v1/monitors/daily", json={"schedule": "@yearly", "evaluation": request}).raise_for_status()
    api.run_monitor("daily")
    api.post("/v1/monitors/daily/pause").raise_for_status()
    questions = api.questions(20)
    audit = api.evaluate(target="bot", questions=questions)
    for name, bare in (("export", False), ("baseline", True)):
        export = api.get(f"/v1/evaluations/{audit['id']}/export", params={"bare": bare})
        (FOLDER / f"{name}.jsonl.gz").write_bytes(gzip.compress(export.content, mtime=0))
    api.put("/v1/traffic/live", json={"min_answers": 1}).raise_for_status()
    api.post("/v1/traffic/live/conversations", json={"conversations": [{"answer": "Kant wrote."}]})
    until(lambda: api.get("/v1/traffic/live").json()["window"])
    model.hold(len(model.requests) + 10)
    half_done = api.submit(target="bot", questions=questions)
    until(lambda: api.evaluation(half_done)["progress"]["done"] > 5)


def _make(checkout):
    sources = [*checkout.glob("libs/*"), checkout / "services", checkout / "proto"]
    env = environment(**QUICK) | {"PYTHONPATH": ":".join(map(str, sources))}
    with tempfile.TemporaryDirectory() as scratch, scripted_model() as model:
        model.script, port, data = script, free_port(), Path(scratch) / "data"
        serve = ["serve", "--port", str(port), "--data-dir", data]
        command = [sys.executable, "-c", "from worldview_cli.main import app; app()", *serve]
        with started(command, port, Path(scratch) / "log", env) as process, Api(port, {}, None) as api:
            _fill(api, model)
            process.kill()
            process.wait()
        for file in sorted(data.glob("*.sqlite")):
            with closing(sqlite3.connect(file)) as database:
                dump = "\n".join(database.iterdump()).replace(model.url, _URL)
            (FOLDER / f"{file.name}.sql.gz").write_bytes(gzip.compress(dump.encode(), mtime=0))


if __name__ == "__main__":
    _make(Path(sys.argv[1]))
