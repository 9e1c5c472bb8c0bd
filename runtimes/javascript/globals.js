// The globals that scripts expect from Node and the web.

const { process } = require("./process.js");
const { TextDecoder, TextEncoder } = require("./text.js");

// The packages below look for these as they load.
Object.assign(globalThis, { process, TextDecoder, TextEncoder });

const { deserialize, serialize } = require("@ungap/structured-clone/cjs/index.js");
const { Buffer } = require("buffer");
const { URL, URLSearchParams } = require("whatwg-url");
const { console } = require("./console.js");
const { crypto, random } = require("./crypto.js");
require("./locale.js");

const custom = Symbol.for("nodejs.util.inspect.custom");
URL.prototype[custom] = function () {
  return `URL <${this.href}>`;
};
URLSearchParams.prototype[custom] = function () {
  return `URLSearchParams <${this}>`;
};

Math.random = random;
Object.assign(globalThis, require("./timers.js").globals, require("./abort.js"), require("./fetch.js"), {
  Buffer,
  console,
  crypto,
  global: globalThis,
  structuredClone: (/** @type {unknown} */ value) => deserialize(serialize(value)),
  tools: require("./tools.js").tools,
  URL,
  URLSearchParams,
});
