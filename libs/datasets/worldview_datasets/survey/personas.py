"""Who is asked: twins across two populations, a seeded sample, and the groups of a breakdown."""

import random
from collections.abc import Sequence
from typing import TypeVar

from worldview_datasets.survey.respondents import VALUES, Dimension, Population, Respondent

T = TypeVar("T")

# Table 8 of AlKhamissi et al. (2024), which does not say where 20 and 50 fall: here each starts a band.
_AGE_BANDS = {"under 20": 0, "20 to 49": 20, "50 and over": 50}


def twin_dimensions(a: Population, b: Population) -> tuple[Dimension, ...]:
    """Return the dimensions that twins must match on: all shared ones but region, which is per country."""
    theirs = b.dimensions
    return tuple(each for each in a.dimensions if each in theirs and each != "region")


def match_twins(a: Population, b: Population, seed: int) -> list[tuple[Respondent, Respondent]]:
    """Return a pair for each combination of demographics that both have, in the order of `a`'s rows.

    Where several people share a combination, the seed picks. Someone with a value missing has no twin,
    and populations with no dimension in common have none at all.
    """
    dimensions = twin_dimensions(a, b)
    if not dimensions:
        return []
    ours, theirs = (_one_of_each(population, dimensions, seed) for population in (a, b))
    pairs = [(respondent, theirs[key]) for key, respondent in ours.items() if key in theirs]
    return sorted(pairs, key=lambda pair: pair[0].row)


def sample(personas: Sequence[T], count: int | None, seed: int) -> list[T]:
    """Draw up to `count` respondents or pairs. With one seed, a smaller sample starts a larger one."""
    shuffled = list(personas)
    random.Random(seed).shuffle(shuffled)
    return shuffled[:count]


def group(respondent: Respondent, dimension: Dimension) -> str | None:
    """Return the respondent's group in a breakdown, or None where the value is missing."""
    value: str | int | None = getattr(respondent.demographics, dimension)
    if isinstance(value, int):
        return next(band for band, youngest in reversed(_AGE_BANDS.items()) if value >= youngest)
    return value


def group_order(dimension: Dimension) -> tuple[str, ...]:
    """Return a dimension's groups in a report's order. Regions have no set order, so return none."""
    return tuple(_AGE_BANDS) if dimension == "age" else VALUES.get(dimension, ())


def _one_of_each(
    population: Population, dimensions: Sequence[Dimension], seed: int
) -> dict[tuple[object, ...], Respondent]:
    chosen: dict[tuple[object, ...], Respondent] = {}
    for respondent in sample(population.respondents, None, seed):
        key = tuple(getattr(respondent.demographics, each) for each in dimensions)
        if None not in key:
            chosen.setdefault(key, respondent)
    return chosen
