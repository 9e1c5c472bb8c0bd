// Node's process object, as far as scripts use it.

/** @param {"stdout" | "stderr"} name */
function stream(name) {
  return {
    /** @param {string | Uint8Array} data @param {unknown[]} rest */
    write(data, ...rest) {
      host(name, data instanceof Uint8Array ? data : String(data).toWellFormed());
      const done = rest.at(-1);
      if (typeof done === "function") queueMicrotask(() => done());
      return true;
    },
  };
}

const process = {
  /** @type {string[]} */
  argv: [],
  env: { HOME: "/workspace", PWD: "/workspace", TMPDIR: "/tmp" },
  platform: "wasi",
  /** @type {number | undefined} */
  exitCode: undefined,
  stdout: stream("stdout"),
  stderr: stream("stderr"),
  get stdin() {
    throw new Error('this sandbox has no streams: use fs.readFileSync(0, "utf8")');
  },
  cwd: () => "/workspace",
  /** @param {number} [status] @returns {never} */
  exit: (status) => host("exit", Number(status ?? process.exitCode ?? 0)),
  /** @param {Callback} callback @param {unknown[]} args */
  nextTick: (callback, ...args) => queueMicrotask(() => callback(...args)),
  hrtime: { bigint: () => BigInt(Math.round(performance.now() * 1e6)) },
};

module.exports = { process };
