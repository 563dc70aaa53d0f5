"""No request gets a 5xx or a reply outside the OpenAPI document. FUZZ_EXAMPLES=300 makes a deeper pass."""

import json
import os
from contextlib import ExitStack

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import checks
from schemathesis.specs.openapi import checks as openapi_checks

from tests.servers import KEY, checked
from tests.stocked import MODELS, SHOP, TABLE, stocked_server

CHECKS = [
    checks.not_a_server_error,
    openapi_checks.status_code_conformance,
    openapi_checks.content_type_conformance,
    openapi_checks.response_schema_conformance,
]
CUSTOMER, WHEN = str(SHOP["customer_id"][0]), "2025-06-01T10:00:00Z"
IDS = dict.fromkeys(
    ("anonymous_id", "item_id", "category", "brand", "order_id", "session_id", "event_id"), "a"
)
EVENT = {"customer_id": CUSTOMER, "timestamp": WHEN, "event": "purchase", "price": 2, "quantity": 1, **IDS}
ROW = {"customer_id": "c1", "age": 30, "plan": "a", "member": True}
ORDER = {"order_id": "1", "total": 3, "products": [{"product_id": "mug", "price": 3, "quantity": 1}]}
MESSAGE = {"type": "track", "userId": "1", "anonymousId": "b", "messageId": "m", "timestamp": WHEN}
COSTS = {"false_positive": 1, "false_negative": 2}
SCORE, TRAIN = "POST /v1/models/{model}/score", "POST /v1/models/{model}/train"
GOOD_REQUESTS = [
    (
        SCORE,
        {"model": "repeat"},
        {"rows": [{"customer_id": "1", "as_of": WHEN}], "as_of": WHEN, "version": 1},
    ),
    (SCORE, {"model": "repeat"}, {"events": [EVENT], "reasons": 2}),
    (SCORE, {"model": "brands"}, {"rows": [{"customer_id": CUSTOMER, "brand": "a"}], "suggestions": 2}),
    (SCORE, {"model": "next"}, {"events": [EVENT], "reasons": 2, "suggestions": 2, "store": True}),
    (SCORE, {"model": "table"}, {"rows": [ROW], "reasons": 3}),
    (SCORE, {"model": "posts"}, {"rows": [{"customer_id": "1", "text": "is it in stock?"}], "reasons": 2}),
    (TRAIN, {"model": "new"}, MODELS["table"] | {"positive": True, "ignore": ["age"], "costs": COSTS}),
    (TRAIN, {"model": "new"}, MODELS["brands"] | {"algorithm": "daee", "options": {"trees": 5}, "seed": 1}),
    ("POST /v1/datasets/{dataset}/events", {"dataset": "shop"}, {"events": [EVENT | {"amount": 2}]}),
    (
        "POST /v1/datasets/{dataset}/links",
        {"dataset": "shop"},
        {"links": [{"anonymous_id": "b", "customer_id": "1", "timestamp": WHEN}]},
    ),
    (
        "POST /v1/datasets/{dataset}/items",
        {"dataset": "shop"},
        {"items": [{"item_id": "a", "brand": "b", "price": 1}]},
    ),
    (
        "POST /segment/{dataset}/v1/{type}",
        {"dataset": "shop", "type": "batch"},
        {
            "batch": [
                MESSAGE | {"event": "Order Completed", "properties": ORDER},
                MESSAGE | {"type": "identify"},
            ]
        },
    ),
    (
        "POST /v2/models/{model}/infer",
        {"model": "table"},
        {
            "id": "1",
            "inputs": [{"name": "x", "datatype": "BYTES", "shape": [1, 3], "data": [[30, "a", True]]}],
            "outputs": [{"name": "label"}],
        },
    ),
    ("PUT /v1/models/{model}/live", {"model": "table"}, {"version": 1}),
    ("PUT /v1/models/{model}/schedule", {"model": "table"}, {"every_hours": 1}),
    ("POST /v1/keys", {}, {"name": "a", "scopes": ["score"]}),
]
ODD_VALUES = [
    *(None, True, 0, -1, 0.5, 1e12, -1e308, 2**70, float("nan"), float("inf"), [], [[1]], {}, {"a": {}}),
    *("", " ", "\0", "\ud83d", "NaN", "{0}%s", "é" * 600, "0001-01-01T00:00:00+23:59", "2999-12-31"),
]


