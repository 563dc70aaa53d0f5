"""Each limit in docs/api.md refuses clearly, and what is just under one fits in modest memory."""

import gzip
import json
import re
import shutil
from pathlib import Path

import pytest

from tests.real_data import require
from tests.servers import checked, problem
from tests.stocked import MODELS, SHOP, stocked_server

MIB = 2**20
JSON = {"Content-Type": "application/json"}
EVENT = {"customer_id": "1", "timestamp": "2025-01-01"}
ROW = {"age": 30, "plan": "a", "member": True}
SCORE, TRAIN, EVENTS = "/v1/models/repeat/score", "/v1/models/new/train", "/v1/datasets/new/events"


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    """The cap also counts memory that is reserved and never used, such as the stacks of threads."""
    require(shutil.which("prlimit"), "prlimit")
    limits = {"max_upload_bytes": 12 * MIB, "max_unpacked_bytes": 48 * MIB, "max_queued_jobs": 2}
    with stocked_server(tmp_path_factory, prefix=["prlimit", f"--data={4096 * MIB}"], **limits) as server:
        yield server


@pytest.fixture
def server(capped):
    """No test takes the server's memory up by more than a gigabyte."""
    process = Path(f"/proc/{capped.process.pid}")

    def peak():
        return int(re.search(r"VmHWM:\s*(\d+)", (process / "status").read_text())[1]) // 1024

    (process / "clear_refs").write_text("5")  # resets the peak
    before = peak()
    yield capped
    assert peak() - before < 1024


def in_pieces(content):
    """Sent chunked, with no length."""
    return (content[start : start + MIB] for start in range(0, len(content), MIB))


@pytest.mark.parametrize("send", [bytes, in_pieces])
@pytest.mark.parametrize(
    ("path", "limit"), [(SCORE, 16), (EVENTS, 16), (TRAIN, 1), ("/segment/new/v1/batch", 1)]
)
def test_a_json_body(server, path, limit, send):
    fits, over = (b"{}".ljust(limit * MIB + more) for more in (0, 1))
    assert server.http.post(path, content=send(fits), headers=JSON).status_code in (200, 422)
    assert f"{limit * MIB:,} bytes" in problem(server.http.post(path, content=send(over), headers=JSON), 413)


@pytest.mark.parametrize("send", [bytes, in_pieces])
def test_an_upload(server, send):
    request = server.http.build_request("POST", "/v1/datasets/new/files", files={"file": b"1,2\n" * 3 * MIB})
    headers = {"Content-Type": request.headers["Content-Type"]}
    reply = server.http.post(request.url, content=send(request.read()), headers=headers)
    assert f"{12 * MIB:,} bytes" in problem(reply, 413)
    problem(server.http.get("/v1/datasets/new"), 404)


def test_what_a_file_holds(server):
    nested = '{"a":' * 17 + "1" + "}" * 17
    for content, named in (
        (gzip.compress(b"a,b\n" + (b"x" * 1000 + b",1\n") * 51_000), "unpacks"),
        (",".join(f"c{n}" for n in range(2001)) + "\n" + "1," * 2000 + "1\n", "2000 columns"),
        ("a,b\n1," + "x" * MIB + "\n", "line 2"),
        (f"{nested}\n{nested}\n", "16"),
    ):
        assert named in problem(server.send_file("new", content), 413)
    packed = gzip.compress(bytes(100 * MIB))
    reply = server.http.post("/segment/new/v1/batch", content=packed, headers={"Content-Encoding": "gzip"})
    assert "smaller batches" in problem(reply, 413)


def test_an_upload_is_one_file_and_its_options(server):
    path, file = "/v1/datasets/new/files", ("file", "a,b\n1,2\n")
    assert "files" in problem(server.http.post(path, files=[file, file]), 400)
    assert "timezone" in problem(server.http.post(path, files=[file], data={"timezone": "UTC"}), 422)
    assert "options" in problem(server.http.post(path, files=[file], data={"options": "[" * 9999}), 422)
    assert "file" in problem(server.http.post(path, content=file[1]), 422)


@pytest.mark.parametrize(
    ("path", "field", "entry"),
    [
        (SCORE, "rows", EVENT),
        (SCORE, "events", EVENT),
        ("/v1/datasets/full/events", "events", EVENT),
        ("/v1/datasets/full/links", "links", {"anonymous_id": "a", "customer_id": "1"}),
        ("/v1/datasets/full/items", "items", {"item_id": "a"}),
        ("/segment/full/v1/batch", "batch", {"type": "page", "userId": "1"}),
    ],
)
def test_entries_in_a_request(server, path, field, entry):
    checked(server.http.post(path, json={field: [entry] * 10_000}))
    detail = problem(server.http.post(path, json={field: [entry] * 10_001}), 422)
    assert detail.startswith(f"{field}: has more than the limit of 10,000")


def test_products_in_segments_orders(server):
    order = {"userId": "1", "event": "Order Completed", "properties": {"products": [{}] * 10_001}}
    assert "10,000" in problem(server.http.post("/segment/new/v1/track", json=order), 413)


def test_tensors(server):
    def infer(shape, data, **more):
        tensor = {"name": "customer_id", "datatype": "BYTES", "shape": shape, "data": data}
        return server.http.post("/v2/models/next/infer", json={"inputs": [tensor], **more})

    assert "10,000" in problem(infer([10_001], ["1"] * 10_001), 422)
    assert "4,000,000" in problem(infer([10_000, 401], []), 422)
    repeated = infer([10_000], ["1"] * 10_000, outputs=[{"name": "probabilities"}] * 2000)
    assert len(checked(repeated)["outputs"]) == 1


