"""The yes/no tasks on events: `auto`, the named methods, their ablations and the usual peers.

Each learns from the events up to a date, and is measured on the window after it.
"""

from collections.abc import Iterator
from datetime import datetime

import numpy as np
import polars as pl
from lightgbm import LGBMClassifier

from benchmarks.harness import data_file
from buycast_models.algorithms.bg_nbd import fit_shape
from buycast_models.evaluation.yes_no import calibration_bins, roc_auc
from buycast_models.events.histories import Histories, Subjects
from buycast_models.events.log import EventLog
from buycast_models.events.records import DAY
from buycast_models.features.windows.rhythm import bg_nbd
from buycast_models.features.windows.vector import WindowFeatures
from buycast_models.tasks import task_named
from buycast_models.tasks.spec import Spec
from buycast_models.training.windows.outcomes import Outcomes, Question, Window, top_bar
from buycast_models.training.windows.populations import NOBODY
from buycast_models.training.windows.trainer import train

NAMED = {
    "repeat_purchase": [("issa_ssvm", off) for off in (None, "relief", "kernel_pca", "smote")],
    "purchase_intent": [("daee", off) for off in (None, "evolve", "feature_weighting")],
    "purchasing_power": [("cs_svm", None), ("cs_svm_bagging", None)],
}
RFM = ["purchase_days.total", "purchase_days.last", "purchase_days.first", "spend.total", "event_days.last"]
RFM += [f"{kind}s.{stat}" for kind in ("view", "favorite", "cart") for stat in ("total", "last")]


def read(name: str) -> pl.DataFrame:
    return pl.read_csv(data_file(name), infer_schema=False)


def online_retail() -> pl.DataFrame:
    return (
        read("online_retail.csv.gz")
        .drop_nulls("CustomerID")
        .select(
            customer_id="CustomerID",
            timestamp=pl.col("InvoiceDate").str.to_datetime(),
            order_id="InvoiceNo",
            item_id="StockCode",
            quantity="Quantity",
            price="UnitPrice",
        )
    )


def tmall() -> pl.DataFrame:
    return read("tmall.csv.gz").select(
        customer_id="user_id",
        timestamp=pl.col("visit_datetime").str.to_datetime(),
        event=pl.col("type").replace({"0": "view", "1": "purchase", "2": "favorite", "3": "cart"}),
        brand="brand_id",
    )


def labelled(histories: Histories, question: Question, window: Window) -> tuple[Subjects, np.ndarray]:
    outcomes = Outcomes.of(histories, question, window)
    result = outcomes.result[outcomes.asked]
    bar = top_bar(result[result > 0], len(result), question.top_share) if question.top_share else 0
    return outcomes.subjects.take(outcomes.asked), result > bar


def rfm(subjects: Subjects) -> np.ndarray:
    features = WindowFeatures(None, 1, 1, DAY, [f"customer.{n}" for n in RFM], np.ones(len(RFM)), NOBODY)
    return features.plain(features.matrix(subjects)).round(2)


def peers(subjects: Subjects, question: Question, window: Window) -> Iterator[tuple[str, np.ndarray, bool]]:
    """Each peer's scores, and whether they are probabilities."""
    x = rfm(subjects)
    yield "recency", -x[:, RFM.index("event_days.last")], False
    buyers, expected = x[:, 0] > 0, np.zeros(len(x))
    shape = fit_shape(x[buyers, :3])
    expected[buyers] = [bg_nbd(n - 1, *ages, window.length / DAY, shape)[2] for n, *ages in x[buyers, :3]]
    yield "BG/NBD", expected * (x[:, 3] / x[:, 0].clip(1) if question.top_share else 1), False
    earlier, y = labelled(subjects.histories, question, Window(window.cutoff - window.length, window.length))
    model = LGBMClassifier(verbose=-1, n_jobs=1).fit(rfm(earlier), y)
    yield "LightGBM on RFM", model.booster_.predict(x), True


def compare(events: pl.DataFrame, date: str, task: str, horizon_days: int) -> None:
    as_of = datetime.fromisoformat(f"{date} 23:59:59")
    past = EventLog.from_frame(events.filter(pl.col("timestamp") <= as_of))
    spec = task_named(task).prepare(Spec(task=task, horizon_days=horizon_days), past.summary)
    question, window = Question.of(spec), Window(np.datetime64(as_of, "us").astype(int), horizon_days * DAY)
    subjects, y = labelled(EventLog.from_frame(events).partitions[0](), question, window)
    print(f"\n{task}, {horizon_days} days after {date}: {len(y)} customers, {y.mean():.1%} positive")
    print("| Method | ROC AUC | Brier | Calibration error |\n| --- | --- | --- | --- |")

    def show(name: str, score: np.ndarray, is_probability: bool) -> None:
        weight, calibration = np.ones(len(y)), " | "
        if is_probability:
            bins = calibration_bins(y, score, weight)
            error = sum(each["share"] * abs(each["predicted"] - each["observed"]) for each in bins)
            calibration = f"{np.mean((score - y) ** 2):.3f} | {error:.3f}"
        print(f"| {name} | {roc_auc(y, score, weight):.3f} | {calibration} |", flush=True)

    for algorithm, off in [("auto", None), *NAMED[task]]:
        job = spec.model_copy(update={"algorithm": algorithm, "options": {off: False} if off else {}})
        name = f"`{algorithm}`" + (f" without `{off}`" if off else "")
        show(name, train(job, past).model.score(subjects)["probability"], True)
    for peer in peers(subjects, question, window):
        show(*peer)


if __name__ == "__main__":
    compare(online_retail(), "2011-06-09", "repeat_purchase", 90)
    compare(tmall(), "2013-08-01", "purchase_intent", 7)
    compare(online_retail(), "2011-06-09", "purchasing_power", 90)
