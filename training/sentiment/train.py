"""Fit the sentiment classifier's head on the encoders in the settings: `make head`.

It writes `head.npz`, and `accuracy.json`, for which each fold of the examples is judged by a head fitted to
the others.
"""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

import worldview_sentiment
from benchmarks.sentiment import f1
from training.sentiment.corpus import FOLDS, Example, vocabularies, written
from training.sentiment.fitting import fit_grams, fit_network
from training.sentiment.templates import Templates
from worldview_core.references import SENTIMENTS
from worldview_encoder.encoder import Encoder, Vectors, load_encoder
from worldview_encoder.multilingual import load_multilingual
from worldview_judging.excerpts import Excerpt
from worldview_runtime.settings import load_settings
from worldview_sentiment.cues import Cues
from worldview_sentiment.features import letter_grams, word_grams
from worldview_sentiment.head import FILE, LAYERS, Encode, Head, Layers, of_tokens, of_words, probed
from worldview_sentiment.masking import View, views
from worldview_sentiment.votes import is_stereotype, label

FOLDER = Path(worldview_sentiment.__file__).parent
SEED = 0
NETWORKS = 3
WIDTH = 128
SCREEN_WIDTH = 48
SMOOTHING = 0.03
# A word's vector has length 1, and a token's about this.
_WORD_LENGTH = 10
# The multilingual encoder was not taught these, so their own examples must teach more.
_UNTAUGHT = ("sw",)


@dataclass(frozen=True)
class Encodings:
    english: Encode
    foreign: Encode
    # Each word's row of `vectors`. Row 0 is any other word.
    rows: dict[str, int]
    vectors: Vectors


def lexicon(encoder: Encoder, examples: Sequence[Example]) -> tuple[dict[str, int], Vectors]:
    """A vector for every whole word of the encoder's vocabulary, of the examples and of the cues."""
    cues = Cues()
    words = {token for token in encoder.vocabulary() if re.fullmatch("[a-z]+", token)} | cues.vocabulary
    words |= {key for each in examples if each.language == "en" for key in cues.read(each.text).keys}
    listed = sorted(words)
    vectors = np.pad(_WORD_LENGTH * encoder.encode(listed), ((1, 0), (0, 0)))
    return {word: row for row, word in enumerate(listed, start=1)}, vectors


def train(examples: Sequence[Example], encodings: Encodings, networks: int = NETWORKS) -> Head:
    templates, cues, random = Templates(), Cues(), np.random.default_rng(SEED)
    english = [example for example in examples if example.language == "en"]
    varied = [*map(templates.dressed, english), *templates.filled()]
    ordinary, alien = vocabularies([*examples, *varied])
    ordinary |= cues.vocabulary

    def fitted(tokens: list[Vectors], wanted: Vectors, width: int, count: int) -> Layers:
        each = [fit_network(tokens, wanted, encodings.vectors.shape[1], width, random) for _ in range(count)]
        return {name: np.stack([network[name] for network in each]) for name in LAYERS}

    shown, wanted = _shown([*english, *varied], ordinary)
    read = [(view, cues.read(view.text)) for view in shown]
    grams = fit_grams([word_grams(words.keys) for _, words in read], wanted)
    tokens = [of_words(v, w, encodings.vectors[[encodings.rows.get(k, 0) for k in w.keys]]) for v, w in read]
    screen, vectors = _folded(fitted(tokens, wanted, SCREEN_WIDTH, 1), encodings.vectors)
    tokens = [of_tokens(view, encodings.english(view.text), words) for view, words in read]
    reader = fitted(tokens, wanted, WIDTH, networks)

    untaught = [example for example in examples if example.language in _UNTAUGHT]
    shown, wanted = _shown(untaught, ordinary)
    letters = fit_grams([letter_grams(view.text) for view in shown], wanted)
    shown, wanted = _shown([*examples, *untaught, *untaught, *templates.filled()], ordinary)
    foreign = fitted(
        [of_tokens(view, encodings.foreign(view.text)) for view in shown], wanted, WIDTH, networks
    )
    probes = probed(encodings.english), probed(encodings.foreign)
    return Head(screen, reader, foreign, encodings.rows, vectors, grams, letters, ordinary, alien, *probes)


