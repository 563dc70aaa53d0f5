from playwright.sync_api import expect

from tests.browser import MARKUP
from tests.servers import unique


def test_the_reader_s_questions_are_offered_as_options(tab, site):
    tab.expected_statuses = [422]
    name = unique("visits")
    lines = ["customer_id,date,event,Stück", "Zoë,01/02/2025,0,1", "Zoë,03/02/2025,1,2", ",03/02/2025,1,2"]
    tab.open("upload")
    tab.choose_file(f"{name}.csv", "\n".join(lines).encode("cp1252"))

    def answer(question):
        tab.shows(question)
        return tab.page.locator(".field:visible")

    answer("`encoding`").get_by_label("Text encoding").fill("cp1252")
    tab.press("Read again")
    meanings = answer("`event_names`").get_by_label("Means", exact=True)
    meanings.nth(0).select_option("view")
    meanings.nth(1).select_option("purchase")
    tab.field("Quantity column").fill("Stück")
    tab.press("Read again")
    answer("`day_first`").get_by_label("01/02/2025 means").select_option(label="1 February")
    tab.press("Read again")
    tab.shows("from “Stück”")
    tab.press("Import")

    expect(tab.figure("Left out")).to_have_text("1")
    tab.shows("1 row: the row has no customer")
    stored = site.get(f"/v1/datasets/{name}")
    assert (stored["first_event"][:10], stored["counts"]["view"]) == ("2025-02-01", 1)


def test_markup_in_a_file_stays_text_and_a_refused_import_can_be_renamed(tab, site):
    tab.expected_statuses = [409, 422]
    site.send_events(taken := unique("events"), [{"customer_id": "1", "timestamp": "2025-01-01"}])
    tab.open(f"upload?dataset={taken}")
    tab.choose_file("table.csv", f"{MARKUP},label\n{MARKUP},1\nplain,0\n".encode())
    expect(tab.page.get_by_role("cell", name=MARKUP)).to_be_visible()
    tab.press("Import")
    expect(tab.page.get_by_role("alert")).to_contain_text(taken)
    tab.field("Dataset name").fill(unique("table"))
    tab.press("Import")
    tab.follow("See the dataset")
    tab.shows("A table of 2 rows")
    tab.shows_markup_as_text()


def test_a_name_without_latin_letters_gets_a_checksum_and_withdrawn_rows_are_shown(tab, site):
    export = "user,date,order,status\na,2024-01-01,1,paid\na,2024-01-01,2,{}\n"
    site.upload(name := unique("orders"), export.format("paid"))
    tab.open("upload")
    tab.choose_file("订单.csv", export.format("cancelled").encode())
    expect(tab.field("Dataset name")).to_have_value("data-a2ea18fb")
    tab.field("Dataset name").fill(name)
    tab.press("Import")
    expect(tab.figure("Withdrawn")).to_have_text("1")


def test_a_customer_and_then_the_dataset_are_deleted(tab, site):
    name, awkward = unique("orders"), f"a/b?c#d% {MARKUP}"
    site.send_events(name, [{"customer_id": who, "timestamp": "2025-01-01"} for who in (awkward, "other")])
    tab.open("data")
    tab.follow(name)
    tab.field("Customer id or email").fill("..")
    tab.press("Delete customer")
    tab.shows("one or two dots")

    tab.field("Customer id or email").fill(awkward)
    tab.press("Delete customer")
    tab.confirm("Delete")
    tab.shows("Deleted 1 row")
    tab.shows_markup_as_text()

    tab.press("Delete dataset")
    tab.confirm("Cancel")
    assert site.get(f"/v1/datasets/{name}")["rows"] == 1
    tab.press("Delete dataset")
    tab.confirm("Delete")
    tab.shows(f"Deleted {name}")
    assert site.http.get(f"/v1/datasets/{name}").status_code == 404
