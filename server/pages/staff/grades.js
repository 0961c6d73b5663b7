// The class's grades: at a glance, as a sheet whose order is kept in the address, and as files.
import { read, run } from "../api.js";
import { el, fill } from "../dom.js";
import { capital, counted, exact, orDash, score, signed, time, words } from "../format.js";
import {
  badge, bar, button, card, choice, download, facts, form, note, notice, problem, reasons,
  reportLink, table, verdictBadge,
} from "../widgets.js";
import { changeButton, fileField, labelled, sheetOptions, tick, valuesOf } from "./change.js";
import {
  alphabetically, heading, matcher, person, scopeOf, sectionChooser, sectionOf, staffAddress,
} from "./layout.js";
import { extension } from "./student.js";

/** @param {Replies["class"]} overview */
const tiles = ({ students, progress, stuck, not_started: absent, points }) => facts([
  ["Graded", `${exact(progress.graded)} of ${exact(students)}`],
  ["Stuck", exact(stuck.length)],
  ["Not started", exact(absent.length)],
  ["Median points", orDash(points.median, score)],
  ["Mean points", orDash(points.mean, score)],
], "tiles");

/** @type {(fault: {status: string, code: string | null}) => Child} */
const faultName = ({ status, code }) =>
  [verdictBadge({ status, error_rate: 1 }),
    code && !["compiler", "wrong_values"].includes(code) && ` ${words(code)}`];

/**
 * @param {AssignmentVisit} visit
 * @param {Replies["class"]} overview
 */
function stuckCard(visit, { stuck }) {
  if (stuck.length === 0) return card("Stuck", note("Nobody is stuck."));
  const worstFirst = [...stuck].sort((a, b) => b.failed_tries - a.failed_tries);
  return card("Stuck", note("They have handed in nothing right, and their last try failed."),
    table(worstFirst, [
      ["Student", "name", (each) => person(visit, each)],
      ["Tries", "number wide", (each) => exact(each.failed_tries)],
      ["Latest report", "stuck-on", (each) => [faultName(each),
        reportLink(each.submission, visit.assignment.name, each.message)]],
      ["Sent", "number wide soft", (each) => time(each.submitted_at)],
    ], { step: 20 }));
}

/** @param {Replies["class"]} overview */
const faultsCard = ({ faults }) => card("Commonest faults",
  table(faults, [
    ["Fault", "", faultName],
    ["Students", "number strong", (each) => exact(each.students)],
    ["Tries", "number", (each) => exact(each.submissions)],
  ], { empty: "There has been none." }));

/** @param {Replies["class"]} overview */
const progressCard = ({ progress }) => card("Progress",
  facts(Object.entries(progress).filter(([, count]) => count > 0)
    .map(([status, count]) => [capital(words(status)), exact(count)])));

/** @param {Replies["class"]} overview */
function spreadCard({ spread }) {
  const most = Math.max(1, ...spread.map(({ students }) => students));
  return card("Spread of points", table([...spread].reverse(), [
    ["Points", "number", ({ from, to }) => `${exact(from)} – ${exact(to)}`],
    ["", "band", ({ students }) => bar(students / most)],
    ["Students", "number", ({ students }) => exact(students)],
  ]));
}

/** @type {(visit: StaffVisit, title: string, students: Student[]) => Child} */
const namesCard = (visit, title, students) => students.length > 0 &&
  card(title, table(students, [
    ["Student", "name", (each) => person(visit, each)],
    ["Section", "name soft", (each) => each.section],
  ], { step: 10 }));

