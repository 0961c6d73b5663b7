// Calls to the server, and who makes them: whoever is signed in, by a token or by the proxy.

/** A refusal that asking again will not change. */
export class Refusal extends Error {
  /**
   * @param {string} message
   * @param {string} code
   * @param {number} status
   */
  constructor(message, code = "", status = 0) {
    super(message);
    this.code = code;
    this.status = status;
  }
}

/** The codes of a server that is only busy. */
const PASSING = ["too_many_requests", "too_much_unread"];

/** @param {Response} response */
async function errorOf(response) {
  const { error } = await response.json().catch(() => ({}));
  // Once the school's sign-in has run out, a proxy redirects, or sends a 401 that is not ours.
  if (response.type === "opaqueredirect" || (response.status === 401 && !error))
    return new Refusal("Your sign-in has ended. Reload the page to renew it.", "redirected", 401);
  const { message = `The server answered ${response.status}.`, code = "" } = error || {};
  return response.status >= 500 || PASSING.includes(code) ? new Error(message)
    : new Refusal(message, code, response.status);
}

/**
 * Another site cannot add X-Attnjudge-Page, so it tells the server that these pages are asking.
 * @param {string} path
 * @param {RequestInit & {query?: Record<string, string>}} options
 * @param {string | null} token
 */
