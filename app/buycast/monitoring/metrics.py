"""Prometheus metrics: requests as each process counts them, and the rest from the database."""

import os
from collections.abc import Iterator
from functools import cache

import sqlalchemy as sa
from prometheus_client import CollectorRegistry, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from buycast.database.engine import Database
from buycast.datasets.tables import datasets
from buycast.jobs.tables import jobs
from buycast.quality.tables import assessments
from buycast.registry.service import LIVE_VERSIONS

_REQUESTS = Histogram(
    "buycast_request_seconds",
    "The time taken to answer.",
    ["route", "status"],
    buckets=(0.0005, 0.001, 0.0025, 0.005, 0.01, 0.05, 0.25, 1, 5, 30),
    registry=None,
)
_series = cache(_REQUESTS.labels)


def observe_request(route: str, status: int, seconds: float) -> None:
    _series(route, status).observe(seconds)


def exposition(database: Database) -> bytes:
    registry = CollectorRegistry()
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        MultiProcessCollector(registry)
    else:
        registry.register(_REQUESTS)
    registry.register(_Stored(database))
    return generate_latest(registry)


class _Stored(Collector):
    def __init__(self, database: Database) -> None:
        self._database = database

    def collect(self) -> Iterator[GaugeMetricFamily]:
        try:
            families = list(self._read())
        except self._database.outages:
            families = []
        yield GaugeMetricFamily("buycast_database_up", "Whether the database answers.", value=bool(families))
        yield from families

    def _read(self) -> Iterator[GaugeMetricFamily]:
        by_status = self._database.all(sa.select(jobs.c.status, sa.func.count()).group_by(jobs.c.status))
        yield _gauge("jobs", "Jobs by status.", ["status"], by_status)
        sizes = self._database.all(sa.select(datasets.c.name, datasets.c.row_count))
        yield _gauge("dataset_rows", "Rows stored.", ["dataset"], sizes)
        live = self._database.all(
            LIVE_VERSIONS.add_columns(assessments.c.realised, assessments.c.drift).outerjoin(assessments)
        )
        yield _gauge(
            "live_version", "The live version's number.", ["model"], [(v.model, v.number) for v in live]
        )
        for name, text, figures in (
            ("test_metric", "The live version on its test data.", lambda v: v.report["metrics"]),
            (
                "realised_metric",
                "The live version on what happened since it went live.",
                lambda v: v.realised or {},
            ),
        ):
            values = [(v.model, *figure) for v in live for figure in _single_figures(figures(v))]
            yield _gauge(name, text, ["model", "metric"], values)
        drifted = [v for v in live if v.drift]
        index = "Population stability index against training."
        yield _gauge("score_drift", index, ["model"], [(v.model, v.drift["scores"]) for v in drifted])
        features = [(v.model, *feature) for v in drifted for feature in v.drift["features"].items()]
        yield _gauge("feature_drift", index, ["model", "feature"], features)


def _single_figures(metrics: dict) -> list[tuple[str, float]]:
    top = [("top_decile_lift", metrics["lift"][0])] if metrics.get("lift") else []
    return top + [(name, value) for name, value in metrics.items() if isinstance(value, int | float)]


def _gauge(name: str, text: str, labels: list[str], samples: list) -> GaugeMetricFamily:
    family = GaugeMetricFamily(f"buycast_{name}", text, labels=labels)
    for *values, number in samples:
        if number is not None:
            family.add_metric(values, number)
    return family
