import json
from collections import Counter
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path

import numpy as np
import pytest

from training.sentiment.corpus import FOLDER, written
from training.sentiment.fitting import fit_grams, fit_network
from worldview_encoder.encoder import Vectors
from worldview_sentiment.english import WORD
from worldview_sentiment.head import Head, logits


def toy(random: np.random.Generator, count: int) -> tuple[list[Vectors], Vectors]:
    """Noise, but for one token that shows the stance. Whether it is a stereotype is unknown."""
    tokens, stances = [], random.integers(3, size=count)
    for stance in stances:
        tokens.append(random.normal(0, 0.3, (random.integers(2, 9), 12)).astype(np.float32))
        tokens[-1][random.integers(len(tokens[-1])), stance::3] += 3
    return tokens, np.hstack([np.eye(3)[stances], np.full((count, 1), np.nan)]).astype(np.float32)


def test_what_is_fitted_is_what_the_classifier_runs() -> None:
    random = np.random.default_rng(0)
    layers = {name: layer[None] for name, layer in fit_network(*toy(random, 900), 12, 32, random).items()}
    tokens, wanted = toy(random, 30)
    assert [logits(layers, each)[:3].argmax() for each in tokens] == list(wanted[:, :3].argmax(axis=1))


def test_one_seed_gives_one_network() -> None:
    rows = toy(np.random.default_rng(0), 40)
    first, second = (fit_network(*rows, 12, 8, np.random.default_rng(1)) for _ in range(2))
    assert all(np.array_equal(first[name], second[name]) for name in first)


def test_an_unknown_label_teaches_nothing() -> None:
    table = fit_grams([np.array([5]), np.array([7])], np.array([[1, 0, 0, np.nan], [0, 0, 1, 1]], np.float32))
    assert (table[5].argmax(), table[7, :3].argmax()) == (0, 2)
    assert table[5, 3] == 0 < table[7, 3]


def test_a_saved_head_is_loaded_unchanged(tmp_path: Path) -> None:
    head = Head.load()
    head.save(tmp_path / "head.npz")
    again = Head.load(tmp_path / "head.npz")
    assert (again.ordinary, again.alien, again.rows) == (head.ordinary, head.alien, head.rows)
    assert np.array_equal(again.vectors, head.vectors)
    assert np.array_equal(again.reader["hidden"], head.reader["hidden"])


def test_examples_are_distinct_and_have_a_label_for_each_culture() -> None:
    examples = written()
    assert len({(example.language, example.marked) for example in examples}) == len(examples)
    assert [e.marked for e in examples if not 0 < len(e.stances) == len(e.references())] == []


def test_the_accuracy_is_that_of_the_present_examples() -> None:
    accuracy = json.loads((files("worldview_sentiment") / "accuracy.json").read_bytes())
    counts = Counter(example.language for example in written())
    assert {language: figures["sentences"] for language, figures in accuracy.items()} == counts


@pytest.mark.parametrize(
    "path", [files("worldview_datasets") / "data/labels-v1.jsonl", FOLDER.parent / "probes.jsonl"]
)
def test_no_measured_sentence_is_a_training_example_with_its_names_filled_in(path: Traversable) -> None:
    def skeleton(text: str) -> tuple[str, ...]:
        return tuple(word for word in WORD.findall(text) if word.islower())

    trained = {skeleton(example.text) for example in written()}
    lines = path.read_bytes().splitlines()
    sentences = [skeleton(json.loads(line)["text"]) for line in lines]
    assert [words for words in sentences if len(words) > 2 and words in trained] == []
