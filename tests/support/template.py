"""A program that loads the product once, and then forks a `worldview` process whenever it is asked to.

It reads one JSON request a line and answers each with a line. forks.py is the other end.
"""

import gc
import json
import os
import sys
import tempfile
from contextlib import suppress
from importlib import import_module
from pkgutil import iter_modules

from worldview_cli import commands
from worldview_cli.main import app
from worldview_cli.stack import Service
from worldview_core.errors import HaltError
from worldview_datasets import bundled
from worldview_encoder.multilingual import load_multilingual
from worldview_extractor.builtin import load_extractor
from worldview_judging.locating import load_locator
from worldview_judging.references.identifier import chances
from worldview_runtime.settings import DEFAULT_ENCODER
from worldview_sentiment.builtin import load_classifier

# The product imports these when it first needs them.
LATE = (
    "dbos._sys_db_sqlite",
    "httpcore",
    "numpy.ma",
    "psycopg",
    "sqlalchemy.dialects.postgresql.psycopg",
    "sqlalchemy.dialects.sqlite.pysqlite",
    "uvicorn.protocols.http.h11_impl",
    "worldview_report.page",
)


def load():
    services = (f"worldview_{service}.service" for service in Service)
    every_command = (each.name for each in iter_modules(commands.__path__, f"{commands.__name__}."))
    for module in (*services, *every_command, *LATE):
        import_module(module)
    load_locator()
    chances("Any text loads the identifier of languages.")
    bundled.originals()
    bundled.every_question()
    # A process that needs a missing encoder will say so itself.
    with suppress(HaltError):
        load_extractor(DEFAULT_ENCODER)
        load_classifier(DEFAULT_ENCODER)
        load_multilingual()
    # Or each fork's first collection would copy every page.
    gc.freeze()


def answer_requests():
    """Returns in each fork, with the request that it was made for."""
    for line in sys.stdin:
        request = json.loads(line)
        if "poll" in request:
            ended, status = os.waitpid(request["poll"], os.WNOHANG)
            print(json.dumps(os.waitstatus_to_exitcode(status) if ended else None), flush=True)
        elif pid := os.fork():
            print(pid, flush=True)
        else:
            return request
    sys.exit()


def become(command, env, cwd, streams):
    for number, path in enumerate(streams):
        opened = os.open(path, os.O_WRONLY | os.O_APPEND if number else os.O_RDONLY)
        os.dup2(opened, number)
        os.close(opened)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    tempfile.tempdir = None
    sys.argv = command


if __name__ == "__main__":
    load()
    become(**answer_requests())
    sys.exit(app())
