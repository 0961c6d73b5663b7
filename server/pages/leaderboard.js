// The ranking and its plot, kept current.
import { call, get, reader } from "./api.js";
import { namesOf, paretoFront, scatter } from "./charts.js";
import { el, fill, part, update } from "./dom.js";
import { brief, counted, exact, fullTime, percent, score, time } from "./format.js";
import { poll } from "./poll.js";
import { address, button, card, note, notice, reportLink, table } from "./widgets.js";

const [MOST_SHOWN, MOST_LISTED] = [2000, 10000];

/**
 * For staff each is a login, and leads to the student's page.
 * @param {Entry} entry
 * @param {string} assignment
 */
function linkedNames(entry, assignment) {
  if (!reader()?.ta) return namesOf(entry);
  const logins = entry.team.length > 0 ? entry.team : [entry.user];
  return logins.map((login, index) => [index > 0 && ", ",
    el("a", { href: address(`staff/student/${encodeURIComponent(login)}`, { assignment }) },
      login)]);
}

/**
 * @param {Entry[]} entries
 * @param {string} assignment
 * @param {Entry} [own]
 */
function ranking(entries, assignment, own) {
  const front = new Set(paretoFront(entries));
  return table(entries, [
    ["#", "number", ({ rank }) => `${rank}`],
    ["Student", "name", (entry) => [
      entry === own ? reportLink(own.submission, assignment, namesOf(own))
        : linkedNames(entry, assignment),
      front.has(entry) &&
        el("span", { class: "key front", role: "img", title: "On the Pareto front" }),
      entry.too_wrong && el("small", { class: "too-wrong" }, "Too many errors")]],
    ["Score", "number strong", (entry) => score(entry.score)],
    ["Errors", "number wide", (entry) => percent(entry.error_rate)],
    ["Cycles", "number", ({ cycles }) => el("span", { title: exact(cycles) }, brief(cycles))],
    ["SRAM", "number", (entry) => exact(entry.max_sram)],
    ["Sent", "number wide soft", (entry) => time(entry.submitted_at)],
  ], { attributesOf: (entry) =>
    ({ class: entry === own && "mine", "data-key": entry !== own && entry.user }) });
}

function goToOwnRow() {
  part("tr.mine a").focus({ preventScroll: true });
  part("tr.mine").scrollIntoView({ block: "center" });
}

/** @type {(own: Entry, total: number) => HTMLElement} */
const ownRank = (own, total) => el("p", { class: "card own-rank" },
  el("span", {}, own.team.length ? "Your team is " : "You are ",
    el("strong", {}, `#${exact(own.rank)}`), ` of ${exact(total)}, with ${score(own.score)}.`),
  button("Show the row", goToOwnRow, "link"));

/**
 * @param {Replies["leaderboard"]} board
 * @param {Assignment} assignment
 * @param {Entry} [own]
 */
function draw({ entries, total }, assignment, own) {
  if (!total) return card("Nobody is ranked yet", note("The first graded submission will lead."));
  const shown = entries.filter((entry, index) => index < MOST_SHOWN || entry === own);
  const hasTeams = entries.some(({ team }) => team.length > 0);
  const most = assignment.grading.max_error_rate;
  const fault = most ? `an error rate above ${exact(100 * most)}%` : "any wrong element";
  return [own && ownRank(own, total), el("div", { class: "board" },
    card("Cycles against SRAM",
      note(assignment.score.sram_cap > 0 ? "Left of the cap, only less SRAM raises the score."
        : "Only cycles count for the score."),
      scatter(shown, assignment, own)),
    card(hasTeams ? `${exact(total)} ranked` : counted(total, "student"),
      ranking(shown, assignment.name, own),
      shown.some((entry) => entry.too_wrong) &&
        note(`A submission with ${fault} earns no points, and ranks below all the others.`),
      total > shown.length && note(`The first ${exact(MOST_SHOWN)} are shown.`)))];
}

/**
 * The entry whose submission is the reader's or a teammate's. A nickname can change hands.
 * @param {Replies["leaderboard"]} board
 * @param {AbortSignal} signal
 */
async function findOwn({ assignment, entries }, signal) {
  const me = reader();
  if (!me || me.ta || entries.length === 0) return undefined;
  /** @type {Replies["submissions"]} */
  const { submissions } =
    await get("submissions", { assignment, status: "graded", limit: `${MOST_LISTED}` }, signal);
  const ids = new Set(submissions.map(({ id }) => id));
  return entries.find(({ submission }) => ids.has(submission));
}

/** @type {(board: Replies["leaderboard"]) => Child} */
const notices = ({ frozen_at: since, warning }) => [
  since &&
    notice(`Frozen since ${fullTime(since)}. Later submissions count, but are not shown yet.`),
  !!warning && notice(warning),
];

/** @param {Visit} visit */
export async function showLeaderboard({ root, signal, assignment }) {
  const [trouble, board] = [el("div"), el("div")];
  const freeze = assignment.schedule.freeze;
  fill(root, el("h1", {}, "Leaderboard"),
    note(`${assignment.title}. Each student’s best submission`,
      el("span", { class: "live" }, ", updated live",
        Date.parse(`${freeze}`) > Date.now() && ` until the freeze on ${time(`${freeze}`)}`), "."),
    trouble, board);
  const query = { assignment: assignment.name, limit: `${MOST_LISTED}` };
  /** @type {string | null} */
  let shown = null;
  await poll(signal, trouble, async (limit) => {
    // The browser sends the ETag back by itself, and turns a 304 into the reply that it kept.
    const response = await call("leaderboard", { query, signal: limit, cache: "no-cache" });
    const [etag, body] = [response.headers.get("ETag"), await response.json()];
    if (!etag || etag !== shown)
      update(board, notices(body), draw(body, assignment, await findOwn(body, limit)));
    shown = etag;
    return true;
  });
}
