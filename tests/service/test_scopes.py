import http.client
import re
from contextlib import closing

import pytest

from tests.servers import problem

# What each route needs. A route that is missing here fails a test.
NEEDS = {
    "nothing": "GET /healthz, GET /readyz",
    "ingest": """POST /v1/datasets/{dataset}/files, POST /v1/preview, POST /v1/datasets/{dataset}/events,
        POST /v1/datasets/{dataset}/links, POST /v1/datasets/{dataset}/items,
        POST /segment/{dataset}/v1/{type}""",
    "score": """POST /v1/models/{model}/score, GET /v1/models/{model}/scores, GET /v1/models,
        GET /v1/models/{model}, GET /v1/models/{model}/versions/{n}, GET /v1/models/{model}/quality,
        GET /v1/datasets/{dataset}/tgi, GET /metrics, GET /v2, GET /v2/health/live, GET /v2/health/ready,
        GET /v2/models/{model}, GET /v2/models/{model}/ready, POST /v2/models/{model}/infer,
        GET /v2/models/{model}/versions/{n}, GET /v2/models/{model}/versions/{n}/ready,
        POST /v2/models/{model}/versions/{n}/infer""",
    "admin": """GET /v1/datasets, GET /v1/datasets/{dataset}, DELETE /v1/datasets/{dataset},
        DELETE /v1/datasets/{dataset}/customers/{customer_id}, GET /v1/tasks, POST /v1/models/{model}/train,
        GET /v1/jobs, GET /v1/jobs/{id}, POST /v1/jobs/{id}/cancel, PUT /v1/models/{model}/live,
        DELETE /v1/models/{model}, DELETE /v1/models/{model}/versions/{n}, POST /v1/models/{model}/quality,
        GET /v1/models/{model}/schedule, PUT /v1/models/{model}/schedule, DELETE /v1/models/{model}/schedule,
        GET /v1/keys, POST /v1/keys, DELETE /v1/keys/{id}""",
}
ROUTES = {route.strip(): scope for scope, routes in NEEDS.items() for route in routes.split(",")}
HOLDERS = {
    "none": set(),
    "wrong": set(),
    "revoked": set(),
    "score": {"score"},
    "ingest": {"ingest"},
    "score+ingest": {"score", "ingest"},
    "admin": {"admin", "score", "ingest"},
}


@pytest.fixture(scope="module")
def keys(server):
    revoked = server.new_key("admin")
    server.http.delete(f"/v1/keys/{revoked['id']}")
    made = {name: server.new_key(*name.split("+"))["key"] for name, scopes in HOLDERS.items() if scopes}
    return made | {"none": None, "wrong": made["admin"][:-1], "revoked": revoked["key"]}


def filled(route):
    """The method, and a path that names nothing that exists."""
    return re.sub(r"\{\w+\}", "987", route.replace("{type}", "batch")).split()


def status_of(server, method, path, key):
    """httpx would tidy an odd path before sending it."""
    with closing(http.client.HTTPConnection(server.url.removeprefix("http://"), timeout=600)) as connection:
        connection.request(method, path, b"{}", {"Authorization": f"Bearer {key}"} if key else {})
        return connection.getresponse().status


def test_the_table_has_every_route_as_the_document_describes_it(server):
    paths = server.get("/openapi.json")["paths"]
    secured = {
        f"{method.upper()} {path}": "security" in it for path in paths for method, it in paths[path].items()
    }
    assert secured == {route: scope != "nothing" for route, scope in ROUTES.items()}


@pytest.mark.parametrize("holder", HOLDERS)
def test_each_route_admits_its_scope_and_no_other(server, keys, holder):
    refusal = 403 if HOLDERS[holder] else 401
    with server.client(keys[holder]) as client:
        for route, scope in ROUTES.items():
            method, path = filled(route)
            reply = client.request(method, path, json={})
            if scope in {"nothing", *HOLDERS[holder]}:
                assert reply.status_code in (200, 404, 422), route
            else:
                assert reply.status_code == refusal, route
                assert (scope if HOLDERS[holder] else "Bearer") in problem(reply, refusal)
            if method == "GET":
                assert client.head(path).status_code == reply.status_code, route


def odd_spellings(path):
    head, _, tail = path.rpartition("/")
    yield from (
        f"{path}/",
        f"/{path}",
        f"{head}//{tail}",
        f"{head}/./{tail}",
        f"{head}%2F{tail}",
        path.upper(),
    )
    yield from (
        f"{path}%0A",
        f"{path}%00",
        f"{path};x",
        f"{path}?x=/healthz",
        f"/%{ord(path[1]):x}{path[2:]}",
    )
    yield from (
        f"{public}/..{path}" for public in ("/healthz", "/docs", "/dashboard", "/static-offline-docs")
    )


def test_odd_paths_and_methods_reach_nothing_without_the_right_key(server, repeat, keys):
    """On names that exist, so that a handler that was reached would answer with success."""
    for path, wrong_scope in (
        ("/v1/keys", "score+ingest"),
        ("/v1/datasets/shop", "score+ingest"),
        ("/v1/models/repeat/scores", "ingest"),
        ("/v2/models/repeat", "ingest"),
        ("/metrics", "ingest"),
    ):
        assert status_of(server, "GET", path, keys["admin"]) == 200
        tries = [(method, path) for method in ("HEAD", "OPTIONS", "PATCH", "TRACE", "POST", "PUT")]
        tries += [(method, odd) for method in ("GET", "HEAD") for odd in odd_spellings(path)]
        for holder in ("none", wrong_scope):
            answers = {request: status_of(server, *request, keys[holder]) for request in tries}
            assert {request: s for request, s in answers.items() if s not in (400, 401, 403, 404, 405)} == {}


def test_the_pages_need_no_key_and_an_unknown_route_does(server):
    with server.client(None) as anyone:
        assert [anyone.get(path).status_code for path in ("/", "/docs", "/openapi.json")] == [200] * 3
        assert anyone.get("/v1/nothing").headers["www-authenticate"] == "Bearer"
    assert "/docs" in problem(server.http.get("/v1/nothing"), 404)
    assert "/docs" in problem(server.http.get("/v1/models/repeat/score"), 405)
