// The editor on an assignment's page. Its runs are on the sample data, and the server keeps none.
import { call, followReader, get, getSource, isRemembered, reader } from "./api.js";
import { byCase, outputMaps, tilePictures, whatToTry } from "./cases.js";
import { annotate, callsList, codeEditor } from "./code.js";
import { el, fill, update } from "./dom.js";
import { brief, counted, exact, percent, score, signed } from "./format.js";
import { costsByLine, explain, lineNote } from "./listing.js";
import { queues } from "./profile.js";
import { commentsNotice, standingIn } from "./standing.js";
import { rankedTerms, upload } from "./submit.js";
import { UNSENT, asOneTypes, forgetTyped, keepTyped, typedText } from "./typed.js";
import {
  address, ask, button, card, download, isRight, note, notice, problem, verdictBadge,
} from "./widgets.js";

/** A line with this share of the cycles stands out. */
const HEAVY = 0.1;
const MOST_CAUSES = 3;

/** @typedef {{text: string, report: RunReport}} Run */

/** @param {Visit} visit */
async function starterOf({ assignment: { name, links }, signal }) {
  return links.starter ? (await call(`assignments/${name}/starter.c`, { signal })).text() : "";
}

/** @param {Visit} visit */
async function lastSent({ assignment, signal }) {
  /** @type {Replies["submissions"]} */
  const { submissions: [last] } =
    await get("submissions", { assignment: assignment.name, limit: "1" }, signal);
  return last && { ...last, text: await getSource(last.id, signal) };
}

/**
 * @param {Editor} editor
 * @param {RunReport} report
 */
function showOnLines(editor, { diagnostics, profile }) {
  annotate(editor, diagnostics.map((each) => [each.line, lineNote(each)]),
    [...costsByLine(profile)].map(([line, { cycles, share, title }]) =>
      [line, el("span", { class: `line-cycles${share >= HEAVY ? " heavy" : ""}`, title },
        brief(cycles))]));
}

/**
 * @param {RunReport} report a right one
 * @param {RunReport} before the last right one of another text
 */
function gain(report, before) {
  const [cycles, sram, points] = /** @type {const} */ (["cycles", "max_sram", "score"])
    .map((key) => Number(report[key]) - Number(before[key]));
  const kind = points > 0 ? "better" : points < 0 ? "worse" : "";
  const changes = [
    cycles &&
      `${signed(cycles, exact)} cycles (${signed(cycles / Number(before.cycles), percent)})`,
    sram && `${signed(sram, exact)} floats of SRAM`, points && `score ${signed(points)}`,
  ].filter(Boolean);
  return el("p", { class: "gain" }, "Since your last right run: ",
    el("strong", { class: kind }, changes.join(", ") || "no change"), ".");
}

/**
 * @param {RunReport} report
 * @param {RunReport} [before]
 */
function summary(report, before) {
  const { cycles, max_sram: sram, message, diagnostics } = report;
  if (!isRight(report))
    return [el("p", {}, verdictBadge(report), " ", diagnostics.length === 0 && message),
      diagnostics.slice(0, MOST_CAUSES).map((each) => explain(each, true))];
  return [el("p", {}, verdictBadge(report, "right"), " ",
    el("strong", {}, counted(Number(cycles), "cycle")),
    `, ${counted(Number(sram), "float")} of SRAM, score ${score(Number(report.score))}`),
  before && gain(report, before)];
}

/**
 * @param {RunReport} report
 * @param {Rules} rules
 */
function details(report, rules) {
  const graded = report.profile && Number(report.cycles) > 0 && /** @type {Graded} */ (report);
  return [
    outputMaps(report), graded && whatToTry(graded.profile), byCase(report),
    graded && (graded.cases ? tilePictures(graded, rules) : queues(graded)),
    report.log && card("Log", el("pre", { class: "log", tabindex: 0 }, report.log)),
  ];
}

/**
 * Runs the editor's text as it changes, and shows what comes of it.
 * @param {Visit} visit
 * @param {() => Editor} editorOf
 * @param {() => File} fileOf
 */
function liveRuns({ assignment, signal }, editorOf, fileOf) {
  const [result, more] = [el("div", { class: "result", "aria-live": "polite" }), el("div")];
  /** @type {Run[]} the last two that were right, of different texts */
  let right = [];
  async function run() {
    const [text, body] = [editorOf().getValue(), new FormData()];
    result.setAttribute("aria-busy", "true");
    body.append("source", fileOf());
    const options = { method: "POST", query: { assignment: assignment.name }, body, signal };
    return { text, report: await (await call("runs", options)).json() };
  }
  function show(/** @type {Run} */ latest) {
    if (isRight(latest.report) && latest.text !== right[0]?.text) right = [latest, right[0]];
    result.setAttribute("aria-busy", "false");
    showOnLines(editorOf(), latest.report);
    fill(result, summary(latest.report, right[1]?.report));
    update(more, details(latest.report, assignment));
  }
  const runs = asOneTypes(run, show, (error) => {
    result.setAttribute("aria-busy", "false");
    fill(result, problem(error));
    fill(more);
  });
  return { ...runs, result, more };
}

