// Shows a file, or as much of it as is quick, so that nothing in it runs or loads.

import { post } from "../api.js";
import { fill, h, prose } from "../dom.js";
import { parse } from "./csv.js";

const [textBytes, imageBytes, mostRows, mostColumns] = [256 << 10, 10 << 20, 200, 50];

const imageTypes = new Map(Object.entries({ png: "png", jpg: "jpeg", jpeg: "jpeg", gif: "gif", webp: "webp", avif: "avif", bmp: "bmp", svg: "svg+xml" }));

/** @param {string} name */
function extension(name) {
  return name.match(/\.(\w+)$/)?.[1].toLowerCase() ?? "";
}

/** @param {string} name */
export function previewKind(name) {
  const end = extension(name);
  if (imageTypes.has(end)) return "image";
  if (end === "csv" || end === "tsv") return "table";
  return end === "md" || end === "markdown" ? "markdown" : "text";
}

/** An address for an img element, in which an SVG runs no script and loads nothing. @param {string} name @param {Blob} blob @returns {Promise<string>} */
function imageURL(name, blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.addEventListener("load", () => resolve(String(reader.result)));
    reader.addEventListener("error", () => reject(reader.error));
    reader.readAsDataURL(new Blob([blob], { type: `image/${imageTypes.get(extension(name)) ?? "png"}` }));
  });
}

/** @param {string} name @param {Response} response with the file's content, of which only the start is read */
export async function preview(name, response) {
  const kind = previewKind(name);
  const { blob, whole } = await start(response, kind === "image" ? imageBytes : textBytes);
  const element = h("div", { class: "preview" });
  if (blob.size === 0) return fill(element, [note("This file is empty.")]);
  if (kind === "image") return fill(element, [whole ? await image(name, blob) : note("This image is over 10 MiB, too large to show here.")]);
  const text = decode(new Uint8Array(await blob.arrayBuffer()));
  if (text.includes("\0")) return fill(element, [note("This kind of file cannot be shown here.")]);
  if (kind === "table") return fill(element, table(text, whole));
  const shown = kind === "markdown" ? prose(await post("markdown", text)) : h("pre", {}, text);
  return fill(element, [!whole && note("Only the first 256 KiB are shown."), shown]);
}

/** @param {string} words */
function note(words) {
  return h("p", { class: "hint" }, words);
}

/** @param {Response} response @param {number} limit in bytes */
async function start(response, limit) {
  const pieces = [];
  const reader = response.body?.getReader();
  let size = 0;
  for (let piece = await reader?.read(); piece?.value; piece = size > limit ? undefined : await reader?.read()) {
    pieces.push(piece.value);
    size += piece.value.length;
  }
  await reader?.cancel();
  return { blob: new Blob(pieces).slice(0, limit), whole: size <= limit };
}

/** UTF-8, or UTF-16 with its mark. @param {Uint8Array} bytes */
function decode(bytes) {
  const marks = new Map([[0xfffe, "utf-16le"], [0xfeff, "utf-16be"]]);
  return new TextDecoder(marks.get((bytes[0] << 8) | bytes[1])).decode(bytes, { stream: true });
}

/** @param {string} name @param {Blob} blob */
async function image(name, blob) {
  const element = h("img", { alt: name, src: await imageURL(name, blob) });
  return element.decode().then(() => element, () => note("This is not an image that the browser can show."));
}

/** @param {string} text @param {boolean} whole */
function table(text, whole) {
  const [head = [], ...rows] = parse(text, mostRows + 2);
  const wide = [head, ...rows].some((row) => row.length > mostColumns);
  const long = !whole || rows.length > mostRows;
  /** @param {string[]} cells @param {"th" | "td"} tag */
  const line = (cells, tag) => h("tr", {}, ...cells.slice(0, mostColumns).map((cell) => h(tag, {}, cell)));
  const body = rows.slice(0, long ? Math.min(mostRows, rows.length - 1) : undefined).map((row) => line(row, "td"));
  const limits = [long && `${body.length} rows`, wide && `${mostColumns} columns`].filter(Boolean).join(" and ");
  return [
    limits && note(`Only the first ${limits} are shown.`),
    h("div", { class: "grid", tabindex: "0", role: "group", "aria-label": "Table" }, h("table", {}, h("thead", {}, line(head, "th")), h("tbody", {}, ...body))),
  ];
}
