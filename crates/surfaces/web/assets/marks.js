// What the owner has marked on a pane so far, and the answers that can then be given.

/** @import { Decision, Pane } from "./types.js" */
import { count } from "./dom.js";

/** @typedef {"accept" | "once" | "reject"} Verdict */
/** @typedef {Decision["answer"]} Answer */

/**
 * A button at the foot of a pane. It sends an answer, or opens or closes the grant's step.
 * @typedef {object} Offer
 * @property {string} label
 * @property {string} key
 * @property {string} style
 * @property {boolean} accepts Whether all of the pane must have been seen.
 * @property {Answer | "grant" | "back"} answer
 */

/** The panes of an agent's request, which stands or falls whole. */
const REQUESTS = ["call", "batch", "release"];

/** @type {Record<string, string>} */
const MEANING = {
  keep: "What you accept can be recalled. It lets no value reach a tool.",
  definitions: "If you reject the change, the agent keeps the earlier words.",
  publish: "Accept sends it with the next sync. Nothing leaves this machine otherwise.",
  blocked: "The agent is told only that it was declined.",
};

/** By digest, so that marks outlast a visit to another view. @type {Map<string, Marks>} */
const remembered = new Map();

export class Marks {
  /** By the places of the values. @type {Map<number, Verdict>} */
  chosen = new Map();
  /** The rows of a batch. @type {Set<number>} */
  leftOut = new Set();
  /** Whether its values are answered one by one. */
  isEach;
  #pane;
  /** The places of the values that need a decision. */
  #gated;

  /** @param {Pane} pane */
  static of(pane) {
    const marks = remembered.get(pane.digest) ?? new Marks(pane);
    remembered.set(pane.digest, marks);
    return marks;
  }

  /** @param {Pane} pane */
  constructor(pane) {
    this.#pane = pane;
    this.#gated = pane.values.flatMap(({ gated }, place) => (gated ? [place] : []));
    this.isEach = this.takesEach() && (pane.kind === "keep" || this.#isShared());
  }

  forget() {
    remembered.delete(this.#pane.digest);
  }

  takesEach() {
    return this.#pane.each && this.#pane.whole && this.#gated.length > 1;
  }

  /** @param {Verdict} verdict */
  accepts(verdict) {
    return verdict === "accept" || (verdict === "once" && this.#pane.kind !== "keep");
  }

  /**
   * The answers to the whole pane, or to one value. One that keeps nothing comes first.
   * @param {number} [place]
   * @returns {[Verdict, string][]}
   */
  verdicts(place) {
    const { kind, whole } = this.#pane;
    /** @type {[Verdict, string][]} */
    const all = this.#isRequest()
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
        (verdict !== "accept" || this.canKeep(place)) &&
        !(["definitions", "publish"].includes(kind) && verdict === "once"),
    );
  }

  /**
   * Whether `accept` does more than `once`, for one value or for those that are still to judge.
   * @param {number} [place]
   */
  canKeep(place) {
    if (!this.#isRequest()) return true;
    const atIssue = place === undefined ? this.#unmarked() : [place];
    return this.leftOut.size === 0 && atIssue.some((at) => this.#pane.values[at].kept);
  }

  /** What the answers mean. It is part of the pane. */
  meaning() {
    const { kind, whole, kept } = this.#pane;
    if (!whole)
      return "This is too large to show whole here, so it cannot be accepted here. The terminal can show it.";
    const rows = kind === "batch" ? "The rows that are ticked run in this order. " : "";
    return this.#isRequest() ? rows + (kept ?? "Nothing of this is kept.") : MEANING[kind];
  }

  /** What the marks so far amount to. It stands beside the buttons. */
  status() {
    const isCall = this.#pane.kind === "call";
    if (this.#isDeclined())
      return `A value is rejected, so ${isCall ? "the call will not run" : "nothing will be read"}, and nothing is kept.`;
    if (this.leftOut.size > 0) return `${count(this.leftOut.size, "row")} left out.`;
    const left = this.#unmarked().length;
    return this.chosen.size > 0 && left > 0 ? `${count(left, "value")} left to judge.` : "";
  }

  /** @returns {Offer[]} */
  offers() {
    const left = this.#unmarked();
    const isBegun = this.chosen.size > 0;
    if (this.#pane.kind === "blocked")
      return [{ label: "Dismiss", key: "R", style: "", accepts: false, answer: "dismiss" }];
    if (isBegun && left.length === 0) return [this.#confirmation()];
    // The community would take one answer to the rest for a verdict on each.
    if (this.#isDeclined())
      return left.some((at) => this.#pane.values[at].community) ? [] : [this.#confirmation()];
    if (isBegun && this.#isShared() && left.length > 1) return [];
    const offers = this.verdicts().map(([verdict, label]) => this.#offer(verdict, label));
    if (this.#pane.grant && this.#pane.whole && !isBegun) {
      /** @type {Offer} */
      const always = {
        label: "Always allow…",
        key: "G",
        style: "",
        accepts: true,
        answer: "grant",
      };
      offers.splice(-1, 0, always);
    }
    return this.hasRowsLeft() ? offers : offers.filter(({ accepts }) => !accepts);
  }

  hasRowsLeft() {
    return this.leftOut.size !== this.#pane.batch?.rows.length;
  }

  /**
   * @param {Verdict} verdict
   * @param {string} label
   * @returns {Offer}
   */
  #offer(verdict, label) {
    const isBegun = this.chosen.size > 0;
    const rows = this.#pane.batch?.rows.length ?? 0;
    const isPart = verdict === "once" && this.leftOut.size > 0;
    let which = this.isEach || rows > 1 ? " all" : "";
    if (isBegun) which = " the rest";
    if (isPart) which = ` ${rows - this.leftOut.size} of ${rows}`;
    const whole = isPart ? { except: [...this.leftOut] } : { all: verdict };
    return {
      label:
        label === "Later"
          ? `Leave${which} for later`
          : label.replace(/^\w+/, `$&${which}`) + (verdict === "accept" ? this.#whatIsKept() : ""),
      key: (this.isEach ? "Shift+" : "") + verdict.charAt(0).toUpperCase(),
      style: verdict,
      accepts: this.accepts(verdict),
      answer: isBegun ? this.#each(verdict) : whole,
    };
  }

  /** Ends the label of the button that keeps, so that it is not taken to keep everything. */
  #whatIsKept() {
    if (!this.#isRequest() || this.#pane.batch) return "";
    const rest = this.#unmarked();
    const kept = rest.filter((at) => this.#pane.values[at].kept).length;
    return kept < rest.length ? ` ${count(kept, "value")}` : "";
  }

  /** @returns {Offer} */
  #confirmation() {
    const isDeclined = this.#isDeclined();
    const action = this.#pane.kind === "call" ? "Run the call" : "Save these answers";
    return {
      label: isDeclined ? "Decline the request" : action,
      key: "Enter",
      style: isDeclined ? "reject" : "accept",
      accepts: !isDeclined,
      answer: this.#each("reject"),
    };
  }

  /**
   * The verdicts go in the pane's own order, which is not the order of showing.
   * @param {Verdict} rest
   */
  #each(rest) {
    return { each: this.#gated.map((place) => this.chosen.get(place) ?? rest) };
  }

  #unmarked() {
    return this.#gated.filter((place) => !this.chosen.has(place));
  }

  #isRequest() {
    return REQUESTS.includes(this.#pane.kind);
  }

  #isShared() {
    return this.#pane.values.some((value) => value.community);
  }

  #isDeclined() {
    return this.#isRequest() && [...this.chosen.values()].includes("reject");
  }
}