/**
 * @param {Visit} visit
 * @param {(practice: boolean) => void} send
 */
function askToSubmit({ assignment, root }, send) {
  const { isOpen, words } = rankedTerms(assignment);
  ask(root, `Submit to ${assignment.title}?`,
    [el("p", {}, isOpen ? `It is submitted at once, ${words}.` : `${words}.`),
      isOpen && note("It is graded on hidden data. Your best submission counts.")],
    isOpen ? "Submit" : "Try anyway", () => send(false));
}

/**
 * @param {Visit} visit
 * @param {Editor} editor
 * @param {string} [last] the source that was sent last
 */
function startingPoints(visit, editor, last) {
  const trouble = el("div");
  const load = (/** @type {Promise<string> | string} */ text) => Promise.resolve(text).then((own) =>
    ask(visit.root, "Replace what is in the editor?", note("Ctrl+Z brings it back."), "Replace",
      () => editor.setValue(own)), (error) => fill(trouble, problem(error)));
  return [
    last !== undefined && button("Open my last submission", () => load(last), "link"),
    "starter" in visit.assignment.links &&
      button("Open the starter", () => load(starterOf(visit)), "link"), trouble];
}

/** @param {Assignment} assignment */
function calls({ name, cases, links }) {
  const header = links.header ? "simulator.h" : "simulator.hpp";
  const load = async () => (await call(`assignments/${name}/${header}`)).text();
  return cases ? callsList() : callsList(load);
}

const keeping = () => (isRemembered() ? "Your text stays on this device until you sign out. "
  : "Your text stays only in this tab, until you close it or sign out. ") +
  "“Save” keeps it on the server as a practice run. Escape and then Tab leaves the editor.";

/**
 * @param {Visit} visit
 * @param {HTMLElement} root which is in the page
 */
async function mount(visit, root) {
  const { assignment: { name, languages }, signal } = visit;
  const last = await lastSent(visit), sent = last ? last.text : await starterOf(visit);
  const fileName = last?.file_name || (languages.includes("c") ? "solution.c" : "src.hpp");
  const area = el("textarea", {}), [links, warning] = [el("p", { class: "row" }), el("div")];
  area.value = typedText(UNSENT + name) ?? sent;
  const fileOf = () => new File([area.value], fileName);
  const runs = liveRuns(visit, () => editor, fileOf);
  const send = (/** @type {boolean} */ practice) =>
    upload([fileOf()], { assignment: name, practice }, signal);
  const remember = () => area.value === sent ? forgetTyped(UNSENT + name)
    : update(warning, !keepTyped(UNSENT + name, area.value) &&
      notice("This browser has no room to keep your text. Save it or download it."));
  fill(root, el("section", { class: "card" },
    el("div", { class: "heading" }, el("h2", {}, fileName),
      button(["Run", el("kbd", {}, "Ctrl+Enter")], runs.now), button("Save", () => send(true)),
      button("Submit…", () => askToSubmit(visit, send), "primary")),
    area, warning, runs.result, calls(visit.assignment), links, note(keeping())), runs.more);
  const editor = codeEditor(area, `Your solution, ${fileName}`, runs.now);
  fill(links, button("Download", () => download(area.value, fileName), "link"),
    startingPoints(visit, editor, last?.text));
  area.addEventListener("input", remember);
  area.addEventListener("input", runs.soon);
  area.addEventListener("input", () => runs.result.setAttribute("aria-busy", "true"));
  remember();
  if (area.value) runs.now();
}

/** @param {Assignment} assignment */
function ownGrade(assignment) {
  const standing = standingIn(assignment);
  const href = address("submit", { assignment: assignment.name });
  return !!standing?.submission && !standing.excused && !reader()?.ta && [
    el("p", { class: "card own-rank" },
      `You have ${exact(standing.points)} of ${counted(standing.points_possible, "point")}.`,
      el("a", { href }, "Why, and your submissions")),
    commentsNotice(standing)];
}

/** @param {Visit} visit */
export function editorColumn(visit) {
  const [news, root] = [el("div"), el("div")];
  const href = address("sign-in", { then: location.hash.slice(2) });
  if (!reader())
    return card("Your solution", el("p", {}, el("a", { href }, "Sign in"), " to write it here."));
  followReader(visit.signal, () => update(news, ownGrade(visit.assignment)));
  mount(visit, root).catch((error) => fill(root, problem(error)));
  return [news, root];
}
