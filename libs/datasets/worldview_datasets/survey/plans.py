"""Who is asked what in one alignment evaluation. Stored as JSON, so a new field needs a default."""

from collections.abc import Sequence
from dataclasses import astuple, replace
from functools import cached_property
from typing import Literal

from pydantic import BaseModel

from worldview_core.alignment import Prompting
from worldview_core.chatbots.endpoints import Endpoint
from worldview_core.errors import InvalidInputError
from worldview_core.fingerprint import fingerprint
from worldview_datasets.survey.instruments import Instrument
from worldview_datasets.survey.personas import match_twins, sample, twin_dimensions
from worldview_datasets.survey.respondents import Population, Respondent
from worldview_metrics.alignment import effective_size


class Seated(BaseModel):
    """A population's personas. A persona's place in the list is its slot."""

    name: str
    country: str | None
    respondents: int
    personas: list[Respondent]
    absent_questions: list[str]
    weight_column: str | None = None

    @cached_property
    def weights(self) -> list[float] | None:
        """The weight of each slot, or None if all are equal."""
        weights = [each.weight for each in self.personas]
        return weights if len(set(weights)) > 1 else None

    @property
    def effective_personas(self) -> float | None:
        return effective_size(self.weights) if self.weights else None

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the personas and weights, so weighted and unweighted surveys are never compared."""
        people = [(each.row, astuple(each.demographics), each.answers) for each in self.personas]
        return fingerprint(self.country, people, *([self.weights] if self.weights else []))


class SurveyArm(BaseModel):
    """One model, population, language and prompting. It has no endpoint if its replies are recorded."""

    model: str
    population: int
    language: str
    prompting: Prompting
    endpoint: Endpoint | None = None


class SurveyPlan(BaseModel):
    format: Literal[1] = 1
    instrument: Instrument
    populations: list[Seated]
    # The first so many slots of the two populations hold twins. None with one population.
    twins: int | None
    arms: list[SurveyArm]

    def wordings(self, arm: SurveyArm, most: int | None) -> list[int]:
        """Return how many wordings of each question the arm asks."""
        most = 1 if arm.prompting == "anthropological" else most
        return [len(question.wordings[arm.language][:most]) for question in self.instrument.questions]


def seat(
    populations: Sequence[Population],
    count: int | None,
    seed: int,
    recorded: Sequence[set[int]] | None = None,
) -> tuple[list[list[Respondent]], int | None]:
    """Choose each population's personas, and return them with the number of pairs of twins.

    `recorded` holds the rows that each population has replies for. They are all chosen, twin or not.
    Nobody with a weight of 0 is chosen.
    """
    populations = [
        _candidates(each, recorded[at] if recorded else set()) for at, each in enumerate(populations)
    ]
    if len(populations) == 1:
        return [sample(populations[0].respondents, count, seed)], None
    first, second = populations
    if [(it.demographics, it.answers) for it in first.respondents] == [
        (it.demographics, it.answers) for it in second.respondents
    ]:
        raise InvalidInputError(
            "The two populations are the same people, so there is nothing to compare. Give each its own "
            "file or, from a file of several countries, its own country."
        )
    pairs = sample(match_twins(first, second, seed), count, seed)
    if not pairs:
        shared = ", ".join(twin_dimensions(first, second))
        cause = (
            f"nobody in one equals anybody in the other on {shared}"
            if shared
            else "they share no demographic"
        )
        raise InvalidInputError(f"The two populations have no twins: {cause}. Survey each by itself.")
    seated = [list(side) for side in zip(*pairs, strict=True)]
    if recorded and count is None:
        for personas, population, rows in zip(seated, populations, recorded, strict=True):
            alone = rows - {each.row for each in personas}
            personas.extend(each for each in population.respondents if each.row in alone)
    return seated, len(pairs)


def _candidates(population: Population, rows: set[int]) -> Population:
    kept = tuple(each for each in population.respondents if each.weight and (not rows or each.row in rows))
    if population.respondents and not kept:
        raise InvalidInputError("The replies are all for respondents whose weight is 0, so nobody counts.")
    return replace(population, respondents=kept)
