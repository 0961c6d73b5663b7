// Every change that staff make: its dry run is shown first, and confirming holds the change to it.
import { Refusal, run, store } from "../api.js";
import { el, fill } from "../dom.js";
import { capital, counted, inWords, localTimes, words } from "../format.js";
import { forgetTyped, keepFields } from "../typed.js";
import { button, form, note, notice, problem, table } from "../widgets.js";

/** @type {(label: string, control: HTMLElement, hint?: string) => HTMLElement} */
export const labelled = (label, control, hint = "") =>
  el("label", { class: "field" }, el("span", {}, label), control,
    hint && el("small", { class: "soft" }, hint));

/** @type {(label: string, name: string, more?: Attributes, hint?: string) => HTMLElement} */
export const field = (label, name, more = {}, hint = "") =>
  labelled(label, el("input", { type: "text", name, autocomplete: "off", ...more }), hint);

/** @type {(label: string, name: string) => HTMLElement} */
export const tick = (label, name) =>
  el("label", {}, el("input", { type: "checkbox", name, value: "1" }), label);

/** @type {typeof field} */
export const fileField = (label, name, more = {}, hint = "") =>
  field(label, name, { type: "file", required: true, ...more }, hint);

/** @type {(label: string, name: string, value?: string, hint?: string) => HTMLElement} */
export const timeField = (label, name, value = "", hint = "") =>
  field(label, name, { type: "datetime-local", max: "9999-12-31T23:59", value }, hint);

/**
 * A time that is read in an assignment's zone, and a way to give it to the server.
 * @param {Assignment} assignment
 */
export const zoneOf = ({ schedule: { timezone } }) => ({
  hint: `In the assignment’s time zone, ${timezone || "UTC"}.`,
  argument: (/** @type {Argument | Argument[]} */ time) => time && `${time}${timezone ? "" : "Z"}`,
});

export const OWN_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

/** @type {(name: string, value: string, hint: string) => Child} */
export const zoneField = (name, value, hint) => [
  field("Time zone", name, { value, list: "zones", required: true }, hint),
  el("datalist", { id: "zones" }, ["UTC", ...Intl.supportedValuesOf("timeZone")]
    .map((zone) => el("option", { value: zone })))];

/**
 * The fields for a spreadsheet that is not understood as it stands, folded away.
 * @param {[string, string][]} columns each a label and a parameter
 */
export const sheetOptions = (columns) =>
  el("details", { class: "options" }, el("summary", {}, "Columns and encoding"),
    columns.map(([label, name]) => field(label, name, { placeholder: "found by itself" })),
    field("Encoding", "encoding", { placeholder: "such as windows-1251" }));

/**
 * Only what was edited is sent, so that it undoes nobody else's change and pins no default.
 * @param {Arguments} before
 * @param {Arguments} values
 */
export function editedSettings(before, values) {
  const edited = Object.keys(before).filter((key) => values[key] !== `${before[key]}`);
  if (edited.length === 0) throw new Error("Nothing is changed yet.");
  return { setting: edited.map((key) => `${key}=${values[key]}`) };
}

/** @param {HTMLFormElement} element */
export function valuesOf(element) {
  const data = new FormData(element);
  /** @type {Arguments} */
  const values = {};
  data.forEach((_, name) => {
    const given = data.getAll(name).filter((value) => !(value instanceof File) || value.name);
    values[name] = given.length > 1 ? given : given[0];
  });
  return values;
}

/** @type {<T>(from: T | null, to: T | null, format: (value: T) => string) => Child} */
export function fromTo(from, to, format) {
  const [was, is] = [from, to].map((value) => value === null ? "none" : format(value));
  return [was !== is && [el("span", { class: "soft" }, `${was} →`), " "], el("span", {}, is)];
}

/** @type {Record<string, string>} where a field's own name would not say it */
const FIELDS = {
  "grade.platform": "Points on the platform", "platform.course": "Course on the platform",
  "grade.points": "Points", "grade.earned": "Points without the override",
  "grade.late_days": "Late days spent", "rubric.name": "Name of", "rubric.points": "Points of",
  "schedule.timezone": "Time zone", timezone: "Time zone", "grading.points": "Points possible",
  "assignment.statement": "Statement’s file", "assignment.starter": "Starter’s file",
  "problem.reference": "Reference’s file",
};

/** Their values are only hashes. */
const OPAQUE = ["statement", "starter", "reference", "dataset"];

/** @param {Change} record */
function fieldName({ field: name, item }) {
  const [section, key = section] = name.split(".");
  return [FIELDS[name] || (section === "cases" ? `Case ${key}` : capital(words(key))),
    item && ` “${item}”`];
}

/** @type {(side: "from" | "to") => (record: Change) => string} */
const valueOn = (side) => (record) => OPAQUE.includes(record.field) && record[side]
  ? { from: "the old one", to: "a new one" }[side] : inWords(record[side], record.timezone);

/** @type {Column<Change>[]} */
const RECORD_COLUMNS = [
  ["Who", "name", ({ user, assignment }) =>
    [user, assignment].filter(Boolean).join(" in ") || "The course"],
  ["What", "name", fieldName],
  ["From", "name soft", valueOn("from")],
  ["To", "name", valueOn("to")],
];

/** @type {(answer: Answer, lead?: string) => Child} */
const remarks = ({ summary, notes }, lead = "") =>
  [summary && lead + summary, ...notes].filter(Boolean).map((line) => note(localTimes(line)));

