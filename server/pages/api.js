// Calls to the server, and the token that goes with them.

// The path is in the key because two servers may stand behind one proxy.
const TOKEN_KEY = `attnjudge token ${location.pathname}`;

export const token = () => sessionStorage.getItem(TOKEN_KEY) || localStorage.getItem(TOKEN_KEY);

/**
 * @param {string} value
 * @param {boolean} lasting whether it outlives the tab
 */
export function keepToken(value, lasting) {
  (lasting ? localStorage : sessionStorage).setItem(TOKEN_KEY, value);
}

export function forgetToken() {
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(TOKEN_KEY);
}

/** A refusal that asking again will not change. */
export class Refusal extends Error {}

/** @param {Response} response */
async function errorOf(response) {
  const body = await response.json().catch(() => ({}));
  const message = body.error ? body.error.message : `the server answered ${response.status}`;
  return response.status < 500 ? new Refusal(message) : new Error(message);
}

/**
 * @param {string} path
 * @param {Record<string, string>} query
 * @param {RequestInit} options
 */
export async function call(path, query = {}, options = {}, bearer = token()) {
  const response = await fetch(`api/v1/${path}?${new URLSearchParams(query)}`, {
    headers: bearer ? { Authorization: `Bearer ${bearer}` } : {},
    ...options,
  }).catch(() => {
    throw new Error("the server cannot be reached; check your connection");
  });
  if (!response.ok) throw await errorOf(response);
  return response;
}

/**
 * @param {string} path
 * @param {Record<string, string>} query
 * @param {AbortSignal} signal
 */
export async function get(path, query, signal) {
  return (await call(path, query, { signal })).json();
}

/** @type {(submission: Summary) => boolean} */
export const isUnfinished = ({ status }) => status === "queued" || status === "running";
