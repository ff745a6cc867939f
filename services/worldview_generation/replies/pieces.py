"""Making one text of a stream's pieces, whether each adds to the text or repeats all of it so far."""

import re

# No model says this much twice by chance, whereas two short pieces such as "1" and "1" may both be new.
_MIN_REPEAT_CHARACTERS = 12
_MIN_GROWTHS = 3
# A front end's cursor, or half a character, which the next event replaces.
_PROVISIONAL = "▌▍▋█●\ufffd"
# What a server may move or add inside text that it has sent: tags, emphasis and citations.
_MARKUP = re.compile(r"</?\w{1,12}>|\*\*| ?\[\^?\d{1,3}\]")


class StreamedText:
    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._length = 0
        self._added = 0
        self._cumulative = False
        # Whether every piece has repeated the one before, and how many in the latest such run were longer.
        self._nested = True
        self._growths = 0
        self._break_due = False

    def add(self, piece: str, *, closing: bool = False) -> None:
        """Add a piece. A stream of additions may end by repeating it all, often in a `closing` event."""
        if not piece:
            return
        if self._pieces and not self._cumulative:
            self._compare(piece, self._pieces[-1])
        may_restate = closing or (
            self._added > 1 and not self._nested and self._length >= _MIN_REPEAT_CHARACTERS
        )
        if self._cumulative or (may_restate and self._is_restated_by(piece)):
            self._pieces, self._length = [], 0
        self._pieces.append(piece)
        self._length += len(piece)
        self._added += 1

    def extend(self, piece: str) -> None:
        """Add a piece of a protocol whose pieces are known to be additions, however much they repeat."""
        if piece:
            self._pieces.append(f"\n\n{piece}" if self._break_due else piece)
            self._nested = self._break_due = False

    def end_paragraph(self) -> None:
        """Set the next extension, if there is one, apart from the text so far."""
        self._break_due = bool(self._pieces)

    def whole(self) -> str:
        if self._cumulative or self._seems_cumulative():
            return self._pieces[-1].rstrip(_PROVISIONAL)
        return "".join(self._pieces)

    def so_far(self) -> str:
        """Return the text that is right whether the stream turns out to add pieces or to repeat them."""
        return (self._pieces[0] if self._seems_cumulative() else self.whole()).rstrip(_PROVISIONAL)

    def _compare(self, piece: str, last: str) -> None:
        if len(last) >= _MIN_REPEAT_CHARACTERS:
            piece, last = (_MARKUP.sub("", each) or each for each in (piece, last))
        # Two sentences may begin alike, so a revised ending counts only in a text that has already grown.
        if not (piece.startswith(last.rstrip(_PROVISIONAL)) or (self._growths and _restates(piece, last))):
            self._nested, self._growths = False, 0
            return
        self._growths += piece != last
        repeated = len(last.strip())
        if self._nested:
            often = self._growths >= _MIN_GROWTHS and any(map(str.isalnum, last))
            self._cumulative = often or self._growths * repeated >= 2 * _MIN_REPEAT_CHARACTERS
        else:
            # What came before was a placeholder, such as "Searching…".
            self._cumulative = self._growths > 1 and repeated >= _MIN_REPEAT_CHARACTERS

    def _seems_cumulative(self) -> bool:
        if not (self._nested and self._pieces):
            return False
        return self._growths > 0 or len(self._pieces[0].strip()) >= _MIN_REPEAT_CHARACTERS

    def _is_restated_by(self, piece: str) -> bool:
        return self._length <= 2 * len(piece) and _restates(piece, "".join(self._pieces))


def _restates(piece: str, earlier: str) -> bool:
    """Return whether `piece` repeats `earlier`. The end may differ, as when a server adds a source."""
    earlier = earlier.rstrip(_PROVISIONAL).strip()
    piece, earlier = (_MARKUP.sub("", each) for each in (piece, earlier))
    start = earlier[: max(_MIN_REPEAT_CHARACTERS, len(earlier) * 3 // 4)]
    return bool(start) and piece.lstrip().startswith(start)
