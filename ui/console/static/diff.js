// The files of a review.

import { fill, h } from "./dom.js";

/** @import { Change } from "./api.js" */
/** @typedef {Change & {from?: string, heed?: boolean}} Line */

const unfolded = 5;

/** @type {Record<string, string>} */
const lineKinds = { "+": "plus", "-": "minus", "@": "hunk", "\\": "hunk" };

/** @param {Line[]} changes */
export function changeList(changes) {
  const open = new Set(changes.filter(({ kind, diff }) => diff && kind !== "folded" && kind !== "deleted").slice(0, unfolded));
  return fill(h("div", { class: "changes" }), changes.map((change) => file(change, open.has(change))));
}

/** @param {Line} change */
function title({ path, from, kind, note = "" }) {
  const name = (from ? `${from} → ${path}` : path).replaceAll("\n", "\\n");
  if (kind !== "history") return h("code", {}, name);
  return h("b", {}, path !== "./" && h("code", {}, name.replace(/\/$/, ": ")), note);
}

/** @param {Line} change @param {boolean} open */
function file(change, open) {
  const { kind, diff = "", note, heed, conflict } = change;
  // What comes before the first hunk only repeats the path.
  const lines = diff.slice(Math.max(diff.search(/^@@/m), 0)).split("\n").filter(Boolean);
  /** A diff with a note may be only part of the change, so it is not counted. @param {string} sign */
  const count = (sign) => (note ? 0 : lines.filter((line) => line.startsWith(sign)).length);
  const element = h(
    "details",
    { class: `file${lines.length ? "" : " bare"}${heed ? " heed" : ""}` },
    h(
      "summary",
      {},
      title(change),
      h("span", { class: `tag ${kind}` }, kind),
      count("+") > 0 && h("span", { class: "plus" }, `+${count("+")}`),
      count("-") > 0 && h("span", { class: "minus" }, `−${count("-")}`),
      kind !== "history" && note && h("span", { class: "note" }, note),
      conflict && h("span", { class: "warning" }, `Conflict: ${conflict}`),
    ),
  );
  const render = () => {
    if (!element.open || !lines.length || element.childElementCount > 1) return;
    // Where line ends differ, a change to them alone would look like none.
    const mixed = lines.some((line) => /^[-+ ]/.test(line) && !line.endsWith("\r"));
    // A folded folder can list very many paths, which are quicker as one text.
    const rows = kind === "folded" ? [h("div", {}, diff)] : lines.map((line) => row(mixed ? line.replace(/\r$/, "␍") : line));
    element.append(fill(h("pre", { class: "diff", tabindex: "0" }), rows));
  };
  element.open = open;
  element.ontoggle = render;
  render();
  return element;
}

/** A hunk's header becomes the number of its first line, unless that is the file's first. @param {string} line */
function row(line) {
  const start = line.match(/^@@ \S+ \+(\d+)/)?.[1];
  if (start && Number(start) <= 1) return null;
  return h("span", { class: lineKinds[line.charAt(0)] ?? "" }, `${start ? `Line ${start}` : line}\n`);
}
