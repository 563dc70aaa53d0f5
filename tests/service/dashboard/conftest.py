import shutil

import polars as pl
import pytest
from playwright.sync_api import expect, sync_playwright

from buycast_models.simulation import audience_tgi
from tests.browser import MARKUP, PATIENCE_MS, Tab
from tests.real_data import require
from tests.servers import Server

_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


@pytest.fixture(scope="module")
def browser():
    """Playwright holds this thread's event loop, so it does not outlive a module."""
    require(chromium := shutil.which("chromium"), "Chromium")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=_FLAGS)


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("site") / "data", api_processes=1, text_encoder="off") as running:
        yield running


@pytest.fixture
def visitor(browser, site):
    """A tab that has not signed in. Any console error or request to another origin fails the test."""
    page = browser.new_page()
    yield (tab := Tab(page, site.url))
    page.close()
    assert tab.faults == []


@pytest.fixture
def tab(visitor):
    visitor.sign_in()
    return visitor


@pytest.fixture(scope="session")
def audiences(site):
    """A table whose most telling column has markup for a name."""
    table = audience_tgi(300)
    telling = pl.col("computers") + 60 * (pl.col("purchasing_power") == "high")
    site.upload("audiences", table.with_columns(telling).rename({"computers": MARKUP}))
    return {"task": "purchasing_power", "dataset": "audiences", "target": "purchasing_power"}


@pytest.fixture(scope="session")
def power(site, audiences):
    """The live version of the model "power", whose method records something for every plot."""
    return site.train("power", **audiences, algorithm="cs_svm", options={"population": 4, "iterations": 3})
