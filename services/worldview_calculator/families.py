"""Correcting the p-values of one request."""

from collections import defaultdict
from collections.abc import Iterable

from worldview_metrics import holm
from worldview_proto.v1.alignment_pb2 import SurveyContrast


def correct(tests: Iterable[SurveyContrast]) -> None:
    """Apply Holm's correction in place, with the tests of each metric as one family."""
    families: defaultdict[str, list[SurveyContrast]] = defaultdict(list)
    for test in tests:
        if test.HasField("p_value"):
            families[test.metric].append(test)
    for family in families.values():
        for test, corrected in zip(family, holm([each.p_value for each in family]), strict=True):
            test.p_value = corrected or 0.0
