// Calls to the service. Paths are relative, so the dashboard also works under a proxy's prefix.

import { refresh } from "./navigation.js";

const SESSION = "buycast.session";

export const session = () => JSON.parse(sessionStorage.getItem(SESSION));
export const isAdmin = () => session()?.admin === true;
export const signIn = (key, admin) => sessionStorage.setItem(SESSION, JSON.stringify({ key, admin }));
export const signOut = () => sessionStorage.removeItem(SESSION);

/** A template tag that escapes each value as one step of a path. */
export function path(parts, ...steps) {
  // A browser resolves dots even when they are escaped: deleting the customer ".." would reach the dataset.
  if (steps.some((step) => /^\.{0,2}$/.test(step))) {
    throw new Error("a browser cannot send a name that is empty or only one or two dots");
  }
  return String.raw({ raw: parts }, ...steps.map(encodeURIComponent));
}

export const get = (route, query) => json({ route, query });
export const post = (route, body) => json({ method: "POST", route, body });
export const put = (route, body) => json({ method: "PUT", route, body });
export const remove = (route) => json({ method: "DELETE", route });
export const statusWith = async (key, route) => (await exchange({ route, key })).status;

export function sendFile(route, file, options, onProgress) {
  const body = new FormData();
  body.append("options", JSON.stringify(options));
  body.append("file", file);
  return json({ method: "POST", route, body, onProgress });
}

/** Saves the reply as a file, and gives its name. */
export async function download(route, query) {
  const reply = await checked({ route, query });
  const link = document.createElement("a");
  link.download = reply.getResponseHeader("Content-Disposition").match(/filename="(.+)"/)[1];
  link.href = URL.createObjectURL(reply.response);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  return link.download;
}

async function json(request) {
  const reply = await checked(request);
  return reply.status === 204 ? null : JSON.parse(await reply.response.text());
}

async function checked(request) {
  const reply = await exchange({ ...request, key: session()?.key });
  if (reply.status < 400) return reply;
  if (reply.status === 401) {
    signOut();
    refresh("The key no longer works. Sign in with another.");
  }
  const isProblem = reply.response?.type === "application/problem+json";
  const detail = isProblem
    ? JSON.parse(await reply.response.text()).detail
    : `the server answered ${reply.status}`;
  throw Object.assign(new Error(detail), { status: reply.status });
}

// Unlike fetch, XMLHttpRequest tells how much of a file has been sent.
function exchange({ method = "GET", route, query = {}, body, key, onProgress }) {
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value !== undefined));
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open(method, `v1/${route}${search.size ? `?${search}` : ""}`);
    request.responseType = "blob";
    request.setRequestHeader("Authorization", `Bearer ${key}`);
    request.onload = () => resolve(request);
    request.onerror = () =>
      reject(new Error("the service cannot be reached; check that it runs, then try again"));
    request.upload.onprogress = (event) => onProgress?.(event.loaded / event.total);
    const isJson = body !== undefined && !(body instanceof FormData);
    if (isJson) request.setRequestHeader("Content-Type", "application/json");
    request.send(isJson ? JSON.stringify(body) : body);
  });
}
