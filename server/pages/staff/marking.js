// Marking by hand: the queue of work to read, and then each one's source beside the rubric.
import { get, getSource, read } from "../api.js";
import { el, fill } from "../dom.js";
import { counted, exact, orDash, score, signed, time } from "../format.js";
import { listing, otherComments } from "../listing.js";
import { gradeReasons } from "../standing.js";
import {
  ask, badge, card, groupBy, note, notice, problem, reportLink, table, verdictBadge,
} from "../widgets.js";
import { changeButton, field, labelled, openDialog } from "./change.js";
import {
  alphabetically, heading, scopeOf, sectionChooser, sectionOf, staffAddress, studentLink,
} from "./layout.js";
import { rubricCard, tickingCard } from "./rubric.js";
import { loadStudent, marksCard, pointsOf, whoSeesMarks } from "./student.js";

/** @type {(submission: number, line: string) => Action} */
const commenting = (submission, line) => ({
  operation: "comment add", label: "Comment",
  title: `Comment on ${line && `line ${line} of `}submission ${submission}`,
  fixed: { submission }, shortcut: "C",
  fields: () => [
    field("Line", "line", { type: "number", min: 1, required: true, value: line }),
    labelled("Comment",
      el("textarea", { name: "text", rows: 4, required: true, autofocus: !!line }),
      "Ctrl+Enter previews it, and then confirms."),
  ],
});

/**
 * @param {StaffVisit} visit
 * @param {Submission} submission
 * @param {string} source
 * @param {Child} about
 */
function commentedSource(visit, submission, source, about) {
  // The shares of cycles would take room that long lines need.
  const lines = listing(source, { ...submission, profile: null }, ({ id }) => changeButton(visit, {
    operation: "comment remove", label: "Remove", title: "Remove a comment", kind: "link",
    fixed: { comment: id },
  }));
  const mayComment = visit.may("comment add");
  lines.classList.toggle("open-to-comments", mayComment);
  lines.addEventListener("click", ({ target }) => {
    if (mayComment && target instanceof Element && target.matches(".line-number"))
      openDialog(visit, commenting(submission.id, `${target.textContent}`));
  });
  return el("section", { class: "card" },
    el("div", { class: "heading" }, el("h2", {}, submission.file_name || "Source"),
      changeButton(visit, commenting(submission.id, ""))),
    about, mayComment && note("Click a line’s number to comment on it."), lines);
}

/** @type {(visit: StaffVisit, login: string) => string} */
const markingAddress = (visit, login) =>
  staffAddress(visit, "marking", login, { section: sectionOf(visit) });

/**
 * One for each submission, so a team is there once.
 * @param {AssignmentVisit} visit
 */
async function readQueue(visit) {
  const sheet = await read("gradesheet", scopeOf(visit), visit.signal);
  const rows = sheet.students.filter((row) => row.submission && !row.disabled)
    .sort((a, b) => alphabetically(a.login, b.login));
  const work = [...groupBy(rows, (row) => row.submission).values()].map((members) => ({
    ...members[0], logins: members.map(({ login }) => login),
    isMarked: members.every((row) => row.marked === row.submission),
  }));
  return { work, left: work.filter(({ isMarked }) => !isMarked), isReleased: sheet.marks_released };
}

/** @typedef {Awaited<ReturnType<typeof readQueue>>} Queue */

/** @type {(label: string, key: string, href: string, kind?: string) => HTMLElement} */
const keyedLink = (label, key, href, kind = "") =>
  el("a", { class: `button ${kind}`, href, "aria-keyshortcuts": key }, label, el("kbd", {}, key));

/** @type {(row: Queue["work"][0]) => Child} */
const markingState = ({ isMarked, marked }) => isMarked ? badge("marked", "right")
  : badge(marked ? "changed since marked" : "to mark", "warning");

/** @param {AssignmentVisit} visit */
async function showQueue(visit) {
  const fixed = { assignment: visit.assignment.name };
  const [{ work, left, isReleased }, comments, rubric, sections] = await Promise.all([
    readQueue(visit), read("comment list", fixed, visit.signal),
    read("rubric list", fixed, visit.signal), sectionChooser(visit, "marking")]);
  /** @type {(row: GradeRow) => number} */
  const commentsOn = (row) => comments.filter((each) => each.submission === row.submission).length;
  fill(visit.root,
    heading(`Marking ${fixed.assignment}`, sections,
      changeButton(visit, { fixed, ...isReleased ? { operation: "marks hide", label: "Hide marks" }
        : { operation: "marks release", label: "Release marks", preview: () => note(
          "Staff see the marks already. Students’ points and the exports get them now.") } }),
      left.length > 0 &&
        keyedLink("Mark the next", "N", markingAddress(visit, left[0].login), "primary")),
    el("div", { class: "columns" },
      card(`${exact(left.length)} of ${counted(work.length, "submission")} left to mark`,
        note(whoSeesMarks(isReleased)),
        work.length > 0 && table([...left, ...work.filter(({ isMarked }) => isMarked)], [
          ["Whose", "name", ({ login, logins }) =>
            el("a", { href: markingAddress(visit, login) }, logins.join(", "))],
          ["Marking", "", markingState],
          ["Status", "wide", (row) => badge(row.status)],
          ["Comments", "number wide", (row) => commentsOn(row) ? exact(commentsOn(row)) : "–"],
          ["Marks", "number", (row) => row.marks ? signed(row.marks) : "–"],
          ["Points", "number strong", (row) => orDash(row.points, score)],
        ], { step: 100 })),
      el("div", {}, rubricCard(visit, rubric))));
}

