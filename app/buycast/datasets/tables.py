import sqlalchemy as sa

from buycast.database.schema import RowId, metadata


def _dataset_id(primary_key: bool = False) -> sa.Column[int]:
    # No foreign key: checking one for each row would double the cost of an import.
    return sa.Column("dataset_id", sa.BigInteger, nullable=False, primary_key=primary_key)


datasets = sa.Table(
    "datasets",
    metadata,
    sa.Column("id", RowId, primary_key=True),
    sa.Column("name", sa.Text, nullable=False, unique=True),
    sa.Column("kind", sa.Text, nullable=False),
    # Raised by every write that changes something.
    sa.Column("revision", sa.BigInteger, nullable=False, default=0),
    sa.Column("row_count", sa.BigInteger, nullable=False, default=0),
    sa.Column("first_time", sa.BigInteger, nullable=False, default=0),
    sa.Column("last_time", sa.BigInteger, nullable=False, default=0),
    sa.Column("has_links", sa.Boolean, nullable=False, default=False),
    # Of events, `EventSummary.counts`. Of a table, each column's type.
    sa.Column("contents", sa.JSON, nullable=False, default={}),
    sa.Column("created_at", sa.BigInteger, nullable=False),
    sa.Column("updated_at", sa.BigInteger, nullable=False),
    # The newest row, stored or void, when `voids` last had news. While it is 0, a write looks for none.
    sa.Column("voids_until", sa.BigInteger, nullable=False, server_default="0"),
    sqlite_autoincrement=True,
)

# One customer's events from one write, as sorted `EVENT` records. A history is then one index lookup,
# and a scan moves thousands of events with each row.
event_chunks = sa.Table(
    "event_chunks",
    metadata,
    sa.Column("id", RowId, primary_key=True),
    _dataset_id(),
    sa.Column("customer", sa.BigInteger, nullable=False),
    sa.Column("customer_id", sa.Text, nullable=False),
    sa.Column("first_time", sa.BigInteger, nullable=False),
    sa.Column("last_time", sa.BigInteger, nullable=False),
    sa.Column("events", sa.LargeBinary, nullable=False),
    sa.Index("event_chunks_by_customer", "dataset_id", "customer", "last_time"),
)

CHUNK_COLUMNS = ("dataset_id", "customer", "customer_id", "first_time", "last_time", "events")

event_ids = sa.Table(
    "event_ids",
    metadata,
    _dataset_id(primary_key=True),
    sa.Column("code", sa.BigInteger, primary_key=True),
    sqlite_with_rowid=False,
)

# Orders and lines that are no purchase, as `VOID` records, so that an older export cannot bring them back.
voids = sa.Table(
    "voids",
    metadata,
    _dataset_id(primary_key=True),
    sa.Column("customer", sa.BigInteger, primary_key=True),
    sa.Column("code", sa.BigInteger, primary_key=True),
    sa.Column("known_at", sa.BigInteger, nullable=False),
    sqlite_with_rowid=False,
)

# The text behind the codes of items, categories and brands.
names = sa.Table(
    "names",
    metadata,
    _dataset_id(primary_key=True),
    sa.Column("code", sa.BigInteger, primary_key=True),
    sa.Column("text", sa.Text, nullable=False),
    sqlite_with_rowid=False,
)

links = sa.Table(
    "links",
    metadata,
    _dataset_id(primary_key=True),
    sa.Column("visitor", sa.BigInteger, primary_key=True),
    sa.Column("customer", sa.BigInteger, nullable=False),
    sa.Column("customer_id", sa.Text, nullable=False),
    sa.Column("linked_at", sa.BigInteger, nullable=False),
    sa.Index("links_by_customer", "dataset_id", "customer"),
)

items = sa.Table(
    "items",
    metadata,
    _dataset_id(primary_key=True),
    sa.Column("item_id", sa.BigInteger, primary_key=True),
    sa.Column("brand", sa.BigInteger, nullable=False),
    *(sa.Column(name, sa.Double) for name in ("price", "comments", "sales", "preference")),
)

# A table's rows as Parquet, every cell text. `digest` is of the file that they came from.
table_chunks = sa.Table(
    "table_chunks",
    metadata,
    sa.Column("id", RowId, primary_key=True),
    _dataset_id(),
    sa.Column("revision", sa.BigInteger, nullable=False),
    sa.Column("digest", sa.Text, nullable=False),
    sa.Column("parquet", sa.LargeBinary, nullable=False),
    sa.Index("table_chunks_by_dataset", "dataset_id"),
)

CONTENT_TABLES = (event_chunks, event_ids, voids, names, links, items, table_chunks)
