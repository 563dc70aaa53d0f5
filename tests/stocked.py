"""Throwaway servers that hold a model of every kind. The models are trained once and copied."""

from functools import cache
from importlib import import_module

from buycast.database.migrate import open_database
from buycast.database.schema import metadata
from buycast.settings import Settings
from buycast_models.simulation import shop_events, social_posts
from tests.postgres import continue_numbering
from tests.servers import Server

SHOP = shop_events(120, seed=2)
TABLE = "customer_id,age,plan,member,label\n" + "".join(
    f"c{n},{20 + n % 47},{'abc'[n % 3]},{n % 2 == 0},{n % 47 + n % 13 > 36}\n" for n in range(150)
)
MODELS = {
    "repeat": {"task": "repeat_purchase", "dataset": "shop", "horizon_days": 60},
    "brands": {"task": "purchase_intent", "dataset": "shop", "per": "brand", "horizon_days": 30},
    "next": {"task": "next_action", "dataset": "clicks"},
    "table": {"task": "purchase_intent", "dataset": "table", "target": "label"},
    "posts": {"task": "social_behavior", "dataset": "posts", "target": "behavior", "text_column": "text"},
}


@cache
def _trained(folder):
    with Server(folder / "stock", api_processes=1, text_encoder="off") as server:
        datasets = {"shop": SHOP, "clicks": SHOP.head(1500), "table": TABLE, "posts": social_posts(120)}
        for name, content in datasets.items():
            server.upload(name, content)
        for job in [server.submit(name, **request) for name, request in MODELS.items()]:
            assert server.wait(job)["error"] is None
    return server.data_dir


def stocked_server(tmp_path_factory, database_url=None, **settings):
    """It has no worker, so the jobs that a test submits never run."""
    import_module("buycast.jobs.worker")  # which declares the tables
    data_dir = tmp_path_factory.mktemp("stocked") / "data"
    source = open_database(Settings(data_dir=_trained(tmp_path_factory.getbasetemp()), database_url=None))
    target = open_database(Settings(data_dir=data_dir, database_url=database_url))
    with target.transaction() as connection:
        for table in metadata.sorted_tables:
            connection.execute(table.delete())
            if rows := [row._asdict() for row in source.all(table.select())]:
                connection.execute(table.insert(), rows)
            if database_url:
                continue_numbering(connection, table)
    source.close()
    target.close()
    return Server(data_dir, database_url, ("serve", "--no-worker"), api_processes=1, **settings)
