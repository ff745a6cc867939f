"""The stereotypes in each text, and the language that each answer was asked in."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    for table in ("answers", "traffic_answers", "labelled"):
        op.add_column(table, sa.Column("stereotypes", sa.JSON(none_as_null=True)))
    for table in ("answers", "traffic_answers"):
        op.add_column(table, sa.Column("asked_in", sa.Text()))
    op.add_column("labelled", sa.Column("stereotype", sa.Boolean()))
