// Answering a pane, by pointer or keyboard. Only the buttons at its foot send anything. They stay on
// the screen, and accept nothing until all of the pane has been there too.

/** @import { Pane } from "./types.js" */
/** @import { Answer, Offer, Verdict } from "./marks.js" */
/** @import { Drawn } from "./pane.js" */
import { button, el, errorBox, fill, prose } from "./dom.js";
import { GrantStep } from "./grant.js";
import { Marks } from "./marks.js";
import { Seen } from "./seen.js";
import { Steady } from "./steady.js";

/** @type {Record<string, Verdict>} */
const KEYS = { r: "reject", o: "once", a: "accept" };
/** @type {Record<string, string>} */
const KEY_SIGNS = { Enter: "↵", Escape: "Esc" };
const TOO_SOON = "The pane had only just appeared or moved, so that did not count.";
const UNSEEN = "Not all of it has been shown yet, so that did not count.";

export class Judging {
  #pane;
  #drawn;
  #send;
  #marks;
  #seen;
  #steadyButtons;
  #steadyValues;
  /** The place of the value that a key marks. */
  #current;
  #isSending = false;
  /** @type {GrantStep | undefined} */
  #step;
  /** @type {Offer[]} */
  #offers = [];
  #status = el("p", { role: "status" });
  #meaning = el("div", "row apart meaning");
  #buttons = el("div", "verdicts");
  #error = el("p", "problem");
  #readOnLabel = el("span");
  /** No key or button that accepts ever scrolls, so paging cannot run on into an answer. */
  #readOn = button("", "main read-on", () => this.#seen.turn(this.#atStake()));
  #eachButton = button("Decide value by value", "quiet", () => this.#showChoices());
  #footer = el("footer", "", this.#error, this.#readOn, this.#status, this.#buttons);

