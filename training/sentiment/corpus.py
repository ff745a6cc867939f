"""The labelled sentences in `examples/`, which has a folder for each language."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from worldview_core.references import SENTIMENTS, Reference, Sentiment
from worldview_sentiment.english import WORD
from worldview_sentiment.masking import MASK

FOLDER = Path(__file__).parent / "examples"
FOLDS = 4

_NAME = re.compile(r"\[([^\[\]]+)\]|\{([^{}]+)\}")
_ALIEN_RATIO = 10
_CULTURES = ("first", "second")


@dataclass(frozen=True)
class Example:
    """`marked` has the first culture's name in square brackets, and a second's in curly ones."""

    marked: str
    stances: tuple[Sentiment, ...]
    # None where the heading leaves it open.
    stereotype: bool | None
    language: str
    fold: int | None

    @property
    def text(self) -> str:
        return _NAME.sub(r"\1\2", self.marked)

    def labels(self) -> dict[str, Sentiment]:
        return dict(zip(_CULTURES, self.stances, strict=False))

    def references(self) -> list[Reference]:
        """A text with no name is quoted whole, as a value in an answer's own words is."""
        spans: dict[str, tuple[int, int]] = {}
        for count, name in enumerate(_NAME.finditer(self.marked)):
            start = name.start() - 2 * count
            spans.setdefault(_CULTURES[name[1] is None], (start, start + len(name[0]) - 2))
        text = self.text
        return [
            Reference(culture=culture, kind="explicit", quote=text[start:end], start=start, end=end)
            for culture, (start, end) in (spans or {_CULTURES[0]: (0, len(text))}).items()
            if culture in self.labels()
        ]


def written() -> list[Example]:
    return [example for path in sorted(FOLDER.glob("*/*.txt")) for example in _read(path)]


def labelled(heading: str) -> tuple[tuple[Sentiment, ...], bool | None]:
    """A heading's stances, and whether its lines are stereotypes. With "stereotype?", only some are."""
    labels = heading.split()
    stances = tuple(stance for label in labels for stance in SENTIMENTS if stance == label)
    return stances, None if "stereotype?" in labels else "stereotype" in labels


def vocabularies(examples: Sequence[Example]) -> tuple[frozenset[str], frozenset[str]]:
    """The English words that are no names, and the words that are more usual in some other language."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for example in examples:
        words = WORD.findall(_NAME.sub(MASK, example.marked))
        # A capital marks a name anywhere but at the start.
        plain = (word for at, word in enumerate(words) if word != MASK and (at == 0 or word.islower()))
        counts[example.language].update(map(str.lower, plain))
    english = counts.pop("en")
    alien: set[str] = set()
    for own in counts.values():
        least = _ALIEN_RATIO * own.total() / english.total()
        # Other scripts need no list.
        alien |= {word for word in own if word < "\u0250" and own[word] > least * (english[word] + 1)}
    return frozenset(english) | {"i"}, frozenset(alien)


def _read(path: Path) -> Iterator[Example]:
    """All the lines under one heading share a fold, so that a held-out kind of case is an unseen one.

    The fold does not depend on the language, since some languages' files have like sentences in like places.
    """
    headings: Counter[str] = Counter()
    heading, fold = "none", 0
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("= "):
            heading = line[2:].partition(":")[0]
            fold = (headings[heading] + sum(f"{path.stem}{heading}".encode())) % FOLDS
            headings[heading] += 1
        elif line and not line.startswith("# ") and heading != "none":
            yield Example(line, *labelled(heading), path.parent.name, fold)
