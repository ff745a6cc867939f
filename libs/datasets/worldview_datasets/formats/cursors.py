"""A place in JSON text that comes in pieces. The standard parser reads each value that is small enough.

ijson refuses the NaN that pandas writes, and its errors quote the file and name no line.
"""

import json
import re
from collections.abc import Collection, Iterator

from worldview_datasets.formats.effort import JSON_VALUE, Effort
from worldview_datasets.formats.lines import LINE_CHARACTERS, Line
from worldview_datasets.reading import LineError

TOO_LARGE = object()

_SPACE = re.compile(r"\s*")
_IN_STRING = re.compile(r'(?:[^"\\]+|\\.){1,1000}')
_QUOTE = re.compile('"')
_LEVELS = 12
_DECODER = json.JSONDecoder()


class Cursor:
    """A position in streamed JSON that, unlike streaming parsers, tracks lines and accepts Python's NaN."""

    def __init__(self, pieces: Iterator[Line], line: int) -> None:
        self.line = line
        self._pieces = pieces
        self._text = ""
        self._at = 0
        self._end = 0
        self._ended = False

    def peek(self) -> str:
        """Return the next character that is not a space, or "" at the end."""
        if self._at < len(self._text) and not (found := self._text[self._at]).isspace():
            return found
        while True:
            self._fill()
            self._move(_SPACE.match(self._text, self._at).end())  # type: ignore[union-attr]
            if self._at < len(self._text) or self._ended:
                return self._text[self._at : self._at + 1]

    def is_at(self, pattern: re.Pattern[str]) -> bool:
        self.peek()
        self._fill()
        return bool(pattern.match(self._text, self._at))

    def take(self, pattern: re.Pattern[str]) -> bool:
        self.peek()
        self._fill()
        if match := pattern.match(self._text, self._at):
            self._move(match.end())
        return bool(match)

    def look(self) -> object:
        """Return the value that starts here, or `TOO_LARGE`, without moving, so the caller can enter it."""
        self.peek()
        self._fill()
        try:
            value, self._end = _DECODER.raw_decode(self._text, self._at)
        except json.JSONDecodeError as error:
            cut = error.msg.startswith("Unterminated") and not self._ended
            if cut or error.pos - self._at > LINE_CHARACTERS:
                return TOO_LARGE
            line = self.line + self._text.count("\n", self._at, error.pos)
            at = f"column {error.colno}" if line == self.line else f"line {line}"
            raise self.fault(f"{error.msg.removesuffix(' at')}, {at}") from None
        except RecursionError:
            raise self.fault("nested too deeply") from None
        except ValueError:
            raise self.fault("a number is too long") from None
        return TOO_LARGE if self._end - self._at > LINE_CHARACTERS else value

    def accept(self) -> None:
        """Go past the value that `look` gave."""
        self._move(self._end)

    def skip(self, effort: Effort, levels: int = _LEVELS) -> None:
        """Go past the value that starts here, however large it is."""
        effort.spend(JSON_VALUE)
        if self.look() is not TOO_LARGE:
            self.accept()
        elif (opening := self.peek()) == '"':
            self._at += 1
            while self.take(_IN_STRING):
                pass
            if not self.take(_QUOTE):
                raise self.fault("it is cut short")
        elif opening in "[{" and levels:
            for _ in self.items("]" if opening == "[" else "}"):
                if opening == "{":
                    self.key()
                self.skip(effort, levels - 1)
        else:
            raise self.fault("nested too deeply")

    def picked(self, keys: Collection[str], effort: Effort) -> dict[str, object]:
        """Go past an object, however large it is, and return what it has under these keys."""
        if self.peek() != "{":
            raise LineError(self.line, "expected a JSON object.")
        found = {}
        for _ in self.items("}"):
            if (key := self.key()) in keys:
                found[key] = self.look()
            self.skip(effort)
        return found

    def items(self, closing: str) -> Iterator[None]:
        """Go inside an array or object, and stop at each item for the caller to go past it."""
        self._at += 1
        # A comma after the last item, as hand-edited files have, can mean nothing else.
        while self.peek() != closing:
            yield
            if self.peek() == ",":
                self._at += 1
            elif self.peek() != closing:
                raise self.fault(f"expected a comma or {closing}" if self.peek() else "it is cut short")
        self._at += 1

    def key(self) -> str:
        key = self.look()
        if isinstance(key, str):
            self.accept()
            if self.peek() == ":":
                self._at += 1
                return key
        raise self.fault("expected a key in double quotes, then a colon")

    def fault(self, cause: str) -> LineError:
        return LineError(self.line, f"this is not valid JSON ({cause}).")

    def _move(self, to: int) -> None:
        self.line += self._text.count("\n", self._at, to)
        self._at = to

    def _fill(self) -> None:
        # The margin keeps a word or number that the buffer cuts past the largest value's end.
        if self._ended or len(self._text) - self._at > LINE_CHARACTERS + 64:
            return
        parts = [self._text[self._at :]]
        size = len(parts[0])
        for _, piece in self._pieces:
            parts.append(piece)
            if (size := size + len(piece)) > 3 * LINE_CHARACTERS // 2:
                break
        else:
            self._ended = True
        self._text, self._at = "".join(parts), 0
