// What all charts share; the leaderboard's plot; and a run's timeline on the course's machine.
import { el, fill, svg } from "./dom.js";
import { brief, counted, exact, percent } from "./format.js";
import { goToLine } from "./listing.js";
import { legend } from "./widgets.js";

/** @typedef {(value: number) => number} Scale */

/**
 * Draws in real pixels, and again when the size changes, so labels stay legible on a phone.
 * @param {string} kind its class, which must set its height
 * @param {string} label
 * @param {(width: number, height: number) => Child} draw
 */
export function chart(kind, label, draw) {
  const frame = el("div", { class: `chart ${kind}` });
  const observer = new ResizeObserver(() => {
    const { clientWidth: width, clientHeight: height } = frame;
    if (!frame.isConnected) observer.disconnect();
    else fill(frame, svg("svg", { width, height, role: "img", "aria-label": label },
      draw(width, height)));
  });
  observer.observe(frame);
  return frame;
}

/** @type {Record<string, number>} */
const STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

/**
 * Lets a click, or the arrow keys and Enter, follow the shapes that have a data-line to the source.
 * Up and down go by group. What is chosen is said under the chart, since a touch has no tooltip.
 * @param {HTMLElement} frame
 */
export function linked(frame) {
  const said = el("p", { class: "note chosen", "aria-live": "polite" });
  const chosen = () => frame.querySelector(".current");
  const follow = () => goToLine(Number(chosen()?.getAttribute("data-line")));
  function choose(/** @type {Element | null | undefined} */ shape) {
    if (!shape) return;
    chosen()?.classList.remove("current");
    shape.classList.add("current");
    fill(said, shape.textContent);
  }
  frame.tabIndex = 0;
  frame.addEventListener("click", ({ target }) => {
    if (!(target instanceof Element && target.matches("[data-line]"))) return;
    choose(target);
    follow();
  });
  frame.addEventListener("keydown", (event) => {
    if (!(event.key in STEPS || event.key === "Enter")) return;
    event.preventDefault();
    if (event.key === "Enter") return follow();
    const byGroup = /Up|Down/.test(event.key), step = STEPS[event.key];
    const shapes = [...frame.querySelectorAll(`[data-line]${byGroup ? ":first-child" : ""}`)];
    const from = byGroup ? chosen()?.parentElement?.firstElementChild : chosen();
    choose(shapes[from ? shapes.indexOf(from) + step : 0]);
  });
  return [frame, said];
}

/** @type {(low: number, high: number, from: number, to: number) => Scale} */
export const linear = (low, high, from, to) => (value) =>
  from + (to - from) * (value - low) / (high - low || 1);

/**
 * At most `most` round steps from 0 to `high`.
 * @param {number} high
 * @param {number} most
 */
export function linearTicks(high, most) {
  const least = Math.max(1, high / most);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) || 10);
  return Array.from({ length: Math.floor(high / step) + 1 }, (_, index) => index * step);
}

/**
 * Zero has no logarithm, so it gets a tick of its own before the first power of ten.
 * @param {number[]} values
 * @param {number} from
 * @param {number} to
 * @param {number} lowest power of ten
 */
export function logAxis(values, from, to, lowest = 0) {
  const logs = values.filter((value) => value > 0).map(Math.log10);
  const [least, most] = logs.length ? [Math.min(...logs), Math.max(...logs)] : [0, 0];
  // Any span of two powers has two ticks. Wider ones need only a margin.
  const margin = Math.max(0.2, 1 - (most - least) / 2);
  const [first, last] = [Math.max(lowest, least - margin), most + margin];
  const hasZero = logs.length < values.length;
  const low = hasZero ? first - (last - first) / 6 : first;
  const place = linear(low, last, from, to);
  const stride = Math.ceil(36 / Math.abs(place(1) - place(0)));
  const ticks = hasZero ? [0] : [];
  const factors = Math.abs(place(1) - place(0)) > 120 ? [1, 3] : [1];
  for (let power = Math.floor(first); power <= last; power += stride)
    ticks.push(...factors.map((factor) => factor * 10 ** power)
      .filter((tick) => Math.log10(tick) >= first && Math.log10(tick) <= last));
  /** @type {Scale} */
  const scale = (value) => place(value > 0 ? Math.log10(value) : low);
  return { scale, ticks };
}

/** @type {(x: number, y: number, words: string, anchor?: string, kind?: string) => Element} */
export const text = (x, y, words, anchor = "middle", kind = "") =>
  svg("text", { x, y, "text-anchor": anchor, class: kind }, words);

/** @type {(x1: number, y1: number, x2: number, y2: number, kind?: string) => Element} */
export const rule = (x1, y1, x2, y2, kind = "grid") =>
  svg("line", { x1, y1, x2, y2, class: kind });

/** @typedef {{scale: Scale, ticks: number[]}} Axis */

/**
 * A plot's lines at each tick, with their numbers.
 * @param {Axis} across
 * @param {Axis} up
 * @param {number[]} edges left, right, top and bottom
 */
