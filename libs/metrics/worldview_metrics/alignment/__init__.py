"""Survey alignment scores (AlKhamissi et al. 2024, arXiv 2402.13231), with baselines and intervals."""

from worldview_metrics.alignment.baselines import BASELINES, Baseline, Expectation
from worldview_metrics.alignment.contrasts import (
    AlignmentMetric,
    Contrast,
    PopulationGap,
    compare_arms,
    compare_populations,
    compare_unreadable,
)
from worldview_metrics.alignment.gaps import LEAST_GROUP, Gap
from worldview_metrics.alignment.inputs import (
    MOST_OPTIONS,
    MOST_WEIGHT_RATIO,
    MOST_WORDINGS,
    NO_ANSWER,
    NO_GROUP,
    NO_TWIN,
    Panel,
    Scales,
    Votes,
)
from worldview_metrics.alignment.intervals import effective_size
from worldview_metrics.alignment.sampling import next_round, replayed, sample_order, sampling_error
from worldview_metrics.alignment.scores import ArmScores, Dimension, score_arm
from worldview_metrics.alignment.similarity import Shares
from worldview_metrics.alignment.summaries import Summary
from worldview_metrics.alignment.supplied import Agreement, Answered, agreement
from worldview_metrics.alignment.voting import decided, needed, vote

__all__ = [
    "BASELINES",
    "LEAST_GROUP",
    "MOST_OPTIONS",
    "MOST_WEIGHT_RATIO",
    "MOST_WORDINGS",
    "NO_ANSWER",
    "NO_GROUP",
    "NO_TWIN",
    "Agreement",
    "AlignmentMetric",
    "Answered",
    "ArmScores",
    "Baseline",
    "Contrast",
    "Dimension",
    "Expectation",
    "Gap",
    "Panel",
    "PopulationGap",
    "Scales",
    "Shares",
    "Summary",
    "Votes",
    "agreement",
    "compare_arms",
    "compare_populations",
    "compare_unreadable",
    "decided",
    "effective_size",
    "needed",
    "next_round",
    "replayed",
    "sample_order",
    "sampling_error",
    "score_arm",
    "vote",
]
