// The scrolling part of a conversation. It keeps to the end, or to the top of
// the first card that waits, and asks for more at its edges.

import { Controls, h, icon } from "../dom.js";

export class Viewport {
  content = h("div");
  latest = h("button", { type: "button", class: "round latest", "aria-label": "Go to the latest", title: "Go to the latest", hidden: "" }, icon("down"));
  /** Whether the view keeps to its goal, as it does until the owner scrolls away. */
  pinned = true;
  /** Whether there are later steps than those shown. */
  detached = false;
  /** @type {Element[]} the waiting cards that the owner has written past */
  passed = [];
  /** How far down the view was last known to be. */
  offset = 0;

  /** @param {() => Promise<void>} earlier @param {() => Promise<void>} later */
  constructor(earlier, later) {
    const view = h("div", { class: "scroll", tabindex: "0", role: "region", "aria-label": "Messages" });
    this.element = view;
    this.top = edge(view, "Show earlier messages", earlier);
    this.bottom = edge(view, "Show later messages", later);
    view.append(this.top, this.content, this.bottom);
    view.onscroll = () => this.scrolled();
    // What the owner unfolds must stay where it is.
    view.addEventListener("click", ({ target }) => {
      if (target instanceof Element && target.closest("details:not([open]) > summary")) this.pinned = false;
    });
    view.addEventListener("reveal", ({ target }) => target instanceof HTMLElement && this.reveal(target, "start"));
    view.addEventListener("answered", ({ target }) => target instanceof HTMLElement && this.onward(target));
    // A phone's keyboard, a growing message or an image must not push the goal out of sight.
    const sizes = new ResizeObserver(() => this.keep());
    sizes.observe(view);
    sizes.observe(this.content);
  }

  /** @param {HTMLElement} element */
  show(element) {
    this.content.replaceChildren(element);
  }

  scrolled() {
    const { scrollTop } = this.element;
    const short = this.goal() - scrollTop;
    if (short < 40 || scrollTop < this.offset) this.hold(Math.abs(short) < 40 && !this.detached);
    this.offset = scrollTop;
  }

  /** Changes the content. The owner may have scrolled since the last frame, which no event has told yet. @param {() => void} change */
  update(change) {
    if (this.element.scrollTop !== this.offset) this.scrolled();
    change();
    this.keep();
  }

  /** @param {boolean} pinned */
  hold(pinned) {
    this.pinned = pinned;
    this.latest.hidden = pinned || (!this.detached && this.element.scrollTop > this.goal());
  }

  /** How far down the view keeps: nobody should reach a card's buttons without having passed what it asks. */
  goal() {
    const view = this.element;
    const card = [...this.content.getElementsByClassName("card")].find((waiting) => !this.passed.includes(waiting));
    const top = card ? view.scrollTop + card.getBoundingClientRect().top - view.getBoundingClientRect().top - 12 : Infinity;
    return Math.min(top, view.scrollHeight - view.clientHeight);
  }

  /** Shows the owner's message, although cards wait above it. */
  pass() {
    this.passed = [...this.content.getElementsByClassName("card")];
    this.pin();
  }

  /** Goes on from a card that the owner has answered. @param {HTMLElement} card */
  onward(card) {
    this.passed = [];
    this.pin();
    if (document.activeElement !== document.body) return;
    // On a phone, the message field would bring up the keyboard.
    const next = this.content.querySelector(".card") ?? (matchMedia("(pointer: fine)").matches && document.querySelector(".dock:not(.exec) #message"));
    (next instanceof HTMLElement ? next : card).focus({ preventScroll: true });
  }

  pin() {
    this.hold(!this.detached);
    this.element.scrollTo(0, this.goal());
    this.offset = this.element.scrollTop;
  }

  keep() {
    if (this.pinned) this.pin();
    else this.hold(!this.detached && Math.abs(this.goal() - this.element.scrollTop) < 2);
  }

  /** @param {boolean} earlier whether there are earlier steps */
  more(earlier) {
    this.top.hidden = !earlier;
  }

  /** @param {boolean} detached */
  detach(detached) {
    this.detached = detached;
    this.bottom.hidden = !detached;
  }

  /** Makes a change above an element without moving it. @param {Element} anchor @param {() => void} change */
  steady(anchor, change) {
    const before = anchor.getBoundingClientRect().top;
    change();
    const moved = anchor.getBoundingClientRect().top - before;
    this.element.scrollTop += moved;
  }

  /** @param {HTMLElement} element @param {ScrollLogicalPosition} block */
  reveal(element, block) {
    this.hold(false);
    element.tabIndex = -1;
    element.focus({ preventScroll: true });
    element.scrollIntoView({ block });
  }

  /** Marks what a search found. @param {HTMLElement} element */
  point(element) {
    element.classList.add("found");
    this.reveal(element, element.offsetHeight < this.element.clientHeight ? "center" : "start");
  }
}

/** A button that presses itself as it comes near. @param {HTMLElement} root @param {string} label @param {() => Promise<void>} load */
function edge(root, label, load) {
  const controls = new Controls("edge");
  const near = new IntersectionObserver((entries) => entries.at(-1)?.isIntersecting && button.click(), { root, rootMargin: "400px" });
  const button = controls.button(label, async () => {
    await load();
    // It may still be near, which only a new observation tells.
    near.disconnect();
    near.observe(button);
  });
  near.observe(button);
  controls.show(button).hidden = true;
  return controls.element;
}
