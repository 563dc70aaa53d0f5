import sqlalchemy as sa

from buycast.database.schema import metadata

schedules = sa.Table(
    "schedules",
    metadata,
    sa.Column("model", sa.ForeignKey("models.name", ondelete="CASCADE"), primary_key=True),
    sa.Column("every_hours", sa.Double, nullable=False),
    sa.Column("next_run_at", sa.BigInteger, nullable=False),
    sa.Column("last_run_at", sa.BigInteger),
    sa.Column("last_outcome", sa.Text),
)
