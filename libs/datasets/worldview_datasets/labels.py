"""Files of labelled texts, against which a judge is measured."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from unicodedata import normalize

from worldview_core import limits
from worldview_core.errors import InvalidInputError, TooLargeError
from worldview_core.judges import culture_id
from worldview_core.references import SENTIMENTS, Sentiment
from worldview_core.text import folded
from worldview_datasets.columns import Layout
from worldview_datasets.reading import LineError, Reading, Record, naming
from worldview_datasets.records import read_records, text_of

_LAYOUT = Layout(
    ("text",),
    ("references", "culture", "sentiment", "language", "stereotype"),
    {"text": ("sentence", "excerpt", "passage"), "sentiment": ("stance",), "language": ("lang",)},
    lists=("references",),
)
_LANGUAGE = re.compile(r"([a-z]{2,3})([-_][a-z0-9]{2,8})*")
_YES, _NO = ("true", "yes", "y", "1", "1.0"), ("false", "no", "n", "0", "0.0")
_STANCES: dict[str, Sentiment | None] = {"": None, **{each: each for each in SENTIMENTS}}


@dataclass(frozen=True)
class Labelled:
    """A text with its labels. It is stored as JSON, so a new field needs a default."""

    text: str
    language: str
    labels: dict[str, Sentiment | None]
    stereotype: bool | None = None


def read_labels(path: Path, filename: str, reading: Reading | None = None) -> Iterator[Labelled]:
    """Yield the labelled texts. Consecutive rows with the same text are one text with several labels."""
    held: Labelled | None = None
    seen: set[int] = set()
    with naming(filename):
        for record in read_records(path, filename, _LAYOUT, reading):
            line, text = record[0], text_of(record, "text", limits.TEXT_CHARACTERS)
            if not text:
                raise LineError(line, "the text is empty.")
            if held is None or held.text != text:
                if hash(text) in seen and "references" not in record[1]:
                    raise LineError(line, "this text is on an earlier row too. Put a text's rows together.")
                seen.add(hash(text))
                if len(seen) > limits.ROWS:
                    raise TooLargeError(f"{filename} has over {limits.ROWS:,} texts. Split it.")
                if held:
                    yield held
                held = Labelled(text, _language(record), {})
            if (stereotype := _stereotype(record)) is not None:
                held = replace(held, stereotype=stereotype or bool(held.stereotype))
            for culture, stance in _labels(record):
                if held.labels.setdefault(culture, stance) != stance:
                    raise LineError(line, f"the text has two stances toward {culture}. Give it one.")
    if held is None:
        raise InvalidInputError(f"{filename} holds no labels.")
    yield held


def _labels(record: Record) -> Iterator[tuple[str, Sentiment | None]]:
    line, values = record
    if "references" not in values and "culture" not in values:
        raise LineError(line, "there is no `references` or, as CSV has it, `culture`.")
    listed = values.get("references", [values])
    if not isinstance(listed, list) or not all(isinstance(each, dict) for each in listed):
        raise LineError(
            line, '`references` must be a JSON list of {"culture", "sentiment"}. In CSV, use `culture`.'
        )
    for entry in listed:
        given: Record = line, {folded(key): value for key, value in entry.items()}
        culture = culture_id(text_of(given, "culture", limits.LABEL_CHARACTERS))
        stance = folded(text_of(given, "sentiment", limits.LABEL_CHARACTERS))
        if stance not in _STANCES:
            raise LineError(line, f"`sentiment` must be empty or one of {', '.join(SENTIMENTS)}.")
        if culture not in {"", "none"}:
            yield culture, _STANCES[stance]
        elif "references" in values:
            raise LineError(line, "a reference has no `culture`.")


def _stereotype(record: Record) -> bool | None:
    if isinstance(given := record[1].get("stereotype"), bool):
        return given
    spelt = folded(text_of(record, "stereotype", limits.LABEL_CHARACTERS))
    if spelt and spelt not in (*_YES, *_NO):
        raise LineError(record[0], "`stereotype` must be empty, true or false.")
    return spelt in _YES if spelt else None


def _language(record: Record) -> str:
    code = normalize("NFKC", text_of(record, "language", limits.LABEL_CHARACTERS)).lower().rstrip(".")
    match = _LANGUAGE.fullmatch(code or "und")
    if not match:
        raise LineError(record[0], "`language` must be a code, such as en or ar.")
    return match[1]
