import pandas as pd
import pytest

from buycast.client import BuycastError, Client
from tests.servers import KEY, unique


@pytest.fixture
def client(server):
    with Client(server.url, KEY) as connected:
        yield connected


def test_frames_go_in_and_come_back(server, repeat, client):
    ranked = client.export("repeat", top=20)
    rows = pd.concat([ranked[["customer_id"]]] * 150)  # more than one request holds
    scores = client.score("repeat", rows)
    assert scores.index.equals(rows.index)
    assert scores["probability"].tolist() == pytest.approx(ranked["probability"].tolist() * 150)

    times = pd.to_datetime(["2025-06-01", "2025-06-02"], utc=True)
    events = pd.DataFrame({"customer_id": [7.0, 7.0], "timestamp": times, "amount": [10.0, None]})
    name = unique("frames")
    assert client.upload(name, events)["rows_stored"] == 2
    assert client.send_events(name, events)["rows_duplicate"] == 2
    assert client.score("repeat", events=events, as_of=times[1])["customer_id"].tolist() == ["7"]


def test_a_refusal_is_raised_with_its_detail(client):
    with pytest.raises(BuycastError, match="no dataset 'absent'") as raised:
        client.train("model", "repeat_purchase", "absent")
    assert raised.value.status == 404


def test_a_query_in_the_path_is_kept(repeat, client):
    assert len(client.call("GET", "/v1/models/repeat/scores?format=json", top=3)) == 3
    assert len(client.call("GET", "/v1/models/repeat/scores?format=json&top=2")) == 2


def test_rows_too_large_for_one_request_are_scored(repeat, client):
    rows = [{"customer_id": n, "note": "x" * 2**20, "as_of": pd.NaT} for n in range(20)]
    assert client.score("repeat", rows)["customer_id"].tolist() == [str(n) for n in range(20)]


def test_a_call_without_rows_still_reaches_the_server(repeat, client):
    assert client.score("repeat", []).empty
    with pytest.raises(BuycastError, match="timestamp"):
        client.score("repeat", [], events=[{"customer_id": "1"}])


def test_a_key_read_from_a_file_may_end_in_a_new_line(server):
    with Client(server.url, f"{KEY}\n") as client:
        assert "models" in client.call("GET", "/v1/models")
