// Calls to the server. A refusal becomes an Error with the server's own sentence.

export function address(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  return `/api${path}${given.length ? `?${new URLSearchParams(given)}` : ""}`;
}

export async function request(path, { query, json, ...options } = {}) {
  if (json) {
    const headers = { "Content-Type": "application/json" };
    Object.assign(options, { method: "POST", headers, body: JSON.stringify(json) });
  }
  const response = await fetch(address(path, query), options).catch((error) => {
    throw options.signal?.aborted
      ? error
      : new Error("matseek does not answer. Is matseek serve still running?");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  const message = problem.error ?? "matseek met a fault of its own. Its terminal has the details.";
  throw Object.assign(new Error(message), { status: response.status });
}

export const call = async (path, options) => (await request(path, options)).json();

/** Gives a function whose every call makes a signal and aborts the one before, so late answers are dropped. */
export function latestOnly() {
  let controller;
  return () => {
    controller?.abort();
    controller = new AbortController();
    return controller.signal;
  };
}

export const materialPath = (name) => `/materials/${encodeURIComponent(name)}`;

// Pictures are cached by address, so the address changes whenever they may have.
let version = Date.now();
export const forgetPictures = () => (version = Date.now());
export const pictureOf = (name, which) => address(`${materialPath(name)}/${which}`, { v: version });
