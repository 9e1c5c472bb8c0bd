// Loads our guest code and the pinned packages, all CommonJS, for the snapshot.
// The worker calls the value of this script.

/** @param {Host} host */
// oxlint-disable-next-line no-unused-expressions
(host) => {
  /** @type {Map<string, {exports: any}>} */
  const loaded = new Map();

  /** @param {string} from @param {string} wanted @returns {any} */
  function load(from, wanted) {
    const folder = from.slice(0, from.lastIndexOf("/") + 1);
    const path = wanted.startsWith("./") ? folder + wanted.slice(2) : wanted.replace(/\/$/, "");
    for (const name of [path, `${path}.js`, `${path}/index.js`, `${path}/lib/index.js`, `${path}/${path}.js`]) {
      const known = loaded.get(name);
      if (known) return known.exports;
      const source = host("library", name);
      if (source === undefined) continue;
      const module = { exports: name.endsWith(".json") ? JSON.parse(source) : {} };
      loaded.set(name, module);
      if (!name.endsWith(".json")) {
        const wrapped = `(function (exports, require, module, host) {"use strict";${source}\n})`;
        const require = (/** @type {string} */ next) => load(name, next);
        host("eval", wrapped, `factotum:${name}`, 0).call(module.exports, module.exports, require, module, host);
      }
      return module.exports;
    }
    throw new Error(`${from} requires ${wanted}, which is not pinned`);
  }

  return load("", "./main.js");
};
