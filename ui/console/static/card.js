// A request, with all that the owner needs to answer it.

import { post } from "./api.js";
import { changeList } from "./diff.js";
import { Controls, fill, h, icon, list } from "./dom.js";

/** @import { Answer, Request } from "./api.js" */

const kinds = {
  approval: { title: "Approval", allow: "Allow once", deny: "Deny", allowed: "Allowed", denied: "Denied" },
  review: { title: "Review", allow: "Apply", deny: "Discard", allowed: "Approved", denied: "Discarded" },
  question: { title: "Question", allow: "Answer", deny: "Decline", allowed: "Answered", denied: "Declined" },
  budget: { title: "Budget", allow: "Continue", deny: "Abort", allowed: "Continued", denied: "Aborted" },
};

/** @type {Record<string, string>} */
const scopes = { conversation: "for this conversation", always: "always" };

export class Card {
  controls = new Controls("choices");

  /** @param {Request} request */
  constructor(request) {
    this.request = request;
    this.words = kinds[request.kind];
    this.body = facts(request);
    this.element = h(
      "section",
      { class: "card", "aria-label": this.words.title },
      h("p", { class: "eyebrow" }, this.words.title),
      h("h2", {}, request.summary),
      this.body,
      request.kind === "question" ? this.answerForm() : this.choices(),
    );
  }

  /** @param {Omit<Answer, "request">} answer */
  send(answer) {
    return post("answers", { request: this.request.id, ...answer });
  }

  choices() {
    const { controls, request, words } = this;
    const lasting = (request.scopes ?? []).filter((scope) => scope in scopes);
    return controls.show(
      controls.button(words.allow, () => this.send({ allow: true, scope: "once" }), "primary"),
      controls.button(words.deny, () => this.send({ allow: false })),
      request.kind === "review" && h("span", { class: "hint changes-hint" }, "or type below to ask for changes"),
      lasting.length > 0 &&
        h(
          "div",
          { class: "lasting" },
          ...lasting.map((scope) => controls.button(`Allow ${scopes[scope]}`, () => this.send({ allow: true, scope }))),
          coverage(request),
        ),
    );
  }

  answerForm() {
    const { controls, words } = this;
    const text = h("input", { "aria-label": "Your answer", placeholder: "Your answer", required: "", autocomplete: "off" });
    const decline = controls.button(words.deny, () => this.send({ allow: false }));
    const form = h("form", {}, controls.show(text, h("button", { class: "primary" }, words.allow), decline));
    form.onsubmit = (submit) => {
      submit.preventDefault();
      controls.run(() => this.send({ allow: true, text: text.value }));
    };
    return form;
  }

  /** Folds the card away under its answer. @param {Answer} answer */
  settle({ allow, scope = "", text, withdrawn }) {
    let verdict = allow ? `${this.words.allowed} ${scopes[scope] ?? ""}` : this.words.denied;
    if (withdrawn) verdict = "Withdrawn";
    const line = h("summary", {}, icon(allow ? "check" : withdrawn ? "ring" : "cross"), h("b", {}, verdict), h("span", {}, this.request.summary));
    this.element.className = "settled";
    // The answer to a question follows as a message.
    fill(this.element, [h("details", { class: "action" }, line, this.body), !allow && text && h("p", { class: "said" }, text)]);
  }
}

/**
 * Says what the lasting scopes would remember.
 * @param {Request & {remembers?: Record<string, {text: string}>}} request
 */
function coverage({ destination, remembers }) {
  const until = [" until you run ", h("code", {}, "factotum grants revoke"), "."];
  if (!remembers) return h("p", { class: "hint" }, "These cover ", h("code", {}, destination), ...until);
  const [first, second] = [remembers.conversation.text, remembers.always.text];
  const covered = first === second ? ["These cover ", ...marked(first)] : ["The first covers ", ...marked(first), ", and the second ", ...marked(second)];
  return h("p", { class: "hint" }, ...covered, ",", ...until);
}

/** Sets what stands between backticks as code. @param {string} text */
function marked(text) {
  const parts = text.split("`");
  return parts.length % 2 === 0 ? [text] : parts.map((part, i) => (i % 2 ? h("code", {}, part) : part));
}

/** @param {Request} request */
function facts({ reasons, failures, preview, changes, sources }) {
  return h(
    "div",
    { class: "facts" },
    reasons?.length ? list(reasons, "reasons") : null,
    failures && h("div", { class: "failures" }, h("h3", {}, icon("alert"), "Failed along the way"), list(failures)),
    preview && h("pre", { tabindex: "0" }, preview),
    changes && changeList(changes),
    sources && h("div", { class: "sources" }, h("h3", {}, "Untrusted sources read"), list(sources)),
  );
}
