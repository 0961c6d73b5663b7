// An assignment's statement. The server has parsed its Markdown, so no markup is parsed here.
import { el, fill } from "./dom.js";

/**
 * The page has the first two levels of heading.
 * @type {Record<string, string>}
 */
const LOWERED = { h1: "h3", h2: "h4", h3: "h5", h4: "h6", h5: "h6" };

const KATEX = "./lib/katex/katex.js";

/** Without trust, a formula can make no link, image or style. */
const MATHS = { trust: false, strict: "ignore", maxSize: 20, errorColor: "inherit" };

/**
 * It shows as it was typed until KaTeX has loaded, and if it is not valid.
 * @param {string} tex
 * @param {boolean} displayMode
 */
function formula(tex, displayMode) {
  const typed = el("code", {}, tex);
  const element = el("span", { class: displayMode ? "formula display" : "formula" }, typed);
  import(KATEX).then(() => window.katex.render(tex, element, { ...MATHS, displayMode }))
    .catch((error) => {
      element.title = error.message;
      fill(element, typed);
    });
  return element;
}

/**
 * @param {Markup | string} node
 * @returns {Child}
 */
export function markup(node) {
  if (typeof node === "string") return node;
  const { tag, href = false, start = false, align = false, children } = node;
  if (tag.endsWith("math")) return formula(children.join(""), tag === "display_math");
  const element = el(/** @type {keyof HTMLElementTagNameMap} */ (LOWERED[tag] || tag),
    { href, rel: href && "noreferrer", start, class: align, tabindex: tag === "pre" && 0 },
    children.map(markup));
  return tag === "table" ? el("div", { class: "broad", tabindex: 0 }, element) : element;
}
