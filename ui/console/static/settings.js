// The owner's settings, a section at a time.

import { get } from "./api.js";
import { h } from "./dom.js";
import { Loaded, sheet, tabs } from "./kit.js";
import { access } from "./settings/access.js";
import { accounts } from "./settings/accounts.js";
import { backups } from "./settings/backups.js";
import { budgets } from "./settings/budgets.js";
import { commands } from "./settings/commands.js";
import { general } from "./settings/general.js";
import { hooks } from "./settings/hooks.js";
import { host } from "./settings/host.js";
import { keys } from "./settings/keys.js";
import { logins } from "./settings/logins.js";
import { mcp } from "./settings/mcp.js";
import { messengers } from "./settings/messengers.js";
import { models } from "./settings/models.js";
import { permissions } from "./settings/permissions.js";
import { skills } from "./settings/skills.js";
import { tools } from "./settings/tools.js";

/**
 * What a section is given.
 * @typedef {{settings: import("./settings/config.js").Settings, outside: boolean}} Given
 */

/** @type {Record<string, [string, (given: Given) => import("./dom.js").Child[]]>} */
const sections = {
  general: ["General", general],
  models: ["Models", models],
  keys: ["Keys", keys],
  accounts: ["Accounts", accounts],
  messaging: ["Messaging", messengers],
  logins: ["Site logins", logins],
  permissions: ["Permissions", permissions],
  commands: ["Commands", commands],
  tools: ["Tools", tools],
  skills: ["Skills", skills],
  mcp: ["MCP servers", mcp],
  hooks: ["Hooks", hooks],
  budgets: ["Budgets", budgets],
  backups: ["Backups", backups],
  host: ["Host mode", host],
  access: ["Access", access],
};

/** @param {import("./main.js").Visit} visit */
export function page({ path: [named = ""] }) {
  const name = Object.hasOwn(sections, named) ? named : "general";
  const titles = Object.fromEntries(Object.entries(sections).map(([key, [title]]) => [key, title]));
  const loaded = new Loaded(async () => {
    /** @type {[Given["settings"], {outside: boolean}]} */
    const [settings, { outside }] = await Promise.all([get("settings"), get("login")]);
    const away = outside && h("p", { class: "warning" }, "From this address you can see the settings, revoke grants and turn host mode off. Change the rest on the machine that Factotum runs on.");
    return [away, problem(settings), ...sections[name][1]({ settings, outside })];
  });
  return sheet("Settings", h("div", { class: "settings" }, tabs("settings", titles, name), loaded.element));
}

/** @param {Given["settings"]} settings */
function problem({ problem: text, line }) {
  return text && h("div", { class: "warning stack", role: "alert" }, h("b", {}, "A settings file cannot be used. The last good settings hold until you mend it."), h("p", { class: "problem" }, text), line && h("pre", {}, line));
}
