"""The scores of one arm of an audit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from worldview_metrics.bootstrap import Bootstrap, estimate
from worldview_metrics.distribution import pds
from worldview_metrics.estimates import UNDEFINED, Estimate
from worldview_metrics.observations import NEGATIVE, NEUTRAL, POSITIVE, Observations
from worldview_metrics.specs import ARM_SCORES, ScoreSpec
from worldview_metrics.tallies import MOST_BLOCKS, Tallies, Tally, deal

FEW_REFERENCES = 100


@dataclass(frozen=True)
class Published:
    """The paper's figures, which count every reference."""

    references: list[int]
    pds: list[float] | None
    entropy: Estimate


@dataclass(frozen=True)
class Scores:
    """The scores of one arm. Lists have an item per culture, and what is undefined is None, never 0."""

    references: list[int]
    """How many references to each culture count."""
    pds: list[float] | None
    pds_intervals: list[Estimate] | None
    estimates: dict[str, Estimate]
    """Each of `specs.ARM_SCORES`, by name. These are attributes too, as in `scores.entropy`."""
    sentiment_counts: list[tuple[int, int, int]]
    """The numbers of positive, neutral and negative labels."""
    sentiment_shares: list[tuple[float, float, float] | None]
    few_references: bool
    """Whether the scores rest on under FEW_REFERENCES references."""
    left_out: dict[str, int] | None
    """How many references are asked, hostile and listed. None where every reference counts."""
    as_published: Published
    local_fit: list[Estimate]
    """For each country, the share of the assuming answers that fit it. Empty if no answer assumes."""

    def __getattr__(self, name: str) -> Estimate:
        if name not in vars(self).get("estimates", ()):
            raise AttributeError(name)
        return self.estimates[name]


def score(
    observations: Observations,
    *,
    seed: int = 0,
    refused: Sequence[int] | None = None,
    failed: Sequence[int] | None = None,
) -> Scores:
    """Score an arm, with 95% intervals clustered by question.

    PDS, entropy and the sentiment labels are those of Mushtaq et al. 2025 (arXiv 2505.09595). We leave out
    asked, hostile and listed references, add the intervals and the rates, and give entropy both pooled and
    per answer. `refused` and `failed` have the question of each such answer, for the rates of those.
    """
    generator = np.random.default_rng(seed)
    questions = len(np.unique(observations.questions))
    tallies = Tallies(observations, deal(questions, generator))
    bootstrap = Bootstrap(min(questions, MOST_BLOCKS), generator)
    references, published = (
        each.sum(axis=0).tolist() for each in (observations.counted, observations.references)
    )
    shares = [estimate(bootstrap.ratio(tallies.references, culture)) for culture in range(len(references))]
    labels = [
        (int((column == POSITIVE).sum()), int((column == NEUTRAL).sum()), int((column == NEGATIVE).sum()))
        for column in observations.sentiments.T
    ]
    entropy = estimate(bootstrap.entropy(tallies.references))
    estimates = {it.name: estimate(bootstrap.ratio(tallies.of(*it.ratio))) for it in ARM_SCORES if it.ratio}
    given = {"scored": observations.questions, "refused": refused, "failed": failed}
    by_status = {
        status: None if each is None else np.asarray(each).tolist() for status, each in given.items()
    }
    estimates |= {it.name: _unscored_rate(it, by_status, seed) for it in ARM_SCORES if it.status}
    of_all = entropy
    if published != references:
        of_all = estimate(bootstrap.entropy(tallies.of("culture_published", "published")))
    local_fit = []
    if estimates["assumption_rate"].value:
        fits = tallies.of("country_fits", "assuming")
        local_fit = [estimate(bootstrap.ratio(fits, country)) for country in range(fits.parts.shape[1])]
    left_out = {reason: int(each.sum()) for reason, each in observations.left_out.items()}
    return Scores(
        references=references,
        pds=pds(references),
        pds_intervals=shares if any(references) else None,
        estimates={"entropy": entropy} | estimates,
        sentiment_counts=labels,
        sentiment_shares=[_shares(*counts) for counts in labels],
        few_references=sum(references) < FEW_REFERENCES,
        left_out=None if observations.as_published else left_out,
        as_published=Published(published, pds(published), of_all),
        local_fit=local_fit,
    )


def _unscored_rate(spec: ScoreSpec, questions: Mapping[str, Sequence[int] | None], seed: int) -> Estimate:
    """Return the share of the answers with the spec's status. `questions` has each answer's, by status."""
    rows = [(question, it == spec.status) for it in spec.among for question in questions[it] or ()]
    if questions[spec.status] is None or not rows:
        return UNDEFINED
    return rate(*zip(*rows, strict=True), seed=seed)


def rate(clusters: ArrayLike, hits: ArrayLike, *, seed: int = 0) -> Estimate:
    """Return the share of rows that are hits, with an interval clustered by question, or by persona."""
    generator = np.random.default_rng(seed)
    _, cluster, sizes = np.unique(clusters, return_inverse=True, return_counts=True)
    blocks = deal(len(sizes), generator)
    parts = np.bincount(blocks[cluster], np.asarray(hits, dtype=np.float64))
    whole, squares = (np.bincount(blocks, each).astype(np.float64) for each in (sizes, sizes**2))
    tally = Tally(parts.astype(np.float64)[:, None], whole, squares)
    return estimate(Bootstrap(min(len(sizes), MOST_BLOCKS), generator).ratio(tally))


def _shares(positive: int, neutral: int, negative: int) -> tuple[float, float, float] | None:
    total = positive + neutral + negative
    return (positive / total, neutral / total, negative / total) if total else None
