import sqlalchemy as sa

from buycast.database.schema import RowId, metadata

models = sa.Table(
    "models",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("live_version", sa.Integer),
    # Numbers are never given twice, even after a version is deleted.
    sa.Column("last_version", sa.Integer, nullable=False, default=0),
    sa.Column("created_at", sa.BigInteger, nullable=False),
)

versions = sa.Table(
    "versions",
    metadata,
    sa.Column("id", RowId, primary_key=True),
    sa.Column("model", sa.ForeignKey("models.name", ondelete="CASCADE"), nullable=False),
    sa.Column("number", sa.Integer, nullable=False),
    sa.Column("job_id", sa.Text, nullable=False, unique=True),
    sa.Column("request", sa.JSON, nullable=False),
    sa.Column("watermark", sa.JSON, nullable=False),
    sa.Column("report", sa.JSON, nullable=False),
    sa.Column("checksum", sa.Text, nullable=False),
    sa.Column("created_at", sa.BigInteger, nullable=False),
    # The dataset's watermark when the version first went live: live quality is measured from there.
    sa.Column("live_from", sa.JSON(none_as_null=True)),
    sa.UniqueConstraint("model", "number"),
    sqlite_autoincrement=True,
)

# Artifacts, and the pretrained weights that they name, each stored once under its checksum.
blobs = sa.Table(
    "blobs",
    metadata,
    sa.Column("checksum", sa.Text, primary_key=True),
    sa.Column("data", sa.LargeBinary, nullable=False),
)

version_blobs = sa.Table(
    "version_blobs",
    metadata,
    sa.Column("version_id", sa.ForeignKey("versions.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("checksum", sa.ForeignKey("blobs.checksum"), primary_key=True),
)
