// Source code in colour: in a listing, and in an editor that shows a report on its lines.
import { el, fill } from "./dom.js";

/** It has C's words too. */
const MODE = "text/x-c++src";

/** Longer ones stay plain, since each word is an element. */
const MOST_COLOURED = 100000;

/** @type {(source: string) => string[]} */
export const linesOf = (source) => source.replace(/\n$/, "").split("\n");

/**
 * Each line's children.
 * @param {string} source
 * @returns {Child[]}
 */
export function coloured(source) {
  if (source.length > MOST_COLOURED) return linesOf(source);
  /** @type {Child[][]} */
  const lines = [[]];
  CodeMirror.runMode(source.replace(/\n$/, ""), MODE, (text, style) => {
    if (text === "\n") lines.push([]);
    else lines[lines.length - 1].push(style ? el("span", { class: `cm-${style}` }, text) : text);
  });
  return lines;
}

/** @type {(source: string, kind?: string) => HTMLElement} */
export const codeBlock = (source, kind = "") =>
  el("pre", { class: kind, tabindex: 0 }, coloured(source).map((line) => [line, "\n"]));

/** After its list of calls, that header has only their macros. */
const tileCalls = async () => (await (await fetch("pages/tiles.h")).text()).split("\n#endif")[0];

/**
 * The header that declares the calls, fetched once it is unfolded.
 * @param {() => Promise<string>} load
 */
export function callsList(load = tileCalls) {
  const shown = el("div");
  const list = el("details", { class: "calls" }, el("summary", {}, "The calls you can use"), shown);
  list.addEventListener("toggle", () => list.open && load().then(
    (header) => fill(shown, codeBlock(header, "log")), (error) => fill(shown, `${error}`)));
  return list;
}

/** Tab indents, so this is the keyboard's way out. */
function leave(/** @type {Editor} */ editor) {
  editor.getWrapperElement().focus();
  editor.setOption("tabindex", -1);
  editor.getWrapperElement().addEventListener("blur",
    () => setTimeout(() => editor.setOption("tabindex", 0)), { once: true });
}

/**
 * Takes the place of a text area that is in the page, and keeps it current, with its input events.
 * @param {HTMLTextAreaElement} area
 * @param {string} label
 * @param {() => void} run for Ctrl+Enter
 */
export function codeEditor(area, label, run = () => {}) {
  const editor = CodeMirror.fromTextArea(area, {
    mode: MODE, theme: "own", lineNumbers: true, matchBrackets: true, lineWrapping: true,
    gutters: ["cycles", "CodeMirror-linenumbers"], screenReaderLabel: label, dragDrop: false,
    extraKeys: {
      "Ctrl-Enter": run, "Cmd-Enter": run, "Ctrl-/": "toggleComment", "Cmd-/": "toggleComment",
      Esc: leave, "Shift-Tab": "indentLess",
      Tab: (own) => own.somethingSelected() ? own.execCommand("indentMore")
        : own.replaceSelection("  "),
    },
  });
  const wrapper = editor.getWrapperElement();
  wrapper.tabIndex = -1;
  wrapper.addEventListener("input", (event) => event.stopPropagation());
  wrapper.addEventListener("line", (event) => {
    const line = /** @type {CustomEvent<number>} */ (event).detail - 1;
    editor.eachLine((each) => void editor.removeLineClass(each, "background", "visited"));
    editor.addLineClass(line, "background", "visited");
    editor.setCursor(line, editor.getLine(line)?.search(/\S|$/));
    editor.scrollIntoView(null, 80);
    editor.focus();
    wrapper.scrollIntoView({ block: "nearest" });
  });
  editor.on("changes", () => {
    editor.save();
    area.dispatchEvent(new Event("input", { bubbles: true }));
  });
  return editor;
}

/**
 * Replaces what stands under the editor's lines and beside them.
 * @param {Editor} editor
 * @param {[Line, HTMLElement][]} notes
 * @param {[Line, HTMLElement][]} markers for the gutter
 */
export function annotate(editor, notes, markers = []) {
  /** @type {(pair: [Line, HTMLElement]) => boolean} */
  const isPlaced = ([line]) => !!line && line >= 1 && line <= editor.lineCount();
  editor.operation(() => {
    editor.clearGutter("cycles");
    editor.eachLine((line) => [...editor.lineInfo(line).widgets || []]
      .forEach((widget) => widget.clear()));
    for (const [line, node] of notes.filter(isPlaced)) editor.addLineWidget(Number(line) - 1, node);
    for (const [line, node] of markers.filter(isPlaced))
      editor.setGutterMarker(Number(line) - 1, "cycles", node);
  });
}
