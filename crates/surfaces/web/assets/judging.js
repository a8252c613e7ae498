// Answering a pane, by pointer or keyboard. Only the buttons at its foot send anything.

/** @import { Decision, Pane } from "./types.js" */
import { byId, count, el, fill, errorBox, prose, toast } from "./dom.js";
import { Seen } from "./seen.js";
import { Steady, isByPointer } from "./steady.js";

/** @typedef {"accept" | "once" | "reject"} Verdict */
/** @typedef {Decision["answer"]} Answer */

/** @type {Record<string, Verdict>} */
const KEYS = { r: "reject", o: "once", a: "accept" };

/** @type {Record<string, string>} */
const MEANING = {
  call: "",
  batch: "One answer decides all the calls, which run in this order.",
  release: "",
  keep: "What you accept can be recalled. It lets no value reach a tool.",
  definitions: "If you reject the change, the agent keeps the earlier words.",
  publish: "Accept sends it with the next sync. Nothing leaves this machine otherwise.",
  blocked: "The agent is told only that it was declined.",
};

/** The panes of an agent's request, which stands or falls whole. */
const REQUESTS = ["call", "batch", "release"];

/** @typedef {{label: string, key: string, style: string, accepts: boolean, answer: Answer}} Offer */

export class Judging {
  #pane;
  #element;
  #body;
  #send;
  #seen;
  #steadyButtons;
  #steadyValues;
  /** The values that are answered one by one, if there are several. @type {HTMLElement[]} */
  #values;
  /** @type {(Verdict | undefined)[]} */
  #chosen;
  #current = 0;
  #isSending = false;
  #words = el("p");
  #buttons = el("div", "verdicts");
  #error = el("p", "problem");
  /** @type {Offer[]} */
  #offers = [];