/** @param {KeyboardEvent} event */
const isTyping = ({ target, ctrlKey, metaKey, altKey }) => ctrlKey || metaKey || altKey ||
  !!document.querySelector("dialog[open]") ||
  target instanceof Element && target.matches("input:not([type=checkbox]), textarea, select");

/**
 * A key presses the control that names it. One that is held down does so once.
 * @param {StaffVisit} visit
 */
function acceptKeys({ root, signal }) {
  document.addEventListener("keydown", (event) => {
    const control = [...root.querySelectorAll("[aria-keyshortcuts]")]
      .find((each) => each.getAttribute("aria-keyshortcuts") === event.key.toUpperCase());
    if (isTyping(event) || !(control instanceof HTMLElement)) return;
    event.preventDefault();
    if (!event.repeat) control.click();
  }, { signal });
}

/**
 * The next that is unmarked, round from the end to the start.
 * @type {(queue: Queue, login: string) => string | undefined}
 */
function nextLeft({ left }, login) {
  const others = left.filter(({ logins }) => !logins.includes(login));
  return (others.find((row) => alphabetically(row.login, login) > 0) || others[0])?.login;
}

const MOST_NAMED = 8;

/**
 * @param {AssignmentVisit} visit
 * @param {Queue} queue
 * @param {string} login
 */
function place(visit, queue, login) {
  const { work, left } = queue, own = work.find(({ logins }) => logins.includes(login));
  const before = work.filter((row) => row !== own && alphabetically(row.login, login) < 0).pop();
  const after = nextLeft(queue, login) ||
    work.find((row) => row !== own && alphabetically(row.login, login) > 0)?.login;
  return {
    state: own && markingState(own),
    steps: el("div", { class: "steps" },
      before && keyedLink("Previous", "P", markingAddress(visit, before.login)),
      after && keyedLink("Next", "N", markingAddress(visit, after))),
    others: el("p", { class: "note queue" },
      el("a", { href: markingAddress(visit, "") }, `${exact(left.length)} left to mark`),
      left.length > 0 && ": ", left.slice(0, MOST_NAMED).flatMap((row) => row.logins).join(", "),
      left.length > MOST_NAMED && ", …"),
  };
}

/**
 * @param {StudentVisit} visit
 * @param {number} id
 */
async function workCards(visit, id) {
  const { student, standing, signal } = visit;
  /** @type {Submission} */
  const submission = await get(`submissions/${id}`, {}, signal);
  const isTheirs = [student.user, ...standing.team].includes(submission.user);
  if (!isTheirs || submission.assignment !== standing.assignment)
    throw new Error(`Submission ${id} is not their work for this assignment.`);
  return [commentedSource(visit, submission, await getSource(id, signal), [
    el("p", {}, verdictBadge(submission), " ", reportLink(id, standing.assignment),
      `, sent ${time(submission.submitted_at)}`),
    id !== standing.submission && notice("This submission does not count for the grade.")]),
  otherComments(submission)];
}

/** @param {AssignmentVisit} outer */
async function drawStudent(outer) {
  // Drawing in place keeps the reader at the line that they have just commented on.
  const reload = () => drawStudent(outer).catch((why) => fill(outer.root, problem(why)));
  const [loaded, queue] = await Promise.all([loadStudent(outer), readQueue(outer)]);
  const visit = { ...loaded, reload }, { student, standing } = visit;
  const work = standing.submission || visit.work.find(({ practice }) => !practice)?.id;
  const id = Number(visit.query.get("submission")) || work;
  const shown = id ? await workCards(visit, id) : card("Source", note("Nothing was sent."));
  const { state, steps, others } = place(visit, queue, student.user);
  const goOn = async () =>
    location.assign(markingAddress(visit, nextLeft(await readQueue(visit), student.user) || ""));
  const login = el("span", { class: student.name && "login" }, studentLink(visit, student.user));
  const unlisted = standing.marks.filter(({ reason }) =>
    !standing.rubric.some(({ name }) => name.toLowerCase() === reason.toLowerCase()));
  fill(visit.root,
    heading([student.name && el("bdi", {}, student.name), login, state], steps), others,
    el("div", { class: "columns" }, el("div", {}, shown),
      el("aside", {},
        !student.ta && !!id && id === work && tickingCard(visit, id, goOn),
        card("Grade", el("p", { class: "points" }, pointsOf(standing)),
          gradeReasons(standing.why, student.late_days)),
        !student.ta && marksCard(visit, "Other marks", unlisted))));
}

/** @param {AssignmentVisit} visit */
export async function showMarking(visit) {
  acceptKeys(visit);
  if (!visit.id) return showQueue(visit);
  document.addEventListener("click", (event) => {
    const link = event.target instanceof Element && event.target.closest("a[href^='#']");
    if (!(link instanceof HTMLAnchorElement) || !visit.root.querySelector(".unsaved")) return;
    event.preventDefault();
    ask(visit.root, "Leave without saving?", note("Your ticks in the rubric are not saved."),
      "Leave", () => location.assign(link.href));
  }, { signal: visit.signal });
  window.scrollTo(0, 0);
  await drawStudent(visit);
}
