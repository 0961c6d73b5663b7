// Takes a file, sends it so that it is stored at most once, and lists what was sent before.
import {
  Refusal, call, followReader, get, newKey, reader, refreshReader, whyEnded,
} from "./api.js";
import { el, fill, part, update } from "./dom.js";
import { brief, exact, fullTime, orDash, score, time } from "./format.js";
import { poll } from "./poll.js";
import { hasPassed, isClosed, nicknameForm, standingCard, standingIn } from "./standing.js";
import { UNSENT, forgetTyped, typedText } from "./typed.js";
import {
  address, badge, button, card, note, notice, problem, reportLink, table, verdictBadge,
} from "./widgets.js";

const MOST_BYTES = 2 ** 24;
const OUTCOME_KEY = `attnjudge upload ${location.pathname}`;

/** @typedef {{user: string, assignment: string, practice: boolean, file: File}} Upload */

/** @type {Upload | null} */
let underWay = null;

/** Whose upload the banner is about, and whether it says that their sign-in has ended. */
let [owner, isOfEnding] = ["", false];

function dismiss() {
  isOfEnding = false;
  sessionStorage.removeItem(OUTCOME_KEY);
  fill(part("#upload"));
}

/**
 * @param {string} user
 * @param {HTMLElement} message
 * @param {Child} action
 */
function announce(user, message, action = null) {
  dismiss();
  owner = user;
  fill(part("#upload"), message, action, !underWay && button("Dismiss", dismiss));
}

/**
 * It stays until it is dismissed, even through a reload.
 * @param {string} user
 * @param {string} text
 * @param {Child} action
 */
function announceFailure(user, text, action = null) {
  announce(user, problem(text), action);
  sessionStorage.setItem(OUTCOME_KEY, JSON.stringify({ user, text }));
}

/**
 * Keeps the banner for its owner only. When their token ends, so does the banner, unless it tells
 * of that; then it stays until someone signs in.
 */
export function reviewUpload() {
  const kept = JSON.parse(sessionStorage.getItem(OUTCOME_KEY) || "null");
  if (kept && !owner) announceFailure(kept.user, kept.text);
  if (!underWay && (isOfEnding ? reader() : reader()?.user !== owner)) dismiss();
}

/**
 * @param {Upload} upload
 * @param {Refusal} refusal
 */
async function announceRefusal({ user, file: { name } }, { status, message }) {
  if (status === 401) await refreshReader().catch(() => null);
  if (reader() || !whyEnded())
    return announceFailure(user, `${name} was not submitted: ${message}`);
  announce(user, problem(`${name} was not submitted, since your sign-in has ended.`));
  isOfEnding = true;
}

/**
 * FNV-1a, since a page without TLS has no crypto.subtle. The server compares the files themselves.
 * @param {Upload} upload
 * @param {ArrayBuffer} bytes
 */
function fingerprint({ user, assignment, practice, file }, bytes) {
  const terms = new TextEncoder().encode(JSON.stringify([user, assignment, practice, file.name]));
  /** @type {(hash: number, byte: number) => number} */
  const mix = (hash, byte) => Math.imul(hash ^ byte, 0x01000193);
  return new Uint8Array(bytes).reduce(mix, terms.reduce(mix, 0x811c9dc5));
}

/**
 * Until the server has answered, the same file gets the same key, after a reload or in another tab.
 * @param {Upload} upload
 * @param {ArrayBuffer} bytes
 * @returns {Promise<SubmissionRow>}
 */
async function post(upload, bytes) {
  const place = `${OUTCOME_KEY} ${fingerprint(upload, bytes)}`;
  const unanswered = localStorage.getItem(place);
  const key = unanswered || newKey();
  localStorage.setItem(place, key);
  const body = new FormData();
  body.append("source", new Blob([bytes]), upload.file.name);
  const query = { assignment: upload.assignment, practice: `${upload.practice}` };
  try {
    const options = { method: "POST", query, body, headers: { "Idempotency-Key": key } };
    const submission = await (await call("submissions", options)).json();
    localStorage.removeItem(place);
    return submission;
  } catch (error) {
    if (error instanceof Refusal && !unanswered) localStorage.removeItem(place);
    throw error;
  }
}