async function send(path, { query, ...options }, token) {
  const headers = new Headers(options.headers);
  headers.set("X-Attnjudge-Page", "1");
  if (token) headers.set("Authorization", `Bearer ${token}`);
  const url = `api/v1/${path}?${new URLSearchParams(query)}`;
  const response = await fetch(url, { ...options, headers, redirect: "manual" }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (!response.ok) throw await errorOf(response);
  return response;
}

// The path is in the key because two servers may stand behind one proxy.
const KEY = `attnjudge token ${new URL(".", location.href).pathname}`;
const otherTabs = new BroadcastChannel(KEY);

const storedToken = () => sessionStorage.getItem(KEY) || localStorage.getItem(KEY);

/**
 * A request carries the token of the reader on the screen, whatever another tab has stored since.
 * @type {{me: Me | null, token: string | null, ending: string}}
 */
let session = { me: null, token: null, ending: "" };
let isKnown = false;
let [asked, answered] = [0, 0];

/**
 * Fires "change" when the reader becomes someone else, or nobody, and otherwise "refresh". Before
 * that, "leave" if they sign out.
 */
export const readerEvents = new EventTarget();

/** The reader as the server last described them, or null for nobody. */
export const reader = () => session.me;
export const isByProxy = () => !!session.me && session.me.signed_in_by === "proxy";

export const isRemembered = () => !!session.token && localStorage.getItem(KEY) === session.token;

/** Why nobody is signed in, if that was not the reader's wish. */
export const whyEnded = () => session.ending;

/** @type {(me: Me | null) => string} */
const identity = (me) => JSON.stringify(me && [me.user, me.role, me.signed_in_by]);

/** @param {typeof session} next */
function become(next) {
  const changes = isKnown && identity(next.me) !== identity(session.me);
  [session, isKnown] = [next, true];
  readerEvents.dispatchEvent(new Event(changes ? "change" : "refresh"));
}

/**
 * Draws now, and whenever the server describes the same reader again. Gives a way to draw at will.
 * @param {AbortSignal} signal
 * @param {(me: Me) => unknown} draw
 */
export function followReader(signal, draw) {
  const follower = () => session.me && draw(session.me);
  readerEvents.addEventListener("refresh", follower, { signal });
  follower();
  return follower;
}

/** @type {(value: string | null, signal?: AbortSignal) => Promise<Me>} */
const describe = async (value, signal) => (await send("me", { signal }, value)).json();

/**
 * A token that the server refuses is forgotten, which may leave another, or the proxy's word.
 * @param {AbortSignal} [signal]
 * @returns {Promise<typeof session>}
 */
async function ask(signal, ending = session.ending) {
  const value = storedToken();
  try {
    return { me: await describe(value, signal), token: value, ending: "" };
  } catch (error) {
    if (!(error instanceof Refusal && [401, 403].includes(error.status))) throw error;
    if (error.code !== "no_token") ending = error.message;
    if (!value || error.code === "redirected") return { me: null, token: null, ending };
    for (const storage of [sessionStorage, localStorage])
      if (storage.getItem(KEY) === value) storage.removeItem(KEY);
    return ask(signal, ending);
  }
}

/**
 * Asks the server who the reader is now, and where they stand.
 * @param {AbortSignal} [signal]
 */
export async function refreshReader(signal) {
  const turn = ++asked;
  const next = await ask(signal);
  if (turn > answered) {
    answered = turn;
    become(next);
  }
  return session.me;
}

/**
 * Takes effect at once, and outdates every answer that is still on its way.
 * @param {typeof session} next
 */
function settle(next) {
  answered = ++asked;
  become(next);
}

/**
 * @param {string} value
 * @param {boolean} lasting whether it outlives the tab
 */
export async function signIn(value, lasting) {
  const me = await describe(value);
  sessionStorage.removeItem(KEY);
  (lasting ? localStorage : sessionStorage).setItem(KEY, value);
  settle({ me, token: value, ending: "" });
}

function leave() {
  readerEvents.dispatchEvent(new Event("leave"));
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(KEY);
  if (!isByProxy()) settle({ me: null, token: null, ending: "" });
}

/** In every tab, since whoever signs out may be leaving a shared computer. */
export function signOut() {
  otherTabs.postMessage("sign out");
  leave();
}

/** A failure changes nothing: the views report an outage. */
export function recheckReader() {
  if (isKnown) refreshReader().catch(() => null);
}

otherTabs.addEventListener("message", leave);
window.addEventListener("storage", ({ key }) => (key === KEY || !key) && recheckReader());
window.addEventListener("focus", recheckReader);
window.addEventListener("pageshow", recheckReader);

/**
 * @param {string} path
 * @param {Parameters<typeof send>[1]} options
 */
export async function call(path, options = {}) {
  // The proxy's cookie is shared by all tabs, so it may be someone else's by now.
  if (isByProxy() && options.method && reader()?.user !== (await refreshReader())?.user)
    throw new Refusal("you are no longer signed in");
  return send(path, options, session.token).catch((error) => {
    if (error instanceof Refusal && [401, 403].includes(error.status)) recheckReader();
    throw error;
  });
}

/** @type {(path: string, query: Record<string, string>, signal: AbortSignal) => Promise<any>} */
export const get = async (path, query, signal) => (await call(path, { query, signal })).json();

/** @type {(submission: number, signal: AbortSignal) => Promise<string>} */
export const getSource = async (submission, signal) =>
  (await call(`submissions/${submission}/source`, { query: { format: "text" }, signal })).text();

export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** @type {{act: unknown, key: string} | null} the last write, unless it is known to be stored */
let unconfirmed = null;

/**
 * A write that acts once: trying the same act again gives the reply that was lost.
 * @param {string} path
 * @param {RequestInit} options
 * @param {unknown} act equal for a retry, and for nothing else
 */
export async function write(path, options, act = `${path} ${options.body}`) {
  if (!unconfirmed || unconfirmed.act !== act) unconfirmed = { act, key: newKey() };
  const sent = unconfirmed, headers = { "Idempotency-Key": sent.key };
  const reply = await (await call(path, { ...options, headers })).json();
  if (unconfirmed === sent) unconfirmed = null;
  return reply;
}

/** @type {(operation: string) => string} */
const pathOf = (operation) => `staff/${operation.replace(" ", "/")}`;

/**
 * As JSON unless there is a file, since a multipart form changes a text's line ends.
 * @param {Arguments} values those that are empty or false are left out
 */
function bodyOf(values) {
  const data = new FormData();
  for (const [name, given] of Object.entries(values))
    for (const value of [given].flat())
      if (value || value === 0) data.append(name, value instanceof File ? value : `${value}`);
  if ([...data.values()].some((value) => value instanceof File)) return data;
  return JSON.stringify(Object.fromEntries([...data].map(([name]) => [name, data.getAll(name)])));
}

/**
 * A staff operation such as "user show" that only reads, or a dry run.
 * @type {(operation: string, values: Arguments, signal?: AbortSignal) => Promise<Answer>}
 */
export const run = async (operation, values, signal) =>
  (await call(pathOf(operation), { method: "POST", body: bodyOf(values), signal })).json();

/** @type {<N extends keyof Replies>(name: N, values: Arguments, signal: AbortSignal) =>
 *   Promise<Replies[N]>} */
export const read = async (name, values, signal) => (await run(name, values, signal)).result;

/** @type {(operation: string, values: Arguments) => Promise<Answer>} the same object is a retry */
export const store = (operation, values) =>
  write(pathOf(operation), { method: "POST", body: bodyOf(values) }, values);
