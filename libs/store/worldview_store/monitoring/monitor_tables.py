"""The part of the schema that holds monitors and webhooks."""

from sqlalchemy import Boolean, Column, Double, ForeignKeyConstraint, Index, Integer, Table, Text

from worldview_store.tables import Json, metadata

monitors = Table(
    "monitors",
    metadata,
    Column("team", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("spec", Json, nullable=False),
    Column("paused", Boolean, nullable=False),
    Column("state", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("judge_drift", Boolean, nullable=False),
    Column("score", Double),
    Column("detectable_fall", Double),
    Column("failures", Integer, nullable=False),
    Column("baseline", Json, nullable=False),
    # The baseline's answers under a later judge. Runs are then compared with these evaluations.
    Column("rejudged", Json, nullable=False),
    # How the judge read the fixed texts when the baseline was judged.
    Column("readings", Json),
    # The bundled set that it asks unless its evaluation names other questions.
    Column("question_set", Text, nullable=False),
    # Whether it picks its own samples, and what it has picked.
    Column("sizes_itself", Boolean, nullable=False),
    Column("sizing", Json),
    # The run under way, of which there is never more than one, and the last that ended.
    Column("run_id", Text),
    Column("last_run_id", Text),
    Column("next_run_at", Double),
    # By when a run should have succeeded.
    Column("due_at", Double),
    Column("last_success_at", Double),
    Column("created_at", Double, nullable=False),
    Index("ix_monitors_next_run", "next_run_at"),
)

monitor_runs = Table(
    "monitor_runs",
    metadata,
    Column("id", Text, primary_key=True),
    *(Column(name, Text, nullable=False) for name in ("team", "monitor", "trigger", "status")),
    *(Column(name, Text) for name in ("evaluation_id", "confirmation_id", "state", "reason")),
    Column("score", Double),
    *(Column(name, Json) for name in ("baseline", "verdict", "judge")),
    # The further evaluations of a run that is building the baseline.
    Column("added", Json),
    # The worker that is taking it a step further.
    Column("holder", Text),
    Column("leased_until", Double, nullable=False),
    Column("started_at", Double, nullable=False),
    Column("finished_at", Double),
    ForeignKeyConstraint(["team", "monitor"], ["monitors.team", "monitors.name"], ondelete="CASCADE"),
    Index("ix_monitor_runs_monitor", "team", "monitor", "id"),
    Index("ix_monitor_runs_status", "status"),
)

webhooks = Table(
    "webhooks",
    metadata,
    Column("team", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("url", Text, nullable=False),
    Column("events", Json, nullable=False),
    Column("secret", Text, nullable=False),
    # The previous secret, which signs beside the new one for a day.
    Column("old_secret", Text),
    Column("rotated_at", Double),
)

deliveries = Table(
    "deliveries",
    metadata,
    Column("id", Text, primary_key=True),
    *(Column(name, Text, nullable=False) for name in ("team", "webhook", "status")),
    Column("payload", Json, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("error", Text),
    Column("next_attempt_at", Double),
    Column("created_at", Double, nullable=False),
    ForeignKeyConstraint(["team", "webhook"], ["webhooks.team", "webhooks.name"], ondelete="CASCADE"),
    Index("ix_deliveries_webhook", "team", "webhook", "id"),
    Index("ix_deliveries_next_attempt", "next_attempt_at"),
)
