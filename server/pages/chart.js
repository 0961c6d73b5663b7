// What the two charts share.
import { el, fill, svg } from "./dom.js";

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
 */
export function logAxis(values, from, to) {
  const logs = values.filter((value) => value > 0).map(Math.log10);
  const [least, most] = logs.length ? [Math.min(...logs), Math.max(...logs)] : [0, 0];
  // Any span of two powers has two ticks. Wider ones need only a margin.
  const margin = Math.max(0.2, 1 - (most - least) / 2);
  const [first, last] = [Math.max(0, least - margin), most + margin];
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
export const rule = (x1, y1, x2, y2, kind = "grid") => svg("line", { x1, y1, x2, y2, class: kind });
