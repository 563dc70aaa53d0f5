import re

import polars as pl
import pytest
from playwright.sync_api import expect

from buycast_models.simulation import social_posts
from tests.browser import MARKUP


def test_the_overview_states_the_result_and_draws_each_plot(tab, power):
    metrics, details = power["metrics"], power["details"]
    tab.open("models/power")
    expect(tab.figure("AUC")).to_have_text(f"{metrics['roc_auc']:.3f}")
    expect(tab.figure("Simple rule")).to_have_text(f"{power['baseline']['roc_auc']:.3f}")
    tab.shows("against 20% overall")

    curve = tab.plot("ROC curve").locator("polyline.first").get_attribute("points")
    assert len(curve.split()) == len(metrics["roc_curve"])
    expect(tab.plot("Calibration").locator("circle")).to_have_count(len(metrics["calibration"]))
    expect(tab.plot("Convergence").locator("circle")).to_have_count(len(details["convergence"]))
    expect(tab.plot("TGI profile").locator("rect")).to_have_count(20)
    cells = [str(cases) for row in metrics["confusion"]["counts"] for cases in row]
    expect(tab.plot("Confusion").locator("g > text")).to_have_text(cells)
    shares = [row["share"] for row in details["importance"][:10]]
    for title, side, values in (("Lift", "height", metrics["lift"]), ("Importance", "width", shares)):
        sizes = [float(bar.get_attribute(side)) for bar in tab.plot(title).locator("rect.first").all()]
        assert [size / sizes[0] for size in sizes] == pytest.approx([value / values[0] for value in values])

    expect(tab.plot("Importance").locator("svg")).to_contain_text(MARKUP)
    tab.page.get_by_text("Screening").click()
    tab.shows_markup_as_text()
    tab.page.get_by_text("Leaderboard").click()
    expect(tab.page.get_by_role("region", name="Leaderboard")).to_contain_text("cs_svm")


@pytest.mark.parametrize(
    ("interval", "words"),
    [
        ([0.75, 0.85], "Better than a simple rule"),
        ([0.65, 0.85], "About as good as a simple rule"),
        ([0.55, 0.65], "Worse than a simple rule"),
        ([0.45, 0.85], "Not clearly better than chance"),
        (None, "Too little data to judge"),
    ],
)
def test_the_verdict_follows_the_interval_and_needs_nothing_else(tab, power, interval, words):
    bare = {"details": {}, "leaderboard": [], "warnings": [MARKUP], "baseline": {"roc_auc": 0.7}}
    version = power | bare | {"metrics": {"roc_auc_interval": interval}}
    tab.page.route("**/versions/1", lambda route: route.fulfill(json=version))
    tab.open("models/power")
    tab.shows(words)
    tab.shows_markup_as_text()
    expect(tab.page.locator("figure")).to_have_count(0)


def test_versions_are_compared_promoted_rolled_back_and_deleted(tab, site, power):
    site.train("power", **power["parameters"] | {"seed": 1, "promote": "never"})
    tab.open("models/power/versions")
    expect(tab.page.get_by_role("region", name="Version 2")).to_contain_text("Held back")
    tab.follow("Compare")
    expect(tab.plot("ROC curve").locator("li")).to_have_text(["Version 2", "Version 1", "Simple rule"])
    expect(tab.plot("Confusion")).to_have_count(2)

    tab.follow("Versions")
    for verb, version in (("Make live", 2), ("Roll back", 1)):
        tab.press(verb)
        tab.confirm(verb)
        tab.shows(f"Version {version} is live")
        assert site.get("/v1/models/power")["live_version"] == version
    tab.press("Delete")
    tab.confirm("Delete")
    tab.shows("Deleted version 2")
    assert [version["version"] for version in site.get("/v1/models/power")["versions"]] == [1]


def test_a_row_is_scored_from_the_example(tab, site, power):
    tab.open("models/power/lookup")
    tab.field(MARKUP).fill("400")
    tab.press("Look up")
    [score] = site.score("power", [power["example"] | {MARKUP: 400}], reasons=5)
    expect(tab.page.locator(".reasons li > :first-child")).to_have_text([r["text"] for r in score["reasons"]])
    tab.shows_markup_as_text()