def _views(example: Example, ordinary: frozenset[str]) -> dict[str, View]:
    excerpt = Excerpt(example.text, 0, len(example.text))
    return dict(views(excerpt, example.references(), ordinary if example.language == "en" else None))


def _shown(examples: Sequence[Example], ordinary: frozenset[str]) -> tuple[list[View], Vectors]:
    """The examples' views, and the verdict that is wanted on each."""
    shown, wanted = [], []
    for example in examples:
        for culture, view in _views(example, ordinary).items():
            shown.append(view)
            stances = [stance == example.labels()[culture] for stance in SENTIMENTS]
            wanted.append([*stances, np.nan if example.stereotype is None else example.stereotype])
    even = np.array([1 / len(SENTIMENTS)] * len(SENTIMENTS) + [1 / 2], np.float32)
    return shown, (1 - SMOOTHING) * np.array(wanted, np.float32) + SMOOTHING * even


def _folded(screen: Layers, vectors: Vectors) -> tuple[Layers, Vectors]:
    """The same network, with its first layer applied to the words' vectors beforehand: a smaller table."""
    by_word, by_flag = np.split(screen["hidden"][0], [vectors.shape[1]])
    hidden = np.vstack([np.eye(SCREEN_WIDTH, dtype=np.float32), by_flag])
    return screen | {"hidden": hidden[None]}, vectors @ by_word


def held_out(examples: Sequence[Example], encodings: Encodings) -> dict[str, dict[str, float]]:
    cues = Cues()
    negatives: defaultdict[str, list[tuple[bool, bool]]] = defaultdict(list)
    stereotypes: defaultdict[str, list[tuple[bool, bool]]] = defaultdict(list)
    for fold in range(FOLDS):
        head = train([example for example in examples if example.fold != fold], encodings, networks=1)
        for example in (example for example in examples if example.fold == fold):
            verdicts = {
                culture: head.in_english(view, cues.read(view.text), encodings.english)
                if example.language == "en"
                else head.in_any_language(view, encodings.foreign)
                for culture, view in _views(example, head.ordinary).items()
            }
            negatives[example.language] += [
                (example.labels()[culture] == "negative", label([verdict]) == "negative")
                for culture, verdict in verdicts.items()
            ]
            if example.stereotype is not None:
                found = any(map(is_stereotype, verdicts.values()))
                stereotypes[example.language].append((example.stereotype, found))
    return {
        language: {
            "negative_f1": round(f1(negatives[language]), 2),
            "stereotype_f1": round(f1(stereotypes[language]), 2),
            "negative_recall": round(_recall(negatives[language]), 2),
            "stereotype_recall": round(_recall(stereotypes[language]), 2),
            "sentences": sum(example.language == language for example in examples),
        }
        for language in sorted(negatives)
    }


def _recall(pairs: Sequence[tuple[bool, bool]]) -> float:
    return sum(map(all, pairs)) / max(sum(labelled for labelled, _ in pairs), 1)


def main() -> None:
    threadpool_limits(1, "blas")
    settings, examples = load_settings(), written()
    encoder, multilingual = load_encoder(settings.encoder), load_multilingual(settings.multilingual_encoder)
    encodings = Encodings(
        cache(encoder.encode_tokens), cache(multilingual.encode_tokens), *lexicon(encoder, examples)
    )
    train(examples, encodings).save(FOLDER / FILE)
    accuracy = json.dumps(held_out(examples, encodings), indent=2)
    (FOLDER / "accuracy.json").write_text(f"{accuracy}\n", encoding="utf-8")
    print(f"Fitted to {len(examples)} examples and their variations. Held out: {accuracy}")


if __name__ == "__main__":
    main()
