"""Exit statuses, and errors as one line."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum

import typer
from pydantic import ValidationError

from worldview_core import errors
from worldview_core.display import displayable


class Exit(IntEnum):
    DONE = 0
    GATE_FAILED = 1
    BAD_INPUT = 2
    GATE_INCONCLUSIVE = 3
    FAILED = 4
    INTERRUPTED = 130


_USER_ERRORS = (errors.InvalidInputError, errors.NotFoundError, errors.ConflictError, errors.TooLargeError)


def say(message: str) -> None:
    """Print a message to standard error, since standard output is kept for the result."""
    print(displayable(message), file=sys.stderr)


@contextmanager
def reported() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        say(f"Error: {errors.explain(error.errors())}")
        raise typer.Exit(Exit.BAD_INPUT) from None
    except errors.WorldviewError as error:
        say(f"Error: {error}")
        raise typer.Exit(Exit.BAD_INPUT if isinstance(error, _USER_ERRORS) else Exit.FAILED) from None
    except Exception as error:
        if (full := errors.full_disk(error)) is None:
            raise
        say(f"Error: {full}")
        raise typer.Exit(Exit.FAILED) from None
