// The cards of a report on the tile machine: its cases, kernels, pictures, waits and advice.
import { el } from "./dom.js";
import { brief, counted, exact, percent } from "./format.js";
import { lineLink } from "./listing.js";
import { outputMap, roofline, unitTimeline } from "./pictures.js";
import { address, badge, card, facts, legend, note, table } from "./widgets.js";

const LONGEST_WAITS = 4;

/** @type {Record<string, string>} */
const BOUNDS = {
  launch: "its launch", traffic: "its traffic", core: "its busiest core",
  port: "the ports", matmul: "the matmul units", vector: "the vector units",
};

/**
 * The one that the address names, or else the slowest.
 * @param {CaseResult[]} cases
 * @param {URLSearchParams} query
 */
const shownCase = (cases, query) => cases.find(({ name }) => name === query.get("case")) ||
  cases.reduce((slowest, each) => each.cycles > slowest.cycles ? each : slowest);

/** @type {(key: "cycles" | "max_sram" | "wrong_elements") => (row: CaseResult) => string} */
const figure = (key) => (row) => ["right", "wrong"].includes(row.verdict) ? exact(row[key]) : "–";

/**
 * @param {RunReport} report
 * @param {URLSearchParams} [query] of the report's own page, where each case leads to its kernels
 */
export function byCase({ cases, profile }, query) {
  if (!cases) return null;
  const shown = query && profile?.kernels && shownCase(cases, query);
  /** @type {(name: string) => string} */
  const href = (name) => address(location.hash.slice(2).split("?")[0],
    { ...Object.fromEntries(query || []), case: name });
  return card("Cases",
    table(cases, [
      ["Case", "name", (row) =>
        shown && row !== shown ? el("a", { href: href(row.name) }, row.name) : row.name],
      ["Verdict", "", ({ verdict }) => badge(verdict)],
      ["Wrong elements", "number wide", figure("wrong_elements")],
      ["Cycles", "number strong", figure("cycles")],
      ["SRAM", "number", figure("max_sram")],
    ], { attributesOf: () => ({ class: "case" }) }),
    shown && cases.length > 1 && note("Choose a case to see its kernels."));
}

/** @param {RunReport} report */
export function outputMaps({ maps }) {
  return maps && card("Where the outputs are wrong", el("div", { class: "maps" }, maps.map((map) =>
    el("figure", {}, el("figcaption", {}, el("code", {}, map.output), " in ",
      el("code", {}, map.case_name), `, ${exact(map.rows)} × ${exact(map.columns)}: `,
      [map.wrong > 0 && `${exact(map.wrong)} wrong`,
        map.unwritten > 0 && `${exact(map.unwritten)} never stored`].filter(Boolean).join(", ")),
    outputMap(map)))),
  legend([["right", "Right"], ["bad", "Wrong"], ["unwritten", "Never stored"]]),
  note("A paler cell has right elements too."));
}

/**
 * @param {Graded} report
 * @param {Rules} rules
 */
export function tilePictures(report, { machine }) {
  const { kernels = [] } = report.profile;
  return [
    kernels.some(({ flops }) => flops > 0) && card("Roofline", roofline(kernels, machine),
      note("A dot is a kernel of one case. Under the slope, move less; under the flat part, " +
        "compute less. Far under either, its cores are waiting.")),
    card("Timeline", unitTimeline(report),
      legend([["port", "Port"], ["matmul", "Matmul unit"], ["vector", "Vector unit"]]),
      note("Darker is busier. Click a block, or use the arrow keys and Enter, to see its line.")),
  ];
}

/** @param {KernelCost} kernel */
function kernelFacts(kernel) {
  const { cycles, cores, launches } = kernel;
  /** @type {(busy: number) => string} */
  const ofAllCores = (busy) => percent(busy / cycles / cores.length);
  const working = cores.filter(({ busy }) => busy > 0).map(({ busy }) => busy / cycles);
  return el("div", { class: "kernel" },
    el("h3", {}, "From ", lineLink(kernel.line),
      `: ${counted(cycles, "cycle")}, bound by ${BOUNDS[kernel.bound]}`),
    facts([
      ["Launches", launches > 1 && exact(launches)],
      ["Blocks", exact(kernel.blocks)],
      ["Cores", `${working.length} of ${cores.length}, busy ${percent(Math.min(...working))} to ` +
        `${percent(Math.max(...working))} of the time`],
      ["Units busy", `port ${ofAllCores(kernel.port_busy)}, matmul ` +
        `${ofAllCores(kernel.matmul_busy)}, vector ${ofAllCores(kernel.vector_busy)}`],
      ["Waiting for loads", ofAllCores(kernel.waited)],
      ["Traffic", `${counted(kernel.traffic, "float")}, in ` +
        counted(kernel.traffic_cycles, "cycle")],
      ["SRAM", counted(kernel.sram, "float")],
      ["Flops for each float of traffic", brief(kernel.intensity)],
      ["Flops a cycle", `${brief(kernel.flop_rate)}, under a roof of ${brief(kernel.roof)}`],
    ]));
}

/**
 * @param {Submission} submission
 * @param {URLSearchParams} query
 */
export function kernelsOfCase({ cases, profile }, query) {
  if (!cases || !profile?.kernels) return null;
  const { name, cycles } = shownCase(cases, query);
  const kernels = profile.kernels.filter((kernel) => kernel.case_name === name);
  const rest = kernels.reduce((left, kernel) => left - kernel.cycles, cycles);
  return card(`Kernels of ${name}`,
    kernels.length > 0 ? kernels.map(kernelFacts) : note("It ran none."),
    rest > 0 && note(`Later kernels take the other ${counted(rest, "cycle")}.`));
}

/** @param {Profile} profile */
export function waitsForLoads({ lines }) {
  const waits = lines.map((each) => ({ ...each, waited: each.waited || 0 }))
    .filter(({ waited }) => waited > 0).sort((a, b) => b.waited - a.waited);
  return card("Waits for loads", table(waits.slice(0, LONGEST_WAITS), [
    ["At", "", ({ line }) => lineLink(line)],
    ["Instruction", "", ({ op }) => el("code", {}, op)],
    ["Cycles waited", "number strong", ({ waited }) => brief(waited)],
  ], { empty: "No line waited for a load.", attributesOf: () => ({ class: "wait" }) }));
}

/** @param {Profile} profile */
export function whatToTry({ advice = [] }) {
  return advice.map(({ case_name: name, line, message }) => card("What to try next",
    el("p", { class: "advice" },
      "In ", el("code", {}, name), ", at ", lineLink(line), ": ", message)));
}