/** @param {Upload} upload */
async function deliver(upload) {
  if (upload.file.size > MOST_BYTES) throw new Refusal("it is far larger than a source may be");
  const bytes = await upload.file.arrayBuffer().catch(() => {
    throw new Refusal("it cannot be read; choose the file again, and not a folder");
  });
  if (reader()?.user !== upload.user) throw new Refusal("you are no longer signed in");
  return post(upload, bytes);
}

/**
 * @param {Upload} upload
 * @param {AbortSignal} signal of the view, which gives way to the report if it is still open
 */
async function attempt(upload, signal) {
  const { user, assignment, file: { name } } = upload;
  underWay = upload;
  announce(user, notice(`Sending ${name} to ${assignment}…`));
  try {
    const { id } = await deliver(upload).finally(() => (underWay = null));
    if (typedText(UNSENT + assignment) === await upload.file.text())
      forgetTyped(UNSENT + assignment);
    const link = reportLink(id, assignment, `submission ${id}`);
    if (signal.aborted) return announce(user, notice(`${name} is `, link, "."));
    dismiss();
    location.assign(address(`submissions/${id}`, { assignment }));
  } catch (error) {
    if (error instanceof Refusal) return announceRefusal(upload, error);
    announceFailure(user, `${name} may not have arrived, since the server did not confirm it. ` +
      "Send it again: it will count only once.",
      button("Send again", () => attempt(upload, signal).then(reviewUpload), "primary"));
  }
}

/**
 * @param {File[]} files
 * @param {Pick<Upload, "assignment" | "practice">} terms
 * @param {AbortSignal} signal
 */
export function upload(files, terms, signal) {
  const me = reader();
  if (!me || files.length === 0) return;
  if (underWay)
    announce(me.user, notice(`Still sending ${underWay.file.name}, so nothing more was sent.`));
  else if (files.length > 1)
    announceFailure(me.user, "Nothing was submitted: a solution is one file, so drop only that.");
  else attempt({ ...terms, user: me.user, file: files[0] }, signal).then(reviewUpload);
}

window.addEventListener("beforeunload", (event) => underWay && event.preventDefault());

/**
 * The whole window takes a drop: on a near miss the browser would open the file instead.
 * @param {HTMLElement} zone
 * @param {AbortSignal} signal
 * @param {(files: FileList | null) => void} take
 */
