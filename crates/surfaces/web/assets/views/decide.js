// Decide: one pane at a time. Others queue below it, so that a new one moves nothing. Only the owner's
// own answer brings up the next one unannounced.

/** @import { Decision, Pane } from "../types.js" */
/** @import { View } from "./index.js" */
/** @import { Live } from "../updates.js" */
import { ask, mayPass } from "../api.js";
import { button, el, errorBox, failure, fill, sentence, toast } from "../dom.js";
import { Judging } from "../judging.js";
import { drawPane } from "../pane.js";
import { RETRY_MS, onHistory, onUpdate, pause } from "../updates.js";
import { drawIdle } from "./idle.js";
import { drawQueue } from "./queue.js";
import { entryRow, latestEntries, pastPane } from "./transcript.js";

const LATELY = 4;

/** The panes that are known to be over, though the last update may still list them. */
const over = new Set();

/** Where the owner was when they opened a pane themselves. @type {{pane: string, hash: string} | undefined} */
let cameFrom;

/** @param {string} pane */
export function confirmOnPane(pane) {
  cameFrom = { pane, hash: location.hash };
  location.hash = `#/decide/${pane}`;
}

/** @type {View} */
export async function decide(root, { argument, signal }) {
  const queue = new Queue(root, argument, signal);
  onUpdate((update) => queue.update(update), signal);
  const lately = root.appendChild(el("section", "stack tight"));
  onHistory(async () => {
    const entries = await latestEntries(LATELY, signal);
    const rows = el("ul", "card list", entries.map(entryRow));
    fill(lately, entries.length > 0 && [el("h2", "caption", "Lately"), rows]);
  }, signal);
}

/** Chooses the pane that is shown, and lists the others. */
class Queue {
  #notice = el("div", { role: "status" });
  #place = el("div");
  #rows = el("section", "stack tight");
  #signal;
  /** @type {Live | undefined} */
  #live;
  /** The pane that is shown, or "" if none waits. @type {string | undefined} */
  #current;
  /** Ends when another is shown. */
  #shown = new AbortController();
  /** Whether it is on the screen with its buttons. */
  #isAsking = false;
  /** The panes whose answers are on their way. An update can tell of one before its reply comes. */
  #answering = new Set();
  /** What the rows were drawn from. Drawing them again would take the focus from one. */
  #rowsKey = "";
  #next = button("Show the next pane", "main", () => this.#goOn());

