"""The dashboard in Chromium, driven as a person would: by labels, roles and visible text."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.real_data import require
from tests.servers import KEY

# Training, and a first score that compiles, can be slow. The limit only keeps a broken test from hanging.
PATIENCE_MS = 180_000
MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"
_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    "--disable-gpu",
]


@contextmanager
def chromium():
    require(program := shutil.which("chromium"), "Chromium")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_FLAGS)


class Tab:
    """A browser tab that notes console errors and requests to other origins."""

    def __init__(self, page, url):
        self.page, self.url, self.faults = page, url, []
        # Chromium logs each refusal by the API as an error, so a test lists the statuses it provokes.
        self.expected_statuses = []
        page.set_default_timeout(PATIENCE_MS)
        page.on("console", self._note_message)
        page.on("pageerror", lambda error: self.faults.append(error.stack))
        page.on("request", self._note_request)
        page.goto(url)

    def _note_message(self, message):
        expected = any(f"status of {status}" in message.text for status in self.expected_statuses)
        if message.type == "error" and not expected:
            self.faults.append(message.text)

    def _note_request(self, request):
        if not request.url.removeprefix("blob:").startswith(f"{self.url}/"):
            self.faults.append(f"requested {request.url}")

    def sign_in(self, key=KEY):
        self.field("Key").fill(key)
        self.press("Sign in")

    def open(self, address):
        expect(self.page.get_by_role("button", name="Sign out")).to_be_visible()
        earlier = self.page.wait_for_selector("main:not([aria-busy]) h1")
        url = f"{self.url}/#/{address}"
        assert self.page.url != url, "the page is open already"
        self.page.goto(url)
        earlier.wait_for_element_state("hidden")

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def press(self, name, within=None):
        (within or self.page).get_by_role("button", name=name, exact=True).click()

    def follow(self, name):
        self.page.get_by_role("link", name=name, exact=True).click()

    def confirm(self, name):
        self.press(name, self.page.get_by_role("dialog"))

    def choose_file(self, name, content):
        self.field("File").set_input_files({"name": name, "mimeType": "text/csv", "buffer": content})

    def row(self, text):
        return self.page.get_by_role("row").filter(has_text=text)

    def figure(self, label):
        """The value of one of the large figures."""
        term = self.page.get_by_role("term").and_(self.page.get_by_text(label, exact=True))
        return self.page.locator("dl > div").filter(has=term).get_by_role("definition").first

    def plot(self, title):
        return self.page.locator("figure").filter(has=self.page.get_by_role("heading", name=title))

    def shows(self, text):
        expect(self.page.locator("main")).to_contain_text(text, use_inner_text=True)

    def shows_markup_as_text(self):
        self.shows(MARKUP)
        expect(self.page.locator("main :is(img, b)")).to_have_count(0)
