"""Schedules and live quality on a table, with the jobs run in this process."""

from contextlib import closing
from io import BytesIO

import numpy as np
import polars as pl
import pytest

from buycast.database.migrate import open_database
from buycast.datasets.service import delete_dataset
from buycast.datasets.uploads import import_file
from buycast.jobs.attempts import Attempt
from buycast.jobs.schemas import TrainRequest
from buycast.jobs.service import get_job, submit_training
from buycast.jobs.tables import jobs
from buycast.quality.assessment import assess
from buycast.quality.service import get_quality, submit_assessment
from buycast.reading.options import ReadOptions
from buycast.registry.service import get_version, promote
from buycast.registry.tables import blobs
from buycast.registry.training import train
from buycast.schedules.service import get_schedule, set_schedule, submit_due_trainings
from buycast.schedules.tables import schedules
from buycast.settings import Settings
from buycast_models.tasks.spec import no_progress
from tests.faults import QUICK_JOB


class Shop:
    """The model "m" on the dataset "table"."""

    def __init__(self, settings, database):
        self.settings, self.database, self.random = settings, database, np.random.default_rng(0)

    def upload(self, high, low, cumulative=False):
        labels = np.repeat(["high", "low"], [high, low])
        table = pl.DataFrame({"x": self.random.normal(3 * (labels == "high")), "purchasing_power": labels})
        self.table = pl.concat([self.table, table]) if cumulative else table
        file = BytesIO(self.table.write_csv().encode())
        import_file(self.database, self.settings, "table", file, ReadOptions())

    def run(self, work, job):
        attempt = Attempt(job.id, self.database.first(jobs.select().filter_by(id=job.id)).attempt)
        work(self.database, job, attempt, no_progress)
        return get_job(self.database, job.id)

    def train(self, job=None, **request):
        job = job or submit_training(self.database, self.settings, "m", TrainRequest(**QUICK_JOB, **request))
        return get_version(self.database, "m", self.run(train, job).version)

    def run_schedule(self):
        set_schedule(self.database, "m", 1)
        self.change(schedules.update().values(next_run_at=0))
        submit_due_trainings(self.database, self.settings)
        return get_schedule(self.database, "m").last_outcome

    def rows_assessed(self):
        self.run(assess, submit_assessment(self.database, self.settings, "m"))
        return {
            v.version: v.realised and v.realised["rows"] for v in get_quality(self.database, "m").versions
        }

    def change(self, statement):
        with self.database.transaction() as connection:
            connection.execute(statement)


@pytest.fixture
def trained(tmp_path):
    settings = Settings(data_dir=tmp_path, database_url=None)
    with closing(open_database(settings)) as database:
        shop = Shop(settings, database)
        shop.upload(high=28, low=32)
        shop.train()
        yield shop


def test_a_schedule_keeps_the_live_question_and_is_not_put_off_by_a_trial(trained):
    trained.upload(high=20, low=5)  # "low" is now the rarer
    trial = trained.train(seed=1)
    assert (trial.details["positive"], trial.live) == ("low", False)

    outcome = trained.run_schedule()
    assert outcome.startswith("submitted job")
    retrained = trained.train(get_job(trained.database, outcome.split()[-1]))
    assert (retrained.details["positive"], retrained.seed, retrained.live) == ("high", 0, True)
    promote(trained.database, "m", 1)
    assert trained.run_schedule() == "skipped: no data is new"


def test_quality_is_measured_again_after_a_table_is_uploaded_anew(trained):
    trained.upload(high=5, low=5)
    assert trained.rows_assessed() == {1: 10}
    delete_dataset(trained.database, "table")
    trained.upload(high=33, low=37)
    assert trained.rows_assessed() == {1: 10}
    trained.upload(high=6, low=6)
    assert trained.rows_assessed() == {1: 12}


def test_quality_leaves_out_the_training_rows_that_a_cumulative_export_repeats(trained):
    trained.upload(high=5, low=5, cumulative=True)
    assert trained.rows_assessed() == {1: 10}


def test_a_damaged_version_that_was_rolled_back_does_not_stop_the_measuring(trained):
    damaged = trained.train(seed=1, promote="always").checksum
    trained.change(blobs.update().filter_by(checksum=damaged).values(data=b"rot"))
    promote(trained.database, "m", 1)
    trained.upload(high=5, low=5)
    assert trained.rows_assessed() == {2: None, 1: 10}
