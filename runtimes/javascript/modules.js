// require and import, of a few of Node's modules and of files in the workspace.

const { Buffer } = require("buffer");
const path = require("path-browserify");
const { URL, URLSearchParams } = require("whatwg-url");
const { format, inspect } = require("./console.js");
const { crypto } = require("./crypto.js");
const { fs } = require("./fs.js");
const { process } = require("./process.js");
const { TextDecoder, TextEncoder } = require("./text.js");
const timers = require("./timers.js");

/** @param {Callback} original @returns {Callback} */
function promisify(original) {
  return (...args) =>
    new Promise((resolve, reject) => {
      original(...args, (/** @type {unknown} */ error, /** @type {unknown} */ value) => (error ? reject(error) : resolve(value)));
    });
}

/** @param {number} delay @param {unknown} value */
const sleep = (delay, value) => new Promise((resolve) => timers.globals.setTimeout(resolve, delay, value));

/** @param {string} url */
const fileURLToPath = (url) => decodeURIComponent(new URL(url).pathname);

const builtIn = new Map(
  Object.entries({
    buffer: { Buffer },
    crypto,
    fs,
    "fs/promises": fs.promises,
    os: { EOL: "\n", homedir: () => process.env.HOME, tmpdir: () => process.env.TMPDIR },
    path,
    process,
    "timers/promises": { setTimeout: sleep },
    url: { URL, URLSearchParams, fileURLToPath },
    util: { format, inspect, promisify, TextDecoder, TextEncoder },
  }),
);

const main = { exports: {} };
/** @type {Map<string, {exports: unknown}>} */
const loaded = new Map();

/** @param {string} text */
const isModule = (text) => /(^|[;}])\s*(import\s*[\w{*"']|export\s)|\bimport\.meta\b/m.test(text);

/** @param {string} text */
const withoutShebang = (text) => text.replace(/^#!/, "//");

/** Has an ES module fill in its own import.meta, without moving its lines. @param {string} text @param {string} name */
function withMeta(text, name) {
  if (!text.includes("import.meta")) return text;
  const filename = path.resolve(name);
  const meta = { filename, dirname: path.dirname(filename), url: `file://${encodeURI(filename)}` };
  return `Object.assign(import.meta, ${JSON.stringify(meta)});${withoutShebang(text)}`;
}

/** Returns the name of a built-in module, or a file's absolute path. @param {string} from @param {string} wanted @returns {string} */
function resolve(from, wanted) {
  const bare = wanted.replace(/^node:/, "");
  if (builtIn.has(bare)) return bare;
  if (!/^\.{0,2}\//.test(wanted)) {
    const offered = [...builtIn.keys()].join(", ");
    throw new Error(`Cannot find module '${wanted}' (this sandbox has no npm packages, and of Node's modules only ${offered})`);
  }
  const base = path.resolve(path.dirname(from), wanted);
  const found = ["", ".js", ".json", "/index.js"].find((end) => fs.existsSync(base + end) && fs.statSync(base + end).isFile());
  if (found === undefined) throw new Error(`Cannot find module '${wanted}'`);
  return base + found;
}

/** @param {string} name as resolve gives it @returns {unknown} */
function load(name) {
  const known = builtIn.get(name) ?? loaded.get(name)?.exports;
  if (known !== undefined) return known;
  const text = fs.readFileSync(name, "utf8").replace(/^\ufeff/, "");
  if (name.endsWith(".json")) return JSON.parse(text);
  const module = { exports: {} };
  const body = host("eval", `(function (exports, require, module, __filename, __dirname) {${withoutShebang(text)}\n})`, name, 0);
  loaded.set(name, module);
  body.call(module.exports, module.exports, requireFrom(name), module, name, path.dirname(name));
  return module.exports;
}

/** @param {string} from */
function requireFrom(from) {
  return Object.assign((/** @type {string} */ wanted) => load(resolve(from, wanted)), { main });
}

/** Returns the text that import gets: what is not an ES module is wrapped in one. @param {string} name */
function source(name) {
  const text = builtIn.has(name) ? "" : fs.readFileSync(name, "utf8");
  if (name.endsWith(".mjs") || (!name.endsWith(".json") && isModule(text))) return withMeta(text, name);
  const keys = Object.keys(Object(load(name))).filter((key) => /^[a-z_]\w*$/i.test(key) && !["default", "stdin"].includes(key));
  const named = keys.map((key, i) => `const v${i} = all.${key}; export { v${i} as ${key} };`);
  return `const all = globalThis[Symbol.for("factotum.load")](${JSON.stringify(name)}); export default all; ${named.join(" ")}`;
}

/** @param {string} name */
function setMain(name) {
  Object.assign(globalThis, { __filename: name.startsWith("/") ? name : `/workspace/${name}` });
}

Object.assign(globalThis, {
  require: requireFrom("/workspace/main.js"),
  module: main,
  exports: main.exports,
  __filename: "",
  __dirname: "/workspace",
  [Symbol.for("factotum.load")]: load,
});

module.exports = { isModule, resolve, setMain, source, withMeta, withoutShebang };