/** @param {AssignmentVisit} visit */
async function sectionExtensions(visit) {
  const sections = (await read("sections", {}, visit.signal)).sort(alphabetically);
  const { name: assignment, schedule: { due, closes } } = visit.assignment;
  const which = () => labelled("Section",
    choice({ name: "section" }, sections.map((each) => [each, each]), sectionOf(visit)));
  const { fields, ...action } = extension(visit.assignment, null);
  return sections.length > 0 && (due || closes) && [
    changeButton(visit, { ...action, label: "Extend a section", fixed: { assignment },
      fields: () => [which(), fields?.()] }),
    changeButton(visit, { operation: "extend", label: "Undo a section’s extensions",
      fixed: { assignment, undo: true }, fields: which })];
}

/** @param {AssignmentVisit} visit */
export async function showClass(visit) {
  const [overview, sections, extensions] = await Promise.all([
    read("class", scopeOf(visit), visit.signal), sectionChooser(visit, "class"),
    sectionExtensions(visit)]);
  fill(visit.root, heading(visit.assignment.title, extensions, sections),
    overview.students === 0 ? card(counted(0, "student"), note("Import a roster under ",
      el("a", { href: staffAddress(visit, "users") }, "Users"), " to begin.")) : [
      tiles(overview), stuckCard(visit, overview),
      el("div", { class: "pair" }, el("div", {}, faultsCard(overview), progressCard(overview),
        namesCard(visit, "Right only in practice", overview.only_practised)),
      el("div", {}, spreadCard(overview), namesCard(visit, "Not started", overview.not_started)))]);
}

/** @type {(visit: AssignmentVisit) => [keyof GradeRow, ...Column<GradeRow>][]} */
const columnsFor = (visit) => [
  ["login", "Login", "name", (row) => person(visit, row)],
  ["name", "Name", "name wide", (row) => row.name],
  ["section", "Section", "name wide soft", (row) => row.section],
  ["status", "Status", "states", (row) =>
    [badge(row.status), row.extended && badge("extended"), row.disabled && badge("disabled")]],
  ["rank", "Rank", "number wide", ({ rank }) => orDash(rank, exact)],
  ["score", "Score", "number wide", (row) => row.score === null ? "–" :
    reportLink(row.submission, visit.assignment.name, score(row.score))],
  ["days_late", "Days late", "number wide", (row) => row.days_late ? exact(row.days_late) : "–"],
  ["marks", "Marks", "number", (row) => row.marks ? signed(row.marks) : "–"],
  ["points", "Points", "number strong", (row) => orDash(row.points, score)],
];

/**
 * Empty cells come last in either direction.
 * @param {GradeRow[]} rows
 * @param {keyof GradeRow} key
 * @param {number} direction 1 or -1
 */
function sorted(rows, key, direction) {
  const isEmpty = (/** @type {GradeRow} */ row) => Number(row[key] === null || row[key] === "");
  return [...rows].sort((a, b) => isEmpty(a) - isEmpty(b) || direction *
    (typeof a[key] === "string" ? alphabetically(`${a[key]}`, `${b[key]}`)
      : Number(a[key]) - Number(b[key])));
}

/**
 * @param {AssignmentVisit} visit
 * @param {Replies["gradesheet"]} sheet
 * @param {(key: string, direction: number) => void} sortBy
 */
function sortedTable(visit, sheet, sortBy) {
  const { query } = visit, columns = columnsFor(visit), matches = matcher(query.get("find") || "");
  const [key] = columns.find(([each]) => each === query.get("sort")) || columns[0];
  const direction = query.get("order") === "down" ? -1 : 1;
  const rows = sheet.students.filter((row) => matches(row.login, row.name));
  const drawn = table(sorted(rows, key, direction),
    columns.map(([, title, kind, cell]) => [title, kind, cell]), { step: 100 });
  drawn.querySelectorAll("th").forEach((cell, index) => {
    const [own, title] = columns[index];
    cell.dataset.key = own;
    if (own === key) cell.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    fill(cell, button(title, () => sortBy(own, own === key ? -direction : 1), "sort"));
  });
  const hidesMarks = !sheet.marks_released && rows.some((row) => row.marks);
  return [
    note(`${counted(rows.length, "student")}. Points are out of ${exact(sheet.points_possible)}`,
      hidesMarks && ", and include marks that students do not see yet", "."),
    rows.length > 0 && drawn];
}

