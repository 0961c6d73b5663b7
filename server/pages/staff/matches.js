// Solutions that match, two at a time and side by side.
import { getSource, run } from "../api.js";
import { coloured, linesOf } from "../code.js";
import { el, fill } from "../dom.js";
import { orDash, time } from "../format.js";
import { badge, choice, groupBy, note, notice, problem, reportLink } from "../widgets.js";
import { heading } from "./layout.js";

/** @typedef {Replies["similar"]["matches"][0]} Match */

const MOST_NAMED = 6;
const CAVEAT = "A match is a lead, not proof: simple solutions coincide honestly. "
  + "What matches the starter is left out.";

/** @type {(line: string) => string} */
const squeezed = (line) => line.replace(/\s+/g, "");

/**
 * Marks the lines that the other source has too, unless they are mere brackets.
 * @type {(lines: string[], others: string[]) => Child}
 */
function marked(lines, others) {
  const shared = new Set(others.map(squeezed).filter((line) => /\w/.test(line)));
  const colours = coloured(`${lines.join("\n")}\n`);
  return el("ol", { class: "compared", tabindex: 0 }, lines.map((line, index) =>
    el("li", { class: shared.has(squeezed(line)) && "shared" }, el("code", {}, colours[index]))));
}

/** @type {(visit: AssignmentVisit, members: Match[]) => Child} */
function sideBySide(visit, members) {
  const options = members.map(({ who, submission, submitted_at, same_text_as }) => {
    const twin = same_text_as ? `, same text as ${same_text_as}` : "";
    return [`${submission}`, `${who}, ${orDash(submitted_at, time)}${twin}`];
  });
  const show = () => draw().catch((why) => sides.forEach(({ shown }) => fill(shown, problem(why))));
  const sides = [0, 1].map((side) => ({
    select: choice({ "aria-label": "Whose solution" }, options, options[side][0], show),
    shown: el("div"),
  }));
  const chosen = () => sides.map(({ select }) => Number(select.value));
  async function draw() {
    const ids = chosen();
    const sources = (await Promise.all(ids.map((id) => getSource(id, visit.signal)))).map(linesOf);
    if (`${ids}` !== `${chosen()}`) return;
    sides.forEach(({ shown }, side) => fill(shown, marked(sources[side], sources[1 - side]),
      note(reportLink(ids[side], visit.assignment.name))));
  }
  show();
  return [note("Shaded lines are in both, spaces aside."),
    el("div", { class: "pair" }, sides.map(({ select, shown }) => el("div", {}, select, shown)))];
}

/** @type {(visit: AssignmentVisit, members: Match[]) => Child} */
function groupCard(visit, members) {
  const names = members.slice(0, MOST_NAMED).map(({ who }) => who).join(", ");
  const { kind, students, of_students } = members[0];
  const twins = members.filter(({ same_text_as }) => same_text_as).length;
  const texts = twins === 0 ? "different texts" : `same text in ${twins} of ${members.length}`;
  const group = el("details", { class: "card match" }, el("summary", {}, names,
    members.length > MOST_NAMED && ` and ${members.length - MOST_NAMED} more`, " ",
    badge(`same ${kind}`, "practice"), " ", badge(texts, "practice"),
    ` ${students} of the ${of_students} students with a graded solution`));
  group.addEventListener("toggle", () => group.append(el("div", {}, sideBySide(visit, members))),
    { once: true });
  return group;
}

/** @param {AssignmentVisit} visit */
export async function showMatches(visit) {
  const { name } = visit.assignment;
  const { result, notes } = await run("similar", { assignment: name }, visit.signal);
  const groups = [...groupBy(result.matches, (/** @type {Match} */ { group }) => group).values()];
  fill(visit.root, heading(`Matches in ${name}`), note(CAVEAT),
    notes.map((line) => notice(line)),
    groups.length === 0 ? el("section", { class: "card" }, note("No two solutions match."))
      : groups.map((members) => groupCard(visit, members)));
}
