// Asks the JSON API, whose types are in the Go package internal/inspectapi.

const tokenKey = "earshot token " + location.pathname;
const patience = 20_000; // longer than the server waits for a room

let token = "";
try {
  token = sessionStorage.getItem(tokenKey) ?? "";
} catch {
  // Storage is switched off, so a token lasts until the page reloads.
}

export function setToken(value) {
  token = value;
  try {
    sessionStorage.setItem(tokenKey, value);
  } catch {
    // As above.
  }
}

/** @typedef {{status: number, text: string}} Failure its status is 0 if the inspector did not answer */

/**
 * @param {string} kind such as "drops"
 * @param {string} query
 * @param {AbortSignal} [signal]
 * @returns {Promise<{data?: any, failure?: Failure}>}
 */
export async function ask(kind, query, signal) {
  // A header is bytes, and the server compares them with UTF-8.
  const headers = token ? { Authorization: "Bearer " + String.fromCharCode(...new TextEncoder().encode(token)) } : {};
  const timeout = AbortSignal.timeout(patience);
  try {
    const response = await fetch(`api/${kind}?${query}`, { headers, signal: signal ? AbortSignal.any([signal, timeout]) : timeout });
    const data = await response.json();
    return response.ok ? { data } : { failure: { status: response.status, text: data.error ?? response.statusText } };
  } catch {
    return { failure: { status: 0, text: "the server does not answer" } };
  }
}

/** Returns the query that has those parameters which are set. */
export function query(parameters) {
  return String(new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)));
}
