"""The command line in the test's own process, which spares the imports where a stack is running already."""

import pytest
from typer.testing import CliRunner

from worldview_cli.main import app

# For a test that sends the database only statements which other tests send to both kinds.
on_one_database = pytest.mark.parametrize("new_store", ["sqlite"], indirect=True)


def against(api, *arguments):
    given = [*map(str, arguments), "--server", str(api.base_url)]
    return CliRunner().invoke(app, given, catch_exceptions=False)
