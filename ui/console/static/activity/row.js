// One entry of the log.

import { h, trouble } from "../dom.js";
import { badge, when } from "../kit.js";

/**
 * @typedef {{seq: number, time: string, task?: string, caller: string, tool: string, verdict?: string, outcome?: string,
 *   summary?: string, reasons?: string[], effect?: string, destination?: string}} Entry
 * @typedef {Entry & {ending?: Entry}} Row
 */

/** @type {Record<string, string>} */
export const verdicts = { allow: "Allowed", ask: "Asked", refuse: "Refused" };

/** @type {Record<string, string>} */
export const callers = {
  owner: "You",
  agent: "The agent",
  subagent: "A subagent",
  sandbox: "A script",
  proxy: "A container",
  schedule: "The schedule",
  app: "An app",
  guest: "Another agent",
  broker: "Factotum",
};

/** @type {Record<string, string>} */
const tones = { allow: "done", ask: "waiting", refuse: "failed" };

/** @type {Record<string, string>} */
const outcomes = { denied: "you denied it", invalid: "its arguments were wrong", interrupted: "it was cut short", refused: "it was refused", failed: "it failed" };

/** The address of the log under a filter. @param {Record<string, string> | URLSearchParams} filter */
export function logAddress(filter) {
  return `#/activity/log/${encodeURIComponent(new URLSearchParams(filter).toString())}`;
}

/** @param {Row} entry */
export function row({ seq, time, task, caller, tool, verdict = "", outcome, summary, reasons = [], ending }) {
  const end = ending ? (ending.outcome ?? "refused") : outcome;
  const why = reasons.join("; ");
  return h(
    "li",
    { class: "log-row" },
    h("div", {}, end === "failed" && verdict === "allow" ? badge("Failed", "failed") : badge(verdicts[verdict] ?? (end ? "Ended" : "Noted"), tones[verdict])),
    h(
      "div",
      {},
      h("p", {}, summary || (end === "failed" && ending?.summary ? trouble(ending.summary) : ending?.summary) || tool),
      (why || end) && h("p", { class: "hint" }, why && `Why: ${why}. `, end && h("span", { class: end === "succeeded" ? "" : "amiss" }, `Outcome: ${outcomes[end] ?? "it succeeded"}.`)),
      h(
        "p",
        { class: "hint log-facts" },
        h("time", { datetime: time, title: `Entry ${seq}, ${new Date(time).toLocaleString()}` }, when(time)),
        h("span", {}, `By ${(callers[caller] ?? caller).replace(/^(You|The|An?|Another)\b/, (word) => word.toLowerCase())}`),
        h("span", {}, "Action: ", h("code", {}, tool)),
        task && h("a", { href: logAddress({ task }), title: "Show this task's entries" }, task),
      ),
    ),
  );
}
