// The part of Node's fs that deals in whole files.

const { Buffer } = require("buffer");
const path = require("path-browserify");
const { toBytes } = require("./text.js");

/** @typedef {string | number | {pathname: string}} Name a path, a standard stream's number, or a file URL */
/** @typedef {string | {encoding?: string | null, flag?: string} | null} Options */

/** Runs an operation on a path, and fails as Node does. @param {string} op @param {Name} name @param {unknown[]} args @returns {any} */
function operate(op, name, ...args) {
  const given = typeof name === "number" ? ["/dev/stdin", "/dev/stdout", "/dev/stderr"][name] : name;
  const full = path.resolve(typeof given === "object" ? decodeURIComponent(given.pathname) : given);
  try {
    return Reflect.apply(host, undefined, [op, full, ...args]);
  } catch (error) {
    if (typeof error !== "string") throw error;
    throw Object.assign(new Error(`${error}, ${op} '${name}'`), { code: error.split(":")[0], path: name });
  }
}

/** @param {Options} [options] */
const settings = (options) => (typeof options === "string" ? { encoding: options } : (options ?? {}));

/** @param {string | null | undefined} encoding */
const isUTF8 = (encoding) => /^utf-?8$/i.test(encoding ?? "");

/** Serves as both fs.Stats and fs.Dirent. */
class Stats {
  #entry;

  /** @param {Entry} entry @param {object} fields */
  constructor(entry, fields) {
    this.#entry = entry;
    Object.assign(this, fields);
  }

  isDirectory() {
    return this.#entry.folder;
  }

  isSymbolicLink() {
    return this.#entry.link;
  }

  isFile() {
    return !this.#entry.folder && !this.#entry.link;
  }
}

/** @param {string} op @param {Name} name */
function stat(op, name) {
  /** @type {Entry} */
  const entry = JSON.parse(operate(op, name));
  return new Stats(entry, { size: entry.size, mtimeMs: entry.modified, mtime: new Date(entry.modified) });
}

/** @param {Name} name */
function existsSync(name) {
  try {
    return Boolean(operate("stat", name));
  } catch {
    return false;
  }
}

/** @param {Name} name @param {Options} [options] */
function readFile(name, options) {
  const bytes = operate("read", name);
  const { encoding } = settings(options);
  if (isUTF8(encoding)) return host("decode", bytes, "utf-8");
  const buffer = Buffer.from(bytes.buffer);
  return encoding ? buffer.toString(encoding) : buffer;
}

/** @param {Name} name @param {string | ArrayBufferView} data @param {Options} [options] */
function writeFile(name, data, options) {
  const { encoding = "utf8", flag = "w" } = settings(options);
  if (typeof data !== "string" && !ArrayBuffer.isView(data)) throw new TypeError("the data to write must be a string or a buffer");
  if (typeof data !== "string") operate("write", name, toBytes(data), flag);
  else operate("write", name, isUTF8(encoding) ? data.toWellFormed() : Buffer.from(data, encoding), flag);
}

/** @param {string} name @returns {any[]} */
function readdir(name, { recursive = false, withFileTypes = false } = {}) {
  /** @type {Entry[]} */
  const entries = JSON.parse(operate("scandir", name));
  return entries.flatMap((entry) => {
    const below = recursive && entry.folder ? readdir(path.join(name, entry.name), { recursive, withFileTypes }) : [];
    if (withFileTypes) return [new Stats(entry, { name: entry.name, parentPath: name }), ...below];
    return [entry.name, ...below.map((child) => `${entry.name}/${child}`)];
  });
}

/** @param {string} name */
function mkdir(name, { recursive = false } = {}) {
  if (recursive && existsSync(name) && stat("stat", name).isDirectory()) return;
  if (recursive) mkdir(path.dirname(name), { recursive });
  operate("mkdir", name);
}

/** @param {string} name */
function rm(name, { recursive = false, force = false } = {}) {
  try {
    if (!recursive || !stat("lstat", name).isDirectory()) return operate("unlink", name);
    for (const child of readdir(name)) rm(path.join(name, child), { recursive });
    operate("rmdir", name);
  } catch (error) {
    if (!force || Reflect.get(Object(error), "code") !== "ENOENT") throw error;
  }
}

/** @type {Record<string, Callback>} */
const operations = {
  readFile,
  writeFile,
  readdir,
  mkdir,
  rm,
  appendFile: (name, data, options) => writeFile(name, data, { flag: "a", ...settings(options) }),
  copyFile: (from, to, mode) => writeFile(to, readFile(from), { flag: mode & 1 ? "wx" : "w" }),
  rename: (from, to) => operate("rename", from, path.resolve(to)),
  unlink: (name) => operate("unlink", name),
  rmdir: (name, options) => (options?.recursive ? rm(name, options) : operate("rmdir", name)),
  stat: (name) => stat("stat", name),
  lstat: (name) => stat("lstat", name),
  access: (name) => void operate("stat", name),
};

function noStreams() {
  throw new Error("this sandbox has no streams: use fs.readFileSync and fs.writeFileSync");
}

/** @type {Record<string, any>} */
const fs = {
  existsSync,
  promises: {},
  constants: { F_OK: 0, W_OK: 2, R_OK: 4, COPYFILE_EXCL: 1 },
  createReadStream: noStreams,
  createWriteStream: noStreams,
};
for (const [name, operation] of Object.entries(operations)) {
  const promised = async (/** @type {unknown[]} */ ...args) => operation(...args);
  fs[`${name}Sync`] = operation;
  fs.promises[name] = promised;
  fs[name] = (/** @type {any[]} */ ...args) => {
    const callback = args.pop();
    promised(...args).then((value) => callback(null, value), callback);
  };
}

module.exports = { fs };
