"""Picking, from all that a sender says of a conversation or a span, the values that its stream slices by."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

from worldview_core import limits
from worldview_core.errors import InvalidInputError
from worldview_core.readings import ReadOptions
from worldview_datasets.columns import bare
from worldview_datasets.reading import LineError
from worldview_datasets.slices import SLICES, Slices


class Picker:
    """Finds slices' values by name as file readers do, so a dotted name reaches into an object or JSON."""

    def __init__(self, names: Sequence[str]) -> None:
        self._readers = {name: Slices(ReadOptions(slices=[name]), grouped=False) for name in names}
        # A reader looks into all that it is given, so it gets only the keys that its name may be under.
        self._keys = {name: set(map(bare, accumulate(name.split("."), "{}.{}".format))) for name in names}

    def pick(self, given: Mapping[str, Any], place: str | None = None) -> dict[str, str]:
        """Return the slices' values. An invalid one is refused if `place` is given, or else left out."""
        found = {}
        for name, reader in self._readers.items():
            near = {key: value for key, value in given.items() if bare(key) in self._keys[name]}
            try:
                if isinstance(values := reader.of((0, near)).get(SLICES), dict):
                    found[name] = values[name]
            except LineError:
                if place:
                    raise InvalidInputError(
                        f"{place}: the stream slices by `{name}`, so that must be one value, of at most "
                        f"{limits.LABEL_CHARACTERS} characters. Nothing was taken."
                    ) from None
        return found
