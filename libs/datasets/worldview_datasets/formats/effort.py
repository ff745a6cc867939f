"""Limits the work of reading a file in proportion to the bytes that the user sent.

A small file can unpack to a thousand times its size, repeat one text by reference, or hold millions of
things that give no row. Each is refused as soon as it shows, and not when the file has been read.
"""

import io
from collections import Counter
from typing import IO, Any, Literal

from worldview_core import limits
from worldview_core.errors import InvalidInputError, TooLargeError

# These are costs in steps. A line costs one step, which is a microsecond or two.
JSON_VALUE, XML_TAG, SKIPPED_RECORD, FORMATTING_TAG = 4, 3, 30, 30
CONVERSION = 30_000
CELLS_PER_STEP = 4

# No file of rows has lines that are shorter than this on average.
_BYTES_PER_LINE = 8


class Effort:
    def __init__(self) -> None:
        self._stopped = False
        self.begin("The file", 0)

    def begin(self, filename: str, size: int) -> None:
        """Reset the counts for a pass over a file of this many bytes."""
        self.filename = filename
        self.size = size
        self._read = self._steps = self._lines = 0
        self._grown: Counter[str] = Counter()

    def metered(self, file: IO[bytes]) -> io.BufferedReader:
        """Wrap the file to count the bytes read. Only those raise the limits, so padding does not."""
        return io.BufferedReader(_Metered(file, self))

    def stop(self) -> None:
        """End the reading at its next step. Any thread may call this."""
        self._stopped = True

    def receive(self, size: int) -> None:
        self._read = min(self.size, self._read + size)
        self.spend(0)

    def spend(self, steps: int) -> None:
        if self._stopped:
            raise InvalidInputError(f"{self.filename} was not read to its end, since its sender left.")
        self._steps += steps
        if self._steps > limits.READING_STEPS + limits.READING_STEPS_PER_BYTE * self._read:
            raise self._too_empty()

    def scan(self, text: bytes) -> None:
        """Account for a piece of the file as unpacked, before it is parsed."""
        self.grow("unpacked", len(text))
        lines = max(text.count(b"\n"), text.count(b"\r"))
        self._lines += lines
        if self._lines > limits.READING_STEPS + self._grown["unpacked"] // _BYTES_PER_LINE:
            raise self._too_empty()
        cells = len(text) - len(text.translate(None, b",;\t|"))
        self.spend(lines + text.count(b"{") + text.count(b"[") + cells // CELLS_PER_STEP)

    def grow(self, stage: Literal["inflated", "unpacked", "spooled", "rows"], size: int) -> None:
        """Account for bytes at one stage of the reading. Each stage has the whole limit to itself."""
        self._grown[stage] += size
        self.check_inflation(self._grown[stage], self._read)
        if stage == "rows" and self._grown[stage] > max(
            limits.INFLATED_BYTES, limits.STORED_INFLATION * self._read
        ):
            raise TooLargeError(
                f"{self.filename} gives rows of over {limits.STORED_INFLATION} times its size. Give it as "
                "CSV or JSON Lines, unpacked."
            )
        self.spend(0)

    def check_inflation(self, size: int, packed: int) -> None:
        if size > limits.UNPACKED_BYTES:
            raise TooLargeError(
                f"{self.filename} is over {limits.UNPACKED_BYTES // limits.MIB:,} MiB unpacked, with each "
                "text counted in every row that has it. Split it."
            )
        if size > max(limits.INFLATED_BYTES, limits.INFLATION * packed):
            raise TooLargeError(
                f"{self.filename} unpacks to over {limits.INFLATION} times its size, with each text counted "
                "in every row that has it. Give it as CSV or JSON Lines, unpacked."
            )

    def _too_empty(self) -> TooLargeError:
        return TooLargeError(
            f"{self.filename} holds far too many lines, cells or records for its size. Remove those that are "
            f"blank or hold no answer. If it is packed, it must not unpack to over {limits.INFLATION} times "
            "its size: give it as plain CSV or JSON Lines."
        )


class _Metered(io.RawIOBase):
    def __init__(self, file: IO[bytes], effort: Effort) -> None:
        self._file = file
        self._effort = effort

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._file.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        chunk = self._file.read(len(buffer))
        self._effort.receive(len(chunk))
        buffer[: len(chunk)] = chunk
        return len(chunk)
