import re
from contextlib import closing

from buycast.database.migrate import open_database
from buycast.keys.service import scopes_by_digest
from buycast.settings import Settings
from tests.servers import KEY, Server, checked, problem


def test_a_key_works_within_its_scope_until_it_is_revoked(server):
    made = server.new_key("score")
    with server.client(made["key"]) as scorer:
        checked(scorer.get("/v1/models"))
        assert "admin" in problem(scorer.get("/v1/keys"), 403)
        checked(server.http.delete(f"/v1/keys/{made['id']}"))
        problem(scorer.get("/v1/models"), 401)
    assert made["key"] not in server.http.get("/v1/keys").text


def test_the_first_key_is_shown_once_and_neither_keys_nor_customers_are_kept_in_the_clear(tmp_path):
    with Server(tmp_path / "data", api_key=None) as server:
        (key,) = re.findall(r"bc_\w+", server.log)
        server.restart()
        problem(server.http.get("/v1/models"), 401)
        with server.client(key) as admin:
            event = {"customer_id": "private-person", "timestamp": "2024-01-01"}
            checked(admin.post("/v1/datasets/d/events", json={"events": [event]}))
            checked(admin.delete("/v1/datasets/d/customers/private-person"))
            problem(admin.delete("/v1/datasets/none/customers/private-person"), 404)
            visible = server.log + admin.get("/metrics").text
        assert re.findall(r"bc_\w+", visible) == [key]
        assert "private-person" not in visible
        assert KEY not in visible
        stored = b"".join(path.read_bytes() for path in server.data_dir.glob("buycast.db*"))
        assert key.encode() not in stored
        assert b"private-person" not in stored


def test_a_blank_admin_key_grants_nothing(tmp_path):
    settings = Settings(data_dir=tmp_path, database_url=None, api_key=" \n")
    assert settings.api_key is None
    assert Settings(api_key=" secret\n").ensure_api_key() == "secret"
    with closing(open_database(settings)) as database:
        assert scopes_by_digest(database, settings) == {}
