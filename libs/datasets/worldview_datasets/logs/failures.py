"""A log's failed requests, which count as failed answers of the model that they were sent to."""

from collections.abc import Iterator

from worldview_datasets.logs.answers import Fields, asked
from worldview_datasets.logs.spool import Spool
from worldview_datasets.reading import Reading, Record


class Failures:
    """Holds failures until the file ends, to match a request's `gpt-4o` to a reply's `gpt-4o-0806`."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._spool = Spool()
        # Maps the model's name in a request to its name in the reply.
        self._models: dict[object, object] = {}

    def add(self, line: int, question: str, labels: Fields, call: str) -> None:
        self._spool.put(line, [question, labels, call])

    def note_reply(self, requested: object, model: object) -> None:
        self._models.setdefault(str(requested or model), model)

    def unless_failed(
        self, line: int, fields: Fields, requested: object, call: str, advice: str = ""
    ) -> Iterator[Record]:
        """Yield an answer's record, or keep a failure's."""
        if fields.get("failed"):
            self.add(line, fields["question"], fields, call)
        else:
            self.note_reply(requested, fields.get("model"))
            yield asked(self._reading, line, fields, call, advice)

    def records(self) -> Iterator[Record]:
        replied = {str(each): each for each in self._models.values()}
        for line, (question, labels, call) in self._spool:
            named = labels.get("model")
            fitting = [model for name, model in replied.items() if name.startswith(str(named or ""))]
            model = self._models.get(str(named), fitting[0] if len(fitting) == 1 else named)
            failure = {"question": question, "answer": "", "failed": True, "model": model}
            yield asked(self._reading, line, labels | failure, call)

    def close(self) -> None:
        self._spool.close()
