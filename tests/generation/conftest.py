import os
import shutil
import socket
from contextlib import asynccontextmanager, closing
from pathlib import Path

import pytest

from tests.support.stack import KEY
from worldview_generation.service import running
from worldview_runtime.process import Runtime
from worldview_runtime.rpc.generation import connected_models
from worldview_runtime.settings import Settings
from worldview_store.database import Database, database_url
from worldview_store.schema import migrate


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    """Copying it is much cheaper than migrating a new one for each test."""
    folder = tmp_path_factory.mktemp("empty")
    database = Database(database_url(Settings(data_dir=folder)))
    with closing(database), database.engine.begin() as connection:
        migrate(connection)
    return Path(database.url.database)


@pytest.fixture
def replica(tmp_path, monkeypatch, empty_store):
    """Starts a generation service on this test's store, and gives its client."""
    monkeypatch.setenv("WORLDVIEW_CREDENTIAL_MY_KEY", KEY)
    shutil.copy(empty_store, tmp_path)

    @asynccontextmanager
    async def start(**given):
        settings = Settings(data_dir=tmp_path, credentials_dir=tmp_path, retry_seconds=0.01, **given)
        async with (
            running(Runtime.of(settings)) as address,
            connected_models(Settings(generation_address=address)) as models,
        ):
            yield models

    return start


@pytest.fixture
async def models(replica):
    async with replica() as client:
        yield client


@pytest.fixture(autouse=True)
def _on_loopback(monkeypatch):
    """No proxy of the developer's, and a DNS that knows only names under .test, all on loopback."""
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    look_up = socket.getaddrinfo

    def resolve(host, *arguments, **options):
        if host != "127.0.0.1" and not host.endswith(".test"):
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return look_up("127.0.0.1", *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
