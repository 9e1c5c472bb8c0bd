// Randomness from the host. QuickJS's own seed is part of the snapshot, so every run would repeat it.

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

const crypto = {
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
