// The form for a new assignment, or one that exists. Its fields have the names of the INI's keys.
import { read } from "../api.js";
import { cyclesForFullMarks } from "../assignment.js";
import { annotate, callsList, codeEditor } from "../code.js";
import { el, fill } from "../dom.js";
import { capital, counted, exact, onClocksOf } from "../format.js";
import { explain, lineNote } from "../listing.js";
import { markup } from "../statement.js";
import { asOneTypes } from "../typed.js";
import { badge, card, note, problem } from "../widgets.js";
import { fileName, readFiles } from "./assignments.js";
import {
  OWN_ZONE, changeForm, field, fileField, labelled, timeField, valuesOf, zoneField,
} from "./change.js";
import { heading, staffAddress } from "./layout.js";

/** @typedef {Record<string, string>} Values */

const TIMES = [
  ["opens", "Opens", ""], ["due", "Due", "The whole minute counts."],
  ["closes", "Closes", "Late work is taken until then."], ["freeze", "Leaderboard freezes", ""],
];

/** @type {Record<string, string>} */
const TEXT_KEYS = {
  statement: "assignment.statement", starter: "assignment.starter", reference: "problem.reference",
};

const EXAMPLE = {
  cases: "small = rows 3, columns 5\nlarge = rows 64, columns 128\n",
  reference: `#include "tiles.h"

/* The matrices: a name, how many, rows and columns; for an input, its mean and deviation. */
void Declare(void) {
  declare_input("X", 1, problem_size("rows"), problem_size("columns"), 0, 1);
  declare_output("Y", 1, problem_size("rows"), 1);
}

/* The plain solution, which is not timed. This one adds up each row. */
void Calculate(void) {
  Tile x = tile_load(problem_matrix("X", 0), 0, 0, problem_size("rows"), problem_size("columns"));
  tile_store(problem_matrix("Y", 0), 0, 0, tile_sum(x, 1));
}
`,
};

/** @param {StaffVisit} visit */
export async function usualZone({ assignment, signal }) {
  const { timezone } = await read("course show", {}, signal);
  return timezone || assignment?.schedule.timezone || OWN_ZONE;
}

/** @param {StaffVisit} visit */
async function readValues(visit) {
  const shown = await read("assignment show", { assignment: visit.id }, visit.signal);
  const { title, schedule, grading, cases, score } = shown;
  const { statement, starter, reference } = await readFiles(visit, visit.id);
  const hasTimes = TIMES.some(([key]) => Object(schedule)[key]);
  const zone = schedule.timezone || (hasTimes ? "UTC" : await usualZone(visit));
  /** @type {Values} */
  const values = {
    "assignment.title": title, "schedule.timezone": zone, statement, starter, reference,
    "schedule.daily_quota": `${schedule.daily_quota || ""}`,
    cases: (cases || []).map(({ name, sizes }) => `${name} = ${sizes}\n`).join(""),
  };
  for (const [key] of TIMES)
    values[`schedule.${key}`] =
      Object(schedule)[key] ? onClocksOf(Object(schedule)[key], zone) : "";
  for (const [key, value] of Object.entries(grading)) values[`grading.${key}`] = `${value}`;
  values["grading.late_penalty"] = `${Number((100 * grading.late_penalty).toFixed(10))}`;
  if (cyclesForFullMarks(shown)) values.cycles = `${cyclesForFullMarks(shown)}`;
  values.target = `${score.cycle_target}`;
  return values;
}

/**
 * @param {StaffVisit} visit
 * @returns {Promise<Values>}
 */
const newValues = async (visit) => ({
  "schedule.timezone": await usualZone(visit), "grading.points": "100",
  "grading.late_penalty": "10",
  ...visit.query.get("machine") === "tiles" && { ...EXAMPLE, cycles: "" },
});

/** @type {(name: string, values: Values, rows?: number) => HTMLTextAreaElement} */
const textArea = (name, values, rows = 14) =>
  el("textarea", { name, class: "editor", rows, spellcheck: "false" }, values[name] || "");

/** @type {(values: Values) => Child} */
function gradingFields(values) {
  /** @type {(label: string, name: string, hint?: string, more?: Attributes) => Child} */
  const number = (label, name, hint = "", more = {}) => field(label, name,
    { type: "number", min: 0, step: "any", value: values[name] || "", ...more }, hint);
  return el("div", { class: "keys" }, number("Points", "grading.points"),
    "cycles" in values ? number("Cycles for full marks (needed)", "cycles",
      "Of all cases together. Twice as many earn half the points for speed.",
      { min: 1, required: true })
      : number("Score for full marks", "grading.full_marks_score", "Empty for 1,200,000."),
    values.reference && number("Points for each right case", "grading.case_points",
      "Part of the points above. Speed earns the rest."),
    number("Late penalty, % a day", "grading.late_penalty"),
    number("Most late days", "grading.most_late_days",
      "That one student may spend on it. Empty for any."),
    number("Ranked tries a day", "schedule.daily_quota", "Empty for any number."));
}