/** @param {AssignmentVisit} visit */
export async function showGradesheet(visit) {
  const [sheet, sections] = await Promise.all(
    [read("gradesheet", scopeOf(visit), visit.signal), sectionChooser(visit, "gradesheet")]);
  const body = el("section", { class: "card" });
  const filter = el("input", { type: "search", id: "filter", placeholder: "Filter by name",
    "aria-label": "Filter by name", value: visit.query.get("find") || "" });
  const redraw = (/** @type {Record<string, string>} */ changed) => {
    for (const [name, value] of Object.entries(changed)) visit.query.set(name, value);
    fill(body, sortedTable(visit, sheet, sortBy));
    history.replaceState(null, "",
      staffAddress(visit, "gradesheet", "", Object.fromEntries(visit.query)));
  };
  /** @type {(sort: string, direction: number) => void} */
  const sortBy = (sort, direction) => {
    redraw({ sort, order: direction < 0 ? "down" : "" });
    /** @type {HTMLElement} */ (body.querySelector("[aria-sort] button")).focus();
  };
  filter.addEventListener("input", () => redraw({ find: filter.value }));
  fill(body, sortedTable(visit, sheet, sortBy));
  fill(visit.root, heading(`Gradesheet of ${visit.assignment.name}`, filter, sections), body);
}

/**
 * A file that comes with notes is held back until they have been seen.
 * @type {(envelope: Answer, name: string) => Child}
 */
function deliver({ result, notes }, name) {
  if (notes.length === 0) {
    download(result, name);
    return note(`Downloaded as ${name}.`);
  }
  return [notice(`Read ${counted(notes.length, "note")} before you use the file.`),
    el("div", { class: "changes", tabindex: 0 }, reasons(notes)),
    el("p", {}, button(`Download ${name}`, () => download(result, name), "primary"))];
}

/**
 * @param {AssignmentVisit} visit
 * @param {string} operation
 * @param {string} suffix of the file's name
 * @param {Child[]} fields
 */
function exportForm(visit, operation, suffix, ...fields) {
  const shown = el("div", { class: "exported", "aria-live": "polite" });
  const element = form({ class: "change" }, () => {
    fill(shown, note("Exporting…"));
    return run(operation, { ...valuesOf(element), ...scopeOf(visit) }, visit.signal).then(
      (answer) => fill(shown, deliver(answer, `${visit.assignment.name}-${suffix}`)),
      (error) => fill(shown, problem(error)));
  }, fields, el("div", { class: "row" }, el("button", {}, "Export")), shown);
  element.addEventListener("input", () => fill(shown));
  return element;
}

const unreleased = () => tick("Also count marks that are not released", "unreleased");

/** @param {AssignmentVisit} visit */
export async function showExports(visit) {
  const sections = await sectionChooser(visit, "exports");
  fill(visit.root, heading(`Export ${visit.assignment.name}`, sections));
  visit.root.append(el("div", { class: "pair" },
    el("div", { id: "gradebook" }, card("Grades, into your gradebook",
      note("You get your file back with one column filled, and all else as it was."),
      exportForm(visit, "export grades", "gradebook.csv",
        fileField("A fresh export of the gradebook", "into"), unreleased(),
        sheetOptions([["The column to fill", "column"], ["Logins", "login-column"],
          ["Emails", "email-column"]])))),
    el("div", {},
      el("div", { id: "grades" }, card("Grades", note("A CSV file with a row for every student."),
        exportForm(visit, "export grades", "grades.csv", unreleased()))),
      el("div", { id: "sources" }, card("Sources",
        note("Each student's counted submission, or else their last, for MOSS or JPlag."),
        exportForm(visit, "export sources", "sources.tar"))))));
}
