// Shows the page that the address names.

import { get } from "./api.js";
import { chatPage } from "./chat.js";
import { fill, part } from "./dom.js";
import { setupPage } from "./setup.js";
import { drawer, refresh } from "./shell.js";

/** @import { Setup } from "./api.js" */

let visit = new AbortController();

async function route() {
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  drawer(false);
  refresh();
  /** @type {Setup | undefined} */
  const setup = await get("setup").catch(() => undefined);
  if (signal.aborted) return;
  if (!setup) {
    fill(part("page"), []);
    setTimeout(() => signal.aborted || route(), 1000);
    return;
  }
  const [, name, id] = location.hash.split("/");
  if (!setup.provider && !name) return location.replace("#/setup");
  fill(part("model"), [setup.provider?.model ?? "Choose a model"]);
  fill(part("page"), name === "setup" ? [setupPage(setup)] : chatPage(id, setup, signal));
  // On a phone, focus would cover half the page with a keyboard.
  if (matchMedia("(pointer: fine)").matches) part("page").querySelector("textarea")?.focus();
}

addEventListener("hashchange", route);
addEventListener("keydown", (key) => {
  if (key.key !== "Escape" || !document.body.classList.contains("drawer")) return;
  drawer(false);
  part("toggle").focus();
});
part("toggle").onclick = () => drawer(true);
part("scrim").onclick = () => drawer(false);
part("sidebar").onclick = () => drawer(false);
document.addEventListener("visibilitychange", () => document.hidden || refresh());
setInterval(() => document.hidden || refresh(), 2000);
route();
