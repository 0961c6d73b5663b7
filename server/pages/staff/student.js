// One student: their grade, marks, deadlines and submissions, and what staff may decide of those.
import { get, run } from "../api.js";
import { el, fill } from "../dom.js";
import {
  capital, counted, exact, fullTime, orDash, score, signed, time, words,
} from "../format.js";
import { gradeReasons, markReason } from "../standing.js";
import {
  badge, card, choice, copyable, facts, note, reportLink, table, verdictBadge,
} from "../widgets.js";
import {
  changeButton, editedSettings, field, labelled, tick, timeField, zoneOf,
} from "./change.js";
import { actions, heading, staffAddress, studentLinks } from "./layout.js";

/** @type {(required: boolean) => HTMLElement} */
const reason = (required) =>
  field(required ? "Reason" : "Reason (optional)", "reason", { required }, "The student sees it.");

/**
 * @param {Assignment} assignment
 * @param {Child} more fields
 * @returns {Action}
 */
export const extension = (assignment, more) => ({
  operation: "extend", label: "Extend",
  fields: () => [
    el("div", { class: "fields" }, field("Later by", "count", { type: "number", min: 1 }),
      labelled("Unit", choice({ name: "unit" }, [["d", "days"], ["h", "hours"]], "d"))),
    timeField("Or until", "until", "", zoneOf(assignment).hint), reason(false), more],
  prepare({ count, unit, until, ...others }) {
    if (!count === !until) throw new Error("Give either a length or a time.");
    return { ...others, by: count && `${count}${unit}`, until: zoneOf(assignment).argument(until) };
  },
});

/** @param {StudentVisit} visit */
function gradeDecisions(visit) {
  const { student: { user }, standing } = visit, { assignment, excused, override } = standing;
  const teamTick = () => standing.team.length > 0 && tick("Their teammates too", "team");
  const fixed = { user, assignment }, undone = { ...fixed, undo: true };
  /** @type {(change: Action) => Child} */
  const offer = (change) =>
    changeButton(visit, { fixed, title: `${change.label}: ${user} in ${assignment}`, ...change });
  return [
    offer(extension(visit.assignment, teamTick())),
    standing.has_extension && offer({ operation: "extend", label: "Undo extension", fixed: undone,
      fields: standing.team.length > 0 ? teamTick : undefined }),
    excused ? offer({ operation: "excuse", label: "Undo excusal", fixed: undone })
      : offer({ operation: "excuse", label: "Excuse", fields: () => reason(false) }),
    offer({ operation: "override", label: "Override", fields: () => [
      field("Points", "points", { required: true, inputmode: "decimal" },
        "The whole grade, whatever they submit."), reason(true)] }),
    override !== null && offer({ operation: "override", label: "Undo override", fixed: undone,
      fields: () => field("Reason", "reason", { required: true }) }),
  ];
}

/**
 * @param {StaffVisit} visit
 * @param {SubmissionRow} submission
 */
function disqualification(visit, { id, disqualified }) {
  const label = disqualified ? "Reinstate" : "Disqualify";
  return changeButton(visit, { operation: "disqualify", label, kind: "link",
    title: `${label} submission ${id}`, fixed: { submission: id, undo: !!disqualified },
    fields: () => reason(true) });
}

/** @type {(student: User) => Action} */
function settingsChange({ user, section, late_days, extra_days, time_factor }) {
  const keys = {
    section: section || "", late_days: late_days.pool, extra_days, time_factor: time_factor || 1,
  };
  /** @type {Record<string, string>} */
  const hints = {
    late_days: "Leave it empty for the course’s.", extra_days: "Added to every deadline.",
    time_factor: "Multiplies the time from opening to due.",
  };
  return {
    operation: "user set", label: "Settings", title: `Settings of ${user}`, fixed: { user },
    fields: () => Object.entries(keys).map(([key, value]) =>
      field(capital(words(key)), key, { value }, hints[key])),
    prepare: (values) => editedSettings(keys, values),
  };
}

/** @type {(envelope: Answer) => Child} */
export const shownToken = ({ result }) => [copyable(result.trim(), "token"),
  note("Pass it on now: it cannot be shown again.")];

/**
 * @param {StaffVisit} visit
 * @param {{user: string, ta: boolean}} account
 */
export const newToken = (visit, { user, ta }) => (!ta || visit.may("user role")) &&
  changeButton(visit, {
    operation: "user token", label: "New token", title: `New token for ${user}`, fixed: { user },
    preview: () => el("p", {}, "Their present token would stop working at once."),
    outcome: shownToken,
  });

/** @type {(isReleased: boolean) => string} */
export const whoSeesMarks = (isReleased) => isReleased
  ? "Released: students see marks and comments at once."
  : "Students do not see marks or comments until they are released.";

const markFields = () => [
  field("Points", "points", { required: true }, "Added to the grade, such as -2 or 1.5."),
  field("Reason", "reason", { required: true }, "It replaces a mark with the same reason."),
];

/**
 * @param {StudentVisit} visit
 * @param {string} title
 */
