"""The folder of a command that was given none, and so works in a store of its own."""

import shutil
import tempfile
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from worldview_runtime.settings import load_settings


def new_folder(command: str) -> Path:
    """Create and return a folder under `.worldview/runs` that only its owner can read and git ignores."""
    prefix = f"{datetime.now().astimezone():%Y-%m-%d-%H%M}-{command}-"
    runs = _runs()
    try:
        runs.parent.mkdir(mode=0o700, exist_ok=True)
        runs.mkdir(exist_ok=True)
        folder = runs / Path(tempfile.mkdtemp(prefix=prefix, dir=runs)).name
    except OSError:
        # The working directory may be read-only, as in a container.
        folder = Path(tempfile.mkdtemp(prefix=f"worldview-{prefix}"))
    (folder / ".gitignore").write_text("*\n")
    return folder


def remove_folder(folder: Path) -> None:
    """Remove the folder, and those that `new_folder` made above it if they hold nothing else."""
    shutil.rmtree(folder)
    with suppress(OSError):
        _runs().rmdir()
        _runs().parent.rmdir()


def _runs() -> Path:
    return load_settings().data_dir / "runs"
