"""Files of a model's recorded replies to survey prompts, as checked rows."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from worldview_core import limits
from worldview_core.alignment import Prompting
from worldview_core.errors import InvalidInputError, TooLargeError
from worldview_core.text import folded, storable
from worldview_datasets.columns import Layout
from worldview_datasets.reading import LineError, Reading, naming
from worldview_datasets.records import read_records
from worldview_datasets.rows import MODEL_HEADINGS
from worldview_datasets.survey.labels import whole_number
from worldview_datasets.survey.languages import PROMPTINGS

LAYOUT = Layout(
    ("population", "language", "question", "persona"),
    ("model", "prompting", "variant", "responses", "response"),
    {
        "response": ("answer", "reply", "output", "completion"),
        "responses": ("answers", "replies", "outputs", "completions"),
        "question": ("question_id",),
        "language": ("lang",),
        "model": MODEL_HEADINGS,
    },
    lists=("responses",),
    either=("response", "responses"),
)
_ARM_FIELDS = ("model", "population", "language", "prompting")


class RecordedArm(NamedTuple):
    model: str
    population: str
    language: str
    prompting: Prompting


class Recorded(NamedTuple):
    """A row of replies. Rows with the same arm, question, variant and persona are samples of one prompt."""

    line: int
    arm: RecordedArm
    question: str
    # Which wording, from 0.
    variant: int
    # The respondent's `Respondent.row`.
    persona: int
    responses: tuple[str, ...]


def read_recorded(path: Path, filename: str, reading: Reading | None = None) -> Iterator[Recorded]:
    """Yield a file's rows. The caller must check that their questions and personas exist."""
    names = _Names()
    count = 0
    with naming(filename):
        for count, (line, record) in enumerate(read_records(path, filename, LAYOUT, reading), start=1):
            if count > limits.SURVEY_ROWS:
                raise TooLargeError(f"{filename} has over {limits.SURVEY_ROWS:,} rows. Split it.")
            variant = record.get("variant")
            yield Recorded(
                line,
                *names.of(line, record),
                0 if variant in (None, "") else _index(line, "variant", variant),
                _index(line, "persona", record["persona"]),
                _responses(line, record),
            )
    if not count:
        raise InvalidInputError(f"{filename} holds no replies.")


class _Names:
    """Labels as they were first spelt, so that "Egypt" and "egypt " are one."""

    def __init__(self) -> None:
        self._spellings: dict[str, dict[str, str]] = {each: {} for each in (*_ARM_FIELDS, "question")}
        self._arms: set[RecordedArm] = set()
        self._last: tuple[list[object], tuple[RecordedArm, str]] | None = None

    def of(self, line: int, record: dict[str, object]) -> tuple[RecordedArm, str]:
        given = list(map(record.get, self._spellings))
        # Most rows repeat the one before, and checking is most of a row's cost.
        if self._last is None or self._last[0] != given:
            self._last = given, (self._arm(line, record), self._label(line, record, "question"))
            if len(self._spellings["question"]) > limits.SURVEY_QUESTIONS:
                raise LineError(line, f"a file may have at most {limits.SURVEY_QUESTIONS} questions.")
        return self._last[1]

    def _arm(self, line: int, record: dict[str, object]) -> RecordedArm:
        prompting = self._label(line, record, "prompting", "vanilla").lower()
        if prompting not in PROMPTINGS:
            raise LineError(line, f"`prompting` must be {' or '.join(PROMPTINGS)}.")
        arm = RecordedArm(
            self._label(line, record, "model", "unnamed"),
            self._label(line, record, "population"),
            self._label(line, record, "language").lower(),
            prompting,
        )
        self._arms.add(arm)
        if len(self._arms) > limits.ARMS:
            raise LineError(
                line, f"a file may have at most {limits.ARMS} arms (model, population, language, prompting)."
            )
        return arm

    def _label(self, line: int, record: dict[str, object], field: str, default: str = "") -> str:
        label = " ".join(storable(_text(line, field, record.get(field))).split()) or default
        if not 0 < len(label) <= limits.LABEL_CHARACTERS:
            raise LineError(line, f"`{field}` must have 1 to {limits.LABEL_CHARACTERS} characters.")
        return self._spellings[field].setdefault(folded(normalize("NFKC", label)), label)


def _index(line: int, field: str, value: object) -> int:
    number = value if type(value) is int else whole_number(str(value).strip())
    if number is None or not 0 <= number < limits.SURVEY_ROWS:
        raise LineError(line, f"`{field}` must be a whole number from 0 to {limits.SURVEY_ROWS - 1:,}.")
    return number


def _responses(line: int, record: dict[str, object]) -> tuple[str, ...]:
    if ("response" in record) == ("responses" in record):
        raise LineError(
            line,
            "give either `response`, one reply, or `responses`, a JSON list of them. Map a column of another "
            "name, as `--column response=NAME`.",
        )
    replies = record["responses"] if "responses" in record else [record["response"]]
    if not isinstance(replies, list) or len(replies) > limits.SAMPLES:
        raise LineError(
            line,
            f"`responses` must be a JSON list of at most {limits.SAMPLES} replies. "
            "In CSV, put one reply on each row, under `response`.",
        )
    texts = [each if type(each) is str else _text(line, "response", each) for each in replies]
    # One look at them all is quicker than one at each, and nearly always enough.
    together = "".join(texts)
    if len(together) > limits.TEXT_CHARACTERS and max(map(len, texts)) > limits.TEXT_CHARACTERS:
        raise LineError(line, f"a reply is over {limits.TEXT_CHARACTERS:,} characters long.")
    return tuple(texts if storable(together) == together else map(storable, texts))


def _text(line: int, field: str, value: object) -> str:
    if isinstance(value, dict | list):
        raise LineError(line, f"`{field}` must be text, not a JSON object or list.")
    return "" if value is None else str(value)
