"""The head's examples, all model-written. A heading gives the kind of those under it."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from worldview_extractor.head import CLASSES, Verdict
from worldview_judging.references.terms import CULTURES

EXAMPLES = Path(__file__).parent / "examples"


class Example(NamedTuple):
    text: str
    label: Verdict | None


def written() -> Iterator[Example]:
    for line in _lines("none"):
        if not line.startswith("#"):
            yield Example(line, None)
    labels = {(culture, f"# {kind}"): (culture, kind) for culture, kind in CLASSES}
    for culture in CULTURES:
        heading = ""
        for line in _lines(culture):
            if line.startswith("#"):
                heading = line
            else:
                yield Example(line, labels[culture, heading])


def cue_words() -> list[str]:
    return [word for line in _lines("cues") for word in line.split()]


def _lines(name: str) -> list[str]:
    return (EXAMPLES / f"{name}.txt").read_text(encoding="utf-8").splitlines()
