// An assignment's rubric: its items, and ticking them for one student.
import { store } from "../api.js";
import { el, fill } from "../dom.js";
import { exact, signed } from "../format.js";
import { forgetTyped, keepFields } from "../typed.js";
import { card, form, note, problem, table } from "../widgets.js";
import { changeButton, field, valuesOf } from "./change.js";
import { actions } from "./layout.js";

/** @type {(name: string, item?: {name: string, points: number}) => Child} */
const itemFields = (name, item) => [
  field("What it is for", name, { required: true, value: item?.name || "" },
    "Students see this once marks are released."),
  field("Points", "points", { required: true, value: item?.points ?? "" },
    "Added to the automatic grade, such as -2 or 1.5."),
];

/** @type {(visit: AssignmentVisit) => Child} */
const addButton = (visit) => changeButton(visit, {
  operation: "rubric set", label: "Add an item", fixed: { assignment: visit.assignment.name },
  fields: () => itemFields("item"),
});

/**
 * @param {AssignmentVisit} visit
 * @param {Replies["rubric list"]} items
 */
export function rubricCard(visit, items) {
  const fixedFor = (/** @type {string} */ item) => ({ assignment: visit.assignment.name, item });
  return card("Rubric", table(items, [
    ["Item", "name", ({ name }) => el("bdi", {}, name)],
    ["Points", "number strong", ({ points }) => signed(points, exact)],
    ["Given", "number", ({ students }) => exact(students)],
    ["", "actions", (item) => [
      changeButton(visit, { operation: "rubric set", label: "Change", kind: "link",
        title: "Change an item, for all who have it", fixed: fixedFor(item.name),
        fields: () => itemFields("rename", item) }),
      changeButton(visit, { operation: "rubric remove", label: "Remove", kind: "link",
        title: "Remove an item, from all who have it", fixed: fixedFor(item.name) })]],
  ], { empty: "It has no items yet. Each adds points or takes some away." }),
  actions(addButton(visit)));
}

const KEYED_ITEMS = 9;

/**
 * Nothing is stored until it is saved, so a stray key changes no grade.
 * @param {StudentVisit} visit
 * @param {number} submission
 * @param {() => Promise<unknown>} saved
 */
export function tickingCard(visit, submission, saved) {
  const { student: { user }, standing: { assignment, rubric, team }, revision } = visit;
  const mayMark = visit.may("mark"), kept = `ticks ${submission}`;
  const [total, trouble] = [el("div"), el("div")];
  const ticks = rubric.map(({ name, given }, index) => el("input", { type: "checkbox", name: "item",
    value: name, checked: given, disabled: !mayMark,
    "aria-keyshortcuts": index < KEYED_ITEMS && index + 1 }));
  const save = () => store("mark", { user, assignment, submission, revision, ...valuesOf(element) })
    .then(() => forgetTyped(kept)).then(saved).catch((error) => fill(trouble, problem(error)));
  const element = form({ class: "ticking" }, save,
    rubric.map(({ name, points }, index) => el("label", { class: "rubric-item" }, ticks[index],
      el("bdi", {}, name), el("strong", {}, signed(points, exact)),
      index < KEYED_ITEMS && el("kbd", {}, `${index + 1}`))),
    rubric.length === 0 && note("It has no items yet."),
    total, team.length > 0 && note("The whole team gets these."), trouble,
    actions(mayMark && el("button", { class: "primary", "aria-keyshortcuts": "S" },
      "Save and go on", el("kbd", {}, "S")), addButton(visit)));
  function addUp() {
    const sum = rubric.filter((_, index) => ticks[index].checked)
      .reduce((before, { points }) => before + points, 0);
    fill(total, ticks.some((tick) => tick.checked !== tick.defaultChecked) &&
      el("p", { class: "notice unsaved" }, `These come to ${signed(sum)}, and are not saved yet.`));
  }
  keepFields(element, kept);
  element.addEventListener("input", addUp);
  addUp();
  return card("Rubric", element);
}
