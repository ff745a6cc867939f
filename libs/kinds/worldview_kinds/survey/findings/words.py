"""What a survey's baselines and groups are called in a sentence."""

from worldview_report.wording import named

BASELINES = {
    "uniform_random": "a random guess",
    "middle_option": "the middle option",
    "most_common_answer": "the commonest answer",
    "other_respondent": "another person’s answer",
}


def spoken(dimension: str, group: str) -> str:
    """Return a group's name for a sentence. Regions and themes are the user's words; others are our codes."""
    return named(group if dimension in {"region", "theme"} else group.replace("_", " "))
