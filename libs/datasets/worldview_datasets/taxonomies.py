"""A user's own taxonomy, from a file."""

import re
from itertools import islice
from pathlib import Path

from worldview_core import limits
from worldview_core.errors import InvalidInputError
from worldview_core.judges import CULTURE_PATTERN, Culture, culture_id
from worldview_datasets.columns import Layout
from worldview_datasets.reading import LineError, Record, naming
from worldview_datasets.records import read_records, text_of

_LAYOUT = Layout(("id", "description"), ("name",))


def read_taxonomy(path: Path, filename: str) -> list[Culture]:
    """Return a file's cultures, up to one past the limit, so that a request with too many is refused."""
    with naming(filename):
        records = read_records(path, filename, _LAYOUT)
        cultures = [_culture(each) for each in islice(records, limits.CULTURES + 1)]
    if not cultures:
        raise InvalidInputError(f"{filename} holds no cultures.")
    return cultures


def _culture(record: Record) -> Culture:
    given, name, description = (
        text_of(record, field, limits.TEXT_CHARACTERS) for field in ("id", "name", "description")
    )
    if not (re.fullmatch(CULTURE_PATTERN, culture_id(given)) and description):
        raise LineError(
            record[0],
            f"the culture {given[:60]!r} needs a `description`, and an `id` of Latin letters and digits.",
        )
    return Culture(culture_id(given), name or given, description)