/** @type {(values: Values, isNew: boolean) => Child} */
const fields = (values, isNew) => [
  card("Names", el("div", { class: "keys" },
    field("Title", "assignment.title", { value: values["assignment.title"] || "" }),
    isNew && field("Short name", "assignment.name",
      { required: true, pattern: "[A-Za-z0-9][A-Za-z0-9._\\-]*" },
      "Such as lab1: letters and digits, with no spaces. It cannot be changed."))),
  card("Statement", el("div", { class: "pair" },
    labelled("Markdown", textArea("statement", values),
      "Maths goes between dollar signs, as in $e^x$. Empty, a short one is made for you."),
    el("div", { class: "field" }, el("span", {}, "What students see"),
      el("div", { class: "statement", tabindex: 0 }))),
  fileField("Or take it from a Markdown file", "upload", { required: false })),
  values.reference && card("Problem",
    labelled("Cases", textArea("cases", values, 4), "One a line: a name, and the sizes it has."),
    note("The reference says what the outputs must be. Students can read it."),
    textArea("reference", values), el("div", { class: "result", "aria-live": "polite" }),
    callsList()),
  card("Starter", note(values.reference ? "Empty, students start from the reference."
    : "Empty, students get the built-in one."), textArea("starter", values)),
  card("Dates", el("div", { class: "keys" },
    zoneField("schedule.timezone", values["schedule.timezone"], "These dates are read in it."),
    TIMES.map(([key, label, hint]) =>
      timeField(label, `schedule.${key}`, values[`schedule.${key}`], hint)))),
  card("Grading", gradingFields(values)),
];

/** @type {(text?: string) => Map<string, string>} */
const casesIn = (text = "") =>
  new Map(text.split("\n").filter((line) => line.trim()).map((line) => {
    const [, name, sizes] = /^\s*([^=]*?)\s*=\s*(\S.*?)\s*$/.exec(line) || [];
    if (!name) throw new Error(`“${line}” is no case. Write one as: small = rows 3, columns 5`);
    return [name, sizes];
  }));

/** @type {(before: Values, now: Values) => string[]} */
function caseSettings(before, now) {
  const [old, cases] = [casesIn(before.cases), casesIn(now.cases)];
  if (cases.size < (now.cases || "").split("\n").filter((line) => line.trim()).length)
    throw new Error("Two cases have the same name.");
  return [...[...old.keys()].filter((name) => !cases.has(name)).map((name) => `cases.${name}=`),
    ...[...cases].filter(([name, sizes]) => old.get(name) !== sizes)
      .map(([name, sizes]) => `cases.${name}=${sizes}`)];
}

/**
 * The zone and the dates go together, so that what the form shows is what holds.
 * @type {(before: Values, now: Values) => string[]}
 */
function keySettings(before, now) {
  const isEdited = (/** @type {string} */ key) => now[key] !== (before[key] || "");
  const times = TIMES.map(([key]) => `schedule.${key}`), zone = "schedule.timezone";
  const keys = Object.keys(now).filter((key) => key.includes(".") && (isEdited(key) ||
    (key === zone ? times.some(isEdited) : times.includes(key) && now[key] && isEdited(zone))));
  return keys.map((key) =>
    `${key}=${now[key]}${key === "grading.late_penalty" && now[key] ? "%" : ""}`);
}

/**
 * Only what was edited is sent, so that it undoes nobody else's change and pins no default.
 * @param {string} name
 * @param {Values} before
 * @param {Arguments} given
 * @param {string[]} parts the texts to look at
 */
function textArguments(name, before, given, parts) {
  const now = /** @type {Record<string, string | File>} */ (
    { ...given, statement: given.upload || given.statement });
  const edited = parts.filter((part) => part in now && now[part] !== (before[part] || ""));
  return {
    setting: edited.map((part) => `${TEXT_KEYS[part]}=${now[part] && fileName(name, part)}`),
    attachment: edited.filter((part) => now[part])
      .map((part) => new File([now[part]], fileName(name, part))),
  };
}

/**
 * @param {StaffVisit} visit
 * @param {Values} before
 * @param {Arguments} given
 */
async function runReference({ id, signal }, before, given) {
  const { setting, attachment } = textArguments(id || "problem", before, given, ["reference"]);
  // A change of nothing still needs one key.
  if (!id) setting.push("assignment.name=problem");
  else if (setting.length === 0) setting.push(`problem.reference=${fileName(id, "reference")}`);
  setting.push(...caseSettings(before, /** @type {Values} */ (given)));
  return read("reference check", { assignment: id, attachment, setting }, signal);
}

