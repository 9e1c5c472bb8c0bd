// One run of a script, from its source to its exit status.

const { inspect } = require("./console.js");
require("./globals.js");
const modules = require("./modules.js");
const { process } = require("./process.js");
const timers = require("./timers.js");

const MODULE = 1;
const ASYNC = 1 << 7;

/** @type {Map<unknown, unknown>} the rejected promises that nothing handles, with their reasons */
const unhandled = new Map();

/** The worker calls this on a fresh copy of the snapshot. */
function main() {
  try {
    const args = host("arguments").split("\0");
    const name = args[0] || "main.js";
    process.argv = ["node", ...args];
    modules.setMain(name);
    let finished = false;
    evaluate(host("source"), name).then(() => {
      finished = true;
    }, fail);
    do {
      host("jobs");
      for (const reason of unhandled.values()) fail(reason);
    } while (timers.runNext());
    if (!finished) fail("Error: the script awaits a promise that nothing is left to settle", String);
    host("status", Number(process.exitCode ?? 0));
  } catch (error) {
    fail(error);
  }
}

/**
 * A script may await or return at its top level. It is a module only if it must be,
 * since modules are strict.
 * @param {string} source @param {string} name @returns {Promise<unknown>}
 */
function evaluate(source, name) {
  try {
    return host("eval", source, name, ASYNC);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    if (error.message === "return not in a function") {
      return host("eval", `(async () => {${modules.withoutShebang(source)}\n})()`, name, 0);
    }
    if (!modules.isModule(source)) throw error;
    return host("eval", modules.withMeta(source, name), name, MODULE);
  }
}

/** @param {unknown} error @param {(error: unknown) => string} show @returns {never} */
function fail(error, show = describe) {
  host("stderr", `${show(error)}\n`);
  return host("exit", 1);
}

/** @param {unknown} error */
function describe(error) {
  if (!(error instanceof Error)) return `Uncaught ${inspect(error)}`;
  const frames = String(error.stack)
    .split("\n")
    .filter((line) => line.startsWith("    at "));
  const cause = error.cause === undefined ? [] : [`    caused by ${String(error.cause)}`];
  return [String(error), ...frames, ...cause].join("\n");
}

/** @param {unknown} promise @param {unknown} reason @param {number} handled */
function rejected(promise, reason, handled) {
  if (handled) unhandled.delete(promise);
  else unhandled.set(promise, reason);
}

/** Writes a stack as Node does, without our frames. @param {Error} error @param {CallSite[]} sites */
function prepareStackTrace(error, sites) {
  const lines = [String(error)];
  for (const site of sites) {
    const file = site.getFileName();
    if (!file || file.startsWith("factotum:")) continue;
    const place = `${file}:${site.getLineNumber()}:${site.getColumnNumber()}`;
    const name = site.getFunctionName();
    lines.push(name && name !== "<eval>" ? `    at ${name} (${place})` : `    at ${place}`);
  }
  return lines.join("\n");
}

Object.assign(Error, { prepareStackTrace, stackTraceLimit: 16 });

// In the order that sandbox/wasm/worker/javascript.go expects.
module.exports = [main, modules.resolve, modules.source, rejected];
