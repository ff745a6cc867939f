"""What counts in each answer, and the question set and size of each monitor."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    json = sa.JSON(none_as_null=True)
    for table in ("answers", "traffic_answers"):
        op.add_column(table, sa.Column("counted", sa.Integer()))
        for name in ("asked", "markers", "fits"):
            op.add_column(table, sa.Column(name, json))
    op.add_column("answers", sa.Column("earlier", sa.Text()))
    op.add_column("traffic_answers", sa.Column("user_turns", json))
    op.add_column("traffic_answers", sa.Column("question_tag", sa.Text()))
    # The monitors that exist keep their questions, and spend what they spent.
    first_set = "worldview-questions-v1"
    op.add_column("monitors", sa.Column("question_set", sa.Text(), nullable=False, server_default=first_set))
    op.add_column(
        "monitors", sa.Column("sizes_itself", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.add_column("monitors", sa.Column("sizing", json))
    op.add_column("monitor_runs", sa.Column("added", json))
