// Shows the view that the address names: #/VIEW, #/VIEW/ID, and ?assignment=NAME after either.
import { showSignIn, showTokens } from "./account.js";
import {
  get, isByProxy, reader, readerEvents, recheckReader, refreshReader, signOut,
} from "./api.js";
import { showAssignment } from "./assignment.js";
import { el, fill, part, update } from "./dom.js";
import { showLeaderboard } from "./leaderboard.js";
import { poll } from "./poll.js";
import { isOpen, stateOf } from "./standing.js";
import { showSubmission } from "./submission.js";
import { reviewUpload, showSubmit } from "./submit.js";
import { UNSENT, hasTyped } from "./typed.js";
import { address, ask, button, card, choice, note, problem } from "./widgets.js";

/** @type {{name: string, title: string, show: (visit: Visit) => unknown, private?: true}[]} */
const VIEWS = [
  { name: "leaderboard", title: "Leaderboard", show: showLeaderboard },
  { name: "assignment", title: "Assignment", show: showAssignment },
  { name: "submit", title: "Submit", show: showSubmit, private: true },
  { name: "submissions", title: "Submission", show: showSubmission, private: true },
  { name: "tokens", title: "Tokens", show: showTokens, private: true },
];
const TABS = VIEWS.slice(0, 3);
const STAFF = { name: "staff", title: "Staff" };

const RECHECK_MILLISECONDS = 15000;

let leaving = new AbortController();

/**
 * The one named, else the newest that is open, else the newest.
 * @param {Published[]} assignments
 * @param {string | null} name
 */
function choose(assignments, name) {
  const open = assignments.filter(isOpen);
  return name ? assignments.find((each) => each.name.toLowerCase() === name.toLowerCase())
    : open.pop() || assignments[assignments.length - 1];
}

/**
 * A file must not go to a guess, so an address that names no assignment gets one or a choice.
 * @param {HTMLElement} root
 * @param {Assignment[]} assignments
 */
function askWhich(root, assignments) {
  const open = assignments.filter(isOpen);
  const choices = open.length > 0 ? open : assignments;
  const submitTo = (/** @type {string} */ assignment) => address("submit", { assignment });
  if (choices.length === 1) return location.replace(submitTo(choices[0].name));
  fill(part("#controls"), account());
  part("nav [aria-current]").setAttribute("href", "#/submit");
  fill(root, el("div", { class: "narrow" }, card("Submit to which assignment?",
    el("div", { class: "stack" }, choices.map(({ name, title }) =>
      el("a", { class: "button wrap", href: submitTo(name) }, `${name}: ${title}`))))));
}

function leave() {
  if (!hasTyped(UNSENT)) return signOut();
  ask(part("main"), "Sign out, and lose what is in the editor?",
    note("You have not saved or submitted it, and it is not left in this browser."), "Sign out",
    signOut);
}

function account() {
  const me = reader();
  const href = address("sign-in", { then: location.hash.slice(2) });
  if (!me) return el("a", { class: "button sign-in", href }, "Sign in");
  return [el("span", { class: "reader soft", title: "Signed in" }, me.user),
    el("a", { class: "button", href: "#/tokens" }, "Tokens"),
    !isByProxy() && button("Sign out", leave)];
}

/**
 * @param {string} view
 * @param {Assignment[]} assignments
 * @param {string} chosen
 */
function drawHeader(view, assignments, chosen) {
  const tab = view === "submissions" ? "submit" : view;
  const tabs = reader()?.ta ? [...TABS, STAFF] : TABS;
  update(part("nav"), tabs.map(({ name, title }) => el("a",
    { href: address(name, { assignment: chosen }), "aria-current": name === tab && "page" },
    title)));
  const options = assignments.map((each) =>
    [each.name, stateOf(each) ? `${each.name} (${stateOf(each)})` : each.name]);
  fill(part("#controls"), assignments.length > 1 && TABS.some(({ name }) => name === tab) &&
    choice({ "aria-label": "Assignment" }, options, chosen,
      (assignment) => location.assign(address(tab, { assignment }))), account());
}

/**
 * @param {HTMLElement} root
 * @param {AbortSignal} signal
 */
async function route(root, signal) {
  const [path, search] = location.hash.split("?");
  const [, name, id = ""] = path.split("/");
  const view = VIEWS.find((each) => each.name === name) || VIEWS[0];
  const query = new URLSearchParams(search);
  const wanted = query.get("assignment");
  /** @type {Published[] | undefined} it stays so if the server refuses */
  let assignments;
  await poll(signal, root, async (limit) => {
    await refreshReader(limit);
    ({ assignments } = await get("assignments", {}, limit));
    return false;
  });
  if (signal.aborted) return;
  if (!assignments) return drawHeader(view.name, [], wanted || "");
  reviewUpload();
  if (name === "sign-in" && reader()) return location.replace(`#/${query.get("then") || ""}`);
  // A report finds its own assignment, whatever the address says.
  const assignment = choose(assignments, wanted) ||
    (view.name === "submissions" ? choose(assignments, null) : undefined);
  const tab = [STAFF.name, "sign-in"].includes(name) ? name : view.name;
  drawHeader(tab, assignments, assignment ? assignment.name : "");
  document.title = `${view.title} ${id} · attnjudge`;
  const visit = { root, signal, id, query, reload: show };
  if ((view.private || tab !== view.name) && !reader()) return showSignIn(visit);
  if (tab === "submit" && assignment && !wanted) return askWhich(root, assignments);
  if (tab === STAFF.name)
    return (await import("./staff/routes.js")).showStaff(visit, assignments, assignment);
  if (view.show === showTokens) return showTokens(visit); // it needs no assignment
  if (assignment) return view.show({ ...visit, assignment });
  if (reader()?.ta && !wanted) return location.replace("#/staff/assignments");
  throw new Error(wanted ? `there is no open assignment “${wanted}”` : "no assignment is open yet");
}

async function show() {
  leaving.abort();
  leaving = new AbortController();
  // Each visit has its own root, so a late reply cannot draw over the next view.
  const root = el("div", { class: "view" });
  fill(part("main"), root);
  await route(root, leaving.signal).catch((error) => fill(root, problem(error)));
}

window.addEventListener("hashchange", () => {
  show();
  part("main").focus({ preventScroll: true });
});
readerEvents.addEventListener("change", () => {
  reviewUpload();
  fill(part("#controls"));
  show();
});
// A page that asks for nothing more must still learn that its token was replaced.
setInterval(() => reader() && !document.hidden && recheckReader(), RECHECK_MILLISECONDS);
show();