  /**
   * @param {Pane} pane
   * @param {{element: HTMLElement, body: HTMLElement, values: HTMLElement[]}} drawn
   * @param {(answer: Answer) => Promise<void>} send
   * @param {AbortSignal} signal
   */
  constructor(pane, { element, body, values }, send, signal) {
    this.#pane = pane;
    this.#element = element;
    this.#body = body;
    this.#send = send;
    this.#values = pane.each && pane.whole && values.length > 1 ? values : [];
    this.#chosen = this.#values.map(() => undefined);
    this.#values.forEach((value, nth) =>
      value.querySelector(".last")?.append(this.#choices(value, nth)),
    );
    this.#values[0]?.classList.add("current");
    this.#error.hidden = true;
    element.append(el("footer", "", this.#error, this.#words, this.#buttons));
    this.#seen = new Seen(body, signal);
    this.#steadyButtons = new Steady(this.#buttons, (isSteady) => this.#arm(isSteady), signal);
    this.#steadyValues = new Steady(body, () => {}, signal);
    this.#offer();
    document.addEventListener("keydown", (event) => this.#key(event), { signal });
  }

  /**
   * The answers to the whole pane, or to one value. The one that keeps nothing comes first.
   * @param {number} [nth]
   * @returns {[Verdict, string][]}
   */
  #verdicts(nth) {
    const { kind, whole } = this.#pane;
    /** @type {[Verdict, string][]} */
    const all = REQUESTS.includes(kind)
      ? [
          ["once", "Allow this time only"],
          ["accept", "Accept and keep"],
          ["reject", "Reject"],
        ]
      : [
          ["reject", "Reject"],
          ["once", "Later"],
          ["accept", "Accept"],
        ];
    return all.filter(
      ([verdict]) =>
        (whole || verdict === "reject") &&
        (verdict !== "accept" || this.#canKeep(nth)) &&
        !(["definitions", "publish"].includes(kind) && verdict === "once"),
    );
  }

  /**
   * Whether `accept` does more than `once`, for one value or for those that are still to judge.
   * @param {number} [nth]
   */
  #canKeep(nth) {
    if (!REQUESTS.includes(this.#pane.kind)) return true;
    const isAtIssue = (/** @type {number} */ at) =>
      nth === undefined ? !this.#chosen[at] : at === nth;
    return this.#gated().some((value, at) => value.kept && isAtIssue(at));
  }

  /** Ends the label of the button that keeps, so that "all" is not taken to mean that all is kept. */
  #howManyKept() {
    if (!REQUESTS.includes(this.#pane.kind) || this.#pane.batch) return "";
    const rest = this.#gated().filter((_, nth) => !this.#chosen[nth]);
    const kept = rest.filter((value) => value.kept).length;
    return kept < rest.length ? ` ${kept}` : "";
  }

  #gated() {
    return this.#pane.values.filter((value) => value.gated);
  }

  #isDeclined() {
    return this.#chosen.includes("reject") && REQUESTS.includes(this.#pane.kind);
  }

  #meaning() {
    const { kind, whole, kept } = this.#pane;
    if (!whole)
      return "This is too large to show whole here, so it cannot be accepted here. The terminal can show it.";
    if (this.#isDeclined())
      return `A value is rejected, so ${kind === "call" ? "the call will not run" : "nothing will be read"}, and nothing is kept.`;
    if (!REQUESTS.includes(kind)) return MEANING[kind];
    if (this.#chosen.some(Boolean)) return "Only a value that you accept and keep is kept.";
    return `${MEANING[kind]} ${kept ?? "Nothing of this is kept."}`.trim();
  }

  /** @param {Verdict} verdict */
  #accepts(verdict) {
    return verdict === "accept" || (verdict === "once" && this.#pane.kind !== "keep");
  }

  /**
   * @param {HTMLElement} value
   * @param {number} nth
   */
  #choices(value, nth) {
    value.addEventListener("focusin", () => this.#point(nth));
    const options = this.#verdicts(nth).map(([verdict, label]) => {
      const radio = el("input", { type: "radio", name: `verdict-${nth}`, value: verdict });
      radio.addEventListener("click", (event) => {
        if (!this.#choose(nth, verdict, event)) event.preventDefault();
      });
      return el("label", "", radio, label);
    });
    return el(
      "div",
      { class: "choices", role: "radiogroup", "aria-label": `Verdict on ${value.ariaLabel}` },
      options,
    );
  }

  /**
   * @param {number} nth
   * @param {Verdict} verdict
   * @param {MouseEvent | KeyboardEvent} event
   */
  #choose(nth, verdict, event) {
    if (this.#accepts(verdict) && !this.#counts(event, this.#steadyValues, [this.#values[nth]]))
      return false;
    this.#chosen[nth] = verdict;
    this.#offer();
    return true;
  }

  /**
   * @param {MouseEvent | KeyboardEvent} event
   * @param {Steady} steady What was pressed.
   * @param {Element[]} toSee What a key must have shown first.
   */
  #counts(event, steady, toSee) {
    if (!isByPointer(event) && !this.#seen.reach(toSee)) {
      fill(byId("announcements"), "Not all of it has been shown yet. Press again to go on.");
      return false;
    }
    if (steady.allows(event)) return true;
    toast("The pane had only just appeared or moved, so that did not count.");
    return false;
  }

  #offer() {
    const left = this.#chosen.filter((verdict) => !verdict).length;
    const isBegun = left < this.#chosen.length;
    this.#offers = isBegun && left === 0 ? [this.#confirmation()] : this.#forAll(isBegun);
    const buttons = this.#offers.map((offer) => {
      const hint = el(
        "kbd",
        { "aria-hidden": "true" },
        offer.key === "Enter" ? "↵" : offer.key.replace("Shift+", "⇧"),
      );
      const attributes = {
        type: "button",
        class: offer.style,
        "aria-keyshortcuts": offer.key,
        "aria-disabled": "true",
      };
      const button = el("button", attributes, offer.label, hint);
      button.addEventListener("click", (event) => this.#press(offer, event));
      return button;
    });
    fill(this.#buttons, buttons);
    const progress = isBegun && left > 0 && `${count(left, "value")} left to judge. `;
    const keys =
      this.#values.length > 0 &&
      el("span", "keys", " Keys: O, A or R for each value; J and K move.");
    fill(this.#words, progress, prose(this.#meaning()), keys);
    // A button that changes its meaning has as good as moved.
    this.#steadyButtons.disturb();
  }

  /**
   * @param {boolean} isBegun
   * @returns {Offer[]}
   */
  #forAll(isBegun) {
    if (this.#pane.kind === "blocked")
      return [{ label: "Dismiss", key: "R", style: "", accepts: false, answer: "dismiss" }];
    if (this.#isDeclined()) {
      // The community would take the rejection of the rest for a verdict on each.
      const mustJudge = this.#gated().some((value, nth) => value.community && !this.#chosen[nth]);
      return mustJudge ? [] : [this.#confirmation()];
    }
    // The community would take one answer to the rest for a verdict on each.
    const isShared = this.#pane.values.some((value) => value.community);
    if (isBegun && isShared && this.#chosen.filter((verdict) => !verdict).length > 1) return [];
    const isSeveral = this.#values.length > 0;
    const which = isBegun ? " the rest" : isSeveral || this.#pane.batch ? " all" : "";
    return this.#verdicts().map(([verdict, label]) => ({
      label:
        label === "Later"
          ? `Leave${which} for later`
          : label.replace(/^\w+/, `$&${which}`) + (verdict === "accept" ? this.#howManyKept() : ""),
      key: (isSeveral ? "Shift+" : "") + verdict.charAt(0).toUpperCase(),
      style: verdict,
      accepts: this.#accepts(verdict),
      answer: isBegun
        ? { each: this.#chosen.map((chosen) => chosen ?? verdict) }
        : { all: verdict },
    }));
  }

  /** @returns {Offer} */
  #confirmation() {
    const each = this.#chosen.map((chosen) => chosen ?? "reject");
    const isDeclined = this.#isDeclined();
    const action = this.#pane.kind === "call" ? "Run the call" : "Save these answers";
    return {
      label: isDeclined ? "Decline the request" : action,
      key: "Enter",
      style: isDeclined ? "reject" : "accept",
      accepts: !isDeclined,
      answer: { each },
    };
  }

  /** @param {boolean} isSteady */
  #arm(isSteady) {
    const disabled = String(!isSteady || this.#isSending);
    for (const button of this.#buttons.children)
      if (button.ariaDisabled !== disabled) button.ariaDisabled = disabled;
  }

  /**
   * @param {Offer} offer
   * @param {MouseEvent | KeyboardEvent} event
   */
  async #press({ accepts, answer }, event) {
    if (this.#isSending) return;
    if (!this.#counts(event, this.#steadyButtons, accepts ? this.#atStake() : [])) return;
    this.#isSending = true;
    try {
      await this.#send(answer);
    } catch (error) {
      const told = errorBox(error);
      this.#error.replaceWith(told);
      this.#error = told;
      this.#isSending = false;
    }
  }

  /** All of the pane, but for the values that were turned down. */
  #atStake() {
    /** @type {Set<Element>} */
    const refused = new Set(
      this.#values.filter((_, nth) => !this.#accepts(this.#chosen[nth] ?? "accept")),
    );
    return [...this.#body.children, this.#buttons].filter((part) => !refused.has(part));
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const target = /** @type {Element} */ (event.target);
    if (!this.#element.contains(target) && !target.contains(this.#element)) return;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    // A key that is held down must not go on to press a button.
    if (event.repeat && event.key === "Enter") return event.preventDefault();
    if (event.key === "Enter" && !target.matches("button, summary, a")) {
      const confirmation = this.#offers.find(({ key }) => key === "Enter");
      return void (confirmation && this.#press(confirmation, event));
    }
    const letter = event.key.toLowerCase();
    if (letter === "j" || letter === "k")
      return this.#move(this.#current + (letter === "j" ? 1 : -1));
    if (event.repeat || !Object.hasOwn(KEYS, letter)) return;
    // With nothing to keep, accepting is allowing it this time.
    const nth = event.shiftKey || this.#values.length === 0 ? undefined : this.#current;
    const meant = letter === "a" && !this.#canKeep(nth) ? "o" : letter;
    const offer = this.#offers.find(
      ({ key }) => key === (event.shiftKey ? "Shift+" : "") + meant.toUpperCase(),
    );
    if (offer) void this.#press(offer, event);
    else if (!event.shiftKey && this.#values.length > 0) this.#mark(KEYS[meant], event);
  }

  /**
   * @param {Verdict} verdict
   * @param {KeyboardEvent} event
   */
  #mark(verdict, event) {
    if (!this.#choose(this.#current, verdict, event)) return;
    const radio = /** @type {HTMLInputElement} */ (
      this.#values[this.#current].querySelector(`[value="${verdict}"]`)
    );
    radio.checked = true;
    const next = [this.#current, 0]
      .map((from) => this.#chosen.indexOf(undefined, from))
      .find((nth) => nth >= 0);
    if (next === undefined) this.#buttons.querySelector("button")?.focus();
    else this.#move(next);
  }

  /** @param {number} nth */
  #move(nth) {
    this.#values[nth]?.focus({ preventScroll: true });
    this.#values[nth]?.scrollIntoView({ block: "nearest" });
  }

  /** @param {number} nth */
  #point(nth) {
    this.#values[this.#current].classList.remove("current");
    this.#values[nth].classList.add("current");
    this.#current = nth;
  }
}
