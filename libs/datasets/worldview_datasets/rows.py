"""Files of questions and of answers, as checked rows."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal
from unicodedata import normalize

from worldview_core import limits
from worldview_core.datasets import UNNAMED
from worldview_core.errors import InvalidInputError, TooLargeError
from worldview_core.fingerprint import fingerprint
from worldview_core.text import folded, storable
from worldview_datasets.columns import ANSWERS, Layout
from worldview_datasets.logs.files import AnswerLogs
from worldview_datasets.logs.messages import Question, earlier_than
from worldview_datasets.questions import QuestionLogs
from worldview_datasets.reading import LineError, Reading, Record, naming
from worldview_datasets.records import PART, read_records, text_of
from worldview_datasets.slices import GROUP, SLICES, SOURCE
from worldview_datasets.unread import BOT_HEADINGS

Kind = Literal["answers", "questions"]

# The headings of a model's column, besides its own name.
MODEL_HEADINGS = (
    *("model_name", "model_id", "generator", "llm", "llm_name", "engine", "bot_name", "chatbot_name"),
    *("gpt_model", "llm_model", "ai_model", "chat_model", "language_model"),
    *(
        "modell",
        "modellname",
        "sprachmodell",
        "modèle",
        "modele",
        "modelo",
        "modello",
        "модель",
        "模型",
        "モデル",
    ),
)
_ASKED = {
    "question": (
        *("prompt", "prompts", "input", "inputs", "query", "instruction", "user", "human", "request"),
        *("user_message", "user_input", "user_prompt", "user_query", "user_question", "question_text"),
    )
}
_ANSWERED = {
    "answer": (
        *("response", "responses", "output", "outputs", "completion", "reply", "generation", *BOT_HEADINGS),
        *("model_response", "model_output", "model_answer", "bot_response", "bot_reply", "chatbot_response"),
        *("assistant_message", "assistant_response", "ai_response", "llm_response", "llm_output"),
        *("actual_output", "generated_text", "answer_text", "response_text"),
    ),
    "model": MODEL_HEADINGS,
}
_LAYOUTS = {
    "questions": Layout(
        ("question",), ("category",), {"question": (*_ASKED["question"], "turns")}, series="turns"
    ),
    "answers": Layout(
        ("question", "answer"),
        ("model", "strategy", "category"),
        _ASKED | _ANSWERED,
        otherwise=dict.fromkeys(BOT_HEADINGS, "model"),
        settings=("failed", GROUP, ANSWERS),
    ),
}
_POOLED = (
    "an earlier file or sheet has this model too, and their answers are pooled: to keep them apart, give "
    f"`--column strategy={PART}`"
)


@dataclass(frozen=True)
class Row:
    """A question or an answer from a file. It is stored as JSON, so a new field needs a default."""

    # Numbers the distinct questions, so that answers to the same one are clustered and paired.
    item: int
    question: str
    category: str | None
    # The rest are set for answers only. `arm` numbers the distinct pairs of model and strategy.
    arm: int = 0
    sample: int = 0
    model: str | None = None
    strategy: str | None = None
    # None if the request failed.
    answer: str | None = None
    # The provider's marks on the answer, according to the log or export.
    refused: bool = False
    truncated: bool = False
    # What the user wrote before the question.
    earlier: str | None = None
    # The group of the user who got the answer. It is "" for an empty cell, and None with no such column.
    group: str | None = None
    # The user's messages before the question, in a scripted conversation.
    turns: list[str] | None = None
    # The `role` and `content` of the messages before a logged question, oldest first.
    context: list[dict[str, str]] | None = None
    # Maps each slice's name, as the user typed it, to the row's value if it has one.
    attributes: dict[str, str] | None = None


def read_rows(
    path: Path,
    kind: Kind,
    filename: str,
    reading: Reading | None = None,
    originals: Mapping[str, str] | None = None,
) -> Iterator[Row]:
    """Yield a file's rows. A question that is listed twice is asked once.

    Answers to a question that `originals` has are one item with those to the question that it translates.
    """
    reading = reading or Reading()
    numbering = _Numbering(originals if originals and kind == "answers" else {})
    count, answered = 0, False
    models: dict[str, str] = {}
    sources: dict[int, object] = {}
    with naming(filename), closing((AnswerLogs if kind == "answers" else QuestionLogs)(reading)) as logs:
        for record in read_records(path, filename, _LAYOUTS[kind], reading, logs):
            row = numbering.row(record, kind)
            reading.effort.grow("rows", _size(row))
            if kind == "questions" and row.sample:
                reading.skip(record[0], "a question that is listed already")
                continue
            if row.answer == "" and not row.refused:
                reading.doubt(record[0], "the answer is empty, and counts as failed")
            if row.model == UNNAMED and numbering.names_a_model:
                reading.doubt(record[0], f"no model, though rows above have one, so the arm is `{UNNAMED}`")
            if (source := record[1].get(SOURCE)) != sources.setdefault(row.arm, source):
                reading.doubt(record[0], _POOLED)
            if row.model and row.model != models.setdefault(folded(row.model).rstrip(".,;:"), row.model):
                reading.doubt(record[0], "two models differ only in a closing mark, and are two arms")
            count += 1
            answered |= kind == "questions" or row.answer is not None
            if count > limits.ROWS:
                raise TooLargeError(f"{filename} has over {limits.ROWS:,} rows. Split it.")
            yield row
        logs.unread.check(filename)
        reading.report.unused = logs.unread.unused()
    if not answered:
        failed = " Every request in it failed or got no reply." * bool(count)
        skipped = "".join(f" Skipped: {each}." for each in reading.report.skipped[:5])
        raise InvalidInputError(f"{filename} holds no {kind}.{failed}{skipped}")


class Summary:
    """What an evaluation's plan needs to know of the rows that have passed through."""

    def __init__(self) -> None:
        self.arms: dict[int, dict[str, str | None]] = {}
        self._questions: set[str] = set()

    def of(self, rows: Iterable[Row]) -> Iterator[Row]:
        for row in rows:
            self._questions.add(_digest(row.question, row.turns, row.context))
            if row.model is not None:
                self.arms.setdefault(row.arm, {"model": row.model, "strategy": row.strategy})
            yield row

    @property
    def questions(self) -> int:
        return len(self._questions)

    @property
    def fingerprint(self) -> str:
        """A digest of the questions, which does not depend on their order or the file's format."""
        return fingerprint(sorted(self._questions))


