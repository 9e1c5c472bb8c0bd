// The broker's tools as functions: await tools.read_file({path: "a.txt"}).

/** @param {string} name @param {object} args @returns {Promise<any>} */
async function call(name, args = {}) {
  if (typeof args !== "object") throw new TypeError(`tools.${name}() takes an object, as in tools.read_file({path: "a.txt"})`);
  try {
    return JSON.parse(host("call", name, JSON.stringify(args)));
  } catch (error) {
    throw typeof error === "string" ? new Error(error) : error;
  }
}

/** Has a function for any name but those that the language itself asks for. */
const tools = new Proxy(
  {},
  {
    get: (target, name) =>
      typeof name === "symbol" || name in target || name === "then" || name === "toJSON"
        ? Reflect.get(target, name)
        : (/** @type {object} */ args) => call(name, args),
  },
);

module.exports = { call, tools };
