"""What every table shares. Times are BigInteger microseconds since 1970."""

import sqlalchemy as sa

metadata = sa.MetaData()

# SQLite numbers rows by itself only in a column declared INTEGER.
RowId = sa.BigInteger().with_variant(sa.Integer(), "sqlite")

# One row, raised by every change to keys or live versions, which tells each process to read them again.
catalog = sa.Table("catalog", metadata, sa.Column("revision", sa.BigInteger, nullable=False))
