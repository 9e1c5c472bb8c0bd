// Turns a conversation's steps into what the owner reads.

import { Action } from "./action.js";
import { Card } from "./card.js";
import { fill, h, icon, prose } from "./dom.js";
import { Ending } from "./ending.js";

/** @import { Output, PlanItem, Result, Started, Step } from "./api.js" */

// Calls with these effects have cards of their own, and are listed only if they fail.
const unlisted = ["apply", "tell"];

export class Transcript {
  log = h("div", { class: "log", role: "log", "aria-label": "Conversation" });
  typing = h("div", { class: "typing" });
  element = h("div", { class: "transcript" }, this.log, this.typing);
  /** @type {Map<string, Action>} by call, of the latest task */
  actions = new Map();
  /** @type {Map<string, Card>} by request, until it is answered */
  cards = new Map();
  /** @type {Map<string, Ending>} by task */
  endings = new Map();
  /** @type {HTMLElement | undefined} of the latest task */
  plan;

  /** @param {Step} step @param {string} html of a reply */
  take(step, html) {
    const ending = this.endings.get(step.task) ?? new Ending(step.task);
    this.endings.set(step.task, ending);
    if (step.reply || step.halted || step.ended) this.type("");
    if (step.begun) {
      this.plan = undefined;
      this.actions.clear();
    }
    if (step.message) {
      ending.element.remove(); // a delivered task goes on
      this.log.append(h("p", { class: "said" }, step.message.text));
    }
    if (step.reply && html) this.log.append(prose(html));
    if (step.started) this.start(step.started);
    if (step.result) this.finish(step.result);
    if (step.result?.applied) ending.applied = step.result.applied;
    if (step.plan) this.showPlan(step.plan.items ?? []);
    if (step.notice) this.log.append(h("p", { class: "notice" }, step.notice.text));
    if (step.request) {
      const card = new Card(step.request);
      this.cards.set(step.request.id, card);
      this.log.append(card.element);
    }
    if (step.answer) {
      this.cards.get(step.answer.request)?.settle(step.answer);
      this.cards.delete(step.answer.request);
    }
    if (step.ended) {
      this.plan?.querySelectorAll(".busy").forEach((mark) => mark.replaceWith(icon("ring")));
      this.log.append(ending.end(step.ended));
    }
    if (step.undone) ending.undo();
  }

  /** The kind of the oldest request that waits. */
  waitingFor() {
    return this.cards.values().next().value?.request.kind;
  }

  /** @param {string} html of the reply being written */
  type(html) {
    fill(this.typing, [html && prose(html)]);
  }

  /** @param {Output} output */
  print({ call, data }) {
    this.actions.get(call)?.print(data);
  }

  /** @param {Started} started */
  start({ call, effect, summary }) {
    if (!unlisted.includes(effect)) this.add(call.id, call.parent, new Action(summary || call.tool, call.args));
  }

  /** @param {Result} result */
  finish(result) {
    if (unlisted.includes(result.effect ?? "") && !["failed", "refused"].includes(result.outcome)) return;
    if (result.outcome === "denied" && !this.actions.has(result.call)) return; // its card says so
    if (!this.actions.has(result.call)) this.add(result.call, result.parent, new Action(result.summary || result.tool, ""));
    this.actions.get(result.call)?.finish(result);
  }

  /** @param {string} id @param {string | undefined} parent @param {Action} action */
  add(id, parent, action) {
    if (this.actions.has(id)) return;
    this.actions.set(id, action);
    const above = this.actions.get(parent ?? "");
    if (above) return above.adopt(action);
    if (!this.log.lastElementChild?.matches(".actions")) this.log.append(h("div", { class: "actions" }));
    this.log.lastElementChild?.append(action.element);
  }

  /** @param {PlanItem[]} items */
  showPlan(items) {
    /** @type {Record<string, string>} */
    const marks = { completed: "check", in_progress: "busy" };
    const rows = items.map(({ title, status }) =>
      h("li", { "data-progress": status }, icon(marks[status] ?? "ring"), title, h("span", { class: "spoken" }, ` (${status.replace("_", " ")})`)),
    );
    this.plan ??= this.log.appendChild(h("ol", { class: "plan", "aria-label": "Plan" }));
    fill(this.plan, rows);
  }
}
