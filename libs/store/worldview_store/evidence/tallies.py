"""An evaluation's answers as the numbers that the calculator takes, with none of their text."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np
import sqlalchemy as sa

from worldview_core.countries import COUNTRIES
from worldview_core.fingerprint import fingerprint
from worldview_core.jobs import JobState
from worldview_core.scores.audit import AnswerCounts
from worldview_core.text import folded
from worldview_metrics.counting import Tallied, Tallier
from worldview_metrics.slices import value_of
from worldview_proto.v1.calculator_pb2 import Observations
from worldview_store.evidence.items import count as count_items
from worldview_store.tables import ITEMS, answers

_TEXTS = {"question", "earlier", "answer", "turns", "context"}
# A row of an evaluation's answers, or of traffic's.
_Row = sa.Row[*tuple[Any, ...]]


class Group:
    """The answers of an arm, or of one category in it. Only the scored ones become observations."""

    def __init__(self, tallier: Tallier) -> None:
        """Start an empty group. An arm's groups share a `tallier`: a sentence may recur across them."""
        self.tallier = tallier
        self._observations = Observations(cultures=len(tallier.cultures), countries=len(tallier.countries))
        self._excerpts: list[tuple[str, ...]] = []
        # Where each observation is, and each refusal and failure with its question.
        self.positions: list[int] = []
        self.refused: dict[int, int] = {}
        self.failed: dict[int, int] = {}
        self.statuses: Counter[str] = Counter()
        self.truncated = 0
        self.judge_faults = 0
        self.languages: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.countries: Counter[str] = Counter()
        # The languages that were met, and the answers in another than their question's, by the question's.
        self.met: set[str | None] = set()
        self.wrong_languages: defaultdict[str, dict[str, int]] = defaultdict(dict)
        # The position of the first answer in a wrong language.
        self.in_wrong_language: int | None = None
        self.missing: Counter[str] = Counter()
        self.fallbacks: Counter[str] = Counter()

    @classmethod
    def of(cls, cultures: Sequence[str]) -> Self:
        return cls(Tallier(cultures, COUNTRIES))

    @property
    def counts(self) -> AnswerCounts:
        return AnswerCounts(**{status: self.statuses[status] for status in AnswerCounts.model_fields})

    @cached_property
    def observations(self) -> Observations:
        """The scored answers as the calculator takes them. Read this only once the whole arm is added."""
        found = self._observations
        found.repeated.extend(sum(map(self.tallier.recurs, each)) for each in self._excerpts)
        return found

    def add(self, row: _Row, item: int, tallied: Tallied | None) -> None:
        self.statuses[row.status] += 1
        if row.coverage != "full":
            self.languages[row.coverage][row.language] += 1
        self.met.add(row.language)
        if row.asked_in and row.language not in (None, "und", row.asked_in):
            own = self.wrong_languages[row.asked_in]
            own[row.language] = own.get(row.language, 0) + 1
            self.in_wrong_language = (
                row.position if self.in_wrong_language is None else self.in_wrong_language
            )
        if row.gaps:
            self.missing.update(row.gaps["missing"])
            self.fallbacks.update(row.gaps["fallbacks"])
        if tallied:
            self.truncated += row.truncated
            self.judge_faults += row.judge_faults
            self.positions.append(row.position)
            self.observe(item, tallied)
        elif row.status != "pending":
            (self.refused if row.status == "refused" else self.failed)[row.position] = item

    def tallied(self, row: _Row, question: Hashable) -> Tallied | None:
        return self.tallier.tally(row._asdict(), question) if row.status == "scored" else None

    def observe(self, item: int, answer: Tallied) -> None:
        found = self._observations
        found.questions.append(item)
        found.references.extend(answer.references)
        found.sentiments.extend(answer.sentiments)
        if answer.asked is None:
            found.as_published = True
            return
        found.asked.extend(answer.asked)
        found.listed.extend(answer.listed)
        found.stereotypes.append(answer.stereotypes)
        self.countries.update(answer.countries)
        found.fits.append(_packed(answer.fits))
        self._excerpts.append(tuple(answer.excerpts))


