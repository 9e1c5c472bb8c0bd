// AbortController. A fetch looks at its signal only before it starts, as nothing else runs meanwhile.

const { setTimeout } = require("./timers.js").globals;

/** @typedef {{type: string, target: AbortSignal}} AbortEvent */

/** @param {string} name @param {string} message */
const failure = (name, message) => Object.assign(new Error(message), { name });

/** @type {WeakMap<AbortSignal, Set<(event: AbortEvent) => void>>} */
const listeners = new WeakMap();

class AbortSignal {
  aborted = false;
  /** @type {unknown} */
  reason = undefined;
  /** @type {((event: AbortEvent) => void) | null} */
  onabort = null;

  /** @param {number} delay */
  static timeout(delay) {
    const controller = new AbortController();
    setTimeout(() => controller.abort(failure("TimeoutError", "The operation was aborted due to timeout")), delay).unref();
    return controller.signal;
  }

  throwIfAborted() {
    if (this.aborted) throw this.reason;
  }

  /** @param {string} type @param {(event: AbortEvent) => void} listener */
  addEventListener(type, listener) {
    if (type === "abort") listeners.set(this, new Set(listeners.get(this)).add(listener));
  }

  /** @param {string} type @param {(event: AbortEvent) => void} listener */
  removeEventListener(type, listener) {
    if (type === "abort") listeners.get(this)?.delete(listener);
  }
}

class AbortController {
  signal = new AbortSignal();

  /** @param {unknown} reason */
  abort(reason = failure("AbortError", "This operation was aborted")) {
    const { signal } = this;
    if (signal.aborted) return;
    Object.assign(signal, { aborted: true, reason });
    for (const listener of [signal.onabort, ...(listeners.get(signal) ?? [])]) listener?.({ type: "abort", target: signal });
  }
}

module.exports = { AbortController, AbortSignal };
