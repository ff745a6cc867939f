"""The languages that have a folder, and the files in one."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def codes() -> tuple[str, ...]:
    """Return the ISO 639 codes of the folders that have a `language.toml`, in alphabetical order."""
    folders = files(__package__).iterdir()
    return tuple(sorted(folder.name for folder in folders if (folder / "language.toml").is_file()))


def source(code: str, name: str) -> str:
    """Return the text of a language's file, named without ".toml", or "" if there is no such file."""
    path = files(__package__) / code / f"{name}.toml"
    return path.read_text(encoding="utf-8") if code in codes() and path.is_file() else ""


def read(code: str, name: str) -> dict[str, Any]:
    """Return a language's parsed file, named without ".toml", or {} if there is no such file."""
    return tomllib.loads(source(code, name))