export const grid = ({ scale: x, ticks: xTicks }, { scale: y, ticks: yTicks }, edges) => {
  const [left, right, top, bottom] = edges;
  return [
    xTicks.map((tick) => [rule(x(tick), top, x(tick), bottom),
      text(x(tick), bottom + 18, brief(tick))]),
    yTicks.map((tick) => [rule(left, y(tick), right, y(tick)),
      text(left - 9, y(tick) + 4, brief(tick), "end")])];
};

/** @type {(entry: Entry) => string} */
export const namesOf = ({ user, team }) => team.join(", ") || user;

/**
 * The right answers that no other right answer beats on both counts, fewest cycles first. Wrong
 * ones are left out, or a solution that does nothing would be the whole front.
 * @param {Entry[]} entries
 */
export function paretoFront(entries) {
  const right = entries.filter((entry) => entry.error_rate === 0)
    .sort((a, b) => a.cycles - b.cycles || a.max_sram - b.max_sram);
  /** @type {Entry[]} */
  const front = [];
  for (const entry of right) {
    const last = front[front.length - 1];
    if (!last || entry.max_sram < last.max_sram ||
        (entry.max_sram === last.max_sram && entry.cycles === last.cycles)) front.push(entry);
  }
  return front;
}

/**
 * A circle, or a cross for an entry with too many errors.
 * @param {Entry} entry
 * @param {string} kind
 * @param {number} cx
 * @param {number} cy
 */
function dot(entry, kind, cx, cy) {
  const wrong = entry.error_rate ? `, ${percent(entry.error_rate)} wrong` : "";
  const title = svg("title", {}, `${entry.rank}. ${namesOf(entry)}: ` +
    `${exact(entry.cycles)} cycles, ${exact(entry.max_sram)} floats${wrong}`);
  const cross = `M${cx - 5} ${cy - 5}l10 10m0 -10l-10 10`;
  if (entry.too_wrong) return svg("path", { d: cross, class: `dot ${kind}` }, title);
  return svg("circle", { cx, cy, r: 5, class: `dot ${kind}` }, title);
}

/**
 * @param {Entry[]} entries
 * @param {(entry: Entry) => string} kindOf
 * @param {number} cap the cycles below which the score stops rising
 * @param {number} width
 * @param {number} height
 */
function drawScatter(entries, kindOf, cap, width, height) {
  const [left, right, top, bottom] = [44, width - 12, 28, height - 42];
  const across = logAxis(entries.map((each) => each.cycles), left, right), x = across.scale;
  const up = logAxis(entries.map((each) => each.max_sram), bottom, top), y = up.scale;
  const steps = paretoFront(entries).map(({ cycles, max_sram: sram }, index) =>
    `${index ? `H${x(cycles)}` : `M${x(cycles)} ${top}`}V${y(sram)}`);
  /** @param {Entry} entry */
  const own = (entry) => Number(kindOf(entry).includes("mine"));
  return [
    grid(across, up, [left, right, top, bottom]),
    text(0, 12, "Peak SRAM, floats", "start", "axis"),
    text(right, height - 4, "Cycles", "end", "axis"),
    x(cap) > left && x(cap) < right && rule(x(cap), top, x(cap), bottom, "marker"),
    steps.length > 0 && svg("path", { d: `${steps.join("")}H${right}`, class: "front-line" }),
    // The best are drawn last, on top, and the reader's own after them.
    entries.slice().reverse().sort((a, b) => own(a) - own(b))
      .map((entry) => dot(entry, kindOf(entry), x(entry.cycles), y(entry.max_sram))),
  ];
}

/**
 * @param {Entry[]} entries
 * @param {Assignment} assignment
 * @param {Entry} [own] the reader's
 */
export function scatter(entries, assignment, own) {
  const front = new Set(paretoFront(entries));
  const cap = assignment.score.cycle_target / assignment.score.cycle_cap;
  /** @param {Entry} entry */
  const kindsOf = (entry) => [front.has(entry) && "front",
    entry.too_wrong ? "cross" : entry.error_rate > 0 && "wrong", entry === own && "mine"];
  /** @param {Entry} entry */
  const kindOf = (entry) => kindsOf(entry).filter(Boolean).join(" ");
  const present = new Set(entries.flatMap(kindsOf));
  const keys = [["front", "Pareto front"], ["", "Correct"],
    ...[["wrong", "Has errors"], ["cross", "Too many errors"], ["mine", "You"]]
      .filter(([kind]) => present.has(kind)),
    ["cap", `Cycle cap, ${brief(cap)}`]];
  return [
    chart("scatter", "Cycles against peak SRAM on log axes; the ranking has the same figures",
      (width, height) => drawScatter(entries, kindOf, cap, width, height)),
    legend(keys),
  ];
}

