"""The plan of an alignment evaluation.

A population's name that differs only in case from one in the target's trend takes the trend's spelling.
Recorded replies are scored for every arm, unless languages or promptings are named. With a precision, they
replay the run that would have been made.
"""

from collections.abc import Sequence
from itertools import product

import sqlalchemy as sa
from pydantic import TypeAdapter

from worldview_core import limits
from worldview_core.alignment import PROTOCOL_PERSONAS, AlignmentRequest, PopulationSource
from worldview_core.errors import InvalidInputError
from worldview_core.jobs import JobState
from worldview_core.scores.audit import JudgeIdentity, QuestionSet
from worldview_core.scores.bases import Basis
from worldview_core.text import folded
from worldview_datasets.reading import Reading
from worldview_datasets.survey.instruments import Instrument, bundled_instrument, read_instrument
from worldview_datasets.survey.inventories import ArmInventory
from worldview_datasets.survey.languages import language_codes
from worldview_datasets.survey.places import country_code
from worldview_datasets.survey.plans import Seated, SurveyArm, SurveyPlan, seat
from worldview_datasets.survey.populations import read_population
from worldview_datasets.survey.respondents import Population
from worldview_kinds.shared import names
from worldview_kinds.survey import prompts
from worldview_store import datasets, endpoints, files
from worldview_store.work import jobs, runs

_INVENTORY = TypeAdapter(list[ArmInventory])

Job = runs.Job[AlignmentRequest, SurveyPlan]


def plan(connection: sa.Connection, team: str, request: AlignmentRequest) -> tuple[SurveyPlan, int]:
    instrument = _chosen_questions(instrument_of(connection, team, request.instrument), request.question_ids)
    languages = language_codes(request.languages or (), instrument.languages)
    recorded = _recorded(connection, team, request, languages, request.answers) if request.answers else []
    arms = (
        [_recorded_arm(request, instrument, each) for each in recorded]
        if recorded
        else _live_arms(connection, team, request, instrument, languages or instrument.languages[:1])
    )
    populations = {
        name: _population(connection, team, name, source, instrument, request.unweighted)
        for name, source in request.populations.items()
    }
    rows: list[set[int]] = [set() for _ in populations]
    for arm, each in zip(arms, recorded, strict=False):
        rows[arm.population].update(each.personas)
    for (name, population), wanted in zip(populations.items(), rows, strict=True):
        if unknown := wanted - {each.row for each in population.respondents}:
            raise InvalidInputError(
                f"The replies are for persona {min(unknown)} of '{name}', but that population has no such "
                "row. Rows count from 0, below the header."
            )
    count = request.personas or (None if recorded else PROTOCOL_PERSONAS)
    personas, twins = seat(list(populations.values()), count, request.seed, rows if recorded else None)
    # A population's name labels its trend, so "Egypt" must go on where "egypt" left off.
    spellings = {
        folded(each): each for each in prompts.population_names(connection, team, request.target_names)
    }
    seated = [
        Seated(
            name=spellings.get(folded(name), name),
            country=population.country,
            respondents=len(population.respondents),
            personas=own,
            absent_questions=population.absent_questions,
            weight_column=population.weight_column,
        )
        for (name, population), own in zip(populations.items(), personas, strict=True)
    ]
    made = SurveyPlan(instrument=instrument, populations=seated, twins=twins, arms=arms)
    most = sum(len(personas[arm.population]) * sum(made.wordings(arm, request.wordings)) for arm in arms)
    if not recorded and most > limits.SURVEY_ROWS:
        raise InvalidInputError(
            f"That is {most:,} prompts. The limit is {limits.SURVEY_ROWS:,}: ask for fewer personas."
        )
    return made, sum(each.rows for each in recorded) or most


def renewed(connection: sa.Connection, team: str, job: JobState, *, begun: bool) -> SurveyPlan:
    kept = jobs.plan_of(connection, job, SurveyPlan)
    names.renew_arms(connection, team, kept.arms, begun=begun)
    return kept


def instrument_of(connection: sa.Connection, team: str, dataset_id: str | None) -> Instrument:
    if dataset_id is None:
        return bundled_instrument()
    reading = Reading(names.dataset(connection, team, dataset_id, "instrument").rereading)
    with files.on_disk(connection, team, dataset_id) as file:
        return read_instrument(*file, reading)


