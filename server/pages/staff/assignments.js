// The course's assignments, and each one's INI file, texts, hidden data, versions and teams.
import { read } from "../api.js";
import { codeBlock } from "../code.js";
import { el, fill } from "../dom.js";
import { capital, exact, fullTime, orDash, time } from "../format.js";
import { markup } from "../statement.js";
import {
  address, badge, button, card, download, note, notice, problem, table,
} from "../widgets.js";
import {
  changeButton, field, fileField, labelled, sheetOptions, timeField, zoneOf,
} from "./change.js";
import {
  actions, assignmentTabs, heading, searchable, staffAddress, studentLinks,
} from "./layout.js";

/** @type {(assignment: string, isDraft: boolean) => Action} */
const opening = (assignment, isDraft) => ({
  operation: "assignment open", fixed: { assignment, undo: !isDraft },
  ...isDraft ? { label: "Open", title: `Open ${assignment}` } : { label: "Make it a draft" },
});

/** @param {StaffVisit} visit */
export async function showAssignments(visit) {
  const rows = await read("assignment list", {}, visit.signal);
  fill(visit.root, heading("Assignments", visit.may("assignment add") &&
    el("a", { class: "button primary", href: staffAddress(visit, "add") }, "Add an assignment")),
    el("section", { class: "card" }, table(rows, [
      ["Name", "name", ({ name, draft, opens_at, awaits_rejudge }) => [
        el("a", { href: staffAddress(visit, "assignment", "", { assignment: name }) }, name), " ",
        draft && [badge("draft"), " ",
          changeButton(visit, { ...opening(name, true), kind: "link" })],
        !draft && Date.parse(`${opens_at}`) > Date.now() && badge("not open yet", "unopened"),
        awaits_rejudge && [" ", badge("needs a rejudge", "warning")]]],
      ["Title", "wide", (row) => row.title],
      ["Opens", "wide", (row) => orDash(row.opens_at, time)],
      ["Due", "", (row) => orDash(row.due_at, time)],
      ["Closes", "wide", (row) => orDash(row.closes_at, time)],
      ["Submissions", "number", (row) => exact(row.submissions)],
    ], { empty: "There is none yet." })));
}

const TEXTS = /** @type {const} */ (["statement", "starter", "reference"]);

/** @typedef {Record<"ini" | typeof TEXTS[number], string>} Files a built-in text is empty */

/** @type {(assignment: string, part: string) => string} as an exported INI file names it */
export const fileName = (assignment, part) =>
  part === "statement" ? `${assignment}.md` : `${assignment}-${part}.c`;

/**
 * @param {StaffVisit} visit
 * @param {string} assignment
 * @param {number} [version] by default the one that stands
 * @returns {Promise<Files>}
 */
export async function readFiles({ signal }, assignment, version) {
  const [ini, statement, starter, reference] = await Promise.all(["", ...TEXTS].map(async (part) =>
    await read("assignment export", { assignment, version, part }, signal) || ""));
  return { ini, statement, starter, reference };
}

/** @type {(assignment: string, files: Files, ini?: string) => Arguments} */
const asUpload = (assignment, files, ini = files.ini) => ({
  assignment, file: new File([ini], `${assignment}.ini`),
  attachment: TEXTS.filter((part) => files[part])
    .map((part) => new File([files[part]], fileName(assignment, part))),
});

/** @type {(assignment: string, files: Files) => Action} */
const fileChange = (assignment, files) => ({
  operation: "assignment update", label: "Edit the file", fixed: { assignment },
  fields: () => labelled(`${assignment}.ini`,
    el("textarea", { name: "ini", class: "editor", rows: 14, spellcheck: "false" }, files.ini),
    "A key that is left out stays as it is. One with no value gets its default."),
  prepare: ({ ini }) => asUpload(assignment, files, `${ini}`),
});

/** @type {(assignment: Assignment) => Action} */
const workChange = (assignment) => ({
  operation: "submit", label: "Enter work", title: "Enter work that came another way",
  fixed: { assignment: assignment.name },
  fields: () => [fileField("The solution", "source"),
    field("Whose it is", "as", { required: true }),
    timeField("When it arrived", "at", "", `${zoneOf(assignment).hint} Empty for now.`)],
  prepare: (values) => ({ ...values, at: zoneOf(assignment).argument(values.at) }),
  preview: () => note("It is graded once it is stored, and may change their points then."),
});

/** @type {(text: string) => HTMLElement} */
const excerpt = (text) => el("pre", { class: "wrap excerpt", tabindex: 0 }, text);

/** @type {(visit: AssignmentVisit, part: string, text: string) => Child} */
const textCard = (visit, part, text) => card(capital(part),
  part === "statement" ? el("div", { class: "statement excerpt", tabindex: 0 },
    visit.assignment.statement_tree.map(markup))
    : text ? codeBlock(text, "wrap excerpt") : note(
      `Students start from the ${visit.assignment.cases ? "reference" : "built-in one"}.`),
  text &&
    actions(button("Download", () => download(text, fileName(visit.assignment.name, part)))));

