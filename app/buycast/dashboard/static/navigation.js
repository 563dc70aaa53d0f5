// Pages live in the address's hash. `main.js` draws the current one whenever either of these is called.

/** Draw the page again, with an optional message above it. */
export function refresh(message) {
  dispatchEvent(new CustomEvent("navigate", { detail: message }));
}

export function go(address, message) {
  history.pushState(null, "", `#/${address}`);
  refresh(message);
}
