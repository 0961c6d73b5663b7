// Everyone in the course: the list, the search, the roster's import, and one user's account.
import { isByProxy, read } from "../api.js";
import { el, fill } from "../dom.js";
import { exact } from "../format.js";
import { badge, button, card, choice, download, facts, note, notice, table } from "../widgets.js";
import { changeButton, field, fileField, labelled, sheetOptions, tick } from "./change.js";
import { actions, heading, matcher, person, searchable, staffAddress } from "./layout.js";
import { newToken, shownToken } from "./student.js";

const ROLES = [
  ["student", "Student"], ["observer", "Observer: reads everything"],
  ["assistant", "Assistant: also extends and marks"], ["instructor", "Instructor: does everything"],
];

/**
 * The download starts by itself, since the tokens are nowhere else.
 * @param {Answer} envelope
 */
function rosterTokens({ result }) {
  if (!atob(result.base64).trim().includes("\n")) return null; // only the headings
  download(result, "tokens.csv");
  return notice("The new tokens are in tokens.csv, and cannot be shown later. ",
    button("Download it again", () => download(result, "tokens.csv"), "link"));
}

/** @type {Action} */
const IMPORT = {
  operation: "roster import", label: "Import a roster", kind: "primary", outcome: rosterTokens,
  fields: () => [
    fileField("Your gradebook's export", "file", {}, "Any CSV file with logins or emails."),
    field("Email domain", "email-domain", { placeholder: "example.edu" },
      "Only if the file has no emails."),
    tick("The tokens were lost: replace those of everyone who has sent nothing", "new-tokens"),
    sheetOptions([["Logins", "login-column"], ["Emails", "email-column"],
      ["Names", "name-column"], ["Sections", "section-column"]]),
  ],
};

/** @type {Action} */
const ADD = {
  operation: "user add", label: "Add a user",
  fields: () => [field("Login", "user", { required: true }),
    labelled("Role", choice({ name: "role" }, ROLES, "student")),
    labelled("They sign in with", choice({ name: "school" },
      [["", "A token, which you pass on"], ["1", "The school’s account of this login"]],
      isByProxy() ? "1" : ""))],
  outcome: (answer) =>
    answer.records.some(({ field: name, to }) => name === "school_sign_in" && to === "yes")
      ? note("They can sign in with the school’s account now, and make their own tokens for curl.")
      : shownToken(answer),
};

/** @param {StaffVisit} visit */
export async function showUsers(visit) {
  const users = await read("user list", {}, visit.signal);
  fill(visit.root, heading("Users", changeButton(visit, ADD), changeButton(visit, IMPORT)),
    searchable("Login, name, role or section", users,
      ({ login, name, email, role, section }) => [login, name, email, role, section], [
        ["Login", "name", (user) => [
          el("a", { href: staffAddress(visit, "user", user.login) }, user.login),
          user.disabled && [" ", badge("disabled")]]],
        ["Name", "name", (user) => user.name],
        ["Email", "name wide", (user) => user.email],
        ["Section", "wide", (user) => user.section],
        ["Role", "", (user) => user.role],
        ["Submissions", "number wide", (user) => exact(user.submissions)],
      ]));
}

/** @type {(visit: StaffVisit, user: Replies["user list"][0]) => Action[]} */
function accountChanges(visit, user) {
  const toList = () => location.assign(staffAddress(visit, "users"));
  return [
    { operation: "user role", label: "Change the role",
      fields: () => labelled("Role", choice({ name: "role" }, ROLES, user.role)) },
    { operation: "user rename", label: "Rename", done: toList,
      fields: () => field("New login", "login", { value: user.login, required: true }) },
    { operation: "user nickname", label: "Change the nickname",
      fields: () => field("Nickname", "nickname", { value: user.nickname || "", required: true }) },
    { operation: "user set", label: `${user.school_sign_in ? "Forbid" : "Allow"} school sign-in`,
      prepare: () => ({ setting: `school_sign_in=${user.school_sign_in ? "no" : "yes"}` }) },
    { operation: "lti link", label: "Link to the platform",
      fields: () => field("Their id on the platform", "id", {},
        "Their launch shows it. Leave it empty to remove the link."),
      prepare: ({ id }) => ({ id, undo: !id }) },
    user.disabled ? { operation: "user enable", label: "Enable" } : {
      operation: "user disable", label: "Disable",
      preview: () => note("This shuts them out, and takes them off the leaderboards."),
    },
    { operation: "user erase", label: "Erase for good", kind: "danger", done: toList,
      fields: () => field("Their login", "typed", { required: true }, "This cannot be undone."),
      prepare({ typed }) {
        if (typed !== user.login) throw new Error("That is not their login.");
        return {};
      } },
  ];
}

/** @param {StaffVisit} visit */
export async function showAccount(visit) {
  const users = await read("user list", {}, visit.signal);
  const user = users.find(({ login }) => login === visit.id);
  if (!user) throw new Error(`there is no user “${visit.id}”`);
  const work = el("a", { href: staffAddress(visit, "student", user.login) },
    exact(user.submissions));
  fill(visit.root, heading([user.login, user.disabled && badge("disabled")]), card("Account",
    facts([["Name", user.name || "–"], ["Email", user.email || "–"], ["Role", user.role],
      ["Section", user.section || "–"], ["Nickname", user.nickname || "–"], ["Submissions", work]]),
    actions(newToken(visit, { user: user.login, ta: user.ta }),
      accountChanges(visit, user).map((change) => changeButton(visit,
        { ...change, title: `${change.label}: ${user.login}`, fixed: { user: user.login } })))));
}

/** @param {StaffVisit} visit */
export async function showSearch(visit) {
  const wanted = visit.query.get("for") || "", matches = matcher(wanted);
  const users = await read("user list", {}, visit.signal);
  const found = users.filter((each) => matches(each.login, each.name, each.email, each.nickname));
  if (found.length === 1) return location.replace(staffAddress(visit, "student", found[0].login));
  fill(visit.root, card(`Search for “${wanted}”`,
    table(found, [
      ["Student", "name", (each) => person(visit, each)],
      ["Nickname", "name", (each) => each.nickname],
      ["Email", "name wide", (each) => each.email],
      ["Section", "name soft", (each) => each.section],
    ], { step: 50, empty: "Nobody has that in their login, name, email or nickname." })));
}
