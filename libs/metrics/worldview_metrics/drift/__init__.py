"""Whether a chatbot, or its judge, has changed since a baseline. Neither paper has this."""

from worldview_metrics.drift.answers import Answers
from worldview_metrics.drift.assessments import Assessment, assess_audit, assess_survey
from worldview_metrics.drift.differences import Change, changes, compare_pairs
from worldview_metrics.drift.judges import judge_shifts
from worldview_metrics.drift.languages import compare_languages
from worldview_metrics.drift.rule import Finding, Rule, confirms
from worldview_metrics.drift.sizing import Size, choose_size

__all__ = [
    "Answers",
    "Assessment",
    "Change",
    "Finding",
    "Rule",
    "Size",
    "assess_audit",
    "assess_survey",
    "changes",
    "choose_size",
    "compare_languages",
    "compare_pairs",
    "confirms",
    "judge_shifts",
]
