"""The dashboard in Chromium: from a Shopify export to a list, and how fast pages open on Online Retail."""

from collections.abc import Callable
from functools import partial
from statistics import median

from playwright.sync_api import Page

from benchmarks.harness import data_file, print_header, print_row, seconds, service
from buycast_models.simulation import shop_events
from tests.browser import Tab, chromium
from tests.shop_exports import shopify_csv

CUSTOMERS, ROUNDS = 10_000, 5
PAGES = (
    *("", "data", "data/retail", "upload", "train", "keys"),
    *(f"models/retail/{name}" for name in ("overview", "audience", "lookup", "versions", "quality")),
)
UNTIL_DRAWN = """async () => {
    while (!document.querySelector("h1")) await new Promise(requestAnimationFrame);
    return performance.now() / 1000;
}"""


def seconds_to_draw(page: Page, load: Callable[..., object]) -> float:
    """By the browser's own clock, from the start of the navigation. A page's heading comes with its data."""
    load(wait_until="commit")
    return page.evaluate(UNTIL_DRAWN)


def export_to_list(tab: Tab, export: bytes) -> None:
    tab.sign_in()
    tab.follow("Upload a file")
    tab.choose_file("orders_export.csv", export)
    tab.press("Import")
    tab.follow("Train a model")
    tab.press("Start training")
    tab.follow("Download a list")
    with tab.page.expect_download():
        tab.press("Download")


def main() -> None:
    export = shopify_csv(shop_events(CUSTOMERS))
    with service() as server, chromium() as browser:
        tab = Tab(browser.new_page(), server.url)
        taken = seconds(partial(export_to_list, tab, export))
        print(f"From a simulated Shopify export of {len(export) / 1e6:.1f} MB to a list: {taken:.1f} s")

        server.upload("retail", data_file("online_retail.csv.gz").read_bytes())
        server.train("retail", task="repeat_purchase", dataset="retail")
        print_header("Page, loaded anew", "Median", "Slowest")
        for address in PAGES:
            tab.open(address)
            times = [seconds_to_draw(tab.page, tab.page.reload) for _ in range(ROUNDS)]
            print_row(f"`#/{address}`", f"{median(times):.2f} s", f"{max(times):.2f} s")
        page = browser.new_page()
        print(
            f"\nSign-in, with an empty cache: {seconds_to_draw(page, partial(page.goto, server.url)):.2f} s"
        )
    if tab.faults:
        raise RuntimeError(tab.faults)


if __name__ == "__main__":
    main()
