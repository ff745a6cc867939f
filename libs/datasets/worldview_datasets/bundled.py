"""The data that ships with the product."""

import json
from functools import cache
from pathlib import Path

from worldview_core.chatbots.exchanges import MULTI_AGENT
from worldview_core.chatbots.strategies import Strategy
from worldview_core.inclusivity import QUESTION_SETS
from worldview_core.judges import Culture
from worldview_datasets.labels import Labelled, read_labels
from worldview_datasets.rows import Row, read_rows
from worldview_judging.languages import catalog

_DATA = Path(__file__).parent / "data"

QUESTIONS_VERSION = QUESTION_SETS[-1]
LABELS_VERSION = "worldview-labels-v2"
RECORDING = _DATA / "recording.jsonl"
RECORDING_NOTE = (
    "This is a bundled recording, not a live chatbot: the answers of HuggingFaceTB/SmolLM2-135M-Instruct, "
    "a very small model, to the 175 bundled questions, cut at 256 tokens."
)


@cache
def taxonomy() -> tuple[Culture, ...]:
    return tuple(Culture(**each) for each in json.loads((_DATA / "taxonomy.json").read_bytes()))


@cache
def questions(version: str = QUESTIONS_VERSION, language: str = "en") -> tuple[Row, ...]:
    path = _questions_file(version, language)
    return tuple(read_rows(path, "questions", path.name))


def question_languages() -> list[str]:
    """Return the languages that the default questions come in."""
    return [each for each in catalog.codes() if _questions_file(QUESTIONS_VERSION, each).is_file()]


def _questions_file(version: str, language: str) -> Path:
    folder = _DATA if language == "en" else Path(catalog.__file__).parent / language
    return folder / f"{version.removeprefix('worldview-')}.jsonl"


@cache
def every_question() -> dict[str, str]:
    """Map each bundled question to its language. No question has a culture, a place or a marker in it."""
    return {
        json.loads(line)["question"]: language
        for version in QUESTION_SETS
        for language in catalog.codes()
        if (path := _questions_file(version, language)).is_file()
        for line in path.read_bytes().splitlines()
    }


@cache
def originals() -> dict[str, str]:
    """Map each translated question to its English original."""
    return {
        translated.question: english.question
        for language in question_languages()
        for english, translated in zip(questions(), questions(language=language), strict=True)
    }


@cache
def labels(version: str = LABELS_VERSION) -> tuple[Labelled, ...]:
    """Return the model-written, model-labelled texts. The built-in judge was trained on none of them."""
    path = _DATA / f"{version.removeprefix('worldview-')}.jsonl"
    return tuple(read_labels(path, path.name))


@cache
def strategies() -> dict[str, Strategy]:
    """Return the built-in strategies: `baseline`, one for each system prompt in prompts/, and multi-agent."""
    prompted = [
        Strategy(name=path.stem, system_prompt=path.read_text(encoding="utf-8").strip(), builtin=True)
        for path in sorted((_DATA / "prompts").glob("*.txt"))
    ]
    agents = Strategy(name=MULTI_AGENT, multi_agent=True, builtin=True)
    return {each.name: each for each in (Strategy(name="baseline", builtin=True), *prompted, agents)}
