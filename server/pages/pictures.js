// The tile machine's pictures: the roofline, the timeline of every unit, and an output's map.
import { block, chart, grid, linear, linearTicks, linked, logAxis, rule, text } from "./charts.js";
import { svg } from "./dom.js";
import { brief, exact, percent } from "./format.js";

/**
 * @param {KernelCost[]} kernels
 * @param {Rules["machine"]} machine
 * @param {number} width
 * @param {number} height
 */
function drawRoofline(kernels, { cores, matmul_rate: rate = 1, hbm_rate: hbm = 1 }, width, height) {
  const [left, right, top, bottom] = [48, width - 12, 28, height - 42];
  const peak = 2 * cores * rate, ridge = peak / hbm;
  const intensities = [...kernels.map((each) => each.intensity), ridge];
  const rates = [...kernels.map((each) => each.flop_rate), peak];
  const across = logAxis(intensities, left, right, -Infinity), x = across.scale;
  const up = logAxis(rates, bottom, top, -Infinity), y = up.scale;
  const start = Math.min(...intensities) / 1.5;
  /** @param {KernelCost} kernel */
  const dot = ({ case_name: name, line, intensity, flop_rate: reached, roof }) =>
    svg("circle",
      { cx: x(intensity), cy: y(reached), r: 6, class: "dot front", "data-line": line || 0 },
      svg("title", {}, `${name}, from line ${line}: ${brief(reached)} flops a cycle, ` +
        `${percent(reached / roof)} of its roof`));
  return [
    grid(across, up, [left, right, top, bottom]),
    text(0, 12, "Flops a cycle", "start", "axis"),
    text(right, height - 4, "Flops for each float of traffic", "end", "axis"),
    svg("path",
      { d: `M${x(start)} ${y(start * hbm)}L${x(ridge)} ${y(peak)}H${right}`, class: "roof" }),
    kernels.filter((kernel, index) => kernels.slice(0, index).every((other) =>
      Math.abs(y(other.flop_rate) - y(kernel.flop_rate)) > 12 ||
      Math.abs(x(other.intensity) - x(kernel.intensity)) > 70))
      .map((each) => text(x(each.intensity) + 10, y(each.flop_rate) + 4, each.case_name, "start")),
    svg("g", {}, kernels.map(dot)),
  ];
}

/** @type {(kernels: KernelCost[], machine: Rules["machine"]) => Child} */
export const roofline = (kernels, machine) =>
  linked(chart("roofline", "Each kernel's flops a cycle, against those for a float of traffic",
    (width, height) =>
      drawRoofline(kernels.filter(({ flops }) => flops > 0).sort((a, b) => b.cycles - a.cycles),
        machine, width, height)));

const UNITS = ["port", "matmul", "vector"];
const [UNIT_HEIGHT, CORE_PITCH, LANES_TOP, AXIS_HEIGHT] = [7, 31, 22, 40];

/**
 * Cases run one after another, on one clock.
 * @param {CaseResult[]} cases
 * @param {import("./charts.js").Scale} x
 * @param {number} bottom
 */
function caseMarks(cases, x, bottom) {
  let end = 0;
  return cases.map(({ name, cycles }) => {
    const start = end;
    end += cycles;
    const fits = x(end) - x(start) > 7 * name.length + 6;
    return [rule(x(start), 0, x(start), bottom, "marker"),
      fits && text(x(start) + 4, 12, name, "start", "axis")];
  });
}

/**
 * @param {Graded} report
 * @param {number} width
 * @param {number} height
 */
function drawUnits({ profile, cycles, cases }, width, height) {
  const { cores = [], core_spans: spans = [] } = profile;
  const [left, right, bottom] = [54, width - 14, height - AXIS_HEIGHT];
  const x = linear(0, cycles, left, right);
  /** @param {number} core */
  function lanes(core) {
    const top = LANES_TOP + core * CORE_PITCH, whole = UNITS.length * UNIT_HEIGHT;
    return [text(0, top + whole / 2 + 4, `Core ${core}`, "start", "axis"),
      svg("rect", { x: left, y: top, width: right - left, height: whole, class: "lane" }),
      UNITS.map((unit, index) => svg("g", { class: unit },
        spans.filter((span) => span.core === core && span.unit === unit)
          .map((span) => block(span, x, top + index * UNIT_HEIGHT, UNIT_HEIGHT))))];
  }
  return [cores.map(({ core }) => lanes(core)), caseMarks(cases || [], x, bottom),
    linearTicks(cycles, width / 90).map((tick) => [rule(x(tick), bottom, x(tick), bottom + 5),
      text(x(tick), bottom + 18, brief(tick))]),
    text(right, height - 4, "Cycles", "end", "axis")];
}

/** @param {Graded} report */
export function unitTimeline(report) {
  const element = chart("timeline", "When each core's port, matmul unit and vector unit were busy",
    (width, height) => drawUnits(report, width, height));
  const cores = report.profile.cores?.length || 0;
  element.style.height = `${LANES_TOP + cores * CORE_PITCH + AXIS_HEIGHT}px`;
  return linked(element);
}

/** @type {Record<string, string[]>} each a class and its meaning */
const CELLS = {
  W: ["bad", "wrong"], w: ["bad some", "partly wrong"],
  U: ["unwritten", "never stored"], u: ["unwritten some", "partly never stored"],
};

/** @type {(first: number, count: number, all: number) => string} */
const range = (first, count, all) => count === 1 ? exact(first)
  : `${exact(first)} to ${exact(Math.min(first + count, all) - 1)}`;

/**
 * @param {OutputMap} map
 * @param {number} width
 * @param {number} height
 */
function drawMap(map, width, height) {
  const { rows, columns, cell_rows: down, cell_columns: across } = map;
  const [left, top, perRow] = [44, 16, Math.ceil(columns / across)];
  const [x, y] = [linear(0, columns, left, width), linear(0, rows, top, height)];
  const cells = Array.from(map.cells, (letter, index) => {
    const [row, column] = [Math.floor(index / perRow) * down, index % perRow * across];
    const place = `Row ${range(row, down, rows)}, column ${range(column, across, columns)}`;
    return letter in CELLS && svg("rect", {
      x: x(column), y: y(row), class: CELLS[letter][0],
      width: Math.max(1, x(Math.min(column + across, columns)) - x(column)),
      height: Math.max(1, y(Math.min(row + down, rows)) - y(row)),
    }, svg("title", {}, `${place}: ${CELLS[letter][1]}`));
  });
  return [
    svg("rect", { x: left, y: top, width: width - left, height: height - top, class: "right" }),
    cells, text(left, 11, "0", "start"), text(left - 5, top + 11, "0", "end"),
    columns > 1 && text(width, 11, exact(columns - 1), "end"),
    rows > 1 && text(left - 5, height - 2, exact(rows - 1), "end")];
}

/** @type {(map: OutputMap) => HTMLElement} */
export const outputMap = (map) => chart("map", `Which elements of ${map.output} are wrong`,
  (width, height) => drawMap(map, width, height));