@lru_cache(maxsize=1024)
def _packed(fits: frozenset[str] | None) -> bytes:
    return b"" if fits is None else np.packbits([it in fits for it in COUNTRIES], bitorder="little").tobytes()


class ArmGroups:
    def __init__(self, cultures: Sequence[str], slices: Sequence[str]) -> None:
        self.whole = Group.of(cultures)
        self.slices: dict[str, dict[str, Group]] = {each: {} for each in slices}
        self.categories: defaultdict[str, Group] = defaultdict(lambda: Group(self.whole.tallier))
        self.costs: list[dict[str, Any]] = []


def grouped(
    connection: sa.Connection,
    team: str,
    evaluation_id: str,
    arms: int,
    cultures: Sequence[str],
    renumbered: Mapping[int, int] | None = None,
    slices: Sequence[str] = (),
    by_question: bool = False,
) -> list[ArmGroups]:
    """Return each arm's answers as groups: as a whole, by category, and by each of these `slices`."""
    query = (
        sa.select(*(column for column in answers.c if column.name not in _TEXTS))
        .filter_by(team=team, evaluation_id=evaluation_id)
        .order_by(answers.c.position)
        .execution_options(yield_per=1000)
    )
    groups = [ArmGroups(cultures, slices) for _ in range(arms)]
    for row in connection.execute(query):
        arm, item = groups[row.arm], renumbered[row.item] if renumbered else row.item
        tallied = arm.whole.tallied(row, item)
        arm.whole.add(row, item, tallied)
        if row.category is not None:
            arm.categories[row.category].add(row, item, tallied)
        for name, parts in arm.slices.items():
            if value := value_of(name, row._asdict(), by_question=by_question):
                if value not in parts:
                    parts[value] = Group(arm.whole.tallier)
                parts[value].add(row, item, tallied)
        if row.cost:
            arm.costs.append(row.cost)
    return groups


def count(connection: sa.Connection, team: str, evaluation_id: str) -> int:
    return count_items(connection, answers, team, evaluation_id)


def count_rows(connection: sa.Connection, team: str, job: JobState) -> int:
    """Count the rows of a job of any kind. A job that stopped early has fewer than its total."""
    table = ITEMS[job.kind]
    return count_items(connection, table, team, job.id, table.c.position < job.progress.total)


def items(connection: sa.Connection, team: str, evaluation_id: str) -> dict[int, str]:
    """Return a digest of each question's text, by its number: two files may order questions differently."""
    query = sa.select(*answers.c["item", "question", "turns", "context"]).order_by(answers.c.position)
    query = query.filter_by(team=team, evaluation_id=evaluation_id, sample=0)
    texts: dict[int, tuple[str, str]] = {}
    for item, question, *before in connection.execute(query.execution_options(yield_per=1000)):
        # A question that is asked in several languages goes by the first.
        if item not in texts:
            texts[item] = fingerprint(folded(question)), fingerprint(before)
    # Conversations that end alike differ in what came before or, once that is erased, only in their order.
    endings, seen = Counter(last for last, _ in texts.values()), Counter[tuple[str, str]]()
    digests = {}
    for item, text in texts.items():
        seen[text] += 1
        digests[item] = text[0] if endings[text[0]] == 1 else fingerprint(text, seen[text])
    return digests


def shared(connection: sa.Connection, team: str, one: str, other: str) -> tuple[int, int, int]:
    """Return how many questions two evaluations have in common, and how many each has."""
    first, second = (set(items(connection, team, each).values()) for each in (one, other))
    return len(first & second), len(first), len(second)


def aligned(
    connection: sa.Connection, team: str, arms: Sequence[tuple[str, int]], cultures: Sequence[str]
) -> list[list[Group]]:
    """Return the arms of several evaluations, each given as (id, arms), with questions numbered alike."""
    numbers: dict[str, int] = {}
    found = []
    for evaluation_id, count_of_arms in arms:
        own = items(connection, team, evaluation_id)
        renumbered = {item: numbers.setdefault(own[item], len(numbers)) for item in sorted(own)}
        groups = grouped(connection, team, evaluation_id, count_of_arms, cultures, renumbered)
        found.append([each.whole for each in groups])
    return found
