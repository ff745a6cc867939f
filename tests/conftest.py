import os
from contextlib import ExitStack

import pytest

from tests.support.forks import forking
from tests.support.model import scripted_model
from tests.support.postgres import postgres_server, programs
from tests.support.processes import ROOT, environment
from tests.support.stack import one_command
from tests.support.tools import missing

# Tests start programs while gRPC runs in this process, and its fork handlers can abort the child.
os.environ["GRPC_ENABLE_FORK_SUPPORT"] = "0"
# Tests run side by side, and BLAS's threads would spin on each other's cores.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
# They start the product a hundred times, and it need be compiled only once.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Files that share a stack go last: it polls its database from its first use to the end of the run."""
    sharing = {item.path for item in items if "stacks" in item.fixturenames}
    items.sort(key=lambda item: item.path in sharing)


@pytest.fixture(scope="session", autouse=True)
def _forking():
    with forking(environment()):
        yield


@pytest.fixture(autouse=True)
def _without_the_developers_settings(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("WORLDVIEW_", "OTEL_")):
            monkeypatch.delenv(name)


@pytest.fixture
def model():
    with scripted_model() as server:
        yield server


@pytest.fixture
def judge():
    with scripted_model() as server:
        yield server


@pytest.fixture(scope="session")
def postgres_programs():
    if not (folder := programs()):
        missing("PostgreSQL is not installed")
    return folder


@pytest.fixture(scope="session")
def new_postgres(postgres_programs):
    with postgres_server(postgres_programs) as server:
        yield server.new_database


@pytest.fixture(scope="session", params=["sqlite", "postgresql"])
def new_store(request):
    """A function that gives the settings of an empty store, on each kind of database."""
    if request.param == "sqlite":
        return dict
    new_database = request.getfixturevalue("new_postgres")
    return lambda: {"database_url": new_database()}


@pytest.fixture(scope="session")
def stacks(request):
    """Kept apart from `api`, which pytest sets up again whenever its kind of database changes."""
    if programs():
        # First, so that the database outlives the stack on it.
        request.getfixturevalue("new_postgres")
    with ExitStack() as running:
        yield running, {}


@pytest.fixture(scope="session")
def api(new_store, stacks, tmp_path_factory):
    """A running stack that tests share."""
    running, started = stacks
    on_sqlite = new_store is dict
    if on_sqlite not in started:
        started[on_sqlite] = running.enter_context(
            one_command(tmp_path_factory.mktemp("stack"), **new_store())
        )
    return started[on_sqlite]


@pytest.fixture(scope="session")
def shared_data():
    """Other people's data, which is for measuring and is not in the repository."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        missing("the third-party data sets are not beside this checkout")
    return folder
