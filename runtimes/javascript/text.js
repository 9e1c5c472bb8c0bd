// TextEncoder and TextDecoder.

/** @param {ArrayBuffer | ArrayBufferView} data */
function toBytes(data) {
  return ArrayBuffer.isView(data) ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength) : new Uint8Array(data);
}

class TextEncoder {
  encoding = "utf-8";

  encode(text = "") {
    return host("encode", String(text).toWellFormed());
  }
}

/** Counts the bytes at the end that start a UTF-8 character without finishing it. @param {Uint8Array} bytes */
function unfinished(bytes) {
  for (let count = 1; count <= Math.min(3, bytes.length); count++) {
    const byte = bytes[bytes.length - count];
    if (byte >> 6 !== 0b10) return Math.clz32(~(byte << 24)) > count ? count : 0;
  }
  return 0;
}

class TextDecoder {
  #held = new Uint8Array();
  #streaming = false;

  constructor(label = "utf-8", { fatal = false, ignoreBOM = false } = {}) {
    this.encoding = label.trim().toLowerCase().replace("utf8", "utf-8");
    this.fatal = fatal;
    this.ignoreBOM = ignoreBOM;
    try {
      host("decode", this.#held, this.encoding);
    } catch {
      throw new RangeError(`The "${label}" encoding is not supported`);
    }
  }

  /** @param {ArrayBuffer | ArrayBufferView} data */
  decode(data = new Uint8Array(), { stream = false } = {}) {
    const isUTF8 = this.encoding === "utf-8";
    if (stream && !isUTF8) throw new TypeError("this sandbox decodes only UTF-8 in pieces");
    const all = this.#held.length ? Uint8Array.from([...this.#held, ...toBytes(data)]) : toBytes(data);
    const bytes = all.subarray(0, all.length - (stream ? unfinished(all) : 0));
    this.#held = all.slice(bytes.length);
    const text = host("decode", bytes, this.encoding);
    if (this.fatal && text.includes("\ufffd") && !(isUTF8 && host("encode", text).every((byte, i) => byte === bytes[i]))) {
      throw new TypeError(`The encoded data was not valid for encoding ${this.encoding}`);
    }
    const dropsMark = !this.ignoreBOM && !this.#streaming && text.startsWith("\ufeff");
    this.#streaming = stream && (this.#streaming || text !== "");
    return dropsMark ? text.slice(1) : text;
  }
}

module.exports = { TextDecoder, TextEncoder, toBytes };
