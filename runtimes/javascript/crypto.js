// Hashes and randomness, from the host. QuickJS's own seed is part of the snapshot, so every run would repeat it.

const { Buffer } = require("buffer");
const { toBytes } = require("./text.js");

/** @type {Uint32Array} */
let words = new Uint32Array();
let used = 0;

function random() {
  if (used === words.length) {
    words = new Uint32Array(host("random", 4096).buffer);
    used = 0;
  }
  return ((words[used++] >>> 11) * 2 ** 32 + words[used++]) / 2 ** 53;
}

/** @param {string} algorithm */
function createHash(algorithm) {
  /** @type {Uint8Array[]} */
  const parts = [];
  return {
    /** @param {string | Uint8Array} data @param {string} [encoding] */
    update(data, encoding) {
      parts.push(Buffer.from(data, encoding));
      return this;
    },
    /** @param {string} [encoding] */
    digest(encoding) {
      try {
        const sum = Buffer.from(host("hash", algorithm.toLowerCase().replace("-", ""), Buffer.concat(parts)));
        return encoding ? sum.toString(encoding) : sum;
      } catch (error) {
        throw typeof error === "string" ? new Error(error) : error;
      }
    },
  };
}

/** Serves as both the web's global and Node's module. */
const crypto = {
  createHash,
  /** @param {number} size */
  randomBytes: (size) => crypto.getRandomValues(Buffer.alloc(size)),
  /** @param {ArrayBufferView} array */
  getRandomValues(array) {
    if (array.byteLength > 65536) throw new RangeError("getRandomValues fills at most 65,536 bytes");
    toBytes(array).set(host("random", array.byteLength));
    return array;
  },
  randomUUID() {
    const bytes = host("random", 16);
    bytes[6] = (bytes[6] & 0x0f) | 0x40;
    bytes[8] = (bytes[8] & 0x3f) | 0x80;
    return bytes.toHex().replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  },
};

module.exports = { crypto, random };
