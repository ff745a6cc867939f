import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support.processes import MAKE, ROOT
from worldview_cli.stack import Service


def test_the_committed_stubs_are_what_the_proto_files_give(tmp_path):
    subprocess.run([*MAKE, "proto", f"OUT={tmp_path}"], cwd=ROOT, check=True)
    fresh = {path.name: path.read_text() for path in tmp_path.rglob("*_pb2*")}
    assert fresh == {path.name: path.read_text() for path in (ROOT / "proto").glob("*/v1/*_pb2*")} != {}


def test_a_wheel_holds_all_that_an_audit_needs(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    # The unpacked wheel comes before the checkout on the path; the program checks that it did.
    program = "import worldview_cli.main as m; assert 'site' in m.__file__.split('/'); m.app()"
    done = subprocess.run(
        [sys.executable, "-c", program, "audit", "--demo", "--json"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path / "site")},
        capture_output=True,
        check=True,
    )
    assert json.loads(done.stdout)["status"] == "succeeded"
    packages = {
        path.name for folder in ("libs/*", "proto", "services") for path in ROOT.glob(f"{folder}/worldview_*")
    }
    assert packages <= {path.name for path in (tmp_path / "site").iterdir()}
    console = Path("worldview_gateway", "console")
    shipped, written = (
        {path.relative_to(root) for path in (root / console).rglob("*")}
        for root in (tmp_path / "site", ROOT / "services")
    )
    assert shipped == written != set()


# Imports its arguments as if only the distributions on its standard input were installed.
ONLY_WITH = """
import importlib, importlib.metadata, re, sys
wanted = set(sys.stdin.read().split()) | {"worldview-audit", "worldview-client"}
for module, owners in importlib.metadata.packages_distributions().items():
    if wanted.isdisjoint(re.sub("[_.]", "-", each.lower()) for each in owners):
        sys.modules.setdefault(module, None)
print(*(importlib.import_module(each).__file__ for each in sys.argv[1:]))
"""


def imported(packages, *modules, **options):
    done = subprocess.run(
        [sys.executable, "-c", ONLY_WITH, *modules], input=packages, capture_output=True, text=True, **options
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("service", list(Service))
def test_a_service_loads_with_the_packages_of_its_image_alone(service):
    packages = (ROOT / "docker" / "packages" / f"{service}.txt").read_text()
    commands = ["serve", *(["migrate", "tokens", "restore"] if service == "gateway" else [])]
    imported(
        packages,
        "worldview_cli.main",
        f"worldview_{service}.service",
        *(f"worldview_cli.commands.{each}" for each in commands),
    )
    assert ("onnxruntime" in packages) == (service in ("extractor", "sentiment"))


def test_the_clients_wheel_needs_only_pydantic_and_httpx(tmp_path):
    build = [
        sys.executable,
        "-m",
        "build",
        "--wheel",
        "--no-isolation",
        "--outdir",
        tmp_path,
        ROOT / "libs/client",
    ]
    subprocess.run(build, check=True, capture_output=True)
    theirs = "pydantic pydantic-core annotated-types typing-extensions typing-inspection"
    theirs += " httpx httpcore h11 anyio idna certifi"
    env = os.environ | {"PYTHONPATH": str(next(tmp_path.glob("*.whl")))}
    assert imported(theirs, "worldview_client", "worldview_core.errors", env=env).count(".whl/") == 2
