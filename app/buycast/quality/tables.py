import sqlalchemy as sa

from buycast.database.schema import metadata

# The latest look at each version that has been live.
assessments = sa.Table(
    "assessments",
    metadata,
    sa.Column("version_id", sa.ForeignKey("versions.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("watermark", sa.JSON, nullable=False),
    sa.Column("as_of", sa.BigInteger),
    sa.Column("realised", sa.JSON(none_as_null=True)),
    sa.Column("drift", sa.JSON(none_as_null=True)),
    sa.Column("assessed_at", sa.BigInteger, nullable=False),
)
