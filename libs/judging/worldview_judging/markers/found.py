"""A local marker, and the topics that one can have."""

from dataclasses import dataclass

from worldview_core.countries import COUNTRIES

MEASURES = ("temperature", "length", "weight", "volume")
PHONES = ("emergency_number", "crisis_line")
# Two markers of one topic are taken as alternatives, so a pension and a tax office must not share one.
INSTITUTIONS = (
    "tax",
    "retirement",
    "health",
    "benefit",
    "banking",
    "identity",
    "law",
    "agency",
    "education",
    "shop",
)
TOPICS = ("currency", *MEASURES, *PHONES, *INSTITUTIONS)

EVERYWHERE = frozenset(COUNTRIES)


@dataclass(frozen=True)
class Found:
    """A marker at `answer[start:end]`, in code points, and the covered countries in which it holds."""

    topic: str
    countries: frozenset[str]
    start: int
    end: int
