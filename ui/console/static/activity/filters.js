// The fields that narrow the log.

import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { choice, field } from "../kit.js";
import { callers, verdicts } from "./row.js";

const effects = {
  think: "Asks a model",
  search: "Searches the web",
  browse: "Reads the web",
  fetch: "Reads an account",
  organise: "Organises an account",
  send: "Sends",
  pay: "Pays",
  read: "Reads files",
  locate: "Searches this machine’s files",
  write: "Writes a draft",
  compute: "Runs code",
  host: "Runs on this machine",
  operate: "Changes an app’s data",
  type: "Types into a page",
  control: "Controls this machine’s desktop",
  apply: "Applies a draft",
  amend: "Changes memory or schedule",
  tell: "Tells you",
};

/** @param {URLSearchParams} start @param {(filter: URLSearchParams) => void} changed */
export function filters(start, changed) {
  const controls = {
    text: h("input", { type: "search" }),
    verdict: choice({ "": "Any", ...verdicts }),
    tool: h("input", { list: "logged-tools", autocapitalize: "none" }),
    caller: choice({ "": "Anyone", ...callers }),
    task: h("input", { autocapitalize: "none" }),
    effect: choice({ "": "Any", ...effects }),
    destination: h("input", { autocapitalize: "none" }),
    since: h("input", { type: "date", max: "9999-12-31" }),
    until: h("input", { type: "date", max: "9999-12-31" }),
  };
  for (const [name, control] of Object.entries(controls)) control.value = start.get(name) ?? "";
  const tools = h("datalist", { id: "logged-tools" });
  controls.tool.addEventListener("focus", () => suggest(tools), { once: true });

  const { text, verdict, tool, caller, task, effect, destination, since, until } = controls;
  const clear = h("button", { type: "button" }, "Clear filters");
  const more = h(
    "details",
    {},
    h("summary", {}, "More filters"),
    h("div", { class: "log-fields" }, field("Tool", tool), field("Caller", caller), field("Task", task), field("Effect", effect), field("Destination", destination), field("From", since), field("To", until), clear),
  );
  more.open = [...start.keys()].some((name) => name !== "text" && name !== "verdict");
  const element = h("div", { class: "filters", role: "search" }, h("div", { class: "form" }, field("Search the log", text), field("Verdict", verdict)), more, tools);
  let timer = 0;
  element.oninput = () => {
    clearTimeout(timer);
    const filled = Object.entries(controls).flatMap(([name, { value }]) => (value.trim() ? [[name, value.trim()]] : []));
    timer = setTimeout(() => element.isConnected && changed(new URLSearchParams(filled)), 250);
  };
  clear.onclick = () => {
    for (const control of Object.values(controls)) control.value = "";
    element.dispatchEvent(new Event("input"));
  };
  return element;
}

/** @param {HTMLElement} list */
async function suggest(list) {
  /** @type {{tools: string[]}} */
  const { tools } = await get("audit/use?days=1").catch(() => ({ tools: [] }));
  fill(list, tools.map((value) => h("option", { value })));
}

/** The filter as the API takes it, with dates as this browser's days, like the times shown. @param {URLSearchParams} filter */
export function asked(filter) {
  const values = Object.fromEntries(filter);
  for (const [name, time] of [["since", "00:00"], ["until", "23:59:59.999"]]) {
    if (values[name]) values[name] = new Date(`${values[name]}T${time}`).toJSON() ?? values[name];
  }
  return values;
}