export function marksCard(visit, title = "Marks", marks = visit.standing.marks) {
  const { student: { user }, standing: { assignment, marks_released: isReleased } } = visit;
  const operation = "adjust", fixed = { user, assignment };
  return card(title,
    marks.length > 0 && el("div", { class: "marks" }, table(marks, [
      ["Points", "number strong", ({ points }) => signed(points)],
      ["Reason", "name", (mark) => markReason(mark, assignment)],
      ["", "number", ({ reason }) => changeButton(visit, { operation, label: "Remove",
        title: "Remove a mark", kind: "link", fixed: { ...fixed, reason, undo: true } })],
    ])),
    note(marks.length === 0 && "None yet. ", whoSeesMarks(isReleased)),
    changeButton(visit,
      { operation, label: "Add a mark", title: `Mark ${user}`, fixed, fields: markFields }));
}

const MOST_SUBMISSIONS = 10000;

/** @type {(standing: Standing) => string} */
export const pointsOf = ({ excused, points, points_possible: possible }) =>
  excused ? "Excused" : `${score(points)} of ${exact(possible)}`;

/**
 * Adds the student that the address names, with their standing and work in its assignment.
 * @param {AssignmentVisit} visit
 * @returns {Promise<StudentVisit>}
 */
export async function loadStudent(visit) {
  const { id: user, assignment: { name: assignment }, signal } = visit;
  const { result: student, revision } = await run("user show", { user }, signal);
  const { submissions: work } =
    await get("submissions", { user, assignment, limit: `${MOST_SUBMISSIONS}` }, signal);
  const standing =
    student.assignments.find((/** @type {Standing} */ each) => each.assignment === assignment);
  return { ...visit, student, standing, work, revision };
}

/** @param {StudentVisit} visit */
function gradeCard(visit) {
  const { student: { ta, late_days }, standing } = visit;
  const { due, closes, quota, team } = standing;
  return card(visit.assignment.title,
    el("p", { class: "points" }, pointsOf(standing)), gradeReasons(standing.why, late_days),
    facts([
      ["Due", due ? [standing.extended && [badge("extended"), " "], fullTime(due)] : "No deadline"],
      ["Closes", closes && fullTime(closes)],
      ["Reason for the extension", standing.extension_reason],
      ["Late days spent", standing.late_days_spent > 0 && exact(standing.late_days_spent)],
      ["Tries left today", quota && `${quota.left} of ${quota.limit}`],
      ["Team", team.length > 0 && studentLinks(visit, team)],
    ]),
    !ta && actions(gradeDecisions(visit)));
}

/** @param {StudentVisit} visit */
function submissionsCard(visit) {
  const { work: submissions, standing: { submission: counts, assignment } } = visit;
  if (submissions.length === 0) return card("Submissions", note("None yet."));
  return card(counted(submissions.length, "submission"), table(submissions, [
    ["Report", "", ({ id }) => reportLink(id, assignment, `#${id}`)],
    ["Sent", "soft", (each) => time(each.submitted_at)],
    ["Status", "states", (each) => [verdictBadge(each), each.practice && badge("practice"),
      each.id === counts && badge("counts"),
      each.disqualified && [badge("disqualified"), el("small", {}, each.disqualified)]]],
    ["Score", "number wide", (each) => orDash(each.score, score)],
    ["", "actions", (each) => [
      el("a", { href: staffAddress(visit, "marking", visit.id, { submission: `${each.id}` }) },
        "Source"), !each.practice && disqualification(visit, each)]],
  ], { step: 20 }));
}

/** @param {User} student */
const detailsCard = (student) => card("Details", facts([
  ["Login", student.user], ["Email", student.email], ["Nickname", student.nickname],
  ["Section", student.section],
  ["Late days left", `${student.late_days.left} of ${student.late_days.pool}`],
  ["Extra days", student.extra_days > 0 && exact(student.extra_days)],
  ["Time factor", student.time_factor > 1 && exact(student.time_factor)],
]));

/** @type {(visit: AssignmentVisit, student: User) => Child} */
const termCard = (visit, { user, assignments }) => assignments.length > 1 &&
  card("The whole term", table(assignments, [
    ["Assignment", "name", ({ assignment }) =>
      el("a", { href: staffAddress(visit, "student", user, { assignment }) }, assignment)],
    ["Late days", "number", (each) => exact(each.late_days_spent)],
    ["Points", "number", pointsOf],
  ], { attributesOf: (each) => ({ class: each.assignment === visit.assignment.name && "mine" }) }));

/** @param {AssignmentVisit} outer */
export async function showStudent(outer) {
  if (!outer.id) return location.replace(staffAddress(outer, "gradesheet"));
  const visit = await loadStudent(outer);
  const { student } = visit;
  fill(visit.root,
    heading([el("bdi", {}, student.name || student.user), student.ta && badge(student.role),
      student.disabled && badge("disabled")],
    changeButton(visit, settingsChange(student)), newToken(visit, student)),
    el("div", { class: "columns" }, el("div", {}, gradeCard(visit), submissionsCard(visit)),
      el("div", {}, detailsCard(student), !student.ta && marksCard(visit),
        termCard(visit, student))));
}
