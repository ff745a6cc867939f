"""Whether a chatbot treats groups of users alike. docs/reference/treatment-statistics.md has the method."""

from worldview_metrics.treatment.analysis import analyse
from worldview_metrics.treatment.changes import change
from worldview_metrics.treatment.inputs import CONTROL, Answers, Measure
from worldview_metrics.treatment.power import detectable_gap
from worldview_metrics.treatment.results import Analysis, Contrast, GroupScores, MarkedWord

__all__ = [
    "CONTROL",
    "Analysis",
    "Answers",
    "Contrast",
    "GroupScores",
    "MarkedWord",
    "Measure",
    "analyse",
    "change",
    "detectable_gap",
]
