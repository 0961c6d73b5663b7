// The ways to add an assignment: a built-in lab, the form, or an INI file.
import { read } from "../api.js";
import { el, fill } from "../dom.js";
import { capital } from "../format.js";
import { card, note } from "../widgets.js";
import { changeButton, changeForm, field, fileField, zoneField } from "./change.js";
import { usualZone } from "./editing.js";
import { actions, heading, staffAddress } from "./layout.js";

/**
 * @param {Replies["labs"]} labs
 * @param {string} zone
 * @returns {Action}
 */
const addingLabs = (labs, zone) => ({
  operation: "lab add", label: "Add the labs",
  fields: () => [
    labs.map(({ name, lesson }) => el("label", { class: "lab-choice" },
      el("input", { type: "checkbox", name: "lab", value: name }),
      el("span", {}, el("strong", {}, capital(name.replace(/-/g, " "))), `: ${lesson}`))),
    field("The first opens on", "start", { type: "date" },
      "Each opens at 8:00 and is due six days later at 22:00, and is a draft until you open it. " +
      "With no day, they are open at once and have no deadline. Edit one for any other dates."),
    zoneField("timezone", zone, "")],
  prepare(values) {
    if (!values.lab) throw new Error("Tick at least one lab.");
    return { ...values, open: !values.start };
  },
});

/** @type {Action} */
const FROM_FILE = {
  operation: "assignment add", label: "Upload an INI file",
  fields: () => [
    fileField("Its INI file", "file", {}, "It needs only [assignment] and a name."),
    fileField("Statement, starter and reference", "attachment", { required: false, multiple: true },
      "Only if the INI file names them."),
  ],
};

/** @param {StaffVisit} visit */
export async function showAdding(visit) {
  const [all, present, zone] = await Promise.all([read("labs", {}, visit.signal),
    read("assignment list", {}, visit.signal), usualZone(visit)]);
  const labs = all.filter((lab) => !present.some(({ name }) => name === lab.name));
  const done = () => location.assign(staffAddress(visit, "assignments"));
  /** @type {(machine: string, label: string) => Child} */
  const formLink = (machine, label) =>
    el("a", { class: "button", href: staffAddress(visit, "edit", "", { machine }) }, label);
  fill(visit.root, heading("Add an assignment"), el("div", { class: "pair" },
    card("Built-in labs", labs.length === 0 ? note("The course has every one.")
      : changeForm(visit, addingLabs(labs, zone), done, visit.reload)),
    el("div", {},
      card("A new problem", note("Any kernel on the tile machine. You write its plain solution."),
        actions(formLink("tiles", "Write a problem"))),
      card("Attention", note("The original exercise, on the course’s machine, in C or C++."),
        actions(formLink("course", "Set up attention"))),
      card("From a file", note("Such as one that you downloaded from another term."),
        actions(changeButton(visit, { ...FROM_FILE, done }))))));
}
