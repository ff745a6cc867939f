"""Treatment tests, and the conversations and attributes that an answer may have."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

_SERIES = ["team", "target", "strategy", "cue", "source", "monitor"]


def upgrade() -> None:
    for name in ("turns", "context", "attributes", "sent", "currency", "measures", "features"):
        op.add_column("answers", sa.Column(name, sa.JSON(none_as_null=True)))
    for name in ("group", "profile"):
        op.add_column("answers", sa.Column(name, sa.Text()))
    op.create_table(
        "treatment_scores",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("evaluation_id", *_SERIES)),
        sa.Column("finished_at", sa.Double(), nullable=False),
        sa.Column("scores", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["evaluation_id"],
            ["evaluations.id"],
            name=op.f("fk_treatment_scores_evaluations"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["team", "target"],
            ["endpoints.team", "endpoints.name"],
            name=op.f("fk_treatment_scores_endpoints"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_treatment_scores")),
    )
    for name, columns in {
        "series": [*_SERIES, "id"],
        "team": ["team", "id"],
        "target": ["team", "target", "id"],
        "evaluation": ["evaluation_id"],
    }.items():
        op.create_index(f"ix_treatment_scores_{name}", "treatment_scores", columns)