def test_posts_are_trained_tried_and_ranked_by_a_class(tab, site):
    site.upload("posts", social_posts(120).with_columns(pl.col("behavior").replace("asks", MARKUP)))
    tab.open("train?dataset=posts")
    tab.page.get_by_label("Social behaviour").check()
    tab.field("Column to predict").select_option("behavior")
    tab.press("Start training")
    tab.follow("See how good it is")
    expect(tab.plot("Confusion").locator("rect")).to_have_count(16)

    tab.follow("Look up")
    tab.field("text").fill(post := f"Does it come in blue? {MARKUP}")
    tab.press("Look up")
    expect(tab.figure("Answer")).to_have_text(site.score("post-classes", [{"text": post}])[0]["label"])
    tab.shows_markup_as_text()

    tab.follow("Download a list")
    tab.field("Who").select_option("top")
    tab.field("How many").fill("7")
    tab.field("Most likely to be").select_option(MARKUP)
    with tab.page.expect_download() as download:
        tab.press("Download")
    assert pl.read_csv(download.value.path())["label"].to_list() == [MARKUP] * 7

    tab.follow("Versions")
    tab.press("Delete model")
    tab.confirm("Delete")
    tab.shows("Deleted post-classes")
    assert site.http.get("/v1/models/post-classes").status_code == 404


def test_the_schedule_is_set_and_stopped(tab, site, power):
    for choice, hours in (("Every week", 168), ("Never", None)):
        tab.open("data")
        tab.open("models/power/quality")
        tab.field("Retrain").select_option(label=choice)
        tab.press("Save schedule")
        tab.shows("The schedule is saved")
        assert site.get("/v1/models/power/schedule")["every_hours"] == hours


def test_training_shows_a_refusal_sends_the_options_and_can_be_cancelled(tab, site, audiences):
    tab.expected_statuses = [422]
    tab.open("train?dataset=audiences")
    tab.page.get_by_label("Purchasing power").check()
    expect(tab.field("Days to look ahead")).to_have_count(0)
    tab.field("Column to predict").select_option("books")
    tab.field("Value that means yes").fill("high")
    tab.field("Or yes is the top (%)").fill("20")
    tab.press("Start training")
    tab.shows("give only one of them")

    tab.field("Column to predict").select_option("purchasing_power")
    tab.page.get_by_text("Advanced").click()
    tab.field("Algorithm").select_option("cs_svm_bagging")
    tab.field("Optimizer").select_option(label="whale")
    tab.field("Screening").select_option(label="no")
    tab.field("Iterations").fill("100")
    tab.press("Start training")
    tab.press("Cancel training")
    tab.shows("Training was cancelled")
    request = site.job(tab.page.url.rpartition("/")[2])["request"]
    assert request["options"] == {"optimizer": "whale", "screening": False, "iterations": 100}
    assert (request["positive"], request["top_share"]) == ("high", None)


def test_a_failed_job_shows_its_error(tab, site, audiences):
    tab.open(f"jobs/{site.submit('hopeless', **audiences, positive=MARKUP)}")
    tab.shows("Training failed")
    tab.shows_markup_as_text()


def test_no_page_is_wider_than_a_phone_or_shows_a_missing_value(tab, power):
    tab.page.set_viewport_size({"width": 360, "height": 740})
    of_model = [f"models/power/{name}" for name in ("overview", "audience", "lookup", "versions", "quality")]
    for address in ("data", "data/audiences", "upload", "train", "keys", "", *of_model):
        tab.open(address)
        assert tab.page.locator("html").evaluate("page => page.scrollWidth") == 360, address
        assert not re.search("undefined|NaN|null|cannot be shown", tab.page.inner_text("main")), address


def test_the_training_form_takes_its_fields_and_defaults_from_the_service(tab, site):
    site.upload("clicks", "customer_id,timestamp,brand\n1,2025-01-01,Kiln\n")
    tab.open("train?dataset=clicks")
    for task, shown in (
        ("Purchase intent", {"Days to look ahead": "7", "Predict for": "customer"}),
        ("Purchasing power", {"Days to look ahead": "90", "Big spenders are the top (%)": "20"}),
        ("Next action", {}),
    ):
        tab.page.get_by_label(task).check()
        labels = ("Days to look ahead", "Predict for", "Big spenders are the top (%)")
        assert {label: each.input_value() for label in labels for each in tab.field(label).all()} == shown
        expect(tab.field("Cost of a wrong yes")).to_have_count(1 if shown else 0)
