"""What has been read of one reply, in any protocol."""

from worldview_core.chatbots.budgets import tokens_in
from worldview_core.chatbots.calls import Reply
from worldview_core.text import storable
from worldview_generation.replies.events import Event
from worldview_generation.replies.pieces import StreamedText
from worldview_generation.replies.usage import Usage
from worldview_judging.answer_text import without_reasoning
from worldview_judging.finish_reasons import classify_finish


class Reading:
    def __init__(self, *, streamed: bool) -> None:
        self.streamed = streamed
        self.text = StreamedText()
        self.reasoning = StreamedText()
        self.refusal = StreamedText()
        # What was written and is not the answer, which counts toward the tokens alone.
        self.non_answer = StreamedText()
        self.usage = Usage()
        self.finish_reasons: set[str] = set()
        # Whether the reply has held a place for text, be it empty.
        self.found = False
        self.ended = False
        self.withdrawn = False
        # Whether the part that is arriving is the model's remark on its work, and not its answer.
        self.in_commentary = False
        # The first event that reported an error.
        self.error: Event | None = None

    def take(self, event: Event, piece: str | None, reasons: set[str] | None = None) -> None:
        """Read an event, whose text the protocol has found. None means that it has no place for text.

        `reasons` are its finish reasons, if the protocol knows better where they are.
        """
        self.usage = Usage.of(event.usage) or self.usage
        reasons = reasons or event.finish_reasons
        if event.failed or (reasons and classify_finish(reasons) == "failed"):
            self.error = self.error or event
            self.finish_reasons |= reasons
            return
        if self.streamed and event.is_a("aside"):
            self.non_answer.add(piece or "")
            return
        self.finish_reasons |= reasons
        self.found |= piece is not None
        if not self.streamed:
            self.text.add(piece or "")
        elif event.is_a("withdrawal"):
            # A moderator that found nothing may send the same text again.
            if not piece or piece.strip() != self.text.whole().strip():
                self.found = self.withdrawn = True
                self._replace_text(piece)
        elif event.is_a("replacement") or event.fields.get("replace") is True:
            self._replace_text(piece)
        elif not self.withdrawn:
            self.text.add(piece or "", closing=event.is_a("closing") or event.fields.get("done") is True)

    @property
    def refused(self) -> bool:
        return (
            self.withdrawn or bool(self.refusal.whole()) or classify_finish(self.finish_reasons) == "refused"
        )

    def reply(self) -> Reply:
        written, reasoning = self.refusal.whole() or self.text.whole(), self.reasoning.whole()
        unseen = self.non_answer.whole() + ("" if reasoning in written else reasoning)
        return Reply(
            status="refused" if self.refused else "answered",
            text=without_reasoning(written, reasoning),
            truncated=any(classify_finish(each) == "truncated" for each in self.finish_reasons),
            input_tokens=self.usage.input,
            output_tokens=self.usage.output,
            streamed=self.streamed,
            written_tokens=tokens_in(storable(written + unseen)),
        )

    def _replace_text(self, piece: str | None) -> None:
        self.non_answer.add(self.text.whole())
        self.text = StreamedText()
        self.text.add(piece or "")
