"""A dataset in the form that trainers take."""

from typing import Any

from buycast.database.engine import Database
from buycast.datasets.event_reads import event_log
from buycast.datasets.service import StoredDataset
from buycast.datasets.table_store import read_table


def training_data(database: Database, dataset: StoredDataset) -> Any:
    """An EventLog or a DataFrame."""
    return event_log(database, dataset) if dataset.kind == "events" else read_table(database, dataset)
