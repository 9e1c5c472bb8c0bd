// fetch, by way of the broker's http_request tool.

const { URLSearchParams } = require("whatwg-url");
const { TextDecoder, TextEncoder, toBytes } = require("./text.js");
const { call } = require("./tools.js");

/** @typedef {Iterable<[string, string]> | Record<string, string>} HeadersInit */
/** @typedef {{method?: string, headers?: HeadersInit, body?: unknown, signal?: {throwIfAborted(): void}}} RequestInit */

class Headers {
  /** @type {Map<string, string>} */
  #values = new Map();

  /** @param {HeadersInit} init */
  constructor(init = {}) {
    for (const [name, value] of Symbol.iterator in init ? init : Object.entries(init)) this.append(name, value);
  }

  /** @param {string} name */
  get(name) {
    return this.#values.get(name.toLowerCase()) ?? null;
  }

  /** @param {string} name */
  has(name) {
    return this.#values.has(name.toLowerCase());
  }

  /** @param {string} name @param {string} value */
  set(name, value) {
    this.#values.set(name.toLowerCase(), String(value).trim());
  }

  /** @param {string} name @param {string} value */
  append(name, value) {
    this.set(name, this.has(name) ? `${this.get(name)}, ${value}` : value);
  }

  /** @param {string} name */
  delete(name) {
    this.#values.delete(name.toLowerCase());
  }

  /** @param {Callback} callback */
  forEach(callback) {
    for (const [name, value] of this) callback(value, name, this);
  }

  entries() {
    return [...this.#values].sort(([a], [b]) => (a < b ? -1 : 1)).values();
  }

  keys() {
    return this.entries().map(([name]) => name);
  }

  values() {
    return this.entries().map(([, value]) => value);
  }

  [Symbol.iterator]() {
    return this.entries();
  }

  [Symbol.for("nodejs.util.inspect.custom")]() {
    return Object.fromEntries(this);
  }
}

/** What a request and a response share. */
class Body {
  #bytes;

  /** @param {any} body @param {HeadersInit} [headers] */
  constructor(body, headers) {
    this.headers = new Headers(headers);
    if (body instanceof ArrayBuffer || ArrayBuffer.isView(body)) {
      this.#bytes = toBytes(body);
      return;
    }
    this.#bytes = new TextEncoder().encode(body ?? "");
    if (body !== undefined && body !== null && !this.headers.has("content-type")) {
      const type = body instanceof URLSearchParams ? "application/x-www-form-urlencoded" : "text/plain";
      this.headers.set("content-type", `${type};charset=UTF-8`);
    }
  }

  async bytes() {
    return this.#bytes.slice();
  }

  async arrayBuffer() {
    return this.#bytes.slice().buffer;
  }

  async text() {
    return new TextDecoder().decode(this.#bytes);
  }

  async json() {
    return JSON.parse(await this.text());
  }
}

class Request extends Body {
  /** @param {unknown} url @param {RequestInit} init */
  constructor(url, init = {}) {
    super(init.body, init.headers);
    this.url = String(url);
    this.method = (init.method ?? "GET").toUpperCase();
    Object.defineProperty(this, "init", { value: init });
  }
}

class Response extends Body {
  /** @param {unknown} [body] @param {{status?: number, statusText?: string, headers?: HeadersInit}} init */
  constructor(body, { status = 200, statusText = "", headers } = {}) {
    super(body, headers);
    this.status = status;
    this.statusText = statusText;
    this.ok = status >= 200 && status < 300;
    this.url = "";
  }

  /** A body can be read any number of times. */
  clone() {
    return this;
  }
}

/** @param {unknown} input @param {RequestInit} init */
async function fetch(input, init = {}) {
  init.signal?.throwIfAborted();
  const request =
    input instanceof Request
      ? new Request(input.url, { ...Reflect.get(input, "init"), headers: input.headers, ...init })
      : new Request(input, init);
  const headers = [...request.headers];
  const body = await request.bytes();
  const value = await call("http_request", {
    url: request.url,
    method: request.method,
    headers: headers.length ? Object.fromEntries(headers) : undefined,
    body_base64: body.length ? body.toBase64() : undefined,
  }).catch((error) => {
    throw new TypeError(`fetch failed: ${error.message}`);
  });
  const response = new Response(Uint8Array.fromBase64(value.body_base64 ?? ""), { status: value.status, headers: value.headers ?? {} });
  response.url = value.url;
  return response;
}

module.exports = { fetch, Headers, Request, Response };
