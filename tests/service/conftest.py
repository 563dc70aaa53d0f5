from contextlib import ExitStack
from functools import cache

import pytest

from buycast_models.simulation import shop_events
from tests.postgres import Postgres, binaries
from tests.real_data import require
from tests.servers import Server


def default_file():
    return None


@pytest.fixture(scope="session")
def postgres():
    require(binaries(), "Postgres' server programs")
    with Postgres() as running:
        yield running


@pytest.fixture(scope="session", params=["sqlite", "postgres"])
def new_database(request):
    """A function that gives the URL of an empty database, which is None for the default SQLite file."""
    return request.getfixturevalue("postgres").new_database if request.param == "postgres" else default_file


@pytest.fixture(scope="session")
def server_on(tmp_path_factory):
    """pytest would start a server anew each time that the tests switch between the databases."""
    with ExitStack() as running:
        yield cache(
            lambda new: running.enter_context(Server(tmp_path_factory.mktemp("server") / "data", new()))
        )


@pytest.fixture(scope="session")
def server(server_on, new_database):
    """One server on each database for all tests, which therefore use `unique` names."""
    return server_on(new_database)


@pytest.fixture(scope="session")
def shop():
    return shop_events(400, seed=1)


@pytest.fixture(scope="session")
def repeat(server, shop):
    """Version 1 of the model "repeat", trained on the dataset "shop". Tests leave both as they are."""
    if server.upload("shop", shop)["rows_stored"]:
        server.train("repeat", task="repeat_purchase", dataset="shop", horizon_days=60)
    return server.get("/v1/models/repeat/versions/1")
