import pytest

from tests.servers import checked, eventually, problem, unique


@pytest.mark.parametrize(
    ("change", "status", "named"),
    [
        ({"task": "churn"}, 422, "repeat_purchase"),
        ({"dataset": "nowhere"}, 404, "nowhere"),
        ({"algorithm": "daee"}, 422, "issa_ssvm"),
        ({"algorithm": "issa_ssvm", "options": {"optimizer": "ant"}}, 422, "improved_sparrow"),
        ({"algorithm": "issa_ssvm", "options": {"population": 10**6}}, 422, "options.population"),
        ({"horizon_days": -1}, 422, "horizon_days"),
        ({"task": "social_behavior"}, 422, "table"),
    ],
)
def test_what_cannot_work_is_refused_at_submission(server, repeat, change, status, named):
    request = {"task": "repeat_purchase", "dataset": "shop"} | change
    assert named in problem(server.http.post("/v1/models/refused/train", json=request), status)


def test_a_failed_job_says_why_and_leaves_no_model(server):
    name = unique("one-class")
    server.upload(name, "x,label\n" + "".join(f"{n / 7},yes\n" for n in range(100)))
    job = server.wait(server.submit(name, task="purchase_intent", dataset=name, target="label"))
    assert (job["status"], job["version"]) == ("failed", None)
    assert "label" in job["error"]
    problem(server.http.get(f"/v1/models/{name}"), 404)
    assert "already failed" in problem(server.http.post(f"/v1/jobs/{job['id']}/cancel"), 409)


def test_cancelled_jobs_make_no_version_and_free_the_worker(server, repeat):
    name = unique("cancel")
    endless = {"algorithm": "issa_ssvm", "options": {"population": 100, "iterations": 100}}
    running, queued = (
        server.submit(name, task="repeat_purchase", dataset="shop", **endless) for _ in range(2)
    )
    eventually(lambda: server.job(running)["progress"] > 0, 300)
    assert server.score("repeat", [{"customer_id": "1"}])
    for job in (queued, running):
        assert checked(server.http.post(f"/v1/jobs/{job}/cancel"))["status"] == "cancelled"
    assert (
        server.train(name, task="repeat_purchase", dataset="shop", horizon_days=60)["checksum"]
        == repeat["checksum"]
    )
    assert [job["version"] for job in server.get("/v1/jobs", model=name)["jobs"]] == [1, None, None]
