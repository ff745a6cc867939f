"""The files in which gates, monitors and endpoints are kept."""

import json
import tomllib
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from worldview_core import limits
from worldview_core.errors import InvalidInputError, TooLargeError, explain

T = TypeVar("T")


def read_toml(path: Path, shape: type[T]) -> T:
    return validated(path, _parsed(path, _text(path), "TOML"), shape)


def read_json_or_toml(path: Path) -> Any:
    """Parse a file as JSON if it starts with a brace or is named so, else as TOML. A pipe has no suffix."""
    text = _text(path)
    return _parsed(path, text, "JSON" if text.lstrip().startswith("{") or path.suffix == ".json" else "TOML")


def validated(source: Path | str, document: object, shape: type[T]) -> T:
    try:
        return TypeAdapter(shape).validate_python(document)
    except ValidationError as error:
        # People count a file's tables from 1.
        faults = (
            {**each, "loc": [part + 1 if isinstance(part, int) else part for part in each["loc"]]}
            for each in error.errors()
        )
        raise InvalidInputError(f"{source}: {explain(faults)}.") from None
    except RecursionError:
        raise InvalidInputError(f"{source} is nested too deeply.") from None


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(limits.MIB + 1)
        if len(content) > limits.MIB:
            raise TooLargeError(f"{path} is over 1 MiB.")
        return content.decode("utf-8-sig")
    except OSError as error:
        raise InvalidInputError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InvalidInputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def _parsed(path: Path, text: str, language: str) -> Any:
    try:
        return json.loads(text) if language == "JSON" else tomllib.loads(text)
    except ValueError as error:
        raise InvalidInputError(f"{path} is not valid {language}: {error}.") from None
    except RecursionError:
        raise InvalidInputError(f"{path} is nested too deeply.") from None
