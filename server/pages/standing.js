// Where the reader stands in an assignment: their own dates, their grade and their nickname.
import { followReader, reader, recheckReader, write } from "./api.js";
import { el, fill, update } from "./dom.js";
import { counted, exact, fullTime, orDash, score, signed } from "./format.js";
import { card, facts, form, note, notice, problem, reasons, reportLink } from "./widgets.js";

/** @param {Assignment} assignment */
export const standingIn = ({ name }) =>
  reader()?.assignments.find((each) => each.assignment === name);

/**
 * A deadline includes its last second.
 * @param {unknown} stamp null for none
 */
export const hasPassed = (stamp) => Date.parse(`${stamp}`) + 1000 <= Date.now();

/** @param {Assignment} assignment */
export function ownSchedule(assignment) {
  const own = standingIn(assignment);
  return own ? { ...assignment.schedule, due: own.due, closes: own.closes } : assignment.schedule;
}

/** @type {(assignment: Assignment) => boolean} */
export const isClosed = (assignment) => hasPassed(ownSchedule(assignment).closes);

/** @type {(assignment: Assignment) => boolean} */
export const isUnopened = ({ draft, schedule }) =>
  draft || Date.parse(`${schedule.opens}`) > Date.now();

/** @type {(assignment: Assignment) => boolean} */
export const isOpen = (assignment) => !isUnopened(assignment) && !isClosed(assignment);

/**
 * Empty while it is open.
 * @param {Assignment} assignment
 */
export function stateOf(assignment) {
  if (isUnopened(assignment)) return assignment.draft ? "draft" : "unopened";
  return isClosed(assignment) ? "closed" : "";
}

/** @type {(quota: Quota) => string} */
export const quotaLeft = ({ left, limit, next_free_at: frees }) =>
  `${exact(left)} of ${exact(limit)} left${frees ? `; the next frees on ${fullTime(frees)}` : ""}`;

/**
 * The reasons for a grade, and where the term's late days went.
 * @type {(why: string[], lateDays: LateDays) => HTMLElement}
 */
export const gradeReasons = (why, { spent }) => reasons([...why, ...spent.map((each) =>
  `Spent on submission ${each.submission} to ${each.assignment}: ` +
  `${counted(each.days, "late day")}, which saves ${score(each.points_saved)} points.`)]);

/** @type {(mark: Mark, assignment: string) => Child} */
export const markReason = ({ reason, author, outdated, submission }, assignment) =>
  [reason, " ", el("small", { class: "soft" }, "by ", el("bdi", {}, author),
    outdated && !!submission && [", for the earlier ",
      reportLink(submission, assignment, `submission ${submission}`)])];

/**
 * Those that they got, and then the rubric's other items.
 * @param {Standing} standing
 */
export function marks(standing) {
  const others = standing.rubric.filter(({ given }) => !given);
  return [
    standing.marks.length > 0 && facts(standing.marks.map((mark) =>
      [markReason(mark, standing.assignment), signed(mark.points, exact)]), "facts marks"),
    others.length > 0 && el("details", { class: "rubric" },
      el("summary", {}, "The rubric’s other items"),
      facts(others.map(({ name, points }) => [name, signed(points, exact)])))];
}

/** @type {(standing: Standing) => boolean} */
export const hasMarks = (standing) => standing.marks.length + standing.rubric.length > 0;

/** @param {Standing} [standing] */
export function commentsNotice(standing) {
  const ids = [...new Set(standing?.comments.map(({ submission }) => submission))];
  return !!standing && ids.length > 0 &&
    notice(`Staff wrote ${counted(standing.comments.length, "comment")} on `,
      ids.map((id, index) =>
        [index > 0 && ", ", reportLink(id, standing.assignment, `submission ${id}`)]), ".");
}

/**
 * @param {Standing} standing
 * @param {Me} me
 */
function standingFacts(standing, me) {
  const { due, closes, quota, submission, days_late: days, late_days_spent: spent } = standing;
  const { pool, left } = me.late_days;
  const mark = standing.extended ? " (extended)" : "";
  /** @type {[string, Child][]} */
  const pairs = [
    ["Due", due ? `${fullTime(due)}${mark}` : !closes && "no deadline"],
    [hasPassed(closes) ? "Closed" : "Closes", closes && `${fullTime(closes)}${mark}`],
    ["Extension", standing.extension_reason],
    ["Team", standing.team.join(", ")],
    ["Quota", quota ? quotaLeft(quota) : "unlimited"],
    ["Late days", pool > 0 && `${left} of ${pool} left${spent ? `; ${spent} spent here` : ""}`],
    ["Counted", !submission ? "none yet" : [
      reportLink(submission, standing.assignment, `#${submission}`),
      `, score ${orDash(standing.score, score)}`]],
    ["Penalty", days > 0 && `${counted(standing.penalty, "point")}, ${counted(days, "day")} late`],
    ["Points", standing.excused ? "excused"
      : `${exact(standing.points)} of ${exact(standing.points_possible)}`],
    ["Set by a TA", standing.override],
  ];
  return [commentsNotice(standing), facts(pairs, "facts standing"),
    hasMarks(standing) && [el("h3", {}, "Marks"), marks(standing)],
    el("h3", {}, "Why this grade?"), gradeReasons(standing.why, me.late_days)];
}

/** @param {Visit} visit */
export function standingCard({ assignment, signal }) {
  const body = el("div");
  followReader(signal, (me) => {
    const standing = standingIn(assignment);
    update(body, !!standing && standingFacts(standing, me));
  });
  return card("Your standing", body);
}

/** @param {AbortSignal} signal */
export function nicknameForm(signal) {
  const input = el("input", { type: "text", id: "nickname", required: "", autocomplete: "off" });
  // The default shows only until the reader types.
  followReader(signal, (me) => (input.defaultValue = me.nickname || me.user));
  const outcome = el("div", { "aria-live": "polite" });
  const change = () => {
    const body = JSON.stringify({ nickname: input.value.trim() });
    return write("me/nickname", { method: "PUT", body }).then(recheckReader).then(
      () => fill(outcome, note("Changed.")), (error) => fill(outcome, problem(error)));
  };
  return form({ class: "card" }, change,
    el("div", { class: "row nickname" }, el("label", { for: "nickname" }, "On the leaderboard as"),
      input, el("button", {}, "Change")),
    outcome);
}
