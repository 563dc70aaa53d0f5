import sqlalchemy as sa

from buycast.database.schema import metadata

# What users see of a job, and the record that the queue is filled from.
jobs = sa.Table(
    "jobs",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("model", sa.Text, nullable=False),
    sa.Column("request", sa.JSON, nullable=False),
    sa.Column("status", sa.Text, nullable=False, default="queued"),
    sa.Column("stage", sa.Text, nullable=False, default="waiting for a worker"),
    sa.Column("progress", sa.Double, nullable=False, default=0.0),
    # Raised whenever the job goes back to the queue, which shuts out the worker that had it.
    sa.Column("attempt", sa.Integer, nullable=False, default=1),
    sa.Column("workers_lost", sa.Integer, nullable=False, default=0),
    # Raised by the job's worker about twice a second.
    sa.Column("beat", sa.BigInteger, nullable=False, default=0),
    sa.Column("version", sa.Integer),
    sa.Column("error", sa.Text),
    sa.Column("created_at", sa.BigInteger, nullable=False),
    sa.Column("started_at", sa.BigInteger),
    sa.Column("finished_at", sa.BigInteger),
    sa.Index("jobs_by_status", "status"),
    sa.Index("jobs_by_model", "model", "created_at"),
)
