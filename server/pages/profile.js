// The cards that say where a graded run's cycles and SRAM went, and what to aim for.
import { timeline } from "./charts.js";
import { el } from "./dom.js";
import { brief, counted, exact, percent, score, signed } from "./format.js";
import { goToLine, lineLink } from "./listing.js";
import { bar, button, card, facts, note, reportLink, table } from "./widgets.js";

const COSTLIEST_LINES = 4;

/** @type {(countTitle: string) => Column<LineCost | CallCost>[]} */
const costColumns = (countTitle) => [
  [countTitle, "number wide", ({ count }) => exact(count)],
  ["Cycles", "number", ({ cycles }) => brief(cycles)],
  ["Share", "number strong", ({ share }) => percent(share)],
];

/** @param {Graded} submission */
export function whatIf({ profile: { what_if: scores }, score: actual }) {
  /** @type {[string, number][]} */
  const rows = [["No errors", scores.no_errors], ["Cycles at the cap", scores.cycles_at_cap],
    ["No SRAM", scores.no_sram]];
  const most = Math.max(...rows.map(([, value]) => value - actual));
  return card("What to work on", table(rows, [
    ["With", "", ([name]) => name],
    ["Score", "number", ([, value]) => score(value)],
    ["Gain", "number strong", ([, value]) => value > actual ? `+${score(value - actual)}` : "–"],
    ["", "wide", ([, value]) => bar(most > 0 ? (value - actual) / most : 0)],
  ]));
}

/** @param {Profile} profile */
export function costliestLines({ lines }) {
  return card("Where the cycles go", table(lines.slice(0, COSTLIEST_LINES), [
    ["At", "", ({ line }) => lineLink(line)],
    ["Instruction", "", ({ op }) => el("code", {}, op)],
    ...costColumns("Count"),
  ]));
}

/** @param {Graded} submission */
export function queues(submission) {
  const { profile, cycles } = submission;
  /** @type {(some: number) => string} */
  const portion = (some) => `${brief(some)} (${percent(some / cycles)})`;
  return card("Timeline", timeline(submission),
    profile.grain > 0 && note(`Instructions within ${brief(profile.grain)} cycles are drawn ` +
      "together: darker is busier, and the curve is their highest SRAM."),
    el("div", { class: "pair" },
      facts([["Only compute ran", portion(profile.compute_only)],
        ["Only transfers ran", portion(profile.transfer_only)],
        ["Both ran", portion(profile.both)]]),
      profile.waits.length > 0 && table(profile.waits, [
        ["Longest waits", "", ({ line }) => lineLink(line)],
        ["Instruction", "", ({ op }) => el("code", {}, op)],
        ["Cycles", "number", (wait) => brief(wait.cycles)],
      ])),
    coresAndBarriers(submission));
}

/**
 * @param {Line} line
 * @param {Caller[]} callers
 */
function site(line, callers = []) {
  return [lineLink(line),
    callers.map((caller) => el("div", { class: "via" }, "via ", lineLink(caller.line)))];
}

/** @param {Graded} submission */
function coresAndBarriers({ profile: { cores = [], barriers = [] }, cycles }) {
  return cores.length > 0 && el("div", { class: "pair" },
    table(cores, [
      ["Core", "", ({ core }) => `${core}`],
      ["Busy", "number strong", ({ busy }) => percent(busy / cycles)],
      ["", "wide", ({ busy }) => bar(busy / cycles)],
    ]),
    barriers.length > 0 && table(barriers, [
      ["Barrier at", "", ({ line, callers }) => site(line, callers)],
      ["Cores waited", "number strong", ({ waited }) => percent(waited / cycles / cores.length)],
      ["Mostly for", "number", (barrier) => `core ${barrier.last_core}`],
    ]));
}

/** @type {Column<Holding>[]} */
const HOLDINGS = [
  ["Made at", "", ({ line, callers }) => site(line, callers)],
  ["Matrices", "name", ({ name, matrices }) => !name ? exact(matrices)
    : [matrices > 1 && `${exact(matrices)}, such as `, el("code", {}, name)]],
  ["Floats", "number strong", ({ floats }) => exact(floats)],
];

/** @param {Profile} profile */
export function atPeak({ peak, cores = [] }) {
  const live = card("Live at the SRAM peak",
    note(`${counted(peak.floats, "float")}, in round ${peak.round} at `, lineLink(peak.line), ".",
      peak.lost_floats > 0 && ` That includes ${exact(peak.lost_floats)} still counted after a ` +
        "needless move, an overwrite or a commit in SRAM."),
    table(peak.live, [...HOLDINGS, ["", "wide", ({ floats }) => bar(floats / peak.floats)]]));
  const idle = card("Idle at the peak", peak.idle.length
    ? [note(`Never used again: ${counted(peak.idle_floats, "float")}. Release each matrix ` +
        "sooner, but in a loop only on its last turn.",
    cores.length > 0 && " Release it on the core that used it, or else after the barrier."),
      table(peak.idle, [...HOLDINGS, ["Release after", "number",
        (row) => [row.release_at && "the barrier after ",
          site(row.release_after, row.release_after_callers)]]])]
    : note("Nothing in SRAM could have been released sooner."));
  return el("div", { class: "pair" }, live, idle);
}

