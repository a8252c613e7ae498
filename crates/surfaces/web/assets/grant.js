// The step that makes a grant. The server words what it will allow, anew after each change.

/** @import { CardArgument, GrantOffer } from "./types.js" */
import { ask } from "./api.js";
import { el, errorBox, fill, prose } from "./dom.js";
import { parts } from "./zone.js";

const MOST_USES = 2 ** 32 - 1;

export class GrantStep {
  element;
  /** What the terms on the screen allow, unless they are being worded. @type {GrantOffer["grant"] | undefined} */
  grant;
  #pane;
  #tell;
  #terms = el("div", { class: "terms", "aria-live": "polite" });
  #uses = numberInput("Calls a day", 1, MOST_USES);
  #settings;
  /** @type {number[]} */
  #leftOut = [];
  #request = new AbortController();

  /**
   * @param {string} pane
   * @param {CardArgument[]} loosenable
   * @param {() => void} tell Called whenever `grant` changes.
   */
  constructor(pane, loosenable, tell) {
    this.#pane = pane;
    this.#tell = tell;
    this.#settings = loosenable.map(setting);
    const uses = el("label", "setting", el("span", "", "Calls a day"), this.#uses);
    const controls = el(
      "div",
      { class: "settings", role: "group", "aria-label": "Change the grant" },
      this.#settings.map(({ row }) => row),
      uses,
    );
    controls.addEventListener("input", () => void this.word(this.#leftOut));
    this.element = el(
      "section",
      { class: "grant", "aria-labelledby": "grant" },
      el("h2", { id: "grant" }, "Always allow calls like this"),
      this.#terms,
      controls,
    );
  }

  /** @param {number[]} leftOut The rows of a batch that it does not cover. */
  async word(leftOut) {
    this.#leftOut = leftOut;
    this.#request.abort();
    const { signal } = (this.#request = new AbortController());
    this.grant = undefined;
    this.#tell();
    try {
      const { grant, terms } = await ask("word-grant", this.#draft(), signal);
      signal.throwIfAborted();
      // Until the first wording, the number is the server's default.
      if (!this.#uses.required) this.#uses.valueAsNumber = grant.per_day;
      this.#uses.required = true;
      const after = "Each use is logged, and you can revoke it at any time.";
      fill(this.#terms, parts(terms), el("p", "why", after));
      this.grant = grant;
    } catch (error) {
      if (signal.aborted) return;
      fill(this.#terms, errorBox(error));
    }
    this.#tell();
  }

  #draft() {
    for (const { choice, most } of this.#settings) most.hidden = choice.value !== "ceiling";
    /** @param {string} value */
    const set = (value) => this.#settings.filter(({ choice }) => choice.value === value);
    if (!this.#uses.validity.valid) throw new Error("Calls a day takes a whole number from 1 up.");
    if (set("ceiling").some(({ most }) => !most.validity.valid))
      throw new Error("A ceiling takes a whole number from 0 up.");
    return {
      id: this.#pane,
      free: set("free").map(({ keys }) => keys),
      ceilings: set("ceiling").map(
        ({ keys, most }) => /** @type {[string[], number]} */ ([keys, most.valueAsNumber]),
      ),
      per_day: this.#uses.value ? this.#uses.valueAsNumber : null,
      left_out: this.#leftOut,
    };
  }
}

/** @param {CardArgument} argument */
function setting({ keys, name, free, amount }) {
  const label = name.replaceAll("`", "");
  const choice = el(
    "select",
    { "aria-label": label },
    el("option", { value: "exact" }, "Exactly as shown"),
    amount !== null && el("option", { value: "ceiling" }, "Up to…"),
    el("option", { value: "free" }, "Anything"),
  );
  choice.value = free ? "free" : "exact";
  const most = numberInput(`The most that ${label} may be`, 0, Number.MAX_SAFE_INTEGER);
  Object.assign(most, { required: true, hidden: true, value: String(amount ?? "") });
  return {
    keys,
    choice,
    most,
    row: el("div", "setting", el("span", "", prose(name)), choice, most),
  };
}

/**
 * @param {string} label
 * @param {number} least
 * @param {number} most
 */
function numberInput(label, least, most) {
  return el("input", { type: "number", "aria-label": label, min: `${least}`, max: `${most}` });
}