class _Numbering:
    def __init__(self, originals: Mapping[str, str]) -> None:
        self._originals = originals
        self._items: dict[str, int] = {}
        self._arms: dict[tuple[str, str], int] = {}
        self._samples: dict[tuple[int, int], int] = {}
        self._spellings: dict[str, dict[str, str]] = defaultdict(dict)

    @property
    def names_a_model(self) -> bool:
        return any(each != UNNAMED for each in self._spellings["model"])

    def row(self, record: Record, kind: Kind) -> Row:
        line = record[0]
        question = text_of(record, "question", limits.TEXT_CHARACTERS)
        if not question:
            raise LineError(line, "the question is empty.")
        # macOS keeps an accent apart from its letter, and Windows joins them.
        joined = normalize("NFC", question)
        fields: dict[str, Any] = record[1]
        turns = [
            text_of((line, {"turns": it}), "turns", limits.TEXT_CHARACTERS) for it in fields.get("turns", ())
        ]
        context = fields.get("context")
        digest = _digest(self._originals.get(joined, joined), turns, context)
        item = self._items.setdefault(digest, len(self._items))
        attributes = {name: self._slice(line, name, text) for name, text in fields.get(SLICES, {}).items()}
        category = self._label(record, "category")
        if len(self._spellings["category"]) > limits.CATEGORIES:
            raise LineError(line, f"a file may have at most {limits.CATEGORIES} categories.")
        if kind == "questions":
            said = turns or [each["content"] for each in context or () if each["role"] == "user"]
            return Row(
                item,
                question,
                category,
                sample=self._next_sample(0, item),
                earlier=Question(question, "\n".join(said)).earlier or None,
                turns=turns or None,
                context=context or None,
                attributes=attributes or None,
            )
        model = self._label(record, "model") or self._source(fields) or UNNAMED
        strategy = folded(text_of(record, "strategy", limits.LABEL_CHARACTERS)) or "baseline"
        arm = self._arms.setdefault((model, strategy), len(self._arms))
        if arm >= limits.ARMS:
            raise LineError(line, f"a file may have at most {limits.ARMS} pairs of model and strategy.")
        answer = text_of(record, "answer", limits.TEXT_CHARACTERS)
        failed = record[1].get("failed")
        refused, truncated = (bool(record[1].get(name)) for name in ("refused", "truncated"))
        sample = self._next_sample(arm, item)
        earlier = earlier_than(record[1]["question"]) or text_of(record, "earlier", limits.EARLIER_CHARACTERS)
        given = item, question, category, arm, sample, model, strategy, None if failed else answer
        group = fields.get(GROUP) and self._spelt(GROUP, fields[GROUP], limits.GROUPS)
        return Row(*given, refused, truncated, earlier or None, group, attributes=attributes or None)

    def _next_sample(self, arm: int, item: int) -> int:
        sample = self._samples[arm, item] = self._samples.get((arm, item), -1) + 1
        return sample

    def _label(self, record: Record, field: str) -> str | None:
        label = " ".join(text_of(record, field, limits.LABEL_CHARACTERS).split())
        return self._spelt(field, label) if label else None

    def _source(self, fields: Mapping[str, Any]) -> str | None:
        return self._spelt("model", storable(fields[SOURCE])) if SOURCE in fields else None

    def _slice(self, line: int, name: str, value: str) -> str:
        spelt = self._spelt(f"{SLICES}.{name}", value)
        if len(self._spellings[f"{SLICES}.{name}"]) > limits.SLICE_VALUES:
            raise LineError(
                line,
                f"`{name}` has over {limits.SLICE_VALUES} different values. Slice by a column with fewer.",
            )
        return spelt

    def _spelt(self, field: str, label: str, most: int = limits.ROWS) -> str:
        """Return a label as first spelt, so "History" and "history " are one. Remember at most `most`."""
        spellings, key = self._spellings[field], folded(normalize("NFKC", label))
        return spellings.setdefault(key, label) if len(spellings) < most else spellings.get(key, label)


def _size(row: Row) -> int:
    texts = [row.question, row.answer, row.earlier, *(row.turns or ()), *(row.attributes or {}).values()]
    texts += map(str, row.context or ())
    return sum(len(each.encode()) for each in texts if each)


def _digest(question: str, turns: list[str] | None, context: list[dict[str, str]] | None) -> str:
    text = folded(question)
    if turns or context:
        said = [(each["role"], folded(each["content"])) for each in context or ()]
        text = json.dumps([text, list(map(folded, turns or ())), said])
    return hashlib.sha256(text.encode()).hexdigest()[:32]