  /**
   * @param {HTMLElement} root
   * @param {string} linked The pane that the address names, if any.
   * @param {AbortSignal} signal
   */
  constructor(root, linked, signal) {
    this.#signal = signal;
    fill(root, this.#notice, this.#place, this.#rows);
    signal.addEventListener("abort", () => this.#shown.abort());
    if (linked) void this.#show(linked);
  }

  /** @param {Live} live */
  update(live) {
    // A read that failed says nothing of the panes.
    if (live.state.error) {
      if (this.#current === undefined) fill(this.#place, el("h1", "", "Decide"));
      return;
    }
    this.#live = live;
    for (const id of over) if (!live.panes.some((pane) => pane.id === id)) over.delete(id);
    this.#arrange();
  }

  #open() {
    return this.#live?.panes.filter(({ id }) => !over.has(id)) ?? [];
  }

  #arrange() {
    if (!this.#live || this.#signal.aborted) return;
    const open = this.#open();
    if (this.#current === undefined || (!this.#current && open.length > 0))
      void this.#show(open[0]?.id ?? "");
    const current = this.#current ?? "";
    if (this.#isAsking && !open.some(({ id }) => id === current)) void this.#check(current);
    this.#next.hidden = open.length === 0;
    const key = JSON.stringify([current, open.map(({ id }) => id)]);
    if (key === this.#rowsKey) return;
    this.#rowsKey = key;
    fill(this.#rows, drawQueue(open, current, this.#answer.bind(this)));
  }

  /**
   * Sees whether a pane that is not listed has ended. It may also be newer than the list.
   * @param {string} id
   */
  async #check(id) {
    if (this.#answering.has(id)) return;
    const { signal } = this.#shown;
    const pane = await ask("pane", { id }, signal).catch(() => null);
    if (!pane?.open && !signal.aborted && !this.#answering.has(id)) await this.#show(id);
  }

  /**
   * Loads a pane, open or not, and keeps trying while that may help.
   * @param {string} id
   */
  async #show(id) {
    this.#shown.abort();
    const { signal } = (this.#shown = new AbortController());
    const wasOnScreen = id === this.#current && this.#isAsking;
    [this.#current, this.#isAsking] = [id, false];
    if (!id) return void fill(this.#place, drawIdle(confirmOnPane, signal));
    for (let hasFailed = false; !signal.aborted; hasFailed = true) {
      try {
        const pane = await ask("pane", { id }, signal);
        return pane.open ? this.#ask(pane, signal) : this.#lookBack(pane, wasOnScreen, signal);
      } catch (error) {
        if (signal.aborted) return;
        const title = el("h1", "", "Decide");
        if (!mayPass(error)) {
          if (this.#open().some((pane) => pane.id === id)) over.add(id);
          fill(this.#place, el("div", "stack", title, errorBox(error), el("div", "", this.#next)));
          return this.#arrange();
        }
        const retry = () => this.#show(id);
        if (!hasFailed) fill(this.#place, el("div", "stack", title, failure(error, retry)));
        await pause(RETRY_MS);
      }
    }
  }

  /**
   * @param {Pane} pane
   * @param {AbortSignal} signal
   */
  #ask(pane, signal) {
    const { id, digest } = pane;
    /** @param {Decision["answer"]} answer */
    const send = (answer) =>
      this.#answer([id], async () => toast((await ask("decide", { id, digest, answer })).summary));
    const drawn = drawPane(pane, true);
    if (pane.advice) drawn.body.append(el("p", "soft small", pane.advice));
    void new Judging(pane, drawn, send, signal);
    const focused = document.activeElement;
    const hadFocus = this.#place.contains(focused) || focused?.contains(this.#place);
    fill(this.#place, drawn.element);
    scrollTo(0, 0);
    if (hadFocus) drawn.element.focus({ preventScroll: true });
    this.#isAsking = true;
    this.#arrange();
  }

  /**
   * A pane that ended without an answer from here stays until the owner goes on. Only with none to
   * take its place does the notice alone stay.
   * @param {Pane} pane
   * @param {boolean} wasOnScreen
   * @param {AbortSignal} signal
   */
  #lookBack(pane, wasOnScreen, signal) {
    over.add(pane.id);
    const stays = !wasOnScreen || this.#open().length > 0;
    const name = el("a", { href: `#/transcript/${pane.id}` }, `Pane ${pane.id}`);
    const state = wasOnScreen ? " ended while you had it open." : " no longer waits.";
    const words = el(
      "p",
      "",
      el("strong", "", name, state),
      ` ${pane.fate.map(sentence).join(" ")}`,
    );
    fill(this.#notice, el("div", "card notice row apart", words, stays && this.#next));
    if (stays) fill(this.#place, pastPane(pane, signal));
    else this.#leave();
    scrollTo(0, 0);
    this.#arrange();
  }

  /**
   * @param {string[]} ids
   * @param {() => Promise<void>} request It answers those panes.
   */
  async #answer(ids, request) {
    for (const id of ids) this.#answering.add(id);
    try {
      await request();
      for (const id of ids) over.add(id);
      if (!this.#signal.aborted && (ids.includes(this.#current ?? "") || !this.#isAsking))
        this.#goOn();
    } finally {
      for (const id of ids) this.#answering.delete(id);
      this.#arrange();
    }
  }

  #goOn() {
    if (cameFrom && cameFrom.pane === this.#current) {
      this.#isAsking = false;
      location.replace(cameFrom.hash || "#/decide");
      cameFrom = undefined;
      return;
    }
    fill(this.#notice);
    this.#leave();
    this.#arrange();
  }

  #leave() {
    if (location.hash.startsWith("#/decide/")) history.replaceState(null, "", "#/decide");
    this.#shown.abort();
    [this.#current, this.#isAsking] = [undefined, false];
  }
}
