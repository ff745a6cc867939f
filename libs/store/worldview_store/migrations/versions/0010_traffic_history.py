"""The slices of traffic, and each stream's history by day."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    for table in ("traffic_answers", "traffic_traces"):
        op.add_column(table, sa.Column("attributes", sa.JSON(none_as_null=True)))
    op.create_table(
        "traffic_slices",
        sa.Column("stream_id", sa.Text(), _of_a_stream(), primary_key=True),
        sa.Column("team", sa.Text(), nullable=False),
        sa.Column("scores", sa.JSON(none_as_null=True), nullable=False),
    )
    days = op.create_table(
        "traffic_days",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True),
        sa.Column("stream_id", sa.Text(), _of_a_stream(), nullable=False),
        sa.Column("team", sa.Text(), nullable=False),
        sa.Column("since", sa.Double(), nullable=False),
        sa.Column("judge_fingerprint", sa.Text(), nullable=False),
        sa.Column("changed_in", sa.BigInteger()),
        sa.Column("closed", sa.Boolean(), nullable=False),
        sa.Column("finished_at", sa.Double()),
        sa.Column("scores", sa.JSON(none_as_null=True)),
        sa.UniqueConstraint("stream_id", "since", "judge_fingerprint"),
    )
    op.create_index("ix_traffic_days_changed", "traffic_days", ["stream_id", "changed_in"])
    # The answers that are still stored begin the history.
    copied = ("stream_id", "team", "judge_fingerprint")
    answers = sa.table("traffic_answers", *map(sa.column, copied), sa.column("time", sa.Double()))
    since = sa.func.floor(answers.c.time / 86_400) * 86_400
    judged = sa.select(*answers.c[copied], since, sa.literal(0), sa.false()).distinct()
    judged = judged.where(answers.c.judge_fingerprint.is_not(None))
    op.execute(days.insert().from_select([*copied, "since", "changed_in", "closed"], judged))


def _of_a_stream() -> sa.ForeignKey:
    return sa.ForeignKey("traffic_streams.id", ondelete="CASCADE")
