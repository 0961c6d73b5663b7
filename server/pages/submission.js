// One submission, from queued to its full report.
import { get, getSource, reader, refreshReader } from "./api.js";
import {
  byCase, kernelsOfCase, outputMaps, tilePictures, waitsForLoads, whatToTry,
} from "./cases.js";
import { linesOf } from "./code.js";
import { el, fill, update } from "./dom.js";
import { counted, exact, fullTime, localTimes, orDash, score, time, words } from "./format.js";
import { explain, lineLink, listing, otherComments, remark } from "./listing.js";
import { poll } from "./poll.js";
import {
  atPeak, byRound, callTree, costliestLines, queues, sincePrevious, whatIf, whatToAimFor,
} from "./profile.js";
import { gradeReasons, hasMarks, marks, quotaLeft, standingIn } from "./standing.js";
import { dropZone } from "./submit.js";
import {
  address, badge, card, facts, isRight, note, notice, reasons, reportLink, table, verdictBadge,
} from "./widgets.js";

// Short, because the server holds its reply until the end, and the place in the queue moves on.
const WAIT_SECONDS = "2";

// A finished report still changes, with a rejudge, an extension or released comments.
const FINISHED_PAUSE_MILLISECONDS = 60000;

/** @param {Submission} submission */
function heading(submission) {
  const { id, practice, file_name: file, user, assignment, compiler } = submission;
  return [
    el("h1", {}, `Submission ${id}`, verdictBadge(submission), !!practice && badge("practice"),
      submission.superseded && badge("superseded")),
    note(file && [el("code", {}, file), ", "],
      `from ${user} to ${assignment}, ${fullTime(submission.submitted_at)}`,
      compiler && `, compiled by ${compiler}`),
  ];
}

/** @param {Submission} submission */
function terms(submission) {
  const { id, assignment, superseded, disqualified, days_late: days, quota } = submission;
  return [
    superseded && notice("A rejudge has replaced this result, so it no longer counts. ",
      reportLink(id, assignment, "See the current result"), "."),
    disqualified && el("p", { class: "problem" }, `Disqualified: ${disqualified}`),
    days > 0 && notice(`${counted(days, "day")} late, ` +
      (submission.late_for_rank ? "so it is not ranked." : "but in time for the team’s rank.")),
    quota && el("p", { class: "note quota" }, `Quota: ${quotaLeft(quota)}.`),
  ];
}

/**
 * What went wrong comes first, in full.
 * @param {Submission} submission
 */
function verdict(submission) {
  const { message, diagnostics, diagnostics_omitted: omitted } = submission;
  const cause = !isRight(submission) && diagnostics[0];
  const placed = diagnostics.filter((each) => each.line && each !== cause);
  return [
    el("p", { class: "verdict" }, localTimes(message)),
    cause && el("div", { class: "cause" }, explain(cause, true)),
    placed.length > 0 && el("p", { class: "row" }, placed.map(({ severity, code, line }) =>
      el("span", { class: `badge ${severity}` }, `${words(code)} at `, lineLink(line)))),
    omitted ? note(`${counted(omitted, "more diagnostic")} did not fit in the report.`) : null,
  ];
}

/**
 * On the tile machine, a score earns nothing until every case is right.
 * @param {Graded} figures
 */
function tiles(figures) {
  const right = figures.cases?.filter((each) => each.verdict === "right");
  return facts([
    right && !isRight(figures) ? ["Right cases", `${right.length} of ${figures.cases?.length}`]
      : ["Score", score(figures.score)],
    ["Cycles", exact(figures.cycles)],
    ["Peak SRAM, floats", exact(figures.max_sram)],
    ["Peak HBM, floats", exact(figures.max_hbm)],
    ["Error rate", figures.error_rate.toFixed(6)],
  ], "tiles");
}

/**
 * @param {Submission} submission
 * @param {string | null} shown the number of the earlier result on this page
 */