/** @type {(visit: AssignmentVisit, isFixed: boolean) => Child} */
const dataCard = (visit, isFixed) => card("Hidden data",
  note(isFixed ? "It is fixed, and so the same for every submission."
    : "Each submission gets its own, generated from a secret."),
  !visit.assignment.cases && actions(changeButton(visit, {
    operation: "assignment dataset", label: "Use your own data",
    fixed: { assignment: visit.assignment.name },
    fields: () => fileField("The four files", "folder", { multiple: true },
      "keys.txt, values.txt, queries.txt and ans.txt; together up to 16 MiB."),
  })));

/** @type {(visit: AssignmentVisit, rows: Replies["assignment history"]) => Child} */
function historyCard(visit, rows) {
  const shown = el("div", { class: "earlier" });
  const show = (/** @type {number} */ version) =>
    readFiles(visit, visit.assignment.name, version).then((files) =>
      fill(shown, el("h3", {}, `Version ${version}`), excerpt(files.ini),
      actions(changeButton(visit, {
        operation: "assignment update", label: `Go back to version ${version}`,
        fixed: asUpload(visit.assignment.name, files),
      }))), (error) => fill(shown, problem(error)));
  return card("History", table(rows, [
    ["Earlier file", "", ({ version }) =>
      button(`Version ${version}`, () => show(version), "link")],
    ["Replaced", "number", (row) => fullTime(row.replaced_at)],
  ], { empty: "It has not been changed." }), shown);
}

/** @param {AssignmentVisit} visit */
export async function showAssignmentFiles(visit) {
  const { name, title } = visit.assignment, fixed = { assignment: name };
  const [files, shown, history] = await Promise.all([readFiles(visit, name),
    read("assignment show", fixed, visit.signal), read("assignment history", fixed, visit.signal)]);
  fill(visit.root,
    heading([title, shown.draft && badge("draft")],
      visit.may("assignment set") &&
        el("a", { class: "button primary", href: staffAddress(visit, "edit", name) }, "Edit"),
      el("a", { class: "button", href: address("assignment", fixed) }, "Try it"),
      changeButton(visit, opening(name, shown.draft)), changeButton(visit, workChange(shown)),
      changeButton(visit, {
        operation: "assignment remove", label: "Remove", title: `Remove ${name}`, kind: "danger",
        fixed,
        done: () => location.assign(staffAddress(visit, "assignments", "", { assignment: "" })),
      })),
    assignmentTabs(visit, "assignment"),
    shown.draft && notice("Students cannot see it until you open it."),
    shown.awaits_rejudge && notice("New rules or data are waiting for a ",
      el("a", { href: staffAddress(visit, "rejudge") }, "rejudge"), "."),
    el("div", { class: "pair" },
      el("div", {},
        card(`${name}.ini`, el("pre", { class: "wrap ini" }, files.ini), actions(
          changeButton(visit, fileChange(name, files)),
          button("Download", () => download(files.ini, `${name}.ini`)))),
        historyCard(visit, history.reverse())),
      el("div", {},
        TEXTS.filter((part) => part !== "reference" || files.reference)
          .map((part) => textCard(visit, part, files[part])),
        dataCard(visit, shown.fixed_data))));
}

/** @type {(label: string, logins?: string[]) => HTMLElement} */
const loginsField = (label, logins = []) => labelled(label,
  el("textarea", { name: "user", rows: 4, required: true }, logins.join("\n")),
  "One login or email a line.");

/** @type {(values: Arguments) => Arguments} */
const prepare = (values) =>
  ({ ...values, user: `${values.user}`.split("\n").map((line) => line.trim()) });

/** @param {AssignmentVisit} visit */
export async function showTeams(visit) {
  const fixed = { assignment: visit.assignment.name };
  const teams = await read("team list", fixed, visit.signal);
  const removal = (/** @type {string[]} */ members) => changeButton(visit, {
    operation: "team remove", label: "Take out", title: "Take students out of their team",
    kind: "link", fixed, prepare, fields: () => loginsField("Who leaves", members),
  });
  fill(visit.root,
    heading(`Teams in ${fixed.assignment}`,
      changeButton(visit, {
        operation: "team import", label: "Import teams", fixed,
        fields: () => [
          fileField("A CSV file", "file", {}, "With the columns login or email, and team."),
          sheetOptions([["Teams", "column"]]),
        ],
      }),
      changeButton(visit, {
        operation: "team add", label: "Add a team", kind: "primary", fixed, prepare,
        fields: () => [loginsField("Members"), field("Name", "name", {}, "Only staff see it.")],
      })),
    assignmentTabs(visit, "teams"),
    teams.length === 0 ? el("section", { class: "card" }, note("Everyone works alone."))
      : searchable("Team or login", teams, ({ name, members }) => [name, ...members], [
        ["Team", "name", (team) => team.name || "–"],
        ["Members", "name", ({ members }) => studentLinks(visit, members)],
        ["", "number", ({ members }) => removal(members)],
      ]));
}