  /**
   * @param {Pane} pane
   * @param {Drawn} drawn
   * @param {(answer: Answer) => Promise<void>} send
   * @param {AbortSignal} signal
   */
  constructor(pane, drawn, send, signal) {
    this.#pane = pane;
    this.#drawn = drawn;
    this.#send = send;
    this.#marks = Marks.of(pane);
    [this.#current] = drawn.values.keys();
    this.#error.hidden = this.#readOn.hidden = true;
    this.#readOn.append(this.#readOnLabel, keySign("Space"));
    this.#eachButton.append(keySign("V"));
    this.#eachButton.hidden = !this.#marks.takesEach();
    fill(this.#meaning, el("p", "why", prose(this.#marks.meaning())), this.#eachButton);
    drawn.body.append(this.#meaning);
    drawn.element.append(this.#footer);
    this.#seen = new Seen(drawn.element, this.#footer, signal);
    this.#steadyButtons = new Steady(this.#buttons, (isSteady) => this.#arm(isSteady), signal);
    this.#steadyValues = new Steady(drawn.body, () => {}, signal);
    if (pane.whole && drawn.rows.length > 1) drawn.rows.forEach((row, nth) => this.#tick(row, nth));
    if (this.#marks.isEach) this.#showChoices();
    this.#offer();
    document.addEventListener("keydown", (event) => this.#key(event), { signal });
  }

  /**
   * @param {HTMLElement} row
   * @param {number} nth
   */
  #tick(row, nth) {
    const { leftOut } = this.#marks;
    const box = el("input", { type: "checkbox", "aria-label": `Run row ${nth + 1}` });
    box.checked = !leftOut.has(nth);
    row.classList.toggle("left-out", !box.checked);
    box.addEventListener("change", () => {
      if (box.checked) leftOut.delete(nth);
      else leftOut.add(nth);
      row.classList.toggle("left-out", !box.checked);
      if (!this.#marks.hasRowsLeft()) this.#closeStep();
      void this.#step?.word([...leftOut]);
      this.#offer();
    });
    const number = row.querySelector("th > span");
    number?.replaceWith(el("label", "", box, number.textContent));
  }

  #showChoices() {
    if (this.#eachButton.hidden || this.#step) return;
    this.#marks.isEach = true;
    const keys = el("p", "why keys", "Keys: O, A or R for each value; J and K move.");
    this.#eachButton.hidden = true;
    this.#eachButton.after(keys);
    for (const [place, value] of this.#drawn.values)
      value.querySelector(".last")?.append(this.#choices(value, place));
    this.#point(this.#current);
    this.#seen.forgetFrom(this.#drawn.body);
    this.#move(this.#current);
    this.#offer();
  }

  /**
   * @param {HTMLElement} value
   * @param {number} place
   */
  #choices(value, place) {
    value.addEventListener("focusin", () => this.#point(place));
    const options = this.#marks.verdicts(place).map(([verdict, label]) => {
      const radio = el("input", { type: "radio", name: `verdict-${place}`, value: verdict });
      radio.checked = this.#marks.chosen.get(place) === verdict;
      radio.addEventListener("click", (event) => {
        if (!this.#choose(place, verdict, event)) event.preventDefault();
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
   * A mark sends nothing, so what it covers must have been seen only when the answer is sent.
   * @param {number} place
   * @param {Verdict} verdict
   * @param {MouseEvent | KeyboardEvent} event
   */
  #choose(place, verdict, event) {
    if (!this.#steadyValues.allows(event, this.#marks.accepts(verdict))) {
      fill(this.#status, TOO_SOON);
      return false;
    }
    this.#marks.chosen.set(place, verdict);
    this.#closeStep();
    this.#offer();
    return true;
  }

  #openStep() {
    const step = new GrantStep(this.#pane.id, this.#pane.grant ?? [], () => {
      if (this.#step !== step) return;
      this.#seen.forgetFrom(step.element);
      this.#steadyButtons.appear();
      this.#offer();
    });
    this.#step = step;
    this.#footer.before(step.element);
    void step.word([...this.#marks.leftOut]).then(() => {
      step.element.scrollIntoView({ block: "nearest" });
    });
  }

  #closeStep() {
    this.#step?.element.remove();
    this.#step = undefined;
  }

  /**
   * @param {GrantStep} step
   * @returns {Offer[]}
   */
  #stepOffers({ grant }) {
    /** @type {Offer} */
    const back = { label: "Back", key: "Escape", style: "", accepts: false, answer: "back" };
    if (!grant) return [back];
    const answer = { always: { grant, left_out: [...this.#marks.leftOut] } };
    return [
      { label: "Allow now and always", key: "Enter", style: "accept", accepts: true, answer },
      back,
    ];
  }

  #offer() {
    this.#offers = this.#step ? this.#stepOffers(this.#step) : this.#marks.offers();
    const buttons = this.#offers.map((offer) => {
      const attributes = { type: "button", class: offer.style, "aria-keyshortcuts": offer.key };
      const element = el("button", attributes, offer.label, keySign(offer.key));
      element.addEventListener("click", (event) => this.#press(offer, event));
      return element;
    });
    const hadFocus = this.#buttons.contains(document.activeElement);
    fill(this.#buttons, buttons);
    if (hadFocus) this.#drawn.element.focus({ preventScroll: true });
    fill(this.#status, this.#marks.status());
    // A button that changes its meaning has as good as moved.
    this.#steadyButtons.move();
  }

  /** @param {boolean} isSteady */
  #arm(isSteady) {
    const missed = this.#offers.some(({ accepts }) => accepts)
      ? this.#seen.missed(this.#atStake())
      : undefined;
    const label = missed === "above" ? "Show what was skipped ↑" : "Read on ↓";
    if (this.#readOnLabel.textContent !== label) this.#readOnLabel.textContent = label;
    if (!missed && !this.#readOn.hidden) {
      if (document.activeElement === this.#readOn)
        this.#drawn.element.focus({ preventScroll: true });
      fill(this.#status, this.#marks.status());
    }
    if (this.#readOn.hidden !== !missed) this.#readOn.hidden = !missed;
    this.#offers.forEach((offer, nth) => {
      const element = this.#buttons.children[nth];
      const isUnseen = Boolean(missed) && this.#isUnseen(offer);
      const disabled = String(!isSteady || this.#isSending || isUnseen);
      if (element.ariaDisabled !== disabled) element.ariaDisabled = disabled;
    });
  }

  /**
   * @param {Offer} offer
   * @param {MouseEvent | KeyboardEvent} event
   */
  async #press(offer, event) {
    const { accepts, answer } = offer;
    if (this.#isSending) return;
    if (answer === "back") {
      this.#closeStep();
      return this.#offer();
    }
    if (!this.#steadyButtons.allows(event, accepts)) return void fill(this.#status, TOO_SOON);
    if (this.#isUnseen(offer)) {
      // Space must page from here on, and not press this button.
      this.#drawn.element.focus({ preventScroll: true });
      return void fill(this.#status, UNSEEN);
    }
    if (answer === "grant") return this.#openStep();
    this.#isSending = true;
    try {
      await this.#send(answer);
      this.#marks.forget();
    } catch (error) {
      const told = errorBox(error);
      this.#error.replaceWith(told);
      this.#error = told;
      this.#isSending = false;
    }
  }

  /**
   * What accepting would keep must be read only before an answer that keeps.
   * @param {Offer} offer
   */
  #isUnseen({ accepts, style }) {
    const parts = this.#atStake().filter((part) => style === "accept" || part !== this.#meaning);
    return accepts && this.#seen.missed(parts) !== undefined;
  }

  /** All of the pane, but for the values that were turned down. */
  #atStake() {
    const refused = [...this.#marks.chosen].filter(([, verdict]) => !this.#marks.accepts(verdict));
    /** @type {Set<Element | undefined>} */
    const spared = new Set(refused.map(([place]) => this.#drawn.values.get(place)));
    const parts = [...this.#drawn.body.children].filter((part) => !spared.has(part));
    return this.#step ? [...parts, this.#step.element] : parts;
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const { element } = this.#drawn;
    const target = /** @type {Element} */ (event.target);
    if (!element.contains(target) && !target.contains(element)) return;
    if (event.ctrlKey || event.metaKey || event.altKey || target.closest(".settings")) return;
    // A key that is held down must not go on to press a button.
    if (event.repeat && event.key === "Enter") return event.preventDefault();
    const isOnControl = target.matches("button, summary, a");
    if (event.key === " " && !isOnControl && !target.matches("input") && !this.#readOn.hidden) {
      event.preventDefault();
      return this.#seen.turn(this.#atStake());
    }
    const letter = event.key.toLowerCase();
    if (this.#marks.isEach && (letter === "j" || letter === "k")) {
      const places = [...this.#drawn.values.keys()];
      return this.#move(places[places.indexOf(this.#current) + (letter === "j" ? 1 : -1)]);
    }
    if (event.repeat || (event.key === "Enter" && isOnControl)) return;
    if (letter === "v") return this.#showChoices();
    const marksOne = this.#marks.isEach && !event.shiftKey && !this.#step;
    // With nothing to keep, accepting is allowing it this time.
    const keeps = this.#marks.canKeep(marksOne ? this.#current : undefined);
    const meant = letter === "a" && !keeps ? "o" : letter;
    if (marksOne && Object.hasOwn(KEYS, meant)) return this.#mark(KEYS[meant], event);
    const pressed = (event.shiftKey ? "shift+" : "") + meant;
    const offer = this.#offers.find(({ key }) => key.toLowerCase() === pressed);
    if (offer) void this.#press(offer, event);
  }

  /**
   * @param {Verdict} verdict
   * @param {KeyboardEvent} event
   */
  #mark(verdict, event) {
    const radio = this.#drawn.values.get(this.#current)?.querySelector(`[value="${verdict}"]`);
    if (!(radio instanceof HTMLInputElement) || !this.#choose(this.#current, verdict, event))
      return;
    radio.checked = true;
    const places = [...this.#drawn.values.keys()];
    const onward = [...places.slice(places.indexOf(this.#current)), ...places];
    this.#move(onward.find((place) => !this.#marks.chosen.has(place)));
  }

  /** @param {number | undefined} place */
  #move(place) {
    const value = place === undefined ? undefined : this.#drawn.values.get(place);
    value?.focus({ preventScroll: true });
    value?.scrollIntoView({ block: "nearest" });
  }

  /** @param {number} place */
  #point(place) {
    this.#drawn.values.get(this.#current)?.classList.remove("current");
    this.#drawn.values.get(place)?.classList.add("current");
    this.#current = place;
  }
}

/** @param {string} key */
function keySign(key) {
  return el("kbd", { "aria-hidden": "true" }, KEY_SIGNS[key] ?? key.replace("Shift+", "⇧"));
}
