"""What a server sent, whole or so far."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from sseclient import SSEClient

from worldview_generation.replies.events import Event

_JSON_LINES = {"application/x-ndjson", "application/ndjson", "application/jsonl", "application/x-jsonlines"}
_COMPLAINT_BYTES = 32_768


@dataclass(frozen=True)
class Response:
    status: int
    content_type: str
    headers: Mapping[str, str]
    body: bytes
    charset: str | None = None

    @property
    def succeeded(self) -> bool:
        return self.status // 100 == 2

    @property
    def streamed(self) -> bool:
        return self.content_type == "text/event-stream" or self.content_type in _JSON_LINES

    @property
    def text(self) -> str:
        try:
            text = self.body.decode(self.charset or "utf-8", errors="replace")
        except (LookupError, ValueError):
            text = self.body.decode(errors="replace")
        return text.removeprefix("\ufeff")

    @property
    def error_text(self) -> str:
        """The start of the body, which is searched for the signs of known errors."""
        return self.body[:_COMPLAINT_BYTES].decode(errors="replace")

    def last_event_end(self, received: bytearray, start: int) -> int:
        """Return where the last whole event ends, looking from `start`, or 0 if none does."""
        endings = [b"\n"] if self.content_type in _JSON_LINES else [b"\n\n", b"\r\n\r\n"]
        return max(at + len(each) if (at := received.rfind(each, start)) >= 0 else 0 for each in endings)

    def events(self) -> Iterator[Event]:
        """Yield each event or line of a streamed reply. Any other reply is one event."""
        if not self.streamed:
            yield Event(self.text, parsed(self.text))
        elif self.content_type in _JSON_LINES:
            yield from (Event(line, parsed(line)) for line in self.text.split("\n") if line.strip())
        else:
            # The parser raises on a byte that is not UTF-8.
            for event in SSEClient(chunk for chunk in [self.text.encode(errors="replace")]).events():
                yield Event(event.data, parsed(event.data), event.event)


def parsed(text: str) -> Any:
    """Return the text parsed as JSON, or None if it is not JSON."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None
