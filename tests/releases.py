"""Databases written by each release, with the answers that every later release must give from them.

`python -m tests.releases` writes the current release's. Once a release is out, its file never changes.
"""

import json
import tempfile
from importlib.metadata import version
from pathlib import Path
from zipfile import ZIP_LZMA, ZipFile

import pytest
import sqlalchemy as sa
from alembic import command
from alembic.config import Config

from buycast.database.backup import back_up
from buycast.settings import Settings
from tests.every_model import REQUESTS, datasets
from tests.postgres import continue_numbering
from tests.servers import KEY, Server, checked

FOLDER = Path(__file__).parent / "service/faults/releases"
RELEASES = sorted(FOLDER.glob("*.zip"), key=lambda path: [int(part) for part in path.stem.split(".")])
VISITOR, CUSTOMER = "visitor-7f3a", "C000003"
ORDERS = "customer_id,order_id,date,amount,status\n1,7,2025-03-01,5,{status}\n2,8,2025-03-02,6,paid\n"


def install(release, data_dir, database_url):
    """Put a release's database in place as that release left it, and return its recorded calls."""
    with ZipFile(release) as archive:
        calls, file = json.loads(archive.read("calls.json")), Path(archive.extract("buycast.db", data_dir))
    if database_url:
        _copy_to_postgres(file, Settings(database_url=database_url).url)
        file.unlink()
    return calls


def replay(server, calls):
    for call in calls:
        _assert_holds(_answer(server, **call["request"]), call["answer"], call["request"]["path"])


def _answer(server, path, body=None, key=KEY):
    headers = {"Authorization": f"Bearer {key}"}
    return checked(server.http.request("POST" if body else "GET", path, json=body, headers=headers))


def _assert_holds(found, recorded, place):
    """A later release may add fields, and another processor may round differently."""
    if isinstance(recorded, dict):
        for name, part in recorded.items():
            _assert_holds(found[name], part, f"{place}.{name}")
    elif isinstance(recorded, list):
        for number, pair in enumerate(zip(found, recorded, strict=True)):
            _assert_holds(*pair, f"{place}[{number}]")
    else:
        expected = pytest.approx(recorded, rel=1e-5, abs=1e-6) if isinstance(recorded, float) else recorded
        assert found == expected, f"{place}: {found}, not {recorded}"


def _copy_to_postgres(file, url):
    source, target = (sa.create_engine(each, poolclass=sa.NullPool) for each in (f"sqlite:///{file}", url))
    config, schema = Config(), sa.MetaData()
    config.set_main_option("script_location", "buycast_migrations:.")
    with source.connect() as old, target.begin() as new:
        config.attributes["connection"] = new
        command.upgrade(config, old.scalar(sa.text("SELECT version_num FROM alembic_version")))
        schema.reflect(old)
        for table in schema.sorted_tables:
            for column in table.c:  # as text, which keeps SQL's null apart from JSON's
                column.type = sa.types.NullType() if isinstance(column.type, sa.JSON) else column.type
            new.execute(table.delete())
            for row in old.execute(table.select()).mappings():
                new.execute(table.insert(), dict(row))
            continue_numbering(new, table)


def _fill(server):
    """Write one of everything, and yield the requests that read it back."""
    for name, frame in datasets().items():
        server.upload(name, frame)
    click = {"event": "cart", "item_id": datasets()["shop"]["item_id"][0], "event_id": "e1"}
    server.send_events("shop", [{"anonymous_id": VISITOR, "timestamp": "2025-06-29T10:00:00Z", **click}])
    link = {"anonymous_id": VISITOR, "customer_id": CUSTOMER, "timestamp": "2025-06-29T10:05:00Z"}
    checked(server.http.post("/v1/datasets/shop/links", json={"links": [link]}))
    item = {"item_id": click["item_id"], "comments": 31}
    checked(server.http.post("/v1/datasets/shop/items", json={"items": [item]}))
    server.upload("orders", ORDERS.format(status="paid"))
    server.upload("orders", ORDERS.format(status="cancelled"))
    key = server.new_key("score")["key"]
    for name, request in REQUESTS.items():
        model = name.partition(".")[0]
        trained = server.train(model, **request, promote="always" if name == model else "never")
        if request["dataset"] == "shop":
            rows = [{"customer_id": each} for each in (CUSTOMER, VISITOR, "C000010", "C000020", "C999999")]
        else:
            rows = datasets()[request["dataset"]].head(5).to_dicts()
        body = {"rows": rows, "version": trained["version"]}
        yield {"path": f"/v1/models/{model}/score", "body": body, "key": key}
        yield {"path": f"/v1/models/{model}/versions/{trained['version']}"}
    checked(server.http.put("/v1/models/repeat/schedule", json={"every_hours": 24}))
    yield from ({"path": f"/v1/datasets/{name}"} for name in datasets())
    # Sent again, the cancelled order must stay out.
    order = {"customer_id": "1", "order_id": "7", "timestamp": "2025-03-01", "amount": 5}
    yield {"path": "/v1/datasets/orders/events", "body": {"events": [order]}}
    yield from ({"path": path} for path in ("/v1/keys", "/v1/models/repeat"))
    yield from ({"path": f"/v1/models/{model}/scores?format=json&top=5"} for model in ("repeat", "power"))


def write():
    with tempfile.TemporaryDirectory() as folder:
        data_dir, copy = Path(folder, "data"), Path(folder, "buycast.db")
        with Server(data_dir, api_processes=1, text_encoder="off") as server:
            requests = list(_fill(server))
            calls = [{"request": request, "answer": _answer(server, **request)} for request in requests]
        back_up(Settings(data_dir=data_dir, database_url=None), copy)
        with ZipFile(release := FOLDER / f"{version('buycast')}.zip", "w", ZIP_LZMA) as archive:
            archive.write(copy, copy.name)
            archive.writestr("calls.json", json.dumps(calls))
    print(f"Wrote {release}: {release.stat().st_size:,} bytes")


if __name__ == "__main__":
    write()