const [LANE_HEIGHT, LANE_PITCH, CORE_HEIGHT, CORE_PITCH] = [26, 34, 12, 15];
const [CHART_TOP, SRAM_HEIGHT] = [4, 228];

/**
 * A span that stands for several instructions is as dark as it was busy.
 * @param {Stretch} span
 * @param {Scale} x
 * @param {number} top
 * @param {number} height
 */
export function block({ start, end, busy, count, line, op }, x, top, height) {
  const density = end > start ? busy / (end - start) : 1;
  const what = `${op}${line ? ` at line ${line}` : ""}`;
  return svg("rect", {
    x: x(start), y: top, width: Math.max(0.75, x(end) - x(start)), height,
    "fill-opacity": 0.12 + 0.88 * density, "data-line": line || 0,
  }, svg("title", {}, count === 1 ? `${what}: ${counted(busy, "cycle")}`
    : `${counted(count, "instruction")}, ${percent(density)} busy; the longest is ${what}`));
}

/**
 * The outline of the most SRAM in use. The queues' spans overlap, so between two edges it is the
 * highest peak of those that are open, or else what the last one left.
 * @param {Span[]} spans
 * @param {Scale} x
 * @param {Scale} y
 */
function sramOutline(spans, x, y) {
  const edges = [...new Set(spans.flatMap(({ start, end }) => [start, end]))].sort((a, b) => a - b);
  let left = 0;
  const steps = edges.map((edge) => {
    for (const span of spans) if (span.end === edge) left = span.sram_after;
    const open = spans.filter(({ start, end }) => start <= edge && edge < end);
    return `H${x(edge)}V${y(open.length ? Math.max(...open.map((span) => span.sram_peak)) : left)}`;
  });
  return `M${x(0)} ${y(0)}${steps.join("")}V${y(0)}`;
}

/**
 * One for each core, or else one for the compute queue, and then the transfer queue's.
 * @param {Profile} profile
 */
function lanesOf({ cores = [], core_spans: spans = [], compute_spans, transfer_spans }) {
  const compute = cores.length
    ? cores.map(({ core }) => ({ name: `Core ${core}`, kind: "compute", height: CORE_HEIGHT,
      top: CHART_TOP + core * CORE_PITCH, spans: spans.filter((span) => span.core === core) }))
    : [{ name: "Compute", kind: "compute", height: LANE_HEIGHT, top: CHART_TOP,
      spans: compute_spans }];
  const top = CHART_TOP + (cores.length ? cores.length * CORE_PITCH + 5 : LANE_PITCH);
  const transfer =
    { name: "Transfer", kind: "transfer", height: LANE_HEIGHT, top, spans: transfer_spans };
  return { lanes: [...compute, transfer], bottom: top + LANE_PITCH };
}

/**
 * @param {Graded} submission
 * @param {number} width
 * @param {number} height
 */
function drawTimeline({ profile, cycles }, width, height) {
  const { compute_spans: compute, transfer_spans: transfer, peak } = profile;
  const { lanes, bottom: belowLanes } = lanesOf(profile);
  const [left, right, top, bottom] = [62, width - 14, belowLanes + 32, height - 40];
  const x = linear(0, cycles, left, right);
  const y = linear(0, peak.floats, bottom, top);
  const drawnLanes = lanes.map((lane) => [
    text(0, lane.top + lane.height / 2 + 4, lane.name, "start", "axis"),
    svg("rect", { x: left, y: lane.top, width: right - left, height: lane.height, class: "lane" }),
    svg("g", { class: lane.kind }, lane.spans.map((span) => block(span, x, lane.top, lane.height))),
  ]);
  const peakX = x(peak.cycle);
  const onLeft = peakX < (left + right) / 2;
  return [
    drawnLanes,
    text(0, top - 12, "SRAM", "start", "axis"),
    linearTicks(peak.floats, 4).map((tick) => [rule(left, y(tick), right, y(tick)),
      text(left - 8, y(tick) + 4, brief(tick), "end")]),
    linearTicks(cycles, width / 90).map((tick) => [rule(x(tick), bottom, x(tick), bottom + 5),
      text(x(tick), bottom + 18, brief(tick))]),
    text(right, height - 4, "Cycles", "end", "axis"),
    svg("path", { d: sramOutline([...compute, ...transfer], x, y), class: "sram" }),
    rule(peakX, 0, peakX, bottom, "marker"),
    svg("circle", { cx: peakX, cy: y(peak.floats), r: 4.5, class: "peak" }),
    text(peakX + (onLeft ? 8 : -8), top - 12, `Peak: ${counted(peak.floats, "float")}`,
      onLeft ? "start" : "end", "axis"),
  ];
}

/** @param {Graded} submission */
export function timeline(submission) {
  const element = chart("timeline",
    "When each queue was busy, and the SRAM in use; the figures follow",
    (width, height) => drawTimeline(submission, width, height));
  element.style.height = `${lanesOf(submission.profile).bottom + SRAM_HEIGHT}px`;
  return linked(element);
}
