import os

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


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    """Keep few stacks alive at once, since each polls its database even while no test uses it.

    A process takes a file at a time. The files that share a stack go last, and one process takes all the
    tests that repeat on PostgreSQL.
    """
    sharing = {item.path for item in items if "api" in item.fixturenames}
    for item in items:
        group = "postgresql" if _on_postgresql(item) else item.module.__name__
        item.add_marker(pytest.mark.xdist_group(group))
    yield
    repeats = [item for item in items if _on_postgresql(item)]
    others = sorted((item for item in items if not _on_postgresql(item)), key=lambda item: item.path)
    alone = [item for item in others if item.path not in sharing]
    items[:] = [*alone, *repeats, *(item for item in others if item.path in sharing)]


def _on_postgresql(item):
    return hasattr(item, "callspec") and item.callspec.params.get("new_store") == "postgresql"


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
def api(new_store, tmp_path_factory):
    """A running stack that tests share."""
    with one_command(tmp_path_factory.mktemp("stack"), **new_store()) as running:
        yield running


@pytest.fixture(scope="session")
def shared_data():
    """Other people's data, which is for measuring and is not in the repository."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        missing("the third-party data sets are not beside this checkout")
    return folder
