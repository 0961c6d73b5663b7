// Numbers, times and names as people read them.

/** @param {Intl.NumberFormatOptions} options */
const formatter = (options) => new Intl.NumberFormat("en-US", options).format;

export const exact = formatter({ maximumFractionDigits: 10 });
export const brief = formatter({ notation: "compact", maximumSignificantDigits: 3 });
export const score = formatter({ minimumFractionDigits: 2, maximumFractionDigits: 2 });

const tenths = formatter({ style: "percent", minimumFractionDigits: 1 });

/**
 * Only nothing is shown as 0%.
 * @param {number} fraction
 */
export function percent(fraction) {
  if (fraction === 0) return "0%";
  return fraction < 0.001 ? "<0.1%" : tenths(fraction);
}

/** @type {<T>(value: T | null | undefined, format: (value: T) => string) => string} */
export const orDash = (value, format) =>
  value === null || value === undefined ? "–" : format(value);

/** @type {(value: number, format?: (value: number) => string) => string} */
export const signed = (value, format = score) =>
  `${value < 0 ? "−" : "+"}${format(Math.abs(value))}`;

/** @type {(key: string) => string} */
export const words = (key) =>
  key.replace(/_/g, " ").replace(/\b(hbm|sram|cpu)\b/g, (word) => word.toUpperCase())
    .replace(/\b([km])ib$/, (_, unit) => `(${unit.toUpperCase()}iB)`);

/** @type {(text: string) => string} */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${exact(count)} ${noun}${count === 1 ? "" : "s"}`;

/**
 * In the reader's own time zone.
 * @param {string} stamp
 * @param {Intl.DateTimeFormatOptions} more
 */
export const time = (stamp, more = {}) => new Date(stamp).toLocaleString(undefined,
  { month: "short", day: "numeric", hour: "numeric", minute: "2-digit", ...more });

/** @type {(stamp: string, zone?: string | null) => string} */
export const fullTime = (stamp, zone) =>
  time(stamp, { year: "numeric", timeZoneName: "short", timeZone: zone || undefined });

/**
 * As a date picker holds it. Swedish writes a time in that order.
 * @type {(stamp: string, timeZone: string) => string}
 */
export const onClocksOf = (stamp, timeZone) =>
  new Date(stamp).toLocaleString("sv", { timeZone }).slice(0, 16).replace(" ", "T");

/**
 * Any value of a reply.
 * @param {unknown} value
 * @param {string | null} [zone] for a time; by default the reader's
 * @returns {string}
 */
export function inWords(value, zone) {
  if (typeof value === "number")
    return value && Math.abs(value) < 1e-3 ? value.toExponential() : exact(value);
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (!value) return "none";
  return localTimes(`${value}`, zone);
}

/** A time in a sentence of the server's, perhaps with the course's own clock after it. */
const STAMP = /(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ)( \([\d-]{10} [\d:]{8} in [^)]+\))?/g;

/** @type {(sentence: string, zone?: string | null) => string} */
export const localTimes = (sentence, zone) =>
  sentence.replace(STAMP, (_, stamp) => fullTime(stamp, zone));
