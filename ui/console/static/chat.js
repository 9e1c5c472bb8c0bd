// A conversation: its transcript, kept up to date, and the composer.

import { Failure, follow, get, query } from "./api.js";
import { Beside, appOf } from "./apps/beside.js";
import { listingTools } from "./chat/listing.js";
import { Live } from "./chat/live.js";
import { Viewport } from "./chat/viewport.js";
import { welcome } from "./chat/welcome.js";
import { Composer } from "./composer.js";
import { fill, h, part } from "./dom.js";
import { address, head, refresh } from "./shell.js";
import { Transcript } from "./transcript.js";

/** @import { Event, Excerpt, Task } from "./api.js" */

/** No more than an excerpt has, so that one which ends this far ahead leaves no gap. */
const stride = 60;

/** @param {import("./main.js").Visit} visit */
export function page({ path: [id, place], setup, signal }) {
  const composer = new Composer(id || undefined, setup.mode, signal);
  if (setup.problem) composer.element.prepend(h("p", { class: "warning problem" }, setup.problem));
  head(id ? "Conversation" : "New conversation");
  if (!id) return [welcome(setup.workspace, (text) => composer.suggest(text)), composer.element];
  const chat = new Chat(id, Math.max(0, Math.trunc(Number(place))) || 0, composer, signal);
  chat.keepUp();
  return [chat.live.element, chat.beside.element, chat.view.element, composer.element];
}

class Chat {
  transcript = new Transcript();
  view = new Viewport(() => this.loadEarlier(), () => this.loadLater());
  /** Holds the plan of the task under way. */
  pinned = h("div", { class: "pinned" });
  beside = new Beside();
  /** The app that the conversation last had to do with. */
  app = "";
  title = "";
  /** @type {Task["status"] | undefined} */
  status;
  /** The numbers of the first and the last step shown, and the time of the last. */
  first = 0;
  seen = 0;
  seenAt = "";
  /** The last step that there was when the page opened. The title and the mode take in all up to it. */
  known = 0;
  caughtUp = () => {};

  /** @param {string} id @param {number} place a step to open at, or 0 @param {Composer} composer @param {AbortSignal} left */
  constructor(id, place, composer, left) {
    this.id = id;
    this.place = place;
    this.composer = composer;
    this.left = left;
    this.live = new Live(id, left);
    composer.onsent = () => this.view.pass();
    this.view.latest.onclick = () => (this.view.detached ? location.assign(address(id)) : this.view.pin());
    composer.element.prepend(this.view.latest, this.pinned);
  }

  /** Follows the conversation, across restarts, until the page is left. */
  async keepUp() {
    while (!this.left.aborted) {
      // A browser allows a site six connections, so a hidden tab gives its own up.
      const turn = new AbortController();
      document.addEventListener("visibilitychange", () => turn.abort(), { signal: turn.signal });
      const signal = AbortSignal.any([this.left, turn.signal]);
      try {
        if (!this.seen) await this.open();
        if (this.view.detached) await new Promise((resolve) => (this.caughtUp = () => resolve(undefined)));
        if (document.hidden) await ended(signal);
        await this.listen(signal);
      } catch (error) {
        if (error instanceof Failure && error.status === 404) return this.missing(error.message);
        if (!signal.aborted) refresh();
      }
      this.transcript.type("");
      setTimeout(() => turn.abort(), 1000);
      await ended(signal);
    }
  }

  /** @param {AbortSignal} signal */
  async listen(signal) {
    let checked = false;
    for await (const events of follow(this.id, this.seen - 1, signal)) {
      // A crash can lose the last moments, and other steps then get their numbers.
      if (!checked && events[0].step?.time !== this.seenAt) {
        this.seen = 0;
        return;
      }
      checked = true;
      this.view.update(() => events.forEach((event) => this.take(event)));
    }
  }

  /** @param {number} before @returns {Promise<Excerpt>} */
  excerpt(before) {
    return get(query(`conversations/${encodeURIComponent(this.id)}/steps`, { before }), this.left);
  }

  /** Shows the last steps, or those around the place that a search led to. */
  async open() {
    const excerpt = await this.excerpt(this.place && this.place + stride / 2);
    const { conversation, steps, waiting } = excerpt;
    this.transcript = new Transcript();
    this.pinned.replaceChildren();
    this.view.show(this.transcript.element);
    [this.title, this.status, this.known, this.first] = [conversation.title, conversation.status, excerpt.last, steps[0].step.seq];
    this.composer.open(conversation.mode, excerpt.exec);
    fill(part("tools"), excerpt.exec ? [] : listingTools(this.id, () => this.title, (title) => this.retitle(title)));
    this.extend(excerpt);
    this.transcript.carry(waiting);
    this.retitle(this.title);
    if (!this.view.detached) this.settle(excerpt.tasks.reduce((a, b) => (Date.parse(a.created) > Date.parse(b.created) ? a : b)));
    this.view.more(this.first > 1);
    const found = this.transcript.element.querySelector(`[data-seq="${this.place}"]`);
    if (found instanceof HTMLElement) this.view.point(found);
    else this.view.pin();
    this.place = 0;
  }

  /** @param {Excerpt} excerpt */
  extend(excerpt) {
    this.transcript.know(excerpt);
    this.transcript.quietly(() => excerpt.steps.forEach((event) => this.take(event)));
    this.view.detach(this.seen < excerpt.last);
    if (!this.view.detached) this.caughtUp();
  }

  async loadLater() {
    this.extend(await this.excerpt(this.seen + stride + 1));
  }

  async loadEarlier() {
    const { transcript } = this;
    const excerpt = await this.excerpt(this.first);
    if (transcript !== this.transcript) return;
    this.first = excerpt.steps[0].step.seq;
    this.view.steady(transcript.log, () => {
      transcript.prepend(excerpt);
      this.view.more(this.first > 1);
    });
  }

  /** @param {string} message */
  missing(message) {
    this.view.show(h("p", { class: "warning" }, message));
    this.composer.element.hidden = true;
  }

  /** @param {string} title */
  retitle(title) {
    this.title = title;
    head(title, this.status);
  }

  /** @param {Event} event */
  take({ step, task, typing, output, html = "" }) {
    if (typing) this.transcript.type(html);
    if (output) this.transcript.print(output);
    if (step && step.seq > this.seen) {
      [this.seen, this.seenAt] = [step.seq, step.time];
      this.transcript.take(step, html);
      if (step.seq > this.known && (step.started || step.result)) this.live.expect();
      this.app = appOf(step) ?? this.app;
      if (step.message?.key) this.composer.arrived(step.message.key);
      if (step.seq > this.known && step.mode) this.composer.open(step.mode);
      if (step.seq > this.known && step.listing?.title) this.retitle(step.listing.title);
    }
    if (task) {
      this.transcript.account(task.task).update(task, this.seen);
      this.settle(task);
      refresh();
    }
  }

  /** Shows where the latest task stands. @param {Task} task */
  settle(task) {
    const { plan } = this.transcript.account(task.task);
    this.status = task.status;
    head(this.title, task.status);
    if (this.app) this.beside.follow(this.app, task.task, task.status === "running" || task.status === "waiting");
    this.transcript.element.dataset.status = this.pinned.dataset.status = task.status;
    this.composer.follow(task, this.transcript.waitingFor());
    if (task.status === "running" || task.status === "waiting") plan.pin(this.pinned, task.status === "running");
  }
}

/** @param {AbortSignal} signal */
async function ended(signal) {
  if (!signal.aborted) await new Promise((resolve) => signal.addEventListener("abort", resolve));
}
