// The page that the school's platform sends browsers to. It uses no cookie, and signs nobody in
// inside a frame, where storage may be blocked and any site could be the parent.
import { el, fill, part } from "./dom.js";
import { badge, card, form, note, problem } from "./widgets.js";

const VERIFIER_KEY = `attnjudge verifier ${location.pathname}`;

const root = part("main");
const isFramed = window.top !== window;
const given = new URLSearchParams(location.search);
new URLSearchParams(atob(root.dataset.form || "")).forEach((value, name) => given.set(name, value));

/**
 * @template {keyof Replies} N
 * @param {N} name
 * @param {Record<string, string>} fields
 * @param {string} token
 * @returns {Promise<Replies[N]>}
 */
async function post(name, fields, token = "") {
  const response = await fetch(`api/v1/${name.replace(" ", "/")}`, {
    method: "POST", body: new URLSearchParams(fields),
    headers: { "X-Attnjudge-Page": "1", ...token && { Authorization: `Bearer ${token}` } },
  });
  const reply = await response.json().catch(() => ({}));
  if (!response.ok)
    throw new Error(reply.error?.message || `The server answered ${response.status}.`);
  return reply;
}

/**
 * @type {(action: string, fields: Record<string, string>, label: Child, target?: string) => Child}
 */
const posting = (action, fields, label, target = "_self") =>
  el("form", { method: "post", action, target, class: "stack" },
    Object.entries(fields).map(([name, value]) => el("input", { type: "hidden", name, value })),
    el("button", { class: target === "_self" ? "wrap" : "primary" }, label));

async function begin() {
  const fields = Object.fromEntries(given);
  if (isFramed && !fields.target_link_uri?.endsWith("?pick"))
    return fill(root, card("attnjudge", note("It opens in a tab of its own."),
      posting("lti", fields, "Open attnjudge", "_blank")));
  const verifier = crypto.getRandomValues(new Uint32Array(12)).join("-");
  if (!isFramed) sessionStorage.setItem(VERIFIER_KEY, verifier);
  location.replace((await post("lti login", { ...fields, verifier })).url);
}

/**
 * @param {string} token
 * @param {string | null} [assignment]
 */
async function enter(token, assignment) {
  await (await import("./api.js")).signIn(token, false);
  location.replace(`./#/assignment?${new URLSearchParams(assignment ? { assignment } : {})}`);
}

/** @param {Replies["lti launch"]} launch */
function askForToken({ id = "", ticket = "", assignment }) {
  const field = el("input", { id: "token", type: "password", required: true, autocomplete: "off" });
  const trouble = el("div");
  const claim = () => post("lti claim", { id, ticket }, field.value.trim())
    .then(() => enter(field.value.trim(), assignment)).catch((error) =>
      fill(trouble, problem(error)));
  return card("Is this account yours?",
    note("An account here has your login or email. Paste its token, this once, to link the two."),
    form({ class: "stack" }, claim, el("label", { for: "token" }, "Token"), field,
      el("button", { class: "primary" }, "Link"), trouble),
    note("If you have no token, or it is someone else’s, give an instructor your id: ",
      el("code", {}, id)));
}

/** @param {Replies["lti launch"]} launch */
const picker = ({ choices = [], return_url: url = "" }) => card("Which assignment?",
  choices.length === 0 && note("There is none yet. Add one on attnjudge’s staff pages."),
  el("div", { class: "stack" }, choices.map(({ name, title, draft, response }) =>
    posting(url, { JWT: response }, [`${name}: ${title} `, draft && badge("draft")]))));

/** @param {Replies["lti launch"]} launch */
const notConnected = ({ number }) => card("This course is not connected yet",
  el("p", {}, "Its number is ", el("strong", {}, `${number}`), ". An instructor of attnjudge can ",
    el("a", { href: "./#/staff/platform", target: "_blank" }, "connect it"),
    ". Then open this again."));

async function finish() {
  const verifier = !isFramed && sessionStorage.getItem(VERIFIER_KEY) || "";
  const launch = await post("lti launch", { ...Object.fromEntries(given), verifier });
  if (launch.token) return enter(launch.token, launch.assignment);
  const show = launch.choices ? picker : launch.ticket ? askForToken : notConnected;
  fill(root, show(launch));
}

async function register() {
  const { issuer } = await post("lti registration", Object.fromEntries(given));
  fill(root,
    card("Registered", el("p", {}, `${issuer} can launch attnjudge, once it is active there.`)));
  (window.opener || window.parent).postMessage({ subject: "org.imsglobal.lti.close" }, "*");
}

async function route() {
  if (given.has("id_token")) return finish();
  if (given.has("error"))
    throw new Error(
      `The platform refused: ${given.get("error_description") || given.get("error")}`);
  if (given.has("openid_configuration")) return register();
  if (given.has("login_hint")) return begin();
  throw new Error(given.has("code") ? "Give this link to the platform, as its registration URL."
    : "This address is for launches by LTI 1.3. Open attnjudge from your course.");
}

fill(root, note("One moment…"));
route().catch((error) => fill(root, problem(error)));
