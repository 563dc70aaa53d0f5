import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

import psutil
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from buycast.database.migrate import open_database
from buycast.database.schema import metadata
from buycast.settings import Settings
from tests.servers import environment

OPEN = "from buycast.database.migrate import *; open_database(Settings()).close()"


def test_processes_that_start_together_migrate_to_the_declared_schema(new_database, tmp_path):
    url = new_database()

    def start(_):
        return subprocess.run(
            [sys.executable, "-c", OPEN], env=environment(tmp_path, url), capture_output=True, text=True
        )

    with ThreadPoolExecutor(4) as pool:
        assert [done.stderr for done in pool.map(start, range(4))] == [""] * 4
    import_module("buycast.jobs.worker")  # which imports every table but that of the keys
    import_module("buycast.keys.tables")
    database = open_database(Settings(data_dir=tmp_path, database_url=url))
    with database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
    assert database.rows("SELECT revision FROM catalog") == [(0,)]
    database.close()


def test_the_api_process_scores_without_a_training_library(server, repeat):
    server.get("/v1/tasks")
    server.score("repeat", [{"customer_id": "1"}], reasons=1)
    loaded = " ".join(mapped.path for mapped in psutil.Process(server.process.pid).memory_maps())
    assert "llvmlite" in loaded
    assert not [name for name in ("sklearn", "lightgbm", "xgboost", "catboost", "pandas") if name in loaded]
