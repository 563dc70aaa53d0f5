import pytest

from buycast_models.simulation import shop_events
from tests.postgres import Postgres, binaries
from tests.real_data import require
from tests.servers import Server


@pytest.fixture(scope="session")
def postgres():
    require(binaries(), "Postgres' server programs")
    with Postgres() as running:
        yield running


@pytest.fixture(scope="session", params=["sqlite", "postgres"])
def new_database(request):
    """A function that gives the URL of an empty database, which is None for the default SQLite file."""
    return request.getfixturevalue("postgres").new_database if request.param == "postgres" else lambda: None


@pytest.fixture(scope="session")
def server(new_database, tmp_path_factory):
    """One server on each database for all tests, which therefore use `unique` names."""
    with Server(tmp_path_factory.mktemp("server") / "data", new_database()) as running:
        yield running


@pytest.fixture(scope="session")
def shop():
    return shop_events(400, seed=1)


@pytest.fixture(scope="session")
def repeat(server, shop):
    """Version 1 of the model "repeat", trained on the dataset "shop". Tests leave both as they are."""
    server.upload("shop", shop)
    return server.train("repeat", task="repeat_purchase", dataset="shop", horizon_days=60)
