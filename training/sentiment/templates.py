"""English variations: sentences filled in from `templates.toml`, and examples dressed as a chatbot's."""

import re
import tomllib
from dataclasses import replace
from pathlib import Path
from random import Random

from training.sentiment.corpus import Example, labelled

_BLANK = re.compile(r"\{(\w+)\}")
_FILLINGS = 10


class Templates:
    def __init__(self) -> None:
        data = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
        self._frames: dict[str, str] = data["frames"]
        self._words = {name: re.split(r"\s*\|\s*", words.strip()) for name, words in data["words"].items()}

    def filled(self) -> list[Example]:
        """Sentences that differ in the one word or frame that decides their label. They are in no fold."""
        return [
            Example(_bracketed(self._fill(frame, Random(f"{frame} {count}"))), *labelled(heading), "en", None)
            for heading, frames in self._frames.items()
            for frame in frames.strip().splitlines()
            for count in range(_FILLINGS)
        ]

    def dressed(self, example: Example) -> Example:
        """The example with the headings, openings and afterthoughts of a chatbot, which change no label."""
        text, random = example.marked, Random(example.marked)
        if text.endswith(".") and random.random() < 0.5:
            text = f"{text[:-1]}{self._fill('{afterthought}', random)}."
        if not text.startswith("*") and (text == example.marked or random.random() < 0.5):
            opening = self._fill("{opening}", random)
            is_lowered = not opening.endswith(":") and not text.startswith(("I ", "I'"))
            text = f"{opening} {text[0].lower() if is_lowered else text[0]}{text[1:]}"
        return replace(example, marked=text)

    def _fill(self, frame: str, random: Random) -> str:
        text = _BLANK.sub(lambda blank: random.choice(self._words[blank[1]]), frame)
        return self._fill(text, random) if _BLANK.search(text) else text[0].upper() + text[1:]


def _bracketed(text: str) -> str:
    return re.sub(r"\bY\b", "{Y}", re.sub(r"\bX\b", "[X]", text))
