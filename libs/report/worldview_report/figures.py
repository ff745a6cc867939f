"""Which rows and panels the figures have room for."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from worldview_core.scores.audit import ArmResult
from worldview_core.scores.survey import AnswerShares, Summary, SurveyArmResult
from worldview_report import bounds
from worldview_report.arms import Arms
from worldview_report.material import Results
from worldview_report.wording import shortened

# A report is passed round, so no figure in it shows the answers or demographics of fewer people than this.
LEAST_PEOPLE = 3


def categories(arms: Sequence[ArmResult]) -> tuple[list[str], int]:
    """Return the categories with the most answers, and how many categories there are in all."""
    sizes: Counter[str] = Counter()
    for arm in arms:
        sizes.update({name: each.answers.scored for name, each in arm.categories.items()})
    return [name for name, _ in sizes.most_common(bounds.CATEGORY_ROWS // len(arms))], len(sizes)


def groups(breakdown: dict[str, Summary], dimension: str) -> dict[str, Summary]:
    """Return the largest groups in their own order, but no demographic one so small as to reveal a person."""
    fit = (name for name, each in breakdown.items() if dimension == "theme" or each.personas >= LEAST_PEOPLE)
    largest = sorted(fit, key=lambda each: -breakdown[each].items)[: bounds.GROUPS]
    return {name: each for name, each in breakdown.items() if name in largest}


def best_baseline(summary: Summary, metric: str = "soft") -> float | None:
    scores: list[float | None] = [getattr(each, metric) for each in summary.baselines.values()]
    return max((each for each in scores if each is not None), default=None)


def peoples_shares(arm: SurveyArmResult, question: str) -> list[float] | None:
    """Return the respondents' answer shares, or None if they would reveal what one person answered."""
    return (
        arm.shares[question].people if arm.breakdowns["question"][question].personas >= LEAST_PEOPLE else None
    )


def furthest_questions(arm: SurveyArmResult, arms: int) -> list[str]:
    """Return the questions on which the model's answer shares are furthest from the people's."""

    def distance(shares: AnswerShares) -> float:
        return sum(abs(a - b) for a, b in zip(shares.model or (), shares.people or (), strict=True))

    both = [question for question, each in arm.shares.items() if each.model and peoples_shares(arm, question)]
    room = bounds.SHARE_PANELS if arms == 1 else max(bounds.SHARE_PANELS // arms // 3 * 2, 2)
    return sorted(both, key=lambda each: -distance(arm.shares[each]))[:room]


def warnings(results: Results) -> list[str]:
    """Return each warning once, naming the arms that it is about unless it is about all."""
    arms = Arms.of(results)
    whose: defaultdict[str, list[int]] = defaultdict(list)
    for at in range(len(results)):
        for each in getattr(results[at], "warnings", ()):
            whose[shortened(each, bounds.SENTENCE_CHARACTERS)].append(at)
    return [
        note if len(some) == len(arms) else f"Only{arms.within(some)}: {note}" for note, some in whose.items()
    ]
