from datetime import UTC, datetime

import numpy as np
import polars as pl
import pytest
import sqlalchemy as sa

from buycast.registry.gate import Contender, decide
from buycast.registry.tables import blobs
from buycast_models.tasks import task_named
from tests.faults import database_of
from tests.servers import Server, checked, eventually, problem, unique

ROW = [{"x": 1.0, "z": 0.0}]


def table(signal, rows=400, seed=0):
    rng = np.random.default_rng(seed)
    x, z = rng.normal(size=(2, rows))
    return pl.DataFrame({"x": x, "z": z, "label": signal * x + rng.logistic(size=rows) > 1})


def on_table(dataset, **more):
    return {"task": "repeat_purchase", "dataset": dataset, "target": "label", **more}


def live_version(server, model):
    return checked(server.http.post(f"/v1/models/{model}/score", json={"rows": ROW}))["version"]


def test_a_version_says_what_it_is_and_how_good(repeat, shop):
    metrics = repeat["metrics"]
    assert metrics["roc_auc_interval"][0] < metrics["roc_auc"] < metrics["roc_auc_interval"][1]
    assert metrics.keys() >= {
        "pr_auc",
        "brier",
        "log_loss",
        "calibration",
        "lift",
        "accuracy",
        "f1",
        "g_mean",
    }
    assert metrics["roc_auc"] > 0.6
    assert (repeat["baseline"]["name"], repeat["seed"], repeat["dataset"]) == ("recency", 0, "shop")
    assert (repeat["watermark"]["rows"], repeat["validation"]["horizon_days"]) == (shop.height, 60)
    assert len(repeat["leaderboard"]) >= 3


def test_a_clearly_worse_version_stays_out_until_promoted(server):
    model, good, noise = unique("gate"), unique("good"), unique("noise")
    server.upload(good, table(3))
    server.upload(noise, table(0))
    assert server.train(model, **on_table(good))["live"]
    worse = server.train(model, **on_table(noise))
    assert not worse["live"]
    assert worse["promotion"]["reason"].startswith("clearly worse")
    assert live_version(server, model) == 1
    assert server.score(model, ROW, version=2) != server.score(model, ROW)
    for number in (2, 1, 2):
        assert (
            checked(server.http.put(f"/v1/models/{model}/live", json={"version": number}))["live_version"]
            == number
        )
        with server.client(server.new_key("score")["key"]) as fresh:  # which may reach another process
            assert checked(fresh.post(f"/v1/models/{model}/score", json={"rows": ROW}))["version"] == number
    assert "is live" in problem(server.http.delete(f"/v1/models/{model}/versions/2"), 409)
    checked(server.http.delete(f"/v1/models/{model}/versions/1"))
    assert "no version 1" in problem(server.http.put(f"/v1/models/{model}/live", json={"version": 1}), 404)
    checked(server.http.delete(f"/v1/models/{model}"))
    assert model in problem(server.http.post(f"/v1/models/{model}/score", json={"rows": ROW}), 404)


def contender(auc, baseline=0.6, window=100, newest=200, predicts=None, **request):
    metrics = {"roc_auc": auc, "roc_auc_interval": [auc - 0.02, auc + 0.02]}
    report = {"metrics": metrics, "baseline": {"roc_auc": baseline}, "validation": {"as_of": window}}
    report["details"] = {"positive": predicts}
    return Contender({"positive": None} | request, report, {"dataset_id": 1, "newest_event": newest})


@pytest.mark.parametrize(
    ("new", "live_on_new_window", "promoted"),
    [
        (contender(0.70, window=200), 0.69, True),  # the world got harder for both
        (contender(0.80, window=200), 0.85, False),
        (contender(0.70, window=150), None, False),
        (contender(0.78, window=150), None, True),
        (contender(0.70, baseline=0.5, window=150), None, True),  # the baseline fell as far
        (contender(0.60, window=150, horizon_days=7), None, True),
    ],
)
def test_the_gate_uses_the_same_rows_only_where_the_live_version_never_saw_them(
    new, live_on_new_window, promoted
):
    def judge_live():
        assert live_on_new_window is not None
        return {"roc_auc": live_on_new_window}

    assert decide(task_named("repeat_purchase"), new, contender(0.80), judge_live).promoted is promoted


@pytest.mark.parametrize(
    ("new", "promoted", "reason"),
    [
        (contender(0.60, predicts="true", positive=True), False, "clearly worse"),
        (contender(0.60, predicts="1", positive="1"), False, "clearly worse"),
        (contender(0.80, predicts="false"), False, "it predicts 'false', the rarer value"),
        (contender(0.60, predicts="false", positive=False), True, "it answers another question"),
    ],
)
def test_the_gate_goes_by_the_value_that_is_predicted(new, promoted, reason):
    decided = decide(task_named("repeat_purchase"), new, contender(0.80, predicts="true"), None)
    assert (decided.promoted, decided.reason[: len(reason)]) == (promoted, reason)


def test_live_quality_and_scheduled_retraining_follow_new_events(server, shop):
    name, path = unique("weekly"), "/v1/models/{}/{}".format
    server.upload(name, shop.filter(pl.col("timestamp") <= datetime(2025, 3, 1, tzinfo=UTC)))
    first = server.train(name, task="repeat_purchase", dataset=name, horizon_days=45)
    assert server.get(path(name, "quality"))["versions"][0]["realised"] is None
    checked(server.http.put(path(name, "schedule"), json={"every_hours": 0.001}))
    assert eventually(lambda: server.get(path(name, "schedule"))["last_outcome"]) == "skipped: no data is new"

    server.upload(name, shop)
    second = eventually(lambda: server.get(f"/v1/models/{name}")["versions"][:-1], 300)[0]
    checked(server.http.delete(path(name, "schedule")))
    assert "on the same rows" in second["promotion"]["reason"]
    checked(server.http.put(path(name, "live"), json={"version": 1}))
    assert server.wait(checked(server.http.post(path(name, "quality")))["id"])["status"] == "succeeded"
    quality = server.get(path(name, "quality"))["versions"][-1]
    assert quality["as_of"] >= first["watermark"]["newest_event"]
    assert quality["realised"]["roc_auc"] > 0.6
    assert quality["drift"]["features"]
    assert f'buycast_realised_metric{{metric="roc_auc",model="{name}"}}' in server.http.get("/metrics").text


def test_scores_outlive_a_restart_and_a_damaged_version_never_serves(new_database, tmp_path):
    with Server(tmp_path / "data", new_database()) as server:
        server.upload("rows", table(3))
        jobs = [server.submit("m", **on_table("rows", seed=seed, promote="never")) for seed in (0, 1)]
        assert sorted(server.wait(job)["version"] for job in jobs) == [1, 2]
        assert "no live version" in problem(server.http.post("/v1/models/m/score", json={"rows": ROW}), 409)
        checked(server.http.put("/v1/models/m/live", json={"version": 1}))
        before = server.score("m", ROW, reasons=2)

        with database_of(server) as database, database.transaction() as connection:
            damaged = blobs.c.checksum == server.get("/v1/models/m/versions/2")["checksum"]
            connection.execute(sa.update(blobs).where(damaged).values(data=b"rot"))
        server.restart()
        assert "damaged" in problem(server.http.put("/v1/models/m/live", json={"version": 2}), 409)
        assert server.score("m", ROW, reasons=2) == before
