// When the last backup was, and how much is kept for undo.

import { get } from "../api.js";
import { h } from "../dom.js";
import { Loaded, count, item, items, section, when } from "../kit.js";
import { valuesForm } from "./config.js";

/** @typedef {{file: string, time: string, files: number, gaps?: string[]}} Backup */

/** @param {import("../settings.js").Given} given */
export function backups({ settings }) {
  const loaded = new Loaded(async () => {
    /** @type {{last?: Backup, plan?: {folder: string, keep: number}, next: string, failure?: string}} */
    const { last, plan, next, failure } = await get("backups");
    const lines = [];
    if (last) lines.push(item(h("b", {}, `Last: ${when(last.time)}`), count(last.files, "file") + (last.file === "-" ? "" : `, in ${last.file}`)));
    if (plan) lines.push(item(h("b", {}, `Next: ${when(next)}`), `To ${plan.folder}, which keeps ${count(plan.keep, "backup")}`));
    const problems = [...(failure ? [`The latest attempt failed: ${failure}`] : []), ...(last?.gaps ?? [])];
    return [...problems.map((text) => h("p", { class: "warning" }, text)), items(lines, "There is no backup yet.")];
  });
  const how = h("p", { class: "hint" }, "Take one with ", h("code", {}, "factotum backup FILE"), ", or one a day with ", h("code", {}, "factotum backup schedule FOLDER"), ".");
  return [
    section("Backups", "A backup holds every key, so only a command can take one.", loaded.element, how),
    section(
      "Undo",
      "Older changes can no longer be undone. The latest always can.",
      valuesForm(settings, [
        { key: "Keep.UndoDays", label: "Days to keep" },
        { key: "Keep.UndoMiB", label: "MiB to keep" },
      ]),
    ),
  ];
}
