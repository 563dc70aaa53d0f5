import json
from dataclasses import fields

import numpy as np
import pytest
import sqlalchemy as sa

from buycast_models import artifact
from buycast_models.ids import code_of
from tests import faults
from tests.every_model import REQUESTS, datasets, trained
from tests.releases import CUSTOMER, RELEASES, VISITOR, install
from tests.servers import Server, checked, problem


def stored_cells(database):
    with database.engine.connect() as connection:
        (schema := sa.MetaData()).reflect(connection)
        return [
            cell
            for table in schema.sorted_tables
            for row in connection.execute(table.select())
            for cell in row
        ]


def test_a_deleted_customer_is_gone_from_everywhere_and_nobody_else_is(new_database, tmp_path):
    install(RELEASES[-1], tmp_path / "data", url := new_database())
    rows = [{"customer_id": each} for each in (CUSTOMER, VISITOR, "C000010")]
    with Server(tmp_path / "data", url, ("serve", "--no-worker"), api_processes=1) as server:

        def traces():
            exports = [server.http.get(f"/v1/models/{model}/scores").text for model in ("intent", "power")]
            with faults.database_of(server) as database:
                cells = stored_cells(database)
                event_ids = database.rows("SELECT count(*) FROM event_ids")[0][0]
            found = [CUSTOMER in text for text in exports] + [bool(event_ids)]
            found += [
                any(cell == each for cell in cells)
                for each in (CUSTOMER, code_of(CUSTOMER), code_of(VISITOR))
            ]
            found += [score["known"] for score in server.score("intent", rows[:2])]
            if not url:
                on_disk = b"".join(path.read_bytes() for path in server.data_dir.glob("buycast.db*"))
                found += [mark in on_disk for mark in (CUSTOMER.encode(), code_of(VISITOR).to_bytes(8))]
            return found

        assert all(traces())
        other = server.score("intent", rows[2:], as_of="2025-06-01T00:00:00Z")
        for name, frame in datasets().items():
            theirs = frame["customer_id"].eq(CUSTOMER).sum() + (name == "shop")  # with the visitor's event
            before = server.get(f"/v1/datasets/{name}")["rows"]
            assert checked(server.http.delete(f"/v1/datasets/{name}/customers/{CUSTOMER}")) == {
                "rows_deleted": theirs
            }
            assert server.get(f"/v1/datasets/{name}")["rows"] == before - theirs
        assert not any(traces())
        assert server.score("intent", rows[2:], as_of="2025-06-01T00:00:00Z") == other
        assert CUSTOMER not in server.log

        server.upload("odd", f"email,x\nAnn@example.com,1\nann@example.com,2\n,3\n{'x' * 600},4\n")
        assert "blank" in problem(server.http.delete("/v1/datasets/odd/customers/%20"), 422)
        assert checked(server.http.delete("/v1/datasets/odd/customers/ann@example.com")) == {
            "rows_deleted": 2
        }


@pytest.mark.parametrize("name", REQUESTS)
def test_no_version_holds_a_customers_id_or_code(name):
    version, frame = trained(name), datasets()[REQUESTS[name]["dataset"]]
    packed, assets = artifact.dump(version.model)
    report = {field.name: getattr(version, field.name) for field in fields(version) if field.name != "model"}
    example = getattr(version.model, "example", dict)()
    stored = b"".join([packed, *assets.values(), json.dumps([report, example]).encode()])
    personal = frame.select("^(customer|order|session)_id$").unpivot()["value"].drop_nulls().unique()
    codes = np.array([code_of(text) for text in personal])
    lowered = stored.lower()
    assert [text for text in personal if text.lower().encode() in lowered] == []
    assert [code for code in codes if str(code).encode() in stored] == []
    for shift in range(8):
        words = np.frombuffer(stored, np.int64, (len(stored) - shift) // 8, shift)
        assert not np.isin(np.append(codes, codes.astype(float).view(np.int64)), words).any()
