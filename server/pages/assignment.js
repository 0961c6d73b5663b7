// The assignment. It shows whatever settings the server sends, so a new one needs no change here.
import { call, followReader } from "./api.js";
import { el, fill, part, update } from "./dom.js";
import { editorColumn } from "./editor.js";
import { capital, exact, inWords, words } from "./format.js";
import { isUnopened, ownSchedule, standingIn, stateOf } from "./standing.js";
import { markup } from "./statement.js";
import { badge, button, card, download, facts, groupBy, note, problem, table } from "./widgets.js";

/** @type {Record<string, string>} */
const FILES = {
  kit: "Kit for your laptop", starter: "Starter file", header: "C header", cxx_header: "C++ header",
  reference: "Reference",
};

/**
 * What an instruction's factor multiplies, where that is not the size of its operand.
 * @type {Record<string, string>}
 */
const UNITS = {
  matmul: "|a| × |b|", concat: "h × (|a| + |b|)", row: "h × columns", column: "h × rows",
  copy: "h × |a|", transpose: "h × |a|", convert: "h × |a|", gather: "h × |result|",
  reshape: "", release: "", constant: "", barrier: "",
};

/** @type {Record<string, string>} where a key's own name would not say it */
const LABELS = {
  cycle_cap: "Most that cycles multiply the score by", hints: "Hints about wrong values, up to",
  unfinished: "Submissions waiting at once", most_late_days: "Most of your late days for this",
  daily_quota: "Ranked tries a day", case_points: "Points for each right case",
};

const PLACED = ["problem", "machine", "costs", "score", "schedule", "links"];

/**
 * @param {string} key
 * @param {unknown} value
 */
function setting(key, value) {
  if (key === "late_penalty") return `${exact(100 * Number(value))}% a day`;
  return value === 0 && /_(capacity|quota)$/.test(key) ? "unlimited" : inWords(value);
}

/** @param {object} section */
function settings(section) {
  // The reference's hash means nothing to a reader, who has its link.
  return facts(Object.entries(section).filter(([key]) => key !== "reference")
    .map(([key, value]) => [LABELS[key] || capital(words(key)), setting(key, value)]));
}

/** @param {Assignment} assignment */
function costs({ costs: factors, machine }) {
  if (!factors) return null;
  const flops = machine.matmul_model === "flops";
  /** @type {typeof UNITS} */
  const units = flops ? { ...UNITS, matmul: "rows × inner × columns" } : UNITS;
  const byCost = groupBy(Object.keys(factors), (op) => {
    const unit = op in units ? units[op] : "|a|";
    return factors[op] === 1 && unit ? unit : `${exact(factors[op])}${unit && ` × ${unit}`}`;
  });
  return card("Costs",
    table([...byCost], [
      ["Instruction", "", ([, ops]) => el("code", {}, ops.join(", "))],
      ["Cycles", "number", ([cost]) => cost],
    ]),
    note(`|a| is the number of elements in a. h is 1 in SRAM and ${machine.hbm_factor} in HBM.` +
      ("convert" in factors ? " Other types cost in proportion to FLOAT's 4 bytes." : "")));
}

/**
 * A plain link carries no token, and staff need theirs until the assignment opens.
 * @param {string} label
 * @param {string} link
 * @param {Element} trouble
 */
function fileLink(label, link, trouble) {
  // A proxy need not tell the server its prefix, so the link is made relative.
  const path = link.replace(/^.*?\/api\/v1\//, "");
  const element = el("a", { class: "button", download: "", href: `api/v1/${path}` }, label);
  element.addEventListener("click", (event) => {
    event.preventDefault();
    fill(trouble);
    call(path).then((response) => response.blob())
      .then((blob) => download(blob, path.replace(/.*\//, "")))
      .catch((error) => fill(trouble, problem(error)));
  });
  return element;
}

/** @param {Assignment} assignment */
function start(assignment) {
  const { name, links, languages } = assignment;
  const url = new URL("api/v1/submissions", location.href);
  url.search = `${new URLSearchParams({ assignment: name, wait: "60", format: "text" })}`;
  const kit = new URL(`api/v1/assignments/${name}/kit.tar`, location.href);
  const file = languages.includes("c") ? "solution.c" : "src.hpp";
  const bearer = isUnopened(assignment) ? "-H \"Authorization: Bearer $TOKEN\" " : "";
  const trouble = el("div");
  const files = Object.entries(links).map(([key, link]) =>
    fileLink(FILES[key] || capital(words(key)), link, trouble));
  return card("On your own computer", el("p", { class: "row" }, files), trouble,
    note("Submit from a terminal, with your token in TOKEN:"),
    el("pre", { tabindex: 0 },
      `curl -H "Authorization: Bearer $TOKEN" -F source=@${file} \\\n  "${url}"`),
    "kit" in links && [note("Or work in the kit, with TOKEN exported:"),
      el("pre", { tabindex: 0 }, `curl -f ${bearer}"${kit}" | tar -xf -\n` +
        "cd attnjudge-kit && make\n./solution\nmake submit")]);
}

/** @param {Assignment} assignment */
function caseSizes({ cases }) {
  return cases && card("Cases", table(cases, [
    ["Case", "name", ({ name }) => name],
    ["Sizes", "name", ({ sizes }) => el("code", {}, sizes)],
  ], { attributesOf: () => ({ class: "case" }) }),
  note("The reference is the exact statement of what each must give."));
}

/**
 * 0 where SRAM counts too.
 * @type {(assignment: Assignment) => number}
 */
export const cyclesForFullMarks = ({ score, grading: { full_marks_score: needed } }) =>
  score.sram_cap === 0 && needed <= 1e6 * score.cycle_cap
    ? Math.floor(1e6 * score.cycle_target / needed) : 0;

/** @param {Visit} visit */
export function showAssignment(visit) {
  const { root, signal, assignment } = visit;
  const [heading, schedule] = [el("h1"), el("div", { class: "dates" })];
  const drawDated = () => {
    update(heading, assignment.title, stateOf(assignment) && badge(stateOf(assignment)));
    const { extended, extension_reason: reason } = standingIn(assignment) || {};
    update(schedule, settings(ownSchedule(assignment)), extended &&
      note("These are your own dates, after an extension", reason ? `: ${reason}` : "."));
  };
  drawDated();
  followReader(signal, drawDated);
  const others = Object.entries(assignment).filter(([key, value]) =>
    !PLACED.includes(key) && value && typeof value === "object" && !Array.isArray(value));
  const cycles = cyclesForFullMarks(assignment);
  const languages = assignment.languages.map(capital).join(" or ");
  fill(root, heading,
    note(`One file of ${languages}, for the assignment `, el("code", {}, assignment.name), "."),
    button("Go to the editor", () => part(".solution").scrollIntoView(), "to-editor"),
    el("div", { class: "workspace" },
      card("Problem", el("div", { class: "statement" }, assignment.statement_tree.map(markup)),
        settings(assignment.problem)),
      el("div", { class: "solution" }, editorColumn(visit)),
      el("div", {}, card("Dates", schedule), caseSizes(assignment), start(assignment),
        card("Score", el("pre", { class: "wrap" }, assignment.score_formula),
          !!cycles && note(`A right solution earns full marks at ${exact(cycles)} cycles.`),
          settings(assignment.score)),
        costs(assignment), card("Machine", settings(assignment.machine)),
        others.map(([key, value]) => card(capital(words(key)), settings(Object(value)))))));
}
