"""The paths that a command will write to, checked before anything is spent."""

import os
from collections.abc import Iterable
from pathlib import Path

from worldview_core.errors import InvalidInputError


def writable(path: Path) -> Path:
    """Return the absolute path. Raise now if it cannot be written, and not after the calls are paid for."""
    path = path.expanduser().absolute()
    try:
        new = not path.exists()
        # Opening a pipe would wait for its reader, and closing it would send that away.
        if not path.is_fifo():
            path.open("a").close()
        if new:
            path.resolve().unlink()
    except OSError as error:
        raise InvalidInputError(f"Cannot write {path}: {error.strerror}.") from None
    return path


def refuse_overwrites(read: Iterable[Path | None], written: Iterable[Path | None]) -> None:
    """Raise if an output would overwrite a file that the command reads, or another of its outputs."""
    taken = {_real(each): "reads" for each in read if each}
    for path in filter(None, written):
        real = _real(path)
        # A device or a pipe loses nothing by being written to twice.
        if real in taken and (real.is_file() or not path.exists()):
            raise InvalidInputError(
                f"This command also {taken[real]} {path}. Give each output a file of its own."
            )
        taken[real] = "writes something else to"


def _real(path: Path) -> Path:
    # Path's own methods raise on a loop of links, and on a name such as ~old.csv.
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111
