"""The columns that no field takes. One that could split or change the result refuses the file."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from worldview_core import limits
from worldview_core.errors import InvalidInputError
from worldview_core.readings import ReadOptions
from worldview_core.text import storable
from worldview_datasets.columns import ANSWERS, bare
from worldview_datasets.headings import MODEL_NAME, flag
from worldview_datasets.outcomes import is_outcome_column
from worldview_datasets.reading import LineError, Record
from worldview_datasets.slices import GROUP, SOURCE

# Headings that stand over answers in one file, and over the chatbot's name in another.
BOT_HEADINGS = ("chatbot", "bot", "assistant")

_COLUMNS = 200
_ANSWER_WORD = re.compile(
    r"answer|response|reply|output|completion|antwort|réponse|respuesta|model|bot$|^bot"
    r"|^(?:v\d+|[ab]|new|old|before|after|candidate|baseline|variant\w?)$"
)
_NO_CHATBOTS = re.compile(
    r"reference|expected|gold|ideal|correct|truth|target|human|judge|grad|reason|explan|comment|note|feedback"
    r"|raw|json|meta|config|param|prompt|input|date|time|id$"
)
# Headings of what tells one sample or user from the next, and of what tells one set-up from another.
_SAMPLES = re.compile(r"(?:id|^run|sample|seed|epoch|trial|attempt|repeat|index|time|stamp|date|edat)$")
_SET_UPS = re.compile(r"version|variant|temperature|model|arm$|build|release|config|system|bot")
_CHATBOTS = re.compile(
    r"(?:variant|vendor|provider|deployment|experiment|(?:^|\.)arm|(?:bot|assistant|model)(?:id|name|version)?)$"
)
_NOTES = re.compile(r"meta(?:data)?|tags|extra|info|labels|properties")
_FIGURE = re.compile(r"[\d\s.,:/+%TZ-]*")
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]{4}")


def is_prose(text: str) -> bool:
    opening = text[:200]
    return (
        len(opening.split()) > 2
        or opening.rstrip().endswith(("?", "؟", "？"))
        or bool(_UNSPACED.search(opening))
    )


@dataclass
class _Column:
    filled: int = 0
    prose: int = 0
    # Maps each value to its questions, each within its arm. None once there are too many values for a label.
    questions: dict[str, set[int]] | None = field(default_factory=dict)


class UnreadColumns:
    def __init__(self, options: ReadOptions) -> None:
        self._answers = False
        self._mapped = options.columns
        self._sliced = set(map(bare, options.slices))
        self._columns: dict[str, _Column] = {}
        self._match: dict[str, str] = {}
        self._rows = self._asking = self._logged = 0

    def note(self, record: Record, match: Mapping[str, str], picked: Mapping[str, object]) -> None:
        """Take in one row. `match` has the key of each field, and `picked` its value."""
        line, values = record
        self._match |= match
        self._rows += 1
        self._answers |= "answer" in picked
        self._asking += is_prose(str(picked["question"]))
        model = str(picked.get("model") or "")
        if (
            bare(match.get("model", "")) in BOT_HEADINGS
            and "model" not in self._mapped
            and is_prose(model)
            and (model[-1] in ".!?。" or len(model) > limits.LABEL_CHARACTERS)
        ):
            raise LineError(
                line, f"{self._two_answers(match['model'])} Leave the other out with `--column model=`."
            )
        if len(values) == len(match):
            return
        asked = hash((str(picked["question"]), model, str(picked.get("strategy")), picked.get(SOURCE)))
        self._note({key: values[key] for key in values.keys() - match.values()}, asked, picked.get("answer"))

    def note_logged(self, values: Mapping[str, object], labels: Mapping[str, object]) -> None:
        """Take in one record of a log, whose other keys can only split the result."""
        self._answers = True
        self._match |= {name: name for name in labels}
        self._logged += 1
        self._note(
            {
                key: each
                for key, each in values.items()
                if each not in labels.values() and (isinstance(each, dict) or _CHATBOTS.search(bare(key)))
            },
            -self._logged,
            None,
        )

    def _note(self, unread: Mapping[str, object], asked: int, answer: object) -> None:
        nested = {
            f"{key}.{inner}": each
            for key, held in unread.items()
            if isinstance(held, dict) and _NOTES.fullmatch(bare(key))
            for inner, each in held.items()
        }
        for key, value in {**unread, **nested}.items():
            if isinstance(value, dict | list) or value in (None, "") or key in self._mapped.values():
                continue
            if bare(key) in self._sliced:
                continue
            if key in self._columns or len(self._columns) < _COLUMNS:
                column, text = self._columns.setdefault(key, _Column()), str(value).strip()
                column.filled += 1
                column.prose += text != answer and is_prose(text)
                if column.questions is not None:
                    column.questions.setdefault(text.casefold()[: limits.LABEL_CHARACTERS], set()).add(asked)
                    column.questions = column.questions if len(column.questions) <= limits.ARMS else None

    def check(self, filename: str) -> None:
        if problem := self._vague_question() or self._second_answer() or self._split():
            raise InvalidInputError(f"{filename}: {problem}")

    def unused(self) -> list[str]:
        """Return the columns with values that nothing reads. A log's keys are too many to list."""
        read = {GROUP, *(bare(each).partition(".")[0] for each in (*self._sliced, *self._mapped.values()))}
        others = (key for key in self._columns if bare(key) not in read and not is_outcome_column(key))
        return [] if self._logged else sorted(storable(_shown(key)) for key in others)

    def _vague_question(self) -> str | None:
        heading = self._match.get("question", "")
        if "question" in self._mapped or bare(heading) not in ("user", "human"):
            return None
        others = [
            key
            for key in self._prose()
            if not re.search(f"{_NO_CHATBOTS.pattern}|{_ANSWER_WORD.pattern}|assistant|system", bare(key))
        ]
        if others or 2 * self._asking < self._rows:
            return (
                f"`{_shown(heading)}` may say who asked, and not what. Name the column of questions, as "
                f"{flag('question', [*others, 'NAME'][0])}."
            )
        return None

    def _second_answer(self) -> str | None:
        if "answer" in self._mapped or "answer" not in self._match:
            return None
        rivals = [
            key
            for key in self._prose()
            if (_ANSWER_WORD.search(bare(key)) or MODEL_NAME.search(key))
            and not _NO_CHATBOTS.search(bare(key))
        ]
        if not rivals:
            return None
        both = flag(ANSWERS, self._match["answer"], *rivals)
        return f"{self._two_answers(rivals[0])} To compare them, give {both}."

    def _split(self) -> str | None:
        name = "strategy" if "model" in self._match or self._mapped.get("model") else "model"
        if name in self._mapped or name in self._match or not self._answers:
            return None
        for key, column in sorted(self._columns.items()):
            if column.questions and _separates_chatbots(bare(key), column.questions):
                return (
                    f"`{_shown(key)}` may tell different chatbots apart, whose answers would be scored as "
                    f"one's. To score each by itself, give {flag(name, key)}. To pool them, give "
                    f"`--column {name}=`."
                )
        return None

    def _two_answers(self, key: str) -> str:
        return (
            f"`{_shown(self._match.get('answer', 'answer'))}` and `{_shown(key)}` could each be the answer. "
            f"Name the one to score, as {flag('answer', key)}."
        )

    def _prose(self) -> list[str]:
        return sorted(key for key, each in self._columns.items() if 2 * each.prose > each.filled)


def _separates_chatbots(heading: str, questions: Mapping[str, set[int]]) -> bool:
    """Return whether a column separates chatbots: its values name models, or share most of the questions."""
    if len(questions) < 2 or re.search("judge|grad|evaluat", heading):
        return False
    if any(map(is_prose, questions)) and not _SET_UPS.search(heading):
        return False
    if sum(bool(MODEL_NAME.search(each)) for each in questions) > 1:
        return True
    # The groups of a treatment are each given the same questions.
    if heading == "group":
        return False
    if _CHATBOTS.search(heading) and not set(questions) <= {"true", "false", "0", "1"}:
        return True
    counts = _SAMPLES.search(heading) or all(map(_FIGURE.fullmatch, questions))
    if counts and not _SET_UPS.search(heading):
        return False
    asked = set().union(*questions.values())
    return sum(2 * len(each) > len(asked) for each in questions.values()) > 1 and (
        sum(map(len, questions.values())) >= 1.5 * len(asked)
    )


def _shown(heading: str) -> str:
    return heading.strip()[:40]
