import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from buycast.database.migrate import open_database
from buycast.database.raw import raw
from buycast.datasets.tables import event_ids
from buycast.settings import Settings

KNOWN = "SELECT code FROM event_ids WHERE dataset_id = ? AND code IN ?"
ROWS_READ = """
    SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class
    WHERE relname IN ('event_ids', 'event_ids_pkey')"""


def add(driver, dataset_id, codes):
    driver.insert(event_ids, ("dataset_id", "code"), ((dataset_id, code) for code in codes))


def test_a_list_may_be_empty_or_repeat_a_value(new_database, tmp_path):
    with closing(open_database(Settings(data_dir=tmp_path, database_url=new_database()))) as database:
        with database.transaction() as connection:
            add(raw(connection), 1, [1, 2, 2**63 - 1])

        assert database.rows(KNOWN, 1, [2**63 - 1, 2, 5, 2]) == [(2,), (2**63 - 1,)]
        assert database.rows(KNOWN, 1, []) == []


@pytest.mark.parametrize("analysed", [False, True])
def test_postgres_reads_only_the_listed_rows_of_a_table_that_grew(postgres, tmp_path, analysed):
    settings = Settings(data_dir=tmp_path, database_url=postgres.new_database())
    with closing(open_database(settings)) as database, database.transaction() as connection:
        driver, wanted = raw(connection), list(range(100))
        add(driver, 1, range(3))
        if analysed:
            connection.exec_driver_sql("ANALYZE event_ids")
        for _ in range(20):  # so that its plan is kept
            driver.rows(KNOWN, 2, wanted)
        add(driver, 2, range(20_000))
        ((before,),) = driver.rows(ROWS_READ)

        assert len(driver.rows(KNOWN, 2, wanted)) == 100
        assert driver.rows(ROWS_READ)[0][0] - before == 100


def test_forgetting_outlasts_another_checkpoint(tmp_path):
    with closing(open_database(Settings(data_dir=tmp_path, database_url=None))) as database:
        with ThreadPoolExecutor() as threads, database.transaction() as connection:
            # It takes the checkpoint's lock, and then waits for this transaction.
            threads.submit(database.rows, "PRAGMA wal_checkpoint(FULL)")
            time.sleep(0.2)
            add(raw(connection), 1, range(10))
            threads.submit(database.forget_deleted)
            time.sleep(0.2)
            connection.commit()

        assert (tmp_path / "buycast.db-wal").stat().st_size == 0
