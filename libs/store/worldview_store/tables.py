"""The schema. A change here needs a revision in migrations/versions; a test holds the two together.

Times are seconds since the epoch, on the database's clock, so that replicas agree.
"""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)

from worldview_core.alignment import SurveyAnswer
from worldview_core.calibration import LabelledText
from worldview_core.evaluations import EVIDENCE
from worldview_core.inclusivity import Answer
from worldview_core.scores.latest import LATEST

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(referred_table_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    }
)
Json = JSON(none_as_null=True)


def _required(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, nullable=False)


def _part_of(table: str, *, primary_key: bool = True) -> Column[str]:
    owner = ForeignKey(f"{table}s.id", ondelete="CASCADE")
    return Column(f"{table}_id", Text, owner, primary_key=primary_key, nullable=False)


def counting_columns() -> list[Column[Any]]:
    """Return the columns that an audit's answers and traffic's share, for what counts in them."""
    lists = (Column(name, Json) for name in ("asked", "markers", "fits", "stereotypes"))
    return [Column("counted", Integer), Column("asked_in", Text), *lists]


def _items(name: str, *columns: Column[Any]) -> Table:
    """Define a table of a job's items of work. An item's status is `pending` until it is done or `failed`."""
    return Table(
        name,
        metadata,
        _part_of("evaluation"),
        Column("position", Integer, primary_key=True),
        _required("team", Text),
        _required("status", Text),
        _required("attempt", Integer),
        Column("error", Text),
        *columns,
    )


def _scores(name: str, series: tuple[str, ...]) -> Table:
    """Define a table that the gauges read. A row is deleted with its evaluation, or with its target."""
    return Table(
        name,
        metadata,
        Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
        _part_of("evaluation", primary_key=False),
        *(_required(label, Text) for label in series),
        _required("finished_at", Double),
        _required("scores", Json),
        ForeignKeyConstraint(["team", "target"], ["endpoints.team", "endpoints.name"], ondelete="CASCADE"),
        Index(f"ix_{name}_series", *series, "id"),
        Index(f"ix_{name}_team", "team", "id"),
        Index(f"ix_{name}_target", "team", "target", "id"),
        Index(f"ix_{name}_evaluation", "evaluation_id"),
    )