@pytest.mark.parametrize("path", [SCORE, EVENTS, TRAIN, "/v2/models/repeat/infer"])
def test_nesting(server, path):
    assert "JSON" in problem(server.http.post(path, content="[" * 99_999 + "]" * 99_999, headers=JSON), 422)


@pytest.mark.parametrize("depth", [20, 1015])
def test_nesting_that_parses(server, depth):
    body = '{"rows": [{"text": ' + "[" * depth + "]" * depth + "}]}"
    problem(server.http.post("/v1/models/posts/score", content=body), 422)


def test_small_values_by_the_million(server):
    """The bodies that cost the most memory for their size."""
    unknown = "{" + ",".join(f'"{n:x}":0' for n in range(1_500_000)) + "}"
    assert "unknown" in problem(server.http.post(SCORE, content=unknown), 422)
    problem(server.http.post(TRAIN, content=unknown, headers=JSON), 413)
    assert "rows" in problem(server.http.post(SCORE, content='{"rows":[' + "{}," * 5_500_000 + "{}]}"), 422)
    name = json.dumps({"events": [EVENT | {"event": "\ufdfa" * 5_500_000}]}, ensure_ascii=False)
    assert checked(server.http.post(EVENTS, content=name))["rows_rejected"] == 1


def test_reasons_and_suggestions_times_rows(server):
    rows = [{"customer_id": str(SHOP["customer_id"][0])}] * 2000
    assert len(server.score("repeat", rows, reasons=100)) == 2000
    assert server.score("repeat", events=[EVENT] * 10_000, reasons=100)[0]["reasons"]
    events = [EVENT | {"customer_id": n} for n in range(2001)]
    for request in ({"rows": rows, "reasons": 1, "suggestions": 100}, {"events": events, "reasons": 100}):
        assert "200,000" in problem(server.http.post("/v1/models/next/score", json=request), 422)
    assert "reasons" in problem(server.http.post(SCORE, json={"rows": rows[:1], "reasons": 101}), 422)


def test_a_long_table_exports_in_chunks_and_reasons_are_limited(server):
    lines = (f"d{n},{20 + n % 50},a,true,false\n" for n in range(50_000))
    server.upload("table", "customer_id,age,plan,member,label\n" + "".join(lines))
    path = "/v1/models/table/scores"
    assert "5,000,000" in problem(server.http.get(path, params={"reasons": 100}), 422)
    everyone = server.get(path, format="json", reasons=1)
    assert sorted(row["row"] for row in everyone) == list(range(1, 50_151))
    last = next(row for row in everyone if row["row"] == 50_150)
    (score,) = server.score("table", [ROW | {"age": 69}], reasons=1)
    assert (last["customer_id"], last["probability"]) == ("d49999", pytest.approx(score["probability"]))
    assert last["reason_1"].startswith(score["reasons"][0]["text"])


def test_a_wide_table_and_its_tgi(server):
    header = ",".join(f"category number {n}" for n in range(2000)) + "\n"
    rows = "".join(",".join(str((n * row) % 7) for n in range(2000)) + "\n" for row in range(10))
    server.upload("wide", header + rows * 100)
    assert "rows at a time" in problem(server.http.get("/v1/datasets/wide/tgi"), 422)
    assert len(server.get("/v1/datasets/wide/tgi", limit=500)["rows"]) == 500
    server.upload("long", gzip.compress(b"a,b,c,d,e,f,g,h,i,j\n" + b"1,2,3,4,5,6,7,8,9,0\n" * 1_000_001, 1))
    assert "10,000,000 cells" in problem(server.http.get("/v1/datasets/long/tgi"), 422)


def test_ids_names_and_posts(server):
    assert server.score("repeat", [{"customer_id": "x" * 512}])
    assert "512" in problem(server.http.post(SCORE, json={"rows": [{"customer_id": "x" * 513}]}), 422)
    assert "512" in server.send_events("new", [EVENT | {"item_id": "x" * 513}])["rejected"][0]["cause"]
    assert "dataset" in problem(
        server.http.post(f"/v1/datasets/{'x' * 101}/events", json={"events": []}), 422
    )
    post = "when will it be back in stock? " * 400_000
    whole, start = server.score("posts", [{"text": post}, {"text": post[:2000]}], reasons=3)
    assert whole == start


def test_every_numeric_option_has_bounds_that_hold(server):
    datasets = {"next_action": "clicks", "social_behavior": "posts"}
    refused = 0
    for task in server.get("/v1/tasks")["tasks"]:
        for algorithm, schema in task["algorithms"].items():
            for name, option in schema.get("properties", {}).items():
                if option.get("type") in ("integer", "number"):
                    request = {"task": task["name"], "dataset": datasets.get(task["name"], "shop")}
                    request |= {"algorithm": algorithm, "options": {name: option["maximum"] + 1}}
                    assert f"options.{name}" in problem(server.http.post(TRAIN, json=request), 422)
                    refused += 1
    assert refused > 20


def test_queued_jobs(server):
    first, _ = (server.submit("new", **MODELS["table"]) for _ in range(2))
    reply = server.http.post(TRAIN, json=MODELS["table"])
    assert "2 jobs are queued" in problem(reply, 429)
    assert reply.headers["Retry-After"]
    checked(server.http.post(f"/v1/jobs/{first}/cancel"))
    server.submit("new", **MODELS["table"])
