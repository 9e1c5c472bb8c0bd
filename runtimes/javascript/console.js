// console, with the formatting of Node's own util.inspect.

// The package lists the members of Atomics, which this QuickJS lacks.
Reflect.set(globalThis, "Atomics", {});
const { format, inspect } = require("node-inspect-extracted/dist/inspect.js");
Reflect.deleteProperty(globalThis, "Atomics");

let indent = "";
/** @type {Map<string, number>} */
const counts = new Map();
/** @type {Map<string, number>} */
const started = new Map();

/** @param {"stdout" | "stderr"} stream @returns {(...args: unknown[]) => void} */
function printer(stream) {
  return (...args) => {
    const text = format(...args).toWellFormed();
    host(stream, `${indent ? text.replace(/^/gm, indent) : text}\n`);
  };
}

const log = printer("stdout");
const error = printer("stderr");

/** @param {any} data @param {string[]} [columns] */
function table(data, columns) {
  if (data === null || typeof data !== "object") return log(data);
  const rows = (data instanceof Map ? [...data] : Object.entries(data instanceof Set ? [...data] : data)).map(
    ([index, row]) => ({ index: String(index), cells: row !== null && typeof row === "object" ? row : { Values: row } }),
  );
  const keys = columns ?? [...new Set(rows.flatMap(({ cells }) => Object.keys(cells)))];
  const show = (/** @type {unknown} */ value) => inspect(value, { depth: 0, breakLength: Infinity });
  const head = ["(index)", ...keys];
  const body = rows.map(({ index, cells }) => [index, ...keys.map((key) => (key in cells ? show(cells[key]) : ""))]);
  const widths = head.map((title, i) => body.reduce((width, row) => Math.max(width, row[i].length), title.length));
  const line = (/** @type {string[]} */ row) => `│ ${row.map((cell, i) => cell.padEnd(widths[i])).join(" │ ")} │`;
  const rule = (/** @type {string} */ [left, middle, right]) => left + widths.map((n) => "─".repeat(n + 2)).join(middle) + right;
  log([rule("┌┬┐"), line(head), rule("├┼┤"), ...body.map(line), rule("└┴┘")].join("\n"));
}

function timeLog(label = "default") {
  log(`${label}: ${(performance.now() - (started.get(label) ?? NaN)).toFixed(3)}ms`);
}

const console = {
  log,
  info: log,
  debug: log,
  error,
  warn: error,
  table,
  timeLog,
  timeEnd: timeLog,
  time(label = "default") {
    started.set(label, performance.now());
  },
  count(label = "default") {
    counts.set(label, (counts.get(label) ?? 0) + 1);
    log(`${label}: ${counts.get(label)}`);
  },
  /** @param {unknown} value @param {object} [options] */
  dir(value, options) {
    log(inspect(value, options));
  },
  /** @param {unknown[]} args */
  trace(...args) {
    error(new Error(format(...args)).stack?.replace("Error", "Trace"));
  },
  /** @param {unknown} holds @param {unknown[]} args */
  assert(holds, ...args) {
    if (!holds) error(args.length ? `Assertion failed: ${format(...args)}` : "Assertion failed");
  },
  /** @param {unknown[]} args */
  group(...args) {
    if (args.length) log(...args);
    indent += "  ";
  },
  groupEnd() {
    indent = indent.slice(2);
  },
};

module.exports = { console, format, inspect };
