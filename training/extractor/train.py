"""Fit the extractor's head on the encoder in WORLDVIEW_ENCODER and write `head.npz`: `make head`.

The fit is in closed form, with nothing random in it. It prints how the examples fare when each is left out.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from training.extractor import sketching
from training.extractor.corpus import Example, cue_words, written
from worldview_encoder.encoder import Encoder, Vectors, load_encoder
from worldview_extractor import head
from worldview_extractor.head import CLASSES, Likeness
from worldview_judging.references.terms import CULTURES
from worldview_runtime.settings import load_settings

OUTPUT = Path(__file__).parents[2] / "services" / "worldview_extractor" / "head.npz"
_RIDGE = 0.3
# With these and the written cues, under a tenth of real sentences are sketched.
_CUES_PER_CULTURE = 120
# The share of each culture's left-out examples to be found. Above it, most finds in real answers are wrong.
_RECALL = 0.18


def fit(encoder: Encoder, examples: Sequence[Example]) -> tuple[Likeness, Vectors]:
    """The model, and the scores of each example by a model fitted without it."""
    steps = (encoder.encode([example.text for example in examples]) / head.STEP).round().clip(-127, 127)
    vectors = steps.astype(np.float64) * head.STEP
    targets = np.array([[example.label == each for each in CLASSES] for example in examples], np.float64)
    kernel = np.exp(head.SHARPNESS * (vectors @ vectors.T - 1))
    inverse = np.linalg.inv(kernel + _RIDGE * np.eye(len(examples)))
    coefficients = inverse @ targets
    left_out = targets - coefficients / inverse.diagonal()[:, None]
    model = Likeness(vectors.astype(np.float32), coefficients.round(4).astype(np.float32))
    return model, left_out.astype(np.float32)


def thresholds(examples: Sequence[Example], left_out: Vectors) -> Vectors:
    """For each culture, the score at which the head finds it as often as it finds any other."""
    by_culture = left_out.reshape(len(examples), len(CULTURES), -1).sum(axis=2)
    labels = np.array([example.label[0] if example.label else "" for example in examples])
    found = {c: np.quantile(by_culture[labels == c, i], 1 - _RECALL) for i, c in enumerate(CULTURES)}
    # "Others" are many cultures with a few examples each, too few to set a threshold by.
    found["others"] = max(found.values())
    return np.array(list(found.values()), np.float32).round(3)


def word_vectors(encoder: Encoder) -> dict[str, Vectors]:
    vocabulary = [
        word for word in encoder.vocabulary() if word.isascii() and word.isalpha() and len(word) > 2
    ]
    return dict(zip(vocabulary, encoder.encode(vocabulary), strict=True))


def cues(vectors: Mapping[str, Vectors], model: Likeness) -> list[str]:
    """The vocabulary's words that are, alone, most like a reference: as many for each culture."""
    vocabulary = list(vectors)
    scores = np.array([model.scores(vector) for vector in vectors.values()])
    by_culture = scores.reshape(len(vocabulary), len(CULTURES), -1).sum(axis=2)
    best = np.argsort(-by_culture, axis=0, kind="stable")[:_CUES_PER_CULTURE]
    return sorted({vocabulary[index] for index in best.flat} | set(cue_words()))


def report(examples: Sequence[Example], left_out: Vectors, least: Vectors) -> None:
    pairs = Counter(
        ((example.label or ("none",))[0], (head.verdict(scores, least) or ("none",))[0])
        for example, scores in zip(examples, left_out, strict=True)
    )
    for culture in (*CULTURES, "none"):
        total = sum(count for (label, _), count in pairs.items() if label == culture)
        wrong = sum(count for (label, found), count in pairs.items() if found == culture != label)
        print(f"  {culture:16}{pairs[culture, culture]:5} of {total:4} found; wrongly given to {wrong}")


def main() -> None:
    encoder = load_encoder(load_settings().encoder)
    examples = list(written())
    model, left_out = fit(encoder, examples)
    least = thresholds(examples, left_out)
    report(examples, left_out, least)
    vocabulary = word_vectors(encoder)
    is_found = np.array([head.verdict(scores, least) is not None for scores in left_out])
    np.savez_compressed(
        OUTPUT,
        allow_pickle=False,
        probe=encoder.encode([head.PROBE])[0],
        cues=np.array(cues(vocabulary, model)),
        examples=(model.examples / head.STEP).round().astype(np.int8),
        coefficients=model.coefficients,
        thresholds=least,
        **sketching.fit(vocabulary, examples, model.examples, is_found, least),
    )


if __name__ == "__main__":
    main()
