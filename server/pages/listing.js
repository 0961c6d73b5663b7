// The source, with each line's share of the cycles beside it and its diagnostics under it.
import { coloured } from "./code.js";
import { el } from "./dom.js";
import { capital, counted, exact, percent, time } from "./format.js";
import { bar, button, card, groupBy, note, reportLink } from "./widgets.js";

/**
 * In the page's listing, or else in its editor.
 * @param {Line} line
 */
export function goToLine(line) {
  if (line)
    document.querySelector(".CodeMirror")?.dispatchEvent(new CustomEvent("line", { detail: line }));
  const row = document.getElementById(`line-${line}`);
  if (!row) return;
  row.tabIndex = -1;
  row.focus({ preventScroll: true });
  row.scrollIntoView({ block: "center" });
}

/** @type {(line: Line) => Child} */
export const lineLink = (line) =>
  line ? button(`line ${line}`, () => goToLine(line), "link") : "no line";

/** @param {Caller[]} callers */
function calledFrom(callers = []) {
  return callers.length > 0 && el("p", { class: "callers" }, callers.map((caller, index) =>
    [index ? ", from " : "called from ", lineLink(caller.line), " in ",
      el("code", {}, caller.function)]));
}

/** @type {(diagnostic: Diagnostic, place?: Child) => HTMLElement} */
const headline = ({ severity, count, message }, place = null) =>
  el("p", {}, el("strong", {}, capital(severity), place, ": "), message,
    count > 1 && el("span", { class: "soft" }, ` (${exact(count)} times)`));

/** @type {(diagnostic: Diagnostic) => HTMLElement} brief enough for an editor */
export const lineNote = (diagnostic) =>
  el("div", { class: `diagnostic ${diagnostic.severity}` }, headline(diagnostic));

/**
 * @param {Diagnostic} diagnostic
 * @param {boolean} isApart from the source, so that it must name its line
 */
export function explain(diagnostic, isApart = false) {
  const { severity, code, line, help, callers, related } = diagnostic;
  return el("div", { class: `diagnostic ${severity}`, "data-code": code },
    headline(diagnostic, isApart && !!line && [" at ", lineLink(line)]),
    calledFrom(callers),
    related.map((each) => [el("p", {}, !!each.line && [lineLink(each.line), ": "], each.message),
      calledFrom(each.callers)]),
    help && el("p", { class: "soft" }, help));
}

/**
 * @param {ApiComment} comment
 * @param {Child} control
 */
export function remark({ author, text, written_at: written }, control = null) {
  return el("div", { class: "diagnostic remark" },
    el("p", {}, el("strong", {}, el("bdi", {}, author), ": "), text, " ",
      el("span", { class: "soft" }, `[${time(written)}]`), control && [" ", control]));
}

/** @type {(submission: Submission) => Child} */
export const otherComments = ({ other_comments: comments, assignment }) => comments.length > 0 &&
  card("Comments on other submissions", comments.map((each) =>
    el("div", { class: "other-comment" },
      reportLink(each.submission, assignment, `Submission ${each.submission}, line ${each.line}`),
      remark(each))));

/** @type {<T extends {line: Line}>(items: T[]) => Map<Line, T[]>} */
const byLine = (items) => groupBy(items, ({ line }) => line);

/**
 * What the helpers that a line calls cost. A recursive line counts only where it is outermost.
 * @param {CallCost[]} calls
 * @returns {LineCost[]}
 */
function helperCosts(calls) {
  /** @type {Line[]} */
  const callers = [];
  return calls.flatMap((call, index) => {
    callers.length = call.depth;
    callers.push(call.line);
    const next = calls[index + 1];
    const counts = next && next.depth > call.depth && callers.indexOf(call.line) === call.depth;
    return counts ? [{ ...call, op: `instruction, with ${next.function}` }] : [];
  });
}

/** @typedef {{cycles: number, share: number, title: string, callsHelpers: boolean}} Cost */

/**
 * @param {Profile | null} profile
 * @returns {Map<Line, Cost>}
 */
export function costsByLine(profile) {
  const calling = byLine(helperCosts(profile?.calls || []));
  return new Map([...byLine(profile?.lines || []), ...calling].map(([line, costs]) => [line, {
    cycles: costs.reduce((total, { cycles }) => total + cycles, 0),
    share: costs.reduce((total, { share }) => total + share, 0),
    title: costs.map(({ count, op, cycles }) =>
      `${exact(count)} × ${op}: ${counted(cycles, "cycle")}`).join("\n"),
    callsHelpers: calling.has(line),
  }]));
}

/** @param {Cost} [cost] */
function shareCell(cost) {
  if (!cost) return el("span", { class: "share slight" });
  const slight = cost.share < 0.001;
  const kind = `share${slight ? " slight" : ""}${cost.callsHelpers ? " calling" : ""}`;
  return el("span", { class: kind, title: cost.title },
    !slight && bar(cost.share), percent(cost.share));
}

/**
 * @param {string} source
 * @param {Submission} submission
 * @param {(comment: ApiComment) => Child} controlOf
 */
export function listing(source, { profile, diagnostics, comments }, controlOf = () => null) {
  const show = (/** @type {ApiComment} */ comment) => remark(comment, controlOf(comment));
  const tell = (/** @type {Diagnostic} */ diagnostic) => explain(diagnostic);
  const costs = costsByLine(profile);
  const [faults, remarks] = [byLine(diagnostics), byLine(comments)];
  const lines = coloured(source);
  const rows = lines.map((code, index) => [
    el("div", { class: "line", id: `line-${index + 1}` },
      profile && shareCell(costs.get(index + 1)),
      el("span", { class: "line-number" }, `${index + 1}`), el("code", {}, code)),
    (faults.get(index + 1) || []).map(tell), (remarks.get(index + 1) || []).map(show),
  ]);
  /** @type {(item: {line: Line}) => boolean} */
  const isUnplaced = ({ line }) => !line || line < 1 || line > lines.length;
  return el("div", { class: "listing" },
    [...costs.values()].some(({ callsHelpers }) => callsHelpers) &&
      note("A share in italics includes the helpers that the line calls."),
    diagnostics.filter(isUnplaced).map(tell), comments.filter(isUnplaced).map(show), rows);
}