function acceptDrops(zone, signal, take) {
  /** @param {DragEvent} event */
  const handle = (event) => {
    if (!event.dataTransfer || !event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.toggle("over", event.type === "dragover");
    if (event.type === "drop") take(event.dataTransfer.files);
  };
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"]))
    window.addEventListener(type, handle, { signal });
}

/**
 * The tab remembers it for each assignment.
 * @param {string} assignment
 * @param {boolean} isAfterPractice whether it stands on a practice run's report
 */
function practiceTick(assignment, isAfterPractice) {
  const key = `attnjudge practice ${location.pathname} ${assignment}`;
  const tick = el("input", { type: "checkbox", id: "practice", autocomplete: "off" });
  tick.checked = isAfterPractice || !!sessionStorage.getItem(key);
  tick.addEventListener("change", () =>
    tick.checked ? sessionStorage.setItem(key, "1") : sessionStorage.removeItem(key));
  return tick;
}

/**
 * On what terms a ranked submission would be taken, or why not. The server is asked even if it
 * seems sure to refuse, since this clock may be wrong.
 * @param {Assignment} assignment
 */
export function rankedTerms(assignment) {
  const { due, closes, quota } = standingIn(assignment) || {};
  if (reader()?.ta) return { isOpen: true, words: "and staff are not ranked" };
  if (closes && isClosed(assignment))
    return { isOpen: false, words: `Closed on ${fullTime(closes)}` };
  if (quota?.left === 0) return { isOpen: false, words: "No ranked tries are left for now" };
  const kind = hasPassed(due) ? "late submission" : "ranked try";
  return { isOpen: true, words: `as a ${kind}${quota ? `, one of the ${quota.left} left` : ""}` };
}

/**
 * @param {Assignment} assignment
 * @param {boolean} practice
 */
function invitation(assignment, practice) {
  const { isOpen, words } =
    practice ? { isOpen: true, words: "as a practice run" } : rankedTerms(assignment);
  return isOpen ? [
    el("strong", {}, `Drop your solution to ${assignment.name} here, or choose a file`),
    el("span", { class: "soft" }, `It is submitted at once, ${words}.`),
  ] : [
    el("strong", { class: "closed" }, `${assignment.name} takes only practice runs`),
    el("span", { class: "soft" }, `${words}. Tick “Practice run” to send one.`),
  ];
}

/** @param {Visit} visit */
export function dropZone({ assignment, signal }, isAfterPractice = false) {
  const input = el("input", { type: "file", id: "file", class: "unseen" });
  const tick = practiceTick(assignment.name, isAfterPractice);
  const words = el("span", { class: "invitation" });
  const zone = el("label", { class: "drop" }, input, words);
  /** @param {FileList | null} files */
  const take = (files) => {
    const terms = { assignment: assignment.name, practice: tick.checked };
    upload(Array.from(files || []), terms, signal);
    input.value = ""; // or the same file could not be chosen again
  };
  input.addEventListener("change", () => take(input.files));
  acceptDrops(zone, signal, take);
  tick.addEventListener("change",
    followReader(signal, () => update(words, invitation(assignment, tick.checked))));
  return el("section", { class: "card stack" },
    el("label", {}, tick, "Practice run: sample data, shows printed values, never ranked"), zone);
}

const PAGE_SIZE = 50;
const PAUSE_MILLISECONDS = 5000;

/** @type {Column<SubmissionRow>[]} */
const HISTORY = [
  ["#", "number soft", ({ id }) => `${id}`],
  ["File", "name", (each) => [reportLink(each.id, each.assignment, each.file_name || "source"),
    each.user !== reader()?.user && el("small", { class: "sender" }, `from ${each.user}`)]],
  ["Status", "", (each) => [verdictBadge(each), " ", each.practice && badge("practice"),
    each.disqualified && badge("disqualified")]],
  ["Score", "number strong", (each) => orDash(each.score, score)],
  ["Cycles", "number wide", (each) => orDash(each.cycles, brief)],
  ["SRAM", "number wide", (each) => orDash(each.max_sram, exact)],
  ["Sent", "number wide soft", (each) => time(each.submitted_at)],
];

/** @param {Visit} visit its id is the page of the history */
export async function showSubmit(visit) {
  const { root, signal, assignment: { name, title } } = visit;
  const [trouble, list] = [el("div"), el("div")];
  fill(root, el("h1", {}, "Submit"),
    note(`${title}. Send a file here, or write it in `,
      el("a", { href: address("assignment", { assignment: name }) }, "the editor"), "."), trouble,
    el("div", { class: "pair" },
      el("div", {}, dropZone(visit), !reader()?.ta && nicknameForm(signal)), standingCard(visit)),
    card("Your submissions", list));
  const page = Number(visit.id) || 1;
  const query = { assignment: name, limit: `${PAGE_SIZE}`, offset: `${(page - 1) * PAGE_SIZE}` };
  /** @type {(to: number, label: string) => Child} */
  const pageLink = (to, label) =>
    el("a", { class: "button", href: address(`submit/${to}`, { assignment: name }) }, label);
  await poll(signal, trouble, async (limit) => {
    await refreshReader(limit);
    /** @type {Replies["submissions"]} */
    const { submissions, total } = await get("submissions", query, limit);
    update(list,
      table(submissions, HISTORY,
        { empty: "None yet.", attributesOf: ({ id }) => ({ "data-key": id }) }),
      total > PAGE_SIZE && el("p", { class: "row" }, page > 1 && pageLink(page - 1, "Newer"),
        page * PAGE_SIZE < total && pageLink(page + 1, "Older")));
    return true;
  }, PAUSE_MILLISECONDS);
}
