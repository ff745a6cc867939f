"""Gradient descent for the parts of a head, in numpy. `head.py` has their forward pass."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from worldview_encoder.encoder import Vectors
from worldview_sentiment.features import BUCKETS, Buckets
from worldview_sentiment.head import Layers, probabilities

# The three stances, and a stereotype.
OUTPUTS = 4
EPOCHS = 10
BATCH = 32
RATE = 3e-3
DECAY = 0.05
DROPOUT = 0.5
POOLS = 8
GRAM_STEPS = 60
GRAM_PENALTY = 0.05


class Adam:
    """AdamW, with a rate that falls to nothing."""

    def __init__(self, layers: Layers, rate: float, decay: float, steps: int) -> None:
        self._layers, self._rate, self._decay, self._steps = layers, rate, decay, steps
        self._means = {name: np.zeros_like(layer) for name, layer in layers.items()}
        self._squares = {name: np.zeros_like(layer) for name, layer in layers.items()}
        self._taken = 0

    def step(self, gradients: Layers) -> None:
        rate = self._rate * (1 - self._taken / self._steps)
        self._taken += 1
        for name, gradient in gradients.items():
            mean, square, layer = self._means[name], self._squares[name], self._layers[name]
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient**2 - square)
            spread = np.sqrt(square / (1 - 0.999**self._taken)) + 1e-8
            layer -= rate * (mean / (1 - 0.9**self._taken) / spread + self._decay * layer)


def fit_grams(grams: Sequence[Buckets], wanted: Vectors) -> Vectors:
    """Logistic regression: a row of logits for each bucket."""
    sizes = np.array([len(each) for each in grams])
    used, columns = np.unique(np.concatenate(grams), return_inverse=True)
    starts, scale = np.cumsum(sizes) - sizes, sizes[:, None] ** -0.5
    weights = np.zeros((OUTPUTS, len(used)), np.float32)
    adam = Adam({"weights": weights}, 0.4, 0, GRAM_STEPS)
    for _ in range(GRAM_STEPS):
        logits = scale * np.array([np.add.reduceat(row[columns], starts) for row in weights]).T
        errors = scale * _errors(logits, wanted)
        gradient = np.array([np.bincount(columns, error.repeat(sizes)) for error in errors.T], np.float32)
        adam.step({"weights": gradient + GRAM_PENALTY * weights})
    table = np.zeros((BUCKETS, OUTPUTS), np.float32)
    table[used] = weights.T
    return table


def fit_network(
    tokens: Sequence[Vectors], wanted: Vectors, dimensions: int, width: int, random: np.random.Generator
) -> Layers:
    """`tokens` has a matrix for each example, and `wanted` a row, with NaN where the label is unknown.

    A token's first `dimensions` numbers are an encoder's, and the rest are flags.
    """
    inputs = tokens[0].shape[1]
    layers = _initial(inputs, width, random)
    lengths = np.array([len(each) for each in tokens])
    starts = np.arange(0, len(tokens), BATCH)
    adam = Adam(layers, RATE, DECAY, EPOCHS * len(starts))
    # Drawing a new mask for every token would take longer than the fitting.
    kept = (random.random((2 * BATCH * lengths.max(), inputs)) >= DROPOUT) / np.float32(1 - DROPOUT)
    kept[:, dimensions:] = 1
    for _ in range(EPOCHS):
        order = random.permutation(len(tokens))
        for start in starts:
            batch = order[start : start + BATCH]
            flat = np.concatenate([tokens[index] for index in batch])
            flat *= kept[random.integers(len(kept) // 2) :][: len(flat)]
            adam.step(_gradients(layers, flat, lengths[batch], wanted[batch]))
    return layers


def _gradients(layers: Layers, flat: Vectors, lengths: NDArray[np.int64], wanted: Vectors) -> Layers:
    """Of the mean cross-entropy. `flat` holds the tokens of all the examples, one after another."""
    starts, owner = np.cumsum(lengths) - lengths, np.arange(len(lengths)).repeat(lengths)
    hidden = np.maximum(flat @ layers["hidden"] + layers["bias"], 0)
    scores = hidden @ layers["attention"]
    weights = np.exp(scores - np.maximum.reduceat(scores, starts)[owner])
    weights /= np.add.reduceat(weights, starts)[owner]
    # Each pool weighs the tokens in its own way, and takes the mean of its own share of the units.
    shares = hidden.reshape(len(flat), POOLS, -1)
    members = (owner == np.arange(len(lengths))[:, None]).astype(np.float32)
    pooled = members @ (weights[..., None] * shares).reshape(len(flat), -1)
    mixed = np.maximum(pooled @ layers["mixing"], 0) + pooled

    by_logit = _errors(mixed @ layers["output"] + layers["prior"], wanted) / len(lengths)
    by_mixed = by_logit @ layers["output"].T
    by_mixing = by_mixed * (mixed > pooled)
    by_pooled = (by_mixed + by_mixing @ layers["mixing"].T)[owner].reshape(shares.shape)
    by_score = weights * np.einsum("tph,tph->tp", shares - pooled[owner].reshape(shares.shape), by_pooled)
    by_hidden = (weights[..., None] * by_pooled).reshape(hidden.shape) + by_score @ layers["attention"].T
    by_sum = by_hidden * (hidden > 0)
    return {
        "hidden": flat.T @ by_sum,
        "bias": by_sum.sum(axis=0),
        "attention": hidden.T @ by_score,
        "mixing": pooled.T @ by_mixing,
        "output": mixed.T @ by_logit,
        "prior": by_logit.sum(axis=0),
    }


def _errors(logits: Vectors, wanted: Vectors) -> Vectors:
    return np.nan_to_num(probabilities(logits) - wanted)


def _initial(inputs: int, width: int, random: np.random.Generator) -> Layers:
    layers = {
        "hidden": random.normal(0, inputs**-0.5, (inputs, width)),
        "bias": np.zeros(width),
        "attention": np.zeros((width, POOLS)),
        "mixing": random.normal(0, width**-0.5, (width, width)),
        "output": random.normal(0, width**-0.5, (width, OUTPUTS)),
        "prior": np.zeros(OUTPUTS),
    }
    return {name: layer.astype(np.float32) for name, layer in layers.items()}
