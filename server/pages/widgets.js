// Pieces that several views share.
import { el, fill } from "./dom.js";
import { exact, localTimes, words } from "./format.js";

/** @type {(title: string, ...children: Child[]) => HTMLElement} */
export const card = (title, ...children) =>
  el("section", { class: "card" }, el("h2", {}, title), children);

/** @type {(...children: Child[]) => HTMLElement} */
export const note = (...children) => el("p", { class: "note" }, children);

/** @type {(...children: Child[]) => HTMLElement} */
export const notice = (...children) => el("p", { class: "notice", role: "status" }, children);

/** @type {(sentences: string[]) => HTMLElement} */
export const reasons = (sentences) =>
  el("ul", { class: "why" }, sentences.map((each) => el("li", {}, localTimes(each))));

/**
 * An address within the pages. Parameters that are empty are left out.
 * @param {string} path
 * @param {Arguments} parameters
 */
export function address(path, parameters) {
  const given = Object.entries(parameters).filter(([, value]) => value);
  return `#/${path}?${new URLSearchParams(given.map(([name, value]) => [name, `${value}`]))}`;
}

/** @type {(id: number | null, assignment: string, label?: string, result?: number) => Child} */
export const reportLink = (id, assignment, label = `Submission ${id}`, result = 0) =>
  el("a", { href: address(`submissions/${id}`, { assignment, result }) }, label);

/** @type {(label: string, kind?: string) => HTMLElement} */
export const badge = (label, kind = label) => el("span", { class: `badge ${kind}` }, words(label));

/** @type {(verdict: Pick<Verdict, "status" | "error_rate">) => boolean} */
export const isRight = ({ status, error_rate: errors }) => status === "graded" && errors === 0;

/** @type {(verdict: Pick<Verdict, "status" | "error_rate">, right?: string) => HTMLElement} */
export function verdictBadge(verdict, right = "graded") {
  if (verdict.status !== "graded") return badge(verdict.status);
  return isRight(verdict) ? badge(right) : badge("wrong values", "wrong");
}

/** @type {(error: unknown, ...more: Child[]) => HTMLElement} */
export const problem = (error, ...more) => el("p", { class: "problem", role: "alert" },
  localTimes(error instanceof Error ? error.message : `${error}`), more);

/**
 * Hands a file to the browser to save.
 * @param {Blob | ApiFile | string | null} file
 * @param {string} name
 */
export function download(file, name) {
  const bytes = file && typeof file === "object" && "base64" in file
    ? Uint8Array.from(atob(file.base64), (byte) => byte.charCodeAt(0)) : file || "";
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  el("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/** @type {(pairs: [Child, Child][], kind?: string) => HTMLElement} but those without a value */
export const facts = (pairs, kind = "facts") =>
  el("dl", { class: kind }, pairs.filter(([, value]) => value)
    .map(([name, value]) => el("div", {}, el("dt", {}, name), el("dd", {}, value))));

/**
 * @param {Child} label
 * @param {() => void} act
 */
export function button(label, act, kind = "") {
  const element = el("button", { type: "button", class: kind }, label);
  element.onclick = act;
  return element;
}

/**
 * @param {string} text
 * @param {string} kind
 */
export function copyable(text, kind) {
  const shown = el("pre", { class: `${kind} wrap` }, text);
  const copy = button("Copy", async () => {
    getSelection()?.selectAllChildren(shown);
    // Without TLS there is no clipboard, and the selection has to do.
    await navigator.clipboard?.writeText(text).then(() => fill(copy, "Copied"), () => null);
  });
  return [shown, el("p", {}, copy)];
}

/**
 * A form that runs `act` when it is submitted, one time after another.
 * @param {Attributes} attributes
 * @param {() => unknown} act
 * @param {Child[]} children
 */
export function form(attributes, act, ...children) {
  const element = el("form", attributes, children);
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (element.getAttribute("aria-busy") === "true") return;
    element.setAttribute("aria-busy", "true");
    await act();
    element.setAttribute("aria-busy", "false");
  });
  return element;
}

/**
 * A question with a yes and a no. The no has the focus, so that a key held down confirms nothing.
 * @param {Element} root
 * @param {string} title
 * @param {Child} body
 * @param {string} yes
 * @param {() => void} act
 */
export function ask(root, title, body, yes, act) {
  const no = button("Cancel", () => dialog.close());
  const confirm = button(yes, () => {
    dialog.close();
    act();
  }, "primary");
  const dialog = el("dialog", { class: "card", "aria-label": title }, el("h2", {}, title), body,
    el("div", { class: "row" }, confirm, no));
  dialog.addEventListener("close", () => dialog.remove());
  root.appendChild(dialog).showModal();
  no.focus();
}

/**
 * @param {Attributes} attributes
 * @param {string[][]} options each a value and its label
 * @param {string} chosen
 * @param {(value: string) => void} [onChange]
 */
export function choice(attributes, options, chosen, onChange) {
  const select = el("select", attributes,
    options.map(([value, label]) => el("option", { value, selected: value === chosen }, label)));
  if (onChange) select.addEventListener("change", () => onChange(select.value));
  return select;
}

/**
 * @template T, Key
 * @param {T[]} items
 * @param {(item: T) => Key} keyOf
 */
export function groupBy(items, keyOf) {
  /** @type {Map<Key, T[]>} */
  const groups = new Map();
  for (const item of items) groups.set(keyOf(item), [...groups.get(keyOf(item)) || [], item]);
  return groups;
}

/** @type {(keys: string[][]) => HTMLElement} each a class and its meaning */
export const legend = (keys) => el("ul", { class: "legend" },
  keys.map(([kind, name]) => el("li", {}, el("span", { class: `key ${kind}` }), name)));

/** @param {number} fraction */
export function bar(fraction) {
  const filled = el("span");
  // The policy forbids style attributes, but not the style object.
  filled.style.width = `${100 * fraction}%`;
  return el("span", { class: "bar", "aria-hidden": true }, filled);
}

/**
 * With a `step`, it draws that many more rows at each press, since thousands would stall the page.
 * @template T
 * @param {T[]} rows
 * @param {Column<T>[]} columns
 * @param {{step?: number, empty?: string, attributesOf?: (row: T) => Attributes}} options
 */
export function table(rows, columns, { step = Infinity, empty, attributesOf = () => ({}) } = {}) {
  if (empty && rows.length === 0) return note(empty);
  const head = columns.map(([title, kind]) => el("th", { scope: "col", class: kind }, title));
  const [body, count] = [el("tbody"), el("span", { class: "soft" })];
  const more = el("p", { class: "more" }, button("Show more", extend), count);
  function extend() {
    for (const row of rows.slice(body.rows.length, body.rows.length + step))
      body.append(el("tr", attributesOf(row),
        columns.map(([, kind, cell]) => el("td", { class: kind }, cell(row)))));
    fill(count, `${exact(body.rows.length)} of ${exact(rows.length)}`);
    if (body.rows.length === rows.length) more.remove();
  }
  extend();
  return el("div", { class: "scroll" }, el("table", {}, el("thead", {}, el("tr", {}, head)), body),
    rows.length > step && more);
}
