import math

import polars as pl
import pytest
from playwright.sync_api import expect

from buycast_models.simulation import shop_events
from tests.browser import MARKUP
from tests.servers import Server
from tests.shop_exports import shopify_csv


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A server of its own, because the journey starts on an empty one."""
    with Server(tmp_path_factory.mktemp("new-shop") / "data", api_processes=1) as running:
        yield running


def test_a_shopify_export_becomes_a_list_of_likely_buyers_and_is_checked_later(tab, site):
    events = shop_events(600, days=500, seed=3)
    best = events.filter(event="purchase")["customer_id"].mode().min()
    events = events.with_columns(pl.col("customer_id").replace(best, MARKUP))
    so_far = events.filter(pl.col("timestamp") < pl.col("timestamp").max().dt.offset_by("-100d"))
    purchases = so_far.filter(event="purchase")

    tab.shows("Welcome to buycast")
    tab.follow("Upload a file")
    tab.choose_file("orders_export.csv", shopify_csv(so_far))
    tab.shows("read as a Shopify order export")
    assert site.get("/v1/datasets")["datasets"] == []
    tab.press("Import")
    expect(tab.figure("Stored")).to_have_text(f"{purchases.height:,}")
    tab.follow("Train a model")
    tab.press("Start training")
    expect(tab.page.get_by_role("progressbar", name="Training")).to_be_visible()
    tab.shows("Version 1 is ready")
    tab.follow("Download a list")
    with tab.page.expect_download() as download:
        tab.press("Download")

    assert download.value.suggested_filename == "repeat-buyers-v1.csv"
    listed = pl.read_csv(download.value.path())
    everyone = site.get("/v1/models/repeat-buyers/scores", format="json")
    assert listed.height == math.ceil(purchases["customer_id"].n_unique() / 10)
    assert listed["customer_id"].to_list() == [row["customer_id"] for row in everyone[: listed.height]]
    assert listed["reason_3"].str.len_chars().min() > 0
    assert listed["reason_3"].null_count() == 0

    tab.press("Preview")
    tab.shows_markup_as_text()
    tab.follow(customer := f"{MARKUP}@example.com")
    [score] = site.score("repeat-buyers", [{"customer_id": customer}], reasons=1)
    tab.shows(score["reasons"][0]["text"])
    tab.shows_markup_as_text()
    tab.field("Customer id or email").fill("nobody@example.com")
    tab.press("Look up")
    tab.shows("Nothing is stored about this customer")

    tab.follow("Since going live")
    tab.shows("can be checked against what really happened")
    site.upload("orders", shopify_csv(events))
    tab.press("Check now")
    tab.shows("were checked against what then happened")
    [quality] = site.get("/v1/models/repeat-buyers/quality")["versions"]
    expect(tab.figure("AUC since going live")).to_have_text(f"{quality['realised']['roc_auc']:.3f}")
    expect(tab.plot("Drift").locator("rect")).to_have_count(min(10, len(quality["drift"]["features"])))
