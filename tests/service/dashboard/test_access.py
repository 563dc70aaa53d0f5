import re

from playwright.sync_api import expect

from tests.browser import MARKUP
from tests.servers import checked, eventually, problem


def test_the_page_is_public_guarded_and_never_stale(site):
    with site.client(None) as anyone:
        page = anyone.get("/")
        script = anyone.get(path := re.search(r'src="(dashboard/\w+/main.js)"', page.text)[1])
        assert "reload" in problem(anyone.get("/dashboard/an-older-release/main.js"), 404)
        problem(anyone.get(path.replace("main.js", "missing.js")), 404)
    assert page.headers["cache-control"] == "no-cache"
    assert "immutable" in script.headers["cache-control"]
    for reply in (page, script):
        assert "default-src 'none'; script-src 'self';" in reply.headers["content-security-policy"]
        assert reply.headers["x-content-type-options"] == "nosniff"
    assert not [path for path in site.get("/openapi.json")["paths"] if path == "/" or "dashboard" in path]


def test_a_wrong_key_and_one_without_the_scope_are_told_apart(visitor, site):
    visitor.expected_statuses = [401, 403]
    wrong, lacking = "wrong or has been revoked", "admin or the score scope"
    for key, message in (("wrong", wrong), (site.new_key("ingest")["key"], lacking), ("ключ", wrong)):
        visitor.sign_in(key)
        visitor.shows(message)
    assert visitor.page.evaluate("sessionStorage.length") == 0


def test_a_score_key_reads_models_until_it_is_revoked(visitor, site, power):
    visitor.expected_statuses = [401, 403]
    key = site.new_key("score")
    visitor.sign_in(key["key"])
    visitor.follow("power")
    expect(visitor.page.get_by_role("navigation", name="Main").get_by_role("link")).to_have_text(["Models"])
    for name, text in (("Versions", "Went live"), ("Since going live", "on newer data")):
        visitor.follow(name)
        visitor.shows(text)
        expect(visitor.page.locator("main button")).to_have_count(0)
    visitor.open("keys")
    visitor.shows("needs a key with the admin scope")

    checked(site.http.delete(f"/v1/keys/{key['id']}"))
    visitor.follow("Models")
    visitor.shows("The key no longer works")


def test_a_key_is_made_and_revoked_and_signing_out_forgets_one_s_own(tab, site):
    tab.follow("Keys")
    tab.field("Name").fill(MARKUP)
    tab.press("Make key")
    with site.client(tab.page.inner_text("code")) as holder:
        assert (holder.get("/v1/models").status_code, holder.get("/v1/keys").status_code) == (200, 403)
        tab.shows_markup_as_text()
        tab.press("Revoke", tab.row(MARKUP))
        tab.confirm("Revoke")
        expect(tab.row(MARKUP)).to_contain_text("Revoked")
        assert eventually(lambda: holder.get("/v1/models").status_code == 401)
    tab.press("Sign out")
    expect(tab.field("Key")).to_be_visible()
    assert tab.page.evaluate("sessionStorage.length + localStorage.length + document.cookie.length") == 0