@pytest.fixture(scope="module")
def servers(postgres, tmp_path_factory):
    """Making a case costs more than sending it, so each one goes to both databases."""
    with ExitStack() as stack:
        yield [
            stack.enter_context(stocked_server(tmp_path_factory, url, max_queued_jobs=10**6))
            for url in (None, postgres.new_database())
        ]


@pytest.fixture(scope="module")
def operations(servers):
    schema = schemathesis.openapi.from_dict(servers[0].get("/openapi.json"))
    found = [result.ok() for result in schema.get_all_operations()]
    # Deletions go last, and among them the longest paths first, so that each still finds something.
    found.sort(key=lambda it: it.path.count("/") if it.label.startswith("DELETE") else 99, reverse=True)
    return {operation.label: operation for operation in found}


def variants(value):
    """The value with one part of it, at any depth, added, left out or replaced by an odd value."""
    yield from ODD_VALUES
    if isinstance(value, dict):
        yield from (value | {odd: 1} for odd in ("", "\0", "\ud83d"))
        yield from ({key: part for key, part in value.items() if key != gone} for gone in value)
        yield from (value | {key: odd} for key, part in value.items() for odd in variants(part))
    elif isinstance(value, list):
        yield from (
            [*value[:n], odd, *value[n + 1 :]] for n, part in enumerate(value) for odd in variants(part)
        )


@pytest.mark.parametrize(("label", "names", "body"), GOOD_REQUESTS, ids=[case[0] for case in GOOD_REQUESTS])
def test_one_odd_value_in_a_good_request(servers, operations, label, names, body):
    method, path = label.format(**names).split()
    case = operations[label].Case(path_parameters=names)
    for server in servers:
        checked(server.http.request(method, path, json=body))
        for text in map(json.dumps, variants(body)):
            reply = server.http.request(
                method, path, content=text, headers={"Content-Type": "application/json"}
            )
            assert reply.status_code < 500, f"{text:.1000}\n{server.log[-2000:]}"
            case.validate_response(reply, checks=CHECKS)


def test_the_documents_examples_run(servers, operations):
    document, server = servers[0].get("/openapi.json"), servers[0]
    for label in operations:
        method, path = label.split()
        described = document["paths"][path][method.lower()]
        in_path = [parameter for parameter in described.get("parameters", []) if parameter["in"] == "path"]
        url = path.format(**{parameter["name"]: parameter["schema"]["examples"][0] for parameter in in_path})
        bodies, sent = described.get("requestBody", {}).get("content", {}), {}
        if "application/json" in bodies:
            name = bodies["application/json"]["schema"]["$ref"].rpartition("/")[2]
            sent = {"json": document["components"]["schemas"][name]["examples"][0]}
        elif bodies:
            sent = {"files": {"file": "customer_id,timestamp\n1,2025-01-01\n"}, "data": {"options": "{}"}}
        reply = server.http.request(method, url, **sent)
        # No example can know a job's or a key's id, and none deletes a model that the others use.
        unknowable = "{id}" in path or (method == "DELETE" and url.startswith("/v1/models/example"))
        assert reply.status_code == 404 if unknowable else reply.is_success, (label, reply.text)


def fuzz(operation, servers, real):
    """Whether a request got as far as succeeding."""
    succeeded = []

    @given(st.one_of([operation.as_strategy(mode) for mode in schemathesis.GenerationMode]), st.data())
    @settings(
        max_examples=int(os.environ.get("FUZZ_EXAMPLES", "15")),
        derandomize=True,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    def send(case, data):
        for name, made_up in case.path_parameters.items():
            case.path_parameters[name] = data.draw(st.sampled_from([*real.get(name, []), made_up]))
        for server in servers:
            reply = case.call(server.url, headers={"Authorization": f"Bearer {KEY}"}, timeout=600)
            assert reply.status_code < 500, f"{case.as_curl_command()}\n{server.log[-2000:]}"
            case.validate_response(reply, checks=CHECKS)
            succeeded.append(reply.status_code < 300)

    send()
    return any(succeeded)


def test_generated_requests(servers, operations, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for server in servers:
        server.upload("spare", TABLE)
    real = {
        "model": list(MODELS),
        "dataset": ["shop", "clicks", "table", "posts", "spare"],
        "customer_id": [CUSTOMER, "c1"],
        "n": [1, 1, 1],
        "id": [servers[0].submit("new", **MODELS["table"]), servers[0].new_key("score")["id"]],
    }
    reached = [label for label, operation in operations.items() if fuzz(operation, servers, real)]
    assert len(reached) > 0.7 * len(operations), set(operations) - set(reached)
