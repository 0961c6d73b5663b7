// The source, with each line's share of the cycles beside it and its diagnostics under it.
import { el } from "./dom.js";
import { counted, exact, percent } from "./format.js";
import { bar, button } from "./widgets.js";

/** @param {Line} line */
export function goToLine(line) {
  const row = document.getElementById(`line-${line}`);
  if (!row) return;
  row.tabIndex = -1;
  row.focus({ preventScroll: true });
  row.scrollIntoView({ block: "center" });
}

/** @type {(line: Line) => Child} */
export const lineLink = (line) =>
  line ? button(`line ${line}`, () => goToLine(line), "link") : "no line";

/** @param {Diagnostic} diagnostic */
export function explain({ severity, code, count, message, help, related }) {
  return el("div", { class: `diagnostic ${severity}` },
    el("p", {}, el("strong", {}, `${severity}: `), message, " ",
      el("span", { class: "soft" }, `[${code}${count > 1 ? `, ${exact(count)} times` : ""}]`)),
    related.map((each) => el("p", {}, !!each.line && [lineLink(each.line), ": "], each.message)),
    help && el("p", { class: "soft" }, help));
}

/**
 * @template {{line: Line}} T
 * @param {T[]} items
 */
function byLine(items) {
  /** @type {Map<Line, T[]>} */
  const groups = new Map();
  for (const item of items) groups.set(item.line, [...groups.get(item.line) || [], item]);
  return groups;
}

/** @param {LineCost[]} costs */
function share(costs) {
  const sum = costs.reduce((total, cost) => total + cost.share, 0);
  const title = costs.map(({ count, op, cycles }) =>
    `${exact(count)} × ${op}: ${counted(cycles, "cycle")}`).join("\n");
  const slight = sum < 0.001;
  return el("span", { class: slight ? "share slight" : "share", title },
    costs.length > 0 && [!slight && bar(sum), percent(sum)]);
}

/**
 * @param {string} source
 * @param {Submission} submission
 */
export function listing(source, { profile, diagnostics }) {
  const costs = byLine(profile ? profile.lines : []);
  const remarks = byLine(diagnostics);
  const lines = source.replace(/\n$/, "").split("\n");
  const rows = lines.map((code, index) => [
    el("div", { class: "line", id: `line-${index + 1}` },
      profile && share(costs.get(index + 1) || []),
      el("span", { class: "line-number" }, `${index + 1}`), el("code", {}, code)),
    (remarks.get(index + 1) || []).map(explain),
  ]);
  const unplaced = diagnostics.filter(({ line }) => !line || line < 1 || line > lines.length);
  return el("div", { class: "listing" }, unplaced.map(explain), rows);
}
