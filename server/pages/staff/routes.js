// The staff's pages, at #/staff/PAGE and #/staff/PAGE/ID, and the navigation between them.
import { run } from "../api.js";
import { el, fill } from "../dom.js";
import { capital } from "../format.js";
import { choice, form, problem } from "../widgets.js";
import { showAdding } from "./adding.js";
import { showAssignmentFiles, showAssignments, showTeams } from "./assignments.js";
import { showAudit, showCourse } from "./course.js";
import { showEditing } from "./editing.js";
import { showClass, showExports, showGradesheet } from "./grades.js";
import { staffAddress } from "./layout.js";
import { showMarking } from "./marking.js";
import { showMatches } from "./matches.js";
import { showPlatform } from "./platform.js";
import { showRejudge } from "./rejudge.js";
import { showStudent } from "./student.js";
import { showAccount, showSearch, showUsers } from "./users.js";

/**
 * One with a `tab` lies under that other page. One for the `course` needs no assignment.
 * @type {{name: string, show: (visit: AssignmentVisit) => unknown, tab?: string, course?: true}[]}
 */
const PAGES = [
  { name: "class", show: showClass },
  { name: "gradesheet", show: showGradesheet },
  { name: "student", tab: "gradesheet", show: showStudent },
  { name: "search", tab: "gradesheet", show: showSearch, course: true },
  { name: "marking", show: showMarking },
  { name: "matches", show: showMatches },
  { name: "exports", show: showExports },
  { name: "assignments", show: showAssignments, course: true },
  { name: "add", tab: "assignments", show: showAdding, course: true },
  { name: "edit", tab: "assignments", show: showEditing, course: true },
  { name: "assignment", tab: "assignments", show: showAssignmentFiles },
  { name: "rejudge", tab: "assignments", show: showRejudge },
  { name: "teams", tab: "assignments", show: showTeams },
  { name: "users", show: showUsers, course: true },
  { name: "user", tab: "users", show: showAccount, course: true },
  { name: "course", show: showCourse, course: true },
  { name: "platform", show: showPlatform, course: true },
  { name: "audit", show: showAudit, course: true },
];

/**
 * @param {StaffVisit} visit
 * @param {typeof PAGES[0]} page
 * @param {Assignment[]} assignments
 */
function navigation(visit, page, assignments) {
  const links = PAGES.filter(({ tab }) => !tab).map(({ name }) => el("a",
    { href: staffAddress(visit, name), "aria-current": name === (page.tab || page.name) && "page" },
    capital(name)));
  const wanted = el("input", { type: "search", required: true, placeholder: "Find a student",
    "aria-label": "Find a student", value: visit.query.get("for") || "" });
  const search = () => location.assign(staffAddress(visit, "search", "", { for: wanted.value }));
  return el("div", { class: "staff-bar" }, el("nav", { "aria-label": "Staff pages" }, links),
    form({ role: "search" }, search, wanted),
    !page.course && assignments.length > 1 && choice({ "aria-label": "Assignment" },
      assignments.map(({ name }) => [name, name]), visit.assignment?.name || "",
      (assignment) => location.assign(staffAddress(visit, page.name, visit.id, { assignment }))));
}

/**
 * @param {Omit<Visit, "assignment">} outer
 * @param {Published[]} assignments
 * @param {Published} [assignment]
 */
export async function showStaff(outer, assignments, assignment) {
  const [, , name, id = ""] = location.hash.split("?")[0].split("/");
  const usual = assignments.length > 0 ? "class" : "assignments";
  const [page] = [name, usual].flatMap((wanted) => PAGES.filter((each) => each.name === wanted));
  const { result: permitted, revision } = await run("permissions", {}, outer.signal);
  const visit = {
    ...outer, assignment, revision, id: decodeURIComponent(id),
    root: el("div", { class: `staff staff-${page.name}` }),
    may: (/** @type {string} */ operation) => permitted.includes(operation),
  };
  document.title = `${capital(page.name)} ${visit.id} · attnjudge`;
  fill(outer.root, navigation(visit, page, assignments), visit.root);
  try {
    if (!assignment && !page.course)
      throw new Error(assignments.length === 0 ? "There is no assignment yet."
        : `There is no assignment “${visit.query.get("assignment")}”.`);
    await page.show(/** @type {AssignmentVisit} */ (visit));
  } catch (error) {
    fill(visit.root, problem(error));
  }
}