function earlierResults({ id, assignment, earlier_results: results }, shown) {
  return card("Earlier results", table(results, [
    ["Result", "", ({ result }) => `${result}` === shown ? `Result ${result} (shown)`
      : reportLink(id, assignment, `Result ${result}`, result)],
    ["Status", "", (each) => verdictBadge(each)],
    ["Score", "number strong", (each) => orDash(each.score, score)],
    ["Compiler", "wide soft", ({ compiler }) => compiler || "–"],
    ["Graded", "number wide soft", (each) => time(each.graded_at)],
  ], { attributesOf: () => ({ class: "earlier" }) }));
}

/**
 * Marks belong to the assignment, so they stand with the submission that counts.
 * @param {Submission} submission
 * @param {Standing} [standing]
 */
function feedback({ id, comments }, standing) {
  const given = standing?.submission === id && hasMarks(standing) && marks(standing);
  return (given || comments.length > 0) && card("From staff", given,
    comments.map((each) => el("div", { class: "comment" }, lineLink(each.line), remark(each))));
}

/**
 * @param {Submission} submission
 * @param {string} source
 * @param {Visit} visit
 */
function report(submission, source, { query, assignment }) {
  const standing = standingIn(assignment);
  const { log, why, superseded, previous, cases } = submission;
  const graded = submission.status === "graded" && /** @type {Graded} */ (submission);
  const timed = graded && graded.profile && graded.cycles > 0 && graded;
  const aims = graded && graded.profile && whatToAimFor(graded);
  const counts = !superseded && standing?.submission === submission.id, me = reader();
  return [
    feedback(submission, standing), otherComments(submission),
    graded && tiles(graded), outputMaps(submission),
    timed && whatToTry(timed.profile),
    byCase(submission, query), timed && cases && tilePictures(timed, assignment),
    kernelsOfCase(submission, query),
    why.length > 0 && card(superseded ? "If it still counted" : "Why this grade?",
      counts && me ? gradeReasons(why, me.late_days) : reasons(why)),
    submission.earlier_results.length > 0 && earlierResults(submission, query.get("result")),
    timed && el("div", { class: "pair" }, cases ? waitsForLoads(timed.profile) : whatIf(timed),
      costliestLines(timed.profile)),
    el("div", { class: aims && previous ? "pair" : false }, aims, sincePrevious(submission)),
    timed && callTree(timed.profile, linesOf(source)),
    card("Source", listing(source, submission)),
    timed && !cases && [queues(timed), timed.profile.peak.floats > 0 && atPeak(timed.profile),
      byRound(timed.profile)],
    log && card("Log", el("pre", { class: "log", tabindex: 0 }, log)),
  ];
}

/** @param {Visit} visit */
export async function showSubmission(visit) {
  const { root, signal, id, query, assignment } = visit;
  const [head, trouble, body] = [el("div", { "aria-live": "polite" }), el("div"), el("div")];
  const next = el("div", { class: "next" });
  fill(root, head, trouble, next, body);
  const path = `submissions/${Number(id) || 0}`;
  const result = query.get("result");
  let source = "";
  await poll(signal, trouble, async (limit) => {
    const wait = head.firstChild ? WAIT_SECONDS : "0";
    /** @type {Submission} */
    const submission = await get(path, result ? { result } : { wait }, limit);
    // The address must name its assignment, or the tabs and a dropped file would go to another.
    const isPlaced = submission.assignment === assignment.name;
    if (!isPlaced && query.get("assignment") !== submission.assignment) {
      location.replace(address(path, { assignment: submission.assignment, result }));
      return false;
    }
    update(head, heading(submission), terms(submission), verdict(submission));
    const isOwn = !reader()?.ta || reader()?.user === submission.user;
    if (isPlaced && isOwn && !next.firstChild)
      fill(next, dropZone(visit, submission.practice), el("p", {}, el("a",
        { href: address("assignment", { assignment: assignment.name }) }, "Go on in the editor")));
    if (["queued", "running"].includes(submission.status)) return true;
    source = source || await getSource(submission.id, limit);
    await refreshReader(limit);
    update(body, report(submission, source, visit));
    return true;
  }, () => source ? FINISHED_PAUSE_MILLISECONDS : 100);
}