/** @param {Profile} profile */
export function byRound({ rounds }) {
  const most = Math.max(1, ...rounds.map(({ cycles }) => cycles));
  return el("details", { class: "card" }, el("summary", {}, "By round"), table(rounds, [
    ["Round", "", ({ round }) => `${round}`],
    ["Wrong elements", "number", (row) => exact(row.wrong_elements)],
    ["Cycles", "number", ({ cycles }) => exact(cycles)],
    ["", "wide", ({ cycles }) => bar(cycles / most)],
  ]));
}

const SLIGHT = 0.005;
const MOST_INDENTS = 6;

/**
 * @param {CallCost[]} calls
 * @param {string[]} lines
 */
function flames(calls, lines) {
  const graph = el("div", { class: "flames" });
  const open = [{ inside: graph, share: 1 }];
  for (const call of calls.filter(({ share }) => share >= SLIGHT)) {
    open.length = Math.min(open.length, call.depth + 1);
    const caller = open[open.length - 1];
    const code = (call.line && lines[call.line - 1] || "").trim();
    const label = button(`${call.line || "–"} ${code}`, () => goToLine(call.line));
    label.title = `Line ${call.line || "–"}${call.function && ` in ${call.function}`}: ` +
      `${counted(call.cycles, "cycle")}, ${percent(call.share)}`;
    const inside = el("div", { class: "flames" });
    const flame = el("div", { class: "flame" }, label, inside);
    flame.style.width = `${100 * call.share / caller.share}%`;
    caller.inside.append(flame);
    open.push({ inside, share: call.share });
  }
  return graph;
}

/** @param {CallCost} call */
function indented({ line, depth, function: name }) {
  const cell = el("div", {}, lineLink(line), name && [" in ", el("code", {}, name)]);
  cell.style.paddingLeft = `${Math.min(depth, MOST_INDENTS)}em`;
  return cell;
}

/**
 * @param {Profile} profile
 * @param {string[]} lines of the source
 */
export function callTree({ calls = [] }, lines) {
  return calls.length > 0 && card("Cycles by call", flames(calls, lines),
    note("A box is a line, as wide as its cycles, above the lines of the helper that it calls."),
    el("details", { class: "calls" }, el("summary", {}, "The whole tree"), table(calls,
      [["At", "name", indented], ...costColumns("Instructions")])));
}

/** @type {(used: number, limit: number) => string} */
const use = (used, limit) => `${exact(used)} of ${exact(limit)} (${percent(used / limit)})`;

/** @param {Graded} submission */
export function whatToAimFor({ profile: { aims }, cycles, error_rate: errors }) {
  if (!aims) return null;
  const least = aims.least_cycles;
  return card("What to aim for",
    facts([
      ["Score stops rising at", `${exact(aims.cap_cycles)} cycles`],
      ["Lower bound", least > 0 ? `${exact(least)} cycles` : "none"],
      ["Calls", use(aims.calls, aims.calls_limit)],
      ["Work", use(aims.work, aims.work_limit)],
    ], "facts aims"),
    least > 0 && note("No way of computing every answer takes fewer cycles than the bound.",
      errors === 0 && ` You took ${(cycles / least).toFixed(1)} times as many.`));
}

/** @type {[string, keyof Figures, (value: number) => string][]} */
const COMPARED = [["Score", "score", score], ["Cycles", "cycles", exact],
  ["Peak SRAM", "max_sram", exact], ["Error rate", "error_rate", (rate) => rate.toFixed(6)]];

/** @param {Submission} submission */
export function sincePrevious({ previous, assignment, practice }) {
  if (!previous) return null;
  /** @type {(row: typeof COMPARED[0]) => Child} */
  const change = ([, key, format]) => {
    const by = previous.change[key];
    if (by === 0) return "the same";
    const isBetter = key === "score" ? by > 0 : by < 0;
    return el("span", { class: isBetter ? "better" : "worse" }, signed(by, format));
  };
  const link = reportLink(previous.id, assignment);
  return card(`Since your last ${practice ? "practice run" : "submission"}`,
    table(COMPARED, [
      ["", "", ([name]) => name],
      ["Before", "number soft", ([, key, format]) => format(previous[key])],
      ["Change", "number strong change", change],
    ]),
    note(link, " is the last one that was graded under the same rules."));
}
