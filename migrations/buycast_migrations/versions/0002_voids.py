"""Remember void orders, so that an older export does not bring them back."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("datasets", sa.Column("voids_until", sa.BigInteger, nullable=False, server_default="0"))
    op.create_table(
        "voids",
        sa.Column("dataset_id", sa.BigInteger, primary_key=True),
        sa.Column("customer", sa.BigInteger, primary_key=True),
        sa.Column("code", sa.BigInteger, primary_key=True),
        sa.Column("known_at", sa.BigInteger, nullable=False),
        sqlite_with_rowid=False,
    )
