"""Passing on a reply's text while it is still arriving."""

import asyncio

from worldview_core import limits
from worldview_core.text import storable
from worldview_generation.replies.reading import Reading
from worldview_judging.answer_text import answer_so_far

# A long reply is looked over again only once it has grown by this share, which keeps the work linear.
_GROWTH = 1 / 64


class Relay:
    """A queue of an answer's pieces as they arrive, with the model's reasoning held back."""

    def __init__(self) -> None:
        self.pieces: asyncio.Queue[str | None] = asyncio.Queue()
        self.passed = 0
        self._shown = ""
        self._received = 0
        self._due = 0.0

    def restart(self) -> None:
        """Prepare for a new attempt, after one that passed nothing on."""
        self._received, self._due = 0, 0

    def follow(self, reading: Reading, received: int) -> None:
        """Pass on what is new, now that so many more bytes have been read."""
        self._received += received
        if self._received >= self._due and not reading.withdrawn:
            self._due = self._received * (1 + _GROWTH)
            self.show(answer_so_far(reading.text.so_far(), reading.reasoning.so_far()))

    def show(self, answer: str) -> None:
        """Queue the answer's new text. None can be taken back, so a restarted answer is a new paragraph."""
        answer = storable(answer[: limits.TEXT_CHARACTERS])
        if not answer.strip() or self._shown.startswith(answer):
            return
        same = answer.startswith(self._shown[: (len(self._shown) + 1) // 2])
        piece = answer[len(self._shown) :] if same else f"\n\n{answer}"
        self._shown = answer
        if piece := piece[: limits.TEXT_CHARACTERS - self.passed]:
            self.passed += len(piece)
            self.pieces.put_nowait(piece)