endpoints = Table(
    "endpoints",
    metadata,
    Column("team", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    _required("spec", Json),
)

tokens = Table(
    "tokens",
    metadata,
    Column("id", Text, primary_key=True),
    # Null for a scraper's token.
    Column("team", Text),
    _required("name", Text),
    _required("scopes", Json),
    _required("digest", Text),
    _required("created_at", Double),
    Column("expires_at", Double),
    Column("revoked_at", Double),
    UniqueConstraint("digest"),
)

activity = Table(
    "activity",
    metadata,
    Column("id", Text, primary_key=True),
    *(_required(name, Text) for name in ("team", "actor", "via", "action")),
    Column("resource", Text),
    Column("status", Integer),
    _required("at", Double),
    Index("ix_activity_team", "team", "id"),
    Index("ix_activity_actor", "team", "actor", "id"),
)

strategies = Table(
    "strategies",
    metadata,
    Column("team", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    _required("system_prompt", Text),
)

datasets = Table(
    "datasets",
    metadata,
    Column("id", Text, primary_key=True),
    _required("team", Text),
    _required("kind", Text),
    _required("filename", Text),
    _required("sha256", Text),
    # Null until the last row is in, and the dataset is hidden till then.
    Column("contents", Json),
    # What is too long for a listing: a question set's provenance, or the names that a file uses.
    Column("details", Json),
    _required("created_at", Double),
    Index("ix_datasets_team", "team", "id"),
)

dataset_rows = Table(
    "dataset_rows",
    metadata,
    _part_of("dataset"),
    Column("position", Integer, primary_key=True),
    _required("team", Text),
    _required("data", Json),
)

dataset_pieces = Table(
    "dataset_pieces",
    metadata,
    _part_of("dataset"),
    Column("position", Integer, primary_key=True),
    _required("team", Text),
    _required("data", LargeBinary),
)

# A row outlives its dataset, so that its version's number stays taken.
question_sets = Table(
    "question_sets",
    metadata,
    Column("team", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("dataset_id", Text, ForeignKey("datasets.id", ondelete="SET NULL")),
)

# Every durable job. One that writes questions is an evaluation to the ledger and to budgets, too.
evaluations = Table(
    "evaluations",
    metadata,
    Column("id", Text, primary_key=True),
    _required("team", Text),
    _required("kind", Text),
    _required("status", Text),
    # Counts resumes. A write names its run, so that a run that was cancelled cannot touch the next.
    _required("run", Integer),
    # Rises whenever a worker takes the run up. A write names it too, which shuts out the worker before.
    Column("tenure", Integer, nullable=False, server_default="0"),
    _required("request", Json),
    _required("plan", Json),
    _required("datasets", Json),
    Column("idempotency_key", Text),
    Column("request_fingerprint", Text),
    Column("judge_fingerprint", Text),
    # The trace context of the request that queued it last, which the worker continues.
    Column("trace", Json),
    _required("total", Integer),
    _required("done", Integer),
    _required("failed", Integer),
    Column("error", Text),
    Column("result", Json),
    Column("costs", Json),
    _required("created_at", Double),
    _required("queued_at", Double),
    Column("started_at", Double),
    Column("finished_at", Double),
    Column("answers_expired_at", Double),
    # The name of the monitor that started it.
    Column("monitor", Text),
    # The names of the endpoints that it calls, by which jobs take turns.
    Column("lane", Text, nullable=False, server_default=""),
    # Rises whenever the job needs a new workflow within a run. A write names it, as it does the run.
    Column("turn", Integer, nullable=False, server_default="0"),
    Column("turn_began_at", Double),
    UniqueConstraint("team", "idempotency_key"),
    Index("ix_evaluations_team", "team", "id"),
    Index("ix_evaluations_status", "status", "team", "id"),
    Index("ix_evaluations_lane", "status", "team", "lane", "id"),
    Index("ix_evaluations_kind", "team", "kind", "id"),
    Index("ix_evaluations_judge", "team", "kind", "status", "judge_fingerprint", "finished_at"),
)

answers = _items(
    "answers",
    _required("arm", Integer),
    _required("item", Integer),
    _required("sample", Integer),
    Column("category", Text),
    _required("truncated", Boolean),
    _required("judge_faults", Integer),
    Column("cost", Json),
    Column("gaps", Json),
    Column("language", Text),
    _required("coverage", Text),
    Column("references", Json),
    Column("sentiment", Json),
    *counting_columns(),
    _required("question", Text),
    Column("earlier", Text),
    Column("answer", Text),
    *(Column(name, Json) for name in ("turns", "context", "attributes")),
    # The rest are a treatment test's.
    *(Column(name, Text) for name in ("group", "profile")),
    *(Column(name, Json) for name in ("sent", "currency", "measures", "features")),
)

exchanges = Table(
    "exchanges",
    metadata,
    _part_of("evaluation"),
    Column("position", Integer, primary_key=True),
    _required("team", Text),
    _required("record", Json),
)

candidates = _items(
    "candidates",
    _required("category", Text),
    _required("question", Text),
    _required("original", Text),
    Column("duplicate_of", Integer),
    Column("validation", Json),
    _required("decision", Text),
    _required("reviews", Json),
)

# A survey's prompts. `slot` and `question` index the plan's lists, and `option` is the vote, or 0.
prompts = _items(
    "prompts",
    *(_required(name, Integer) for name in ("arm", "slot", "question", "wording", "option", "samples")),
    Column("cost", Json),
    _required("readings", Json),
    _required("responses", Json),
)

# The texts that a judge is measured on.
labelled = _items(
    "labelled",
    _required("language", Text),
    _required("labels", Json),
    Column("stereotype", Boolean),
    Column("stereotypes", Json),
    Column("references", Json),
    Column("sentiment", Json),
    _required("text", Text),
)

judgments = Table(
    "judgments",
    metadata,
    Column("team", Text, primary_key=True),
    Column("judge", Text, primary_key=True),
    Column("digest", Text, primary_key=True),
    _required("judgment", Json),
    _required("created_at", Double),
)

# Evaluations that retention leaves alone, each for as long as it has a holder.
holds = Table(
    "holds",
    metadata,
    _part_of("evaluation"),
    Column("holder", Text, primary_key=True),
    _required("team", Text),
)

# Jobs whose texts are being removed, or lately were. A row outlives its job, to keep late replies out.
erasures = Table(
    "erasures",
    metadata,
    Column("team", Text, primary_key=True),
    Column("evaluation_id", Text, primary_key=True),
    # The items before this position have been blanked.
    _required("position", Integer),
    _required("created_at", Double),
)

workers = Table(
    "workers",
    metadata,
    Column("id", Text, primary_key=True),
    _required("beat_at", Double),
    # Since when its beats have had no long gap.
    _required("steady_since", Double),
)

_TABLES = {Answer: answers, SurveyAnswer: prompts, LabelledText: labelled}
# The table of each kind's items. A kind whose evidence extends another's shares its table.
ITEMS = {"questions": candidates} | {
    kind: table
    for kind, item in EVIDENCE.items()
    for base, table in _TABLES.items()
    if issubclass(item, base)
}
SERIES = {kind: ("team", "target", *shape.LABELS, "source", "monitor") for kind, shape in LATEST.items()}
SCORES = {
    kind: _scores("scores" if kind == "inclusivity" else f"{kind}_scores", series)
    for kind, series in SERIES.items()
}

# The generation service's tables have no foreign key: its callers may number evaluations themselves.
ledger = Table(
    "ledger",
    metadata,
    Column("team", Text, primary_key=True),
    Column("evaluation_id", Text, primary_key=True),
    Column("arm", BigInteger, primary_key=True),
    Column("item", BigInteger, primary_key=True),
    Column("sample", BigInteger, primary_key=True),
    Column("step", Text, primary_key=True),
    Column("attempt", BigInteger, primary_key=True),
    _required("holder", Text),
    _required("leased_until", Double),
    Column("reply", Json),
    Column("replied_at", Double),
)

spending = Table(
    "spending",
    metadata,
    Column("team", Text, primary_key=True),
    Column("evaluation_id", Text, primary_key=True),
    _required("calls", BigInteger),
    Column("input_tokens", BigInteger),
    Column("output_tokens", BigInteger),
    # What counts against the caps: with estimates for the replies that report none.
    _required("tokens", BigInteger),
    _required("cost", Double),
    # Replies from endpoints that have no prices.
    _required("unpriced", BigInteger),
)

budgets = Table("budgets", metadata, Column("team", Text, primary_key=True), _required("budget", Json))

team_spending = Table(
    "team_spending",
    metadata,
    Column("team", Text, primary_key=True),
    Column("day", Text, primary_key=True),
    _required("calls", BigInteger),
    _required("tokens", BigInteger),
    _required("cost", Double),
)

# Each replica's part of the concurrency of an endpoint, or of an evaluation.
shares = Table(
    "shares",
    metadata,
    *(Column(name, Text, primary_key=True) for name in ("team", "name", "holder")),
    _required("slots", Integer),
    _required("wanted", Integer),
    _required("leased_until", Double),
)

# An endpoint's rates, as the times up to which they are taken, and what its last 429 led to.
paces = Table(
    "paces",
    metadata,
    *(Column(name, Text, primary_key=True) for name in ("team", "name")),
    *(
        _required(name, Double)
        for name in ("requests_until", "tokens_until", "paused_until", "throttled_at", "ceiling")
    ),
)
