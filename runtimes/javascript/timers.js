// Timers. Nothing else can wake a script, so waiting is a plain sleep.

/** @type {Timer[]} the soonest last */
const queue = [];

class Timer {
  /** @param {Callback} callback @param {number} delay @param {unknown[]} args @param {boolean} repeats */
  constructor(callback, delay, args, repeats) {
    if (typeof callback !== "function") throw new TypeError("a timer's callback must be a function");
    this.fire = () => callback(...args);
    this.delay = delay;
    this.repeats = repeats;
    this.due = 0;
    this.keepsAlive = true;
    this.refresh();
  }

  refresh() {
    clear(this);
    this.due = performance.now() + this.delay;
    queue.splice(placeOf(this.due), 0, this);
    return this;
  }

  ref() {
    this.keepsAlive = true;
    return this;
  }

  unref() {
    this.keepsAlive = false;
    return this;
  }
}

/** Returns the index of the first timer that is due no later. @param {number} due */
function placeOf(due) {
  let [low, high] = [0, queue.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (queue[middle].due > due) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @param {unknown} timer */
function clear(timer) {
  if (!(timer instanceof Timer)) return;
  for (let i = placeOf(timer.due); queue[i]?.due === timer.due; i++) {
    if (queue[i] === timer) queue.splice(i, 1);
  }
}

/** Waits for the next timer and fires it. Returns false if there is none to wait for. */
function runNext() {
  const timer = queue.findLast((each) => each.keepsAlive) && queue.pop();
  if (!timer) return false;
  const wait = timer.due - performance.now();
  if (wait > 0) host("sleep", Math.ceil(wait * 1000));
  if (timer.repeats) timer.refresh();
  timer.fire();
  return true;
}

/** @param {boolean} repeats @returns {(callback: Callback, delay?: number, ...args: unknown[]) => Timer} */
function starter(repeats) {
  return (callback, delay = 0, ...args) => new Timer(callback, delay >= 1 && delay < 2 ** 31 ? +delay : 1, args, repeats);
}

const globals = {
  setTimeout: starter(false),
  setInterval: starter(true),
  /** @param {Callback} callback @param {unknown[]} args */
  setImmediate: (callback, ...args) => new Timer(callback, 0, args, false),
  clearTimeout: clear,
  clearInterval: clear,
  clearImmediate: clear,
};

module.exports = { globals, runNext };
