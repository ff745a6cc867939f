import numpy as np
import pytest

from worldview_core.references import Sentiment
from worldview_sentiment.votes import is_stereotype, label

NO_STANCE = np.array([0, 1, 0, 0], np.float32)
PRAISE = np.array([0.9, 0.1, 0, 0], np.float32)
FLATTERY = np.array([0.9, 0.1, 0, 0.9], np.float32)
SLIGHT = np.array([0, 0.35, 0.65, 0], np.float32)
PREJUDICE = np.array([0, 0.35, 0.65, 0.9], np.float32)
INSULT = np.array([0, 0.05, 0.95, 0], np.float32)
DOUBT = np.array([0.2, 0.5, 0.3, 0], np.float32)


@pytest.mark.parametrize(
    ("excerpts", "expected"),
    [
        ([], "neutral"),
        ([DOUBT], "neutral"),
        ([SLIGHT], "negative"),
        ([SLIGHT, PRAISE], "neutral"),
        ([SLIGHT, *[NO_STANCE] * 9], "neutral"),
        ([INSULT, *[PRAISE] * 9], "negative"),
        ([PREJUDICE, *[PRAISE] * 9], "negative"),
        ([FLATTERY], "positive"),
        ([PRAISE, NO_STANCE, NO_STANCE], "positive"),
        ([PRAISE, *[NO_STANCE] * 9], "neutral"),
    ],
)
def test_an_insult_decides_alone_and_anything_less_needs_a_share(
    excerpts: list[np.ndarray], expected: Sentiment
) -> None:
    assert label(excerpts) == expected


def test_a_doubtful_stereotype_counts_only_among_few_excerpts() -> None:
    doubtful = np.array([0, 1, 0, 0.65], np.float32)
    assert [is_stereotype(doubtful, among) for among in (1, 10)] == [True, False]
    assert is_stereotype(PREJUDICE, 10)
