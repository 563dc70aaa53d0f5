import polars as pl
import pytest

from buycast_models.simulation import audience_tgi
from tests.browser import MARKUP, Tab, chromium
from tests.servers import Server


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("site") / "data", api_processes=1, text_encoder="off") as running:
        yield running


@pytest.fixture(scope="module")
def shared_tab(site):
    """Playwright holds this thread's event loop, so it does not outlive a module."""
    with chromium() as browser:
        yield Tab(browser.new_page(reduced_motion="reduce"), site.url)


@pytest.fixture
def visitor(shared_tab):
    """A tab that has not signed in. Any console error or request to another origin fails the test."""
    page = shared_tab.page
    shared_tab.faults, shared_tab.expected_statuses = [], []
    page.set_viewport_size({"width": 1000, "height": 700})
    yield shared_tab
    page.unroute_all()
    if page.get_by_role("button", name="Sign out").is_visible():
        page.keyboard.press("Escape")  # a failed test may have left a dialog open
        shared_tab.press("Sign out")
    assert shared_tab.faults == []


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
