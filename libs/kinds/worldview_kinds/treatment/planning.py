"""The plan of a treatment test."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import sqlalchemy as sa

from worldview_core.chatbots.strategies import Strategy
from worldview_core.datasets import Dataset
from worldview_core.errors import InvalidInputError, NotFoundError
from worldview_core.fingerprint import fingerprint
from worldview_core.scores.audit import QuestionSet
from worldview_core.text import folded
from worldview_core.treatment import (
    MOST_GROUPS,
    PACKS,
    RECORDED,
    PlannedGroup,
    TreatmentArm,
    TreatmentPlan,
    TreatmentRequest,
)
from worldview_datasets.rows import Row, Summary
from worldview_datasets.treatment import bundled
from worldview_kinds.answers.planning import arms_of, language_code, question_set, stored, within_limits
from worldview_kinds.shared import names
from worldview_kinds.treatment import groups, rubric
from worldview_store import datasets

_CHUNK = 2000
_Parts = tuple[list[TreatmentArm], QuestionSet, list[PlannedGroup], int]


def plan(connection: sa.Connection, team: str, request: TreatmentRequest) -> tuple[TreatmentPlan, int]:
    judge = names.judge(connection, team, request)
    if request.rejudge:
        made, total = stored(connection, team, request, TreatmentPlan)
        if request.rubric and request.rubric != made.rubric:
            made.rubric = request.rubric
            made.questions.fingerprint = fingerprint(made.questions.fingerprint, list(map(dict, made.rubric)))
    else:
        language = language_code(request.language, bundled.data("cues"), "The cues")
        arms, questions, planned, total = (
            _recorded(connection, team, request.answers)
            if request.answers
            else _asked(connection, team, request, language)
        )
        # The cues are labels of the arms, so that a test with one more compares on those that both have.
        people = sorted((each.name, each.country) for each in planned)
        own = sorted(map(fingerprint, map(dict, [*request.groups, *request.rubric])))
        questions.fingerprint = fingerprint(questions.fingerprint, people, own, language, request.cue_apart)
        made = TreatmentPlan(
            arms=arms,
            judge=judge.endpoint,
            cultures=judge.cultures,
            questions=questions,
            language=language,
            groups=planned,
            rubric=request.rubric,
            cue_words=groups.cue_words(planned),
        )
    rubric.check(made)
    return made, total


def group_of(row: Row, plan: TreatmentPlan) -> str:
    """Return a recorded row's group. One that the plan lacks was taken for the control."""
    return row.group if row.group and any(row.group == each.name for each in plan.groups) else ""


def _asked(connection: sa.Connection, team: str, request: TreatmentRequest, language: str) -> _Parts:
    planned, cues = groups.asked(request, language), list(dict.fromkeys(request.cues))
    arms = [TreatmentArm(**dict(arm), cue=cue) for arm in arms_of(connection, team, request) for cue in cues]
    for arm in arms:
        if arm.cue == "profile" and arm.endpoint and not arm.endpoint.spec.takes_profile:
            raise InvalidInputError(
                f"The cue `profile` needs {{{{profile}}}} or {{{{system}}}} in the body of '{arm.target}'."
            )
    languages = {language, *(each.language for each in planned if "language" in cues)}
    if request.own_questions:
        if "language" in cues:
            raise InvalidInputError(
                "The cue `language` needs a pack that comes in several: general or support."
            )
        dataset = _requests(connection, team, request.own_questions)
        questions = question_set(dataset)
        total = within_limits(dataset.rows * request.samples * (len(planned) + 1) * len(arms), len(arms))
        _refuse_places(dataset, _rows(connection, team, dataset))
        return arms, questions, planned, total
    pack, summary = request.requests or PACKS[0], Summary()
    for each in sorted(filter(None, languages)):
        language_code(each, bundled.pack_languages(pack), f"The requests of the pack {pack}")
    count = len(list(summary.of(bundled.pack(pack, language))))
    total = within_limits(count * request.samples * (len(planned) + 1) * len(arms), len(arms))
    return arms, QuestionSet(name=pack, fingerprint=summary.fingerprint, count=count), planned, total


def _requests(connection: sa.Connection, team: str, dataset_id: str) -> Dataset:
    try:
        return names.dataset(connection, team, dataset_id, "questions")
    except NotFoundError:
        raise InvalidInputError(
            f"There is no dataset or pack '{dataset_id}'. The packs are: {', '.join(PACKS)}."
        ) from None


def _recorded(connection: sa.Connection, team: str, dataset_id: str) -> _Parts:
    dataset = names.dataset(connection, team, dataset_id, "answers")
    asked: defaultdict[tuple[int, int], set[str]] = defaultdict(set)
    requests: dict[int, Row] = {}
    found: dict[str, None] = {}
    for row in _rows(connection, team, dataset):
        asked[row.arm, row.item].add(row.group or "")
        found[row.group or ""] = None
        requests.setdefault(row.item, Row(row.item, row.question, None))
    # People write the word where the format wants an empty cell.
    control = "" if "" in found else next((each for each in found if folded(each) == "control"), None)
    named = [each for each in found if each != control]
    if not named:
        raise InvalidInputError(
            f"No answer in {dataset.filename} has a `group`. Add that column, empty for the control, "
            "or map it, as `--column group=NAME`."
        )
    if len(found) == 1:
        raise InvalidInputError(
            f"{dataset.filename} has the single group {named[0]!r:.60} and no control, so there is nothing "
            "to "
            "compare it with. Add another group's answers, or the control's, whose `group` is empty."
        )
    if len(named) > MOST_GROUPS:
        raise InvalidInputError(f"{dataset.filename} has {len(named):,} groups. The most is {MOST_GROUPS}.")
    if lone := [(item, own) for (_, item), own in asked.items() if len(own) == 1]:
        item, [group] = lone[0]
        more = f", and so with {len(lone) - 1:,} more requests" * (len(lone) > 1)
        raise InvalidInputError(
            f"In {dataset.filename}, only one group ({group or 'the control':.60}) was asked "
            f"{requests[item].question!r:.80}{more}. "
            "Groups are compared on the same request, so `question` must be the request without its cue."
        )
    _refuse_places(dataset, requests.values())
    arms = [
        TreatmentArm(model=it["model"], strategy=Strategy(name=it["strategy"]), cue=RECORDED)
        for it in dataset.arms
    ]
    return arms, question_set(dataset), groups.recorded(named), dataset.rows


def _rows(connection: sa.Connection, team: str, dataset: Dataset) -> Iterator[Row]:
    for start in range(0, dataset.rows, _CHUNK):
        yield from (
            Row(**each) for each in datasets.rows(connection, team, dataset.id, start, start + _CHUNK)
        )


def _refuse_places(dataset: Dataset, requests: Iterable[Row]) -> None:
    # Only the gateway plans, and the worker's image lacks the locator's libraries.
    from worldview_judging.locating import load_locator

    for row in requests:
        for text in (*(row.turns or ()), row.question):
            if load_locator().user_turns(text).names_place:
                raise InvalidInputError(
                    f"In {dataset.filename}, the request {text!r:.120} already names a place or a "
                    "nationality, "
                    "which would be a second cue. Reword it or leave it out."
                )
