// The school's learning platform: registering it, connecting a course, its roster and its grades.
import { read } from "../api.js";
import { el, fill, update } from "../dom.js";
import { counted, exact, orDash, score, time } from "../format.js";
import { poll } from "../poll.js";
import { badge, card, choice, copyable, facts, note, table } from "../widgets.js";
import { changeButton, field, labelled, tick } from "./change.js";
import { actions, heading, studentLink } from "./layout.js";

/** @typedef {Replies["lti show"]} Platform */

const HERE = new URL(".", location.href).href.replace(/\/$/, "");

/** @type {(label: string, name: string, value?: string, hint?: string) => Child} */
const urlField = (label, name, value = "", hint = "") =>
  field(label, name, { type: "url", required: true, value }, hint);

const ownAddress = () =>
  urlField("attnjudge’s address", "url", HERE, "As browsers and the platform reach it.");

/** @type {Action} */
const INVITE = {
  operation: "lti invite", label: "Make a registration link", kind: "primary",
  fields: () => [urlField("The platform’s address", "platform"), ownAddress()],
  outcome: ({ result }) => [copyable(result.trim(), "token"),
    note("The platform’s administrator enters it for a dynamic registration of an LTI 1.3 tool.")],
};

/** @type {Action} */
const REGISTER = {
  operation: "lti register", label: "Enter its details",
  fields: () => [
    note("Give the platform these addresses, and it shows the details below."),
    facts([["Tool, login and redirect", `${HERE}/lti`], ["Deep linking", `${HERE}/lti?pick`],
      ["Public keys", `${HERE}/api/v1/lti/keys`]]),
    field("Issuer, or platform ID", "issuer", { required: true }),
    field("Client ID", "client-id", { required: true }),
    urlField("Authentication URL", "auth-url"), urlField("Access token URL", "token-url"),
    urlField("Public keys URL", "keys-url"),
    field("Token audience", "token-audience", {}, "Only if it names one, as Brightspace does."),
    ownAddress()],
};

/** @type {(visit: StaffVisit, platform: Platform) => Child} */
const registration = (visit, { issuer, client_id: client, course }) => card("Registration",
  issuer ? facts([["Platform", issuer], ["Client ID", client], ["Course", course || "none yet"]])
    : note("With LTI 1.3, people open attnjudge from Canvas, Moodle, Brightspace or Blackboard, " +
      "and the roster and the grades need no files."),
  actions(!issuer && changeButton(visit, INVITE), changeButton(visit, REGISTER), issuer && [
    changeButton(visit, { operation: "lti rotate", label: "Replace our key",
      fields: () => tick("It has leaked, so withdraw it at once", "at-once") }),
    changeButton(visit,
      { operation: "lti remove", label: "Remove the platform", kind: "danger" })]));

/** @type {(visit: StaffVisit, platform: Platform) => Child} */
const courses = (visit, { course, other_courses: others }) => (!course || others.length > 0) &&
  card(course ? "Other courses" : "Connect your course",
    note("Open attnjudge from your course there, as a teacher, and connect the number that it " +
      "shows you. Any teacher of the school may have made the others."),
    table(others, [
      ["Number", "", ({ number }) => `${number}`],
      ["Title", "name", ({ title }) => el("bdi", {}, title)],
      ["Launched", "soft", ({ seen_at: seen }) => time(seen)],
      ["", "actions", ({ number }) => changeButton(visit, { operation: "lti connect",
        label: "Connect", title: `Connect course ${number}`, kind: "link", fixed: { number } })],
    ], { empty: "None has launched yet." }));

/** @type {(visit: StaffVisit, assignments: Replies["assignment list"]) => Child} */
const syncs = (visit, assignments) => actions(
  changeButton(visit, { operation: "lti roster", label: "Get the roster",
    fields: () => tick("Link students whose login or email matches", "link") }),
  changeButton(visit, { operation: "lti grades", label: "Send grades", kind: "primary",
    fields: () => [
      labelled("Assignment", choice({ name: "assignment" },
        assignments.map(({ name }) => [name, name]), visit.assignment?.name || "")),
      tick("Replace what was set on the platform", "overwrite")] }));

/** @type {(visit: StaffVisit, platform: Platform) => Child} */
const deliveries = (visit, { delivered, undelivered }) => [
  note(`${counted(delivered, "grade")} delivered, ${exact(undelivered.length)} not.`),
  undelivered.length > 0 && table(undelivered.slice(0, 200), [
    ["Student", "name", ({ user, assignment }) => [studentLink(visit, user), ` in ${assignment}`]],
    ["Points", "number", ({ points }) => orDash(points, score)],
    ["", "name", ({ state, trouble }) => [badge(state, "warning"), " ",
      state === "held" ? "It was changed on the platform. Send grades to compare." : trouble]],
  ])];

/** @param {StaffVisit} visit */
export async function showPlatform(visit) {
  const assignments = await read("assignment list", {}, visit.signal);
  const [trouble, body] = [el("div"), el("div")];
  fill(visit.root, heading("The school’s platform"), trouble, body);
  await poll(visit.signal, trouble, async (limit) => {
    const platform = await read("lti show", {}, limit);
    update(body,
      platform.course && card("Roster and grades", deliveries(visit, platform),
        syncs(visit, assignments.filter(({ draft }) => !draft))),
      platform.issuer && courses(visit, platform), registration(visit, platform));
    return true;
  });
}