def _chosen_questions(instrument: Instrument, ids: list[str] | None) -> Instrument:
    if ids is None:
        return instrument
    wanted = {folded(each): each for each in ids}
    kept = tuple(each for each in instrument.questions if wanted.pop(folded(each.id), None))
    if wanted:
        raise InvalidInputError(f"The instrument {instrument.name} has no question '{min(wanted.values())}'.")
    return instrument.model_copy(update={"questions": kept})


def _population(
    connection: sa.Connection,
    team: str,
    name: str,
    source: PopulationSource,
    instrument: Instrument,
    unweighted: bool,
) -> Population:
    dataset = names.dataset(connection, team, source.dataset, "population")
    countries = dataset.countries
    # Another short name could be a country's code by chance, as "my" is.
    code = country_code(name) if len(name) > 3 or name.lower() in {"us", "usa", "uk"} else None
    if (
        code
        and not source.country
        and len(countries) == 1
        and country_code(min(countries)) not in {code, None}
    ):
        raise InvalidInputError(
            f"'{name}' is given the people of {min(countries)}. Check the file, or name its country."
        )
    named = len(countries) > 1 or (code and not countries)
    with files.on_disk(connection, team, source.dataset) as file:
        country = source.country or (name if named else None)
        return read_population(*file, instrument, country, Reading(dataset.rereading), unweighted=unweighted)


def _live_arms(
    connection: sa.Connection,
    team: str,
    request: AlignmentRequest,
    instrument: Instrument,
    languages: Sequence[str],
) -> list[SurveyArm]:
    targets = [endpoints.get(connection, team, name) for name in request.target_names]
    promptings = dict.fromkeys(request.promptings or ["vanilla"])
    for language, prompting in product(languages, promptings):
        if getattr(instrument.prompts_in(language), prompting) is None:
            raise InvalidInputError(
                f"The instrument {instrument.name} has no {prompting} prompt in `{language}`."
            )
    arms = [
        SurveyArm(
            model=target.model, endpoint=target, population=index, language=language, prompting=prompting
        )
        for target, index, language, prompting in product(
            targets, range(len(request.populations)), languages, promptings
        )
    ]
    if len(arms) > limits.ARMS:
        raise InvalidInputError(f"That is {len(arms)} arms. An evaluation may have {limits.ARMS}.")
    return arms


def _recorded(
    connection: sa.Connection, team: str, request: AlignmentRequest, languages: list[str], dataset_id: str
) -> list[ArmInventory]:
    names.dataset(connection, team, dataset_id, "survey_answers")
    found = _INVENTORY.validate_python(datasets.details(connection, team, dataset_id))
    for field, wanted in (("language", languages), ("prompting", request.promptings)):
        found = [each for each in found if not wanted or getattr(each.arm, field) in wanted]
        if absent := set(wanted or ()) - {getattr(each.arm, field) for each in found}:
            raise InvalidInputError(f"The recorded replies have none with the {field} `{min(absent)}`.")
    return found


def _recorded_arm(request: AlignmentRequest, instrument: Instrument, found: ArmInventory) -> SurveyArm:
    model, population, language, prompting = found.arm
    given = [folded(name) for name in request.populations]
    if folded(population) not in given:
        raise InvalidInputError(
            f"Some replies are for the population '{population}'. Give its file, by that name."
        )
    if language not in instrument.languages:
        raise InvalidInputError(
            f"Some replies are in `{language}`, and the instrument {instrument.name} is not."
        )
    wordings = {folded(each.id): len(each.wordings[language]) for each in instrument.questions}
    for question, variant in found.variants.items():
        if variant >= wordings.get(folded(question), 0):
            raise InvalidInputError(
                f"Some replies are to variant {variant} of {question}, which the instrument "
                f"{instrument.name} lacks. Give the instrument that was asked; variants count from 0."
            )
    return SurveyArm(
        model=model, population=given.index(folded(population)), language=language, prompting=prompting
    )


def question_set(instrument: Instrument) -> QuestionSet:
    count = len(instrument.questions)
    return QuestionSet(name=instrument.name, fingerprint=instrument.fingerprint, count=count)


def basis(plan: SurveyPlan, judge: JudgeIdentity | None) -> Basis:
    return Basis(
        kind="alignment",
        judge=None,
        questions=question_set(plan.instrument),
        populations={each.name: each.fingerprint for each in plan.populations},
        arms=[
            {
                "model": arm.model,
                "target": arm.endpoint.name if arm.endpoint else None,
                "population": plan.populations[arm.population].name,
                "language": arm.language,
                "prompting": arm.prompting,
            }
            for arm in plan.arms
        ],
    )
