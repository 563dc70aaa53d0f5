import { isAdmin, session, signOut } from "./api.js";
import { fill, h } from "./dom.js";
import { go } from "./navigation.js";
import { datasetPage } from "./pages/dataset.js";
import { datasetsPage } from "./pages/datasets.js";
import { homePage } from "./pages/home.js";
import { jobPage } from "./pages/job.js";
import { keysPage } from "./pages/keys.js";
import { modelPage } from "./pages/model.js";
import { signInPage } from "./pages/sign_in.js";
import { trainPage } from "./pages/train.js";
import { uploadPage } from "./pages/upload.js";
import { failure, heading, link, notice } from "./widgets.js";

// A page is an async function of `{ steps, query, signal }`. The signal is aborted when the page is left.
const PAGES = [
  { pattern: /^$/, section: "Models", page: homePage },
  { pattern: /^models\/([^/]+)(?:\/(\w+))?$/, section: "Models", page: modelPage },
  { pattern: /^data$/, section: "Data", page: datasetsPage },
  { pattern: /^data\/([^/]+)$/, section: "Data", page: datasetPage },
  { pattern: /^upload$/, section: "Data", page: uploadPage },
  { pattern: /^train$/, section: "Train", page: trainPage },
  { pattern: /^jobs\/([^/]+)$/, section: "Train", page: jobPage },
  { pattern: /^keys$/, section: "Keys", page: keysPage },
];
const SECTIONS = { Models: "", Data: "data", Train: "train", Keys: "keys" };

const main = document.querySelector("main");
let showing = new AbortController();

async function show(message) {
  showing.abort();
  const { signal } = (showing = new AbortController());
  const [address, search] = location.hash.slice(2).split("?");
  const found = PAGES.find(({ pattern }) => pattern.test(address));
  fill(document.querySelector("header nav"), session() && menu(found?.section));
  main.setAttribute("aria-busy", "true");
  const content = session()
    ? await contentOf(found, address, new URLSearchParams(search), signal)
    : signInPage();
  if (signal.aborted) return;
  const focused = document.activeElement.id;
  fill(main, message && notice("info", message), content);
  main.removeAttribute("aria-busy");
  document.title = `${main.querySelector("h1").textContent} · buycast`;
  // A control that redraws its own page keeps the focus.
  const kept = focused && document.getElementById(focused);
  (kept || main.querySelector("[autofocus]") || main).focus({ preventScroll: true });
  if (!kept) scrollTo(0, 0);
}

async function contentOf(found, address, query, signal) {
  try {
    if (!found) throw new Error("there is no such page");
    return await found.page({ steps: address.match(found.pattern).slice(1), query, signal });
  } catch (error) {
    return [heading("This page cannot be shown"), failure(error), link("", "Back to the models")];
  }
}

function menu(current) {
  const leave = () => {
    signOut();
    go("");
  };
  return [
    Object.entries(SECTIONS)
      .filter(([name]) => isAdmin() || name === "Models")
      .map(([name, address]) =>
        h("a", { href: `#/${address}`, "aria-current": name === current && "page" }, name),
      ),
    h("button.quiet", { type: "button", onclick: leave }, "Sign out"),
  ];
}

addEventListener("hashchange", () => show());
addEventListener("navigate", (event) => show(event.detail));
show();
