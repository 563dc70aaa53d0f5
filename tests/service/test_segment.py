from datetime import UTC, datetime

import pytest
from segment.analytics import Client

from tests.servers import checked, problem, unique


@pytest.mark.parametrize("gzip", [False, True])
def test_segments_own_client_sends_events_and_links(server, gzip):
    name, at = unique("segment"), datetime(2025, 3, 1, 10, tzinfo=UTC)
    key, failures = server.new_key("ingest")["key"], []
    client = Client(
        key, host=f"{server.url}/segment/{name}", gzip=gzip, on_error=lambda *error: failures.append(error)
    )
    mug = {"product_id": "mug", "price": 12.5, "quantity": 2}
    client.track(anonymous_id="cookie", event="Product Viewed", properties=mug, timestamp=at)
    client.track(anonymous_id="cookie", event="Product Added", properties=mug, timestamp=at)
    client.page(anonymous_id="cookie", timestamp=at)
    client.identify("ada", anonymous_id="cookie", traits={"name": "not stored"}, timestamp=at)
    for _ in range(2):  # a retry
        order = {"order_id": "1001", "total": 30, "products": [mug, {"sku": "tea", "price": 5}]}
        client.track("ada", "Order Completed", order, timestamp=at, message_id="order-1001")
    client.shutdown()
    assert not failures
    counts = server.get(f"/v1/datasets/{name}")["counts"]
    assert [counts[kind] for kind in ("view", "cart", "other", "purchase", "order_id")] == [1, 1, 1, 2, 2]
    assert checked(server.http.delete(f"/v1/datasets/{name}/customers/ada")) == {"rows_deleted": 5}


def test_the_write_key_may_be_in_the_body_and_must_allow_ingesting(server):
    path, message = f"/segment/{unique('segment')}/v1", {"userId": "1", "event": "Order Completed"}
    with server.client(None) as anyone:
        problem(anyone.post(f"{path}/track", json=message), 401)
        refused = anyone.post(f"{path}/track", json=message, auth=(server.new_key("score")["key"], ""))
        assert problem(refused, 403) == refused.json()["message"]
        batch = [
            {"type": "track", "userId": "1"},
            {"type": "track", **message},
            {"type": "track", "event": "Hi"},
        ]
        reply = checked(
            anyone.post(f"{path}/batch", json={"writeKey": server.new_key("ingest")["key"], "batch": batch})
        )
    assert (reply["rows_stored"], [fault["position"] for fault in reply["rejected"]]) == (1, [0, 2])


def test_an_undefined_user_stays_a_visitor_and_a_bad_order_is_one_rejection(server):
    name, order = unique("segment"), {"event": "Order Completed", "properties": {"products": [{}, {}]}}
    batch = [
        {"type": "page", "userId": "undefined", "anonymousId": "a"},
        {"type": "page", "userId": "undefined", "anonymousId": "b"},
        {"type": "track", "userId": "1", "timestamp": "2099-01-01T00:00:00Z", **order},
    ]
    reply = checked(server.http.post(f"/segment/{name}/v1/batch", json={"batch": batch}))
    assert (reply["rows_stored"], [fault["position"] for fault in reply["rejected"]]) == (2, [2])
    assert checked(server.http.delete(f"/v1/datasets/{name}/customers/a")) == {"rows_deleted": 1}