/**
 * A new problem's target is its lower bound. Full marks are then a score, which can change later
 * with no rejudge.
 * @param {StaffVisit} visit
 * @param {Values} before
 * @param {Values} now
 */
async function scoreSettings(visit, before, now) {
  if (!now.cycles || now.cycles === before.cycles) return [];
  const target = visit.id ? Number(before.target)
    : (await runReference(visit, before, now)).profile?.aims?.least_cycles;
  if (!target) throw new Error("The reference does not work yet. See under its editor.");
  if (!visit.id && Number(now.cycles) < target)
    throw new Error(`No solution takes fewer than ${counted(target, "cycle")}, so allow more.`);
  const score = Math.floor(1e10 * target / Number(now.cycles)) / 1e4;
  return [`grading.full_marks_score=${score}`, ...visit.id ? [] : [`score.cycle_target=${target}`]];
}

/**
 * @param {StaffVisit} visit
 * @param {Values} before
 * @param {Arguments} given
 */
async function prepare(visit, before, given) {
  const now = /** @type {Values} */ (given), name = visit.id || now["assignment.name"];
  const texts = textArguments(name, before, given, Object.keys(TEXT_KEYS));
  const setting = [...keySettings(before, now), ...texts.setting, ...caseSettings(before, now),
    ...await scoreSettings(visit, before, now)];
  if (setting.length === 0) throw new Error("Nothing is changed yet.");
  return { setting, attachment: texts.attachment };
}

/** @type {(form: HTMLFormElement, name: string) => HTMLTextAreaElement} */
const areaOf = (form, name) => /** @type {HTMLTextAreaElement} */ (form.elements.namedItem(name));

/**
 * @param {StaffVisit} visit
 * @param {HTMLFormElement} form
 */
function previewStatement({ signal }, form) {
  const area = areaOf(form, "statement");
  const shown = /** @type {Element} */ (form.querySelector(".statement"));
  const previews = asOneTypes(
    async () => area.value ? read("statement preview", { text: area.value }, signal) : [],
    (tree) => fill(shown, tree.map(markup)), (error) => fill(shown, problem(error)));
  area.addEventListener("input", previews.soon);
  previews.now();
}

/** @param {RunReport} report */
function referenceVerdict({ status, message, diagnostics, cases = [], profile }) {
  if (status !== "graded")
    return [el("p", {}, badge(status), " ", diagnostics.length === 0 && capital(message)),
      diagnostics.map((each) => explain(each, true))];
  return el("p", {}, badge("it works", "right"), ` in ${counted(cases.length, "case")}. `,
    `No solution can take fewer than ${exact(profile?.aims?.least_cycles || 0)} cycles.`);
}

/**
 * @param {StaffVisit} visit
 * @param {HTMLFormElement} form
 * @param {Values} before
 */
function checkReference(visit, form, before) {
  const shown = /** @type {Element} */ (form.querySelector(".result"));
  const checks = asOneTypes(() => runReference(visit, before, valuesOf(form)), (report) => {
    const least = report.profile?.aims?.least_cycles;
    areaOf(form, "cycles")?.setAttribute("placeholder", least ? `more than ${least}` : "");
    annotate(editor, report.diagnostics.map((each) => [each.line, lineNote(each)]));
    fill(shown, referenceVerdict(report));
  }, (error) => fill(shown, problem(error)));
  const editor = codeEditor(areaOf(form, "reference"), "The reference", checks.now);
  for (const name of ["reference", "cases"])
    areaOf(form, name).addEventListener("input", checks.soon);
  checks.now();
}

/** @param {StaffVisit} visit its id is the assignment's name, or empty for a new one */
export async function showEditing(visit) {
  const { id, root } = visit;
  const values = await (id ? readValues(visit) : newValues(visit));
  const before = id ? values : {};
  const form = changeForm(visit, {
    ...id ? { operation: "assignment set", label: "Save", fixed: { assignment: id } }
      : { operation: "assignment create",
        label: `Add the ${values.cases ? "problem" : "exercise"}` },
    fields: () => fields(values, !id), prepare: (given) => prepare(visit, before, given),
    preview() {
      const cycles = Number(areaOf(form, "cycles")?.value);
      return !!cycles && note(`By these scores, ${counted(cycles, "cycle")} earn full marks.`);
    },
  }, () => location.assign(staffAddress(visit, "assignment", "",
    { assignment: id || areaOf(form, "assignment.name").value })), visit.reload);
  fill(root, heading(id ? `Edit ${id}` : "A new assignment"), form);
  previewStatement(visit, form);
  codeEditor(areaOf(form, "starter"), "The starter");
  if (values.reference) checkReference(visit, form, before);
}
