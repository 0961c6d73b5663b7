// The two queues over the SRAM curve, on one clock.
import { chart, linear, linearTicks, rule, text } from "./chart.js";
import { svg } from "./dom.js";
import { brief, counted, percent } from "./format.js";
import { goToLine } from "./listing.js";

/** @typedef {import("./chart.js").Scale} Scale */

const LANE_HEIGHT = 26;

/**
 * A span that stands for several instructions is as dark as it was busy.
 * @param {Span} span
 * @param {Scale} x
 * @param {number} top
 */
function block({ start, end, busy, count, line, op }, x, top) {
  const density = end > start ? busy / (end - start) : 1;
  const what = `${op}${line ? ` at line ${line}` : ""}`;
  const rect = svg("rect", {
    x: x(start), y: top, width: Math.max(0.75, x(end) - x(start)), height: LANE_HEIGHT,
    "fill-opacity": 0.12 + 0.88 * density,
  }, svg("title", {}, count === 1 ? `${what}: ${counted(busy, "cycle")}`
    : `${counted(count, "instruction")}, ${percent(density)} busy; the longest is ${what}`));
  rect.addEventListener("click", () => goToLine(line));
  return rect;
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
 * @param {Profile} profile
 * @param {number} cycles
 * @param {number} width
 * @param {number} height
 */
function draw({ compute_spans: compute, transfer_spans: transfer, peak }, cycles, width, height) {
  const [left, right, top, bottom] = [62, width - 14, 104, height - 40];
  const x = linear(0, cycles, left, right);
  const y = linear(0, peak.floats, bottom, top);
  /** @type {(name: string, spans: Span[], at: number) => Child} */
  const lane = (name, spans, at) => [
    text(0, at + 17, name, "start", "axis"),
    svg("rect", { x: left, y: at, width: right - left, height: LANE_HEIGHT, class: "lane" }),
    svg("g", { class: name.toLowerCase() }, spans.map((span) => block(span, x, at))),
  ];
  const peakX = x(peak.cycle);
  const onLeft = peakX < (left + right) / 2;
  return [
    lane("Compute", compute, 4), lane("Transfer", transfer, 38),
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

/** @type {(profile: Profile, cycles: number) => HTMLElement} */
export const timeline = (profile, cycles) =>
  chart("timeline", "When each queue was busy, and the SRAM in use; the figures follow",
    (width, height) => draw(profile, cycles, width, height));