/** @type {(answer: Answer) => Child} */
function consequences(answer) {
  const records = answer.records.filter(({ from, to }) => from !== to);
  return [
    el("h3", {}, "If you confirm"),
    answer.drastic && notice("Take care: this lowers a grade, or resets or erases something."),
    records.length > 0 && el("div", { class: "changes", tabindex: 0 },
      table(records, RECORD_COLUMNS, { step: 100 })),
    remarks(answer, "Afterwards: "),
    answer.changes.length === 0 ? note("No grade changes. Nothing is stored yet.") : note(
      `${counted(answer.changes.length, "change")} to points or deadlines. Nothing is stored yet.`),
  ];
}

/**
 * A button that overrules a refusal, where staff may.
 * @param {unknown} why
 * @param {Arguments} overruled gets the argument that does so
 * @param {HTMLFormElement} element is then submitted again
 */
async function overruling(why, overruled, element) {
  function retry(/** @type {Arguments} */ more) {
    Object.assign(overruled, more);
    element.requestSubmit();
  }
  const code = why instanceof Refusal && why.code;
  if (code === "large_points") return button("The points are meant", () => retry({ large: true }));
  const latest = code === "stale_revision" && await run("permissions", {}).catch(() => null);
  return latest && button("Replace with mine", () => retry({ revision: latest.revision }));
}

/**
 * The first press shows a dry run, and the second stores just that.
 * @param {StaffVisit} visit
 * @param {Action} action
 * @param {(answer: Answer) => void} stored
 * @param {Child} beside more buttons
 */
function previewForm({ revision }, action, stored, beside) {
  const shown = el("div", { class: "dry-run", "aria-live": "polite" });
  const submit = el("button", { class: "primary" }, "Preview");
  /** @type {Arguments | null} what the dry run on show was of */
  let previewed = null;
  let edits = 0, overruled = /** @type {Arguments} */ ({});

  /** @type {(values: Arguments | null, ...children: Child[]) => void} */
  function offer(values, ...children) {
    previewed = values;
    fill(shown, children);
    fill(submit, values ? `Confirm: ${action.label}` : "Preview");
  }
  async function preview() {
    const given = valuesOf(element), editsBefore = edits;
    const values =
      { revision, ...overruled, ...action.fixed, ...await action.prepare?.(given) || given };
    const answer = await run(action.operation, { ...values, "dry-run": true });
    if (edits !== editsBefore) return;
    offer({ ...values, expect: answer.digest }, consequences(answer), action.preview?.(answer));
    shown.scrollIntoView({ block: "nearest" }); // a long form would hide it
  }
  async function confirm(/** @type {Arguments} */ values) {
    const answer = await store(action.operation, values).catch((why) => {
      if (why instanceof Refusal) throw why;
      offer(previewed, problem(why, " It may be stored. Confirm again: it counts only once."));
    });
    if (answer) stored(answer);
  }
  const step = () => (previewed ? confirm(previewed) : preview())
    .catch(async (why) => offer(null, problem(why), await overruling(why, overruled, element)));
  const element = form({ class: "change" }, step, action.fields?.(), shown,
    el("div", { class: "row" }, submit, beside));
  element.addEventListener("input", () => {
    edits++;
    overruled = {};
    offer(null);
  });
  return element;
}

/**
 * An action's form. What is typed into it is kept until it is stored, however the form is left.
 * @param {StaffVisit} visit
 * @param {Action} action
 * @param {(answer: Answer) => void} stored
 * @param {() => void} restart draws it anew
 * @param {Child} beside more buttons
 */
export function changeForm(visit, action, stored, restart, beside = null) {
  const name = JSON.stringify([action.operation, action.title || action.label, action.fixed]);
  const steps = previewForm(visit, action, (answer) => {
    forgetTyped(name);
    stored(answer);
  }, beside);
  const startOver = () => {
    forgetTyped(name);
    restart();
  };
  if (keepFields(steps, name))
    steps.prepend(
      notice("This has what you typed before. ", button("Start over", startOver, "link")));
  // A double click, or Enter held down, must not confirm what nobody has read.
  steps.addEventListener("click", (event) => {
    if (event.detail > 1 && event.target instanceof HTMLButtonElement) event.preventDefault();
  });
  steps.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    const isNewLine = event.target instanceof HTMLTextAreaElement;
    if (event.repeat && !isNewLine) event.preventDefault();
    const isChord = (event.ctrlKey || event.metaKey) && !event.defaultPrevented;
    if (isChord && !event.repeat) steps.requestSubmit();
  });
  return steps;
}

/**
 * @param {StaffVisit} visit
 * @param {Action} action
 */
export function openDialog(visit, action) {
  const { label, title = label, outcome, done = visit.reload } = action;
  const dialog = el("dialog", { class: "card", "aria-label": title });
  const close = () => dialog.close();
  const present = () => visit.root.appendChild(dialog).showModal();
  const restart = () => {
    close();
    openDialog(visit, action);
  };
  const steps = changeForm(visit, action, (answer) => {
    if (!outcome) {
      close();
      return done();
    }
    steps.replaceWith(el("div", {}, remarks(answer), outcome(answer)),
      el("div", { class: "row" }, button("Done", close, "primary")));
    dialog.addEventListener("close", () => done());
    // Escape may have closed it while the change was under way.
    if (!dialog.open && !visit.signal.aborted) present();
  }, restart, button("Cancel", close));
  dialog.addEventListener("close", () => dialog.remove());
  fill(dialog, el("h2", {}, title), steps);
  present();
  if (!action.fields) steps.requestSubmit();
}

/** @type {(visit: StaffVisit, action: Action) => Child} nothing if the role may not do it */
export function changeButton(visit, action) {
  const { operation, label, kind, shortcut } = action;
  const element =
    button([label, shortcut && el("kbd", {}, shortcut)], () => openDialog(visit, action), kind);
  if (shortcut) element.setAttribute("aria-keyshortcuts", shortcut);
  return visit.may(operation) && element;
}
