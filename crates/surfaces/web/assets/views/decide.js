// Decide: one pane at a time. Others queue below it, so that a new one moves nothing.

/** @import { Decision, Pane } from "../types.js" */
/** @import { View } from "./index.js" */
/** @import { Live } from "../updates.js" */
import { ask } from "../api.js";
import { count, el, fill, errorBox, toast } from "../dom.js";
import { Judging } from "../judging.js";
import { offerNotifications } from "../notify.js";
import { drawPane } from "../pane.js";
import { onHistory, onUpdate } from "../updates.js";
import { entryRow, latestEntries } from "./transcript.js";

const LATELY = 4;

/** Where the owner was when they opened a pane themselves. @type {{pane: string, hash: string} | undefined} */
let cameFrom;

/** @param {string} pane */
export function confirmOnPane(pane) {
  cameFrom = { pane, hash: location.hash };
  location.hash = `#/decide/${pane}`;
}

/** @type {View} */
export async function decide(root, { argument, signal }) {
  const [place, queue, lately] = [
    el("div"),
    el("section", "stack tight"),
    el("section", "stack tight"),
  ];
  fill(root, place, queue, lately);
  /** The panes that are known to be over, though the last update may still list them. */
  const over = new Set();
  /** @type {Live | undefined} */
  let live;
  /** The pane that is shown, or "" if none waits. @type {string | undefined} */
  let current;
  let shownPane = new AbortController();
  let wasListed = false;
  signal.addEventListener("abort", () => shownPane.abort());

  /** @param {string} id */
  const put = async (id) => {
    shownPane.abort();
    const { signal: mine } = (shownPane = new AbortController());
    [current, wasListed] = [id, false];
    if (!id) return void fill(place, nothingWaits());
    try {
      const pane = await ask("pane", { id }, mine);
      if (!pane.open) return end(id);
      const drawn = drawPane(pane, true);
      if (pane.when_it_runs) drawn.body.append(el("p", "soft small", pane.when_it_runs));
      void new Judging(pane, drawn, (answer) => send(pane, answer), mine);
      const hadFocus =
        place.contains(document.activeElement) || document.activeElement?.contains(place);
      fill(place, drawn.element);
      scrollTo(0, 0);
      if (hadFocus) drawn.element.focus({ preventScroll: true });
    } catch (error) {
      if (!mine.aborted) fill(place, el("div", "stack", el("h1", "", "Decide"), errorBox(error)));
    }
  };

  /**
   * @param {Pane} pane
   * @param {Decision["answer"]} answer
   */
  const send = async ({ id, digest }, answer) => {
    toast((await ask("decide", { id, digest, answer })).summary);
    end(id);
  };

  /** @param {string} id */
  const end = (id) => {
    // An update can tell of an answer before the reply to it comes.
    if (over.has(id)) return;
    over.add(id);
    if (signal.aborted) return;
    if (cameFrom?.pane === id) {
      location.replace(cameFrom.hash);
      cameFrom = undefined;
      return;
    }
    if (id === argument) history.replaceState(null, "", "#/decide");
    arrange();
  };

  const arrange = () => {
    if (!live) return;
    const open = live.panes.filter(({ id }) => !over.has(id));
    const isListed = open.some(({ id }) => id === current);
    if (current && wasListed && !isListed && !over.has(current)) return end(current);
    if (current === undefined || over.has(current) || (!current && open.length > 0))
      void put(open[0]?.id ?? "");
    wasListed ||= open.some(({ id }) => id === current);
    const others = open.filter(({ id }) => id !== current);
    const rows = others.map(({ id, headline }) =>
      el("li", "", el("a", { href: `#/decide/${id}` }, headline, el("span", "soft small", id))),
    );
    fill(
      queue,
      rows.length > 0 && [
        el("h2", "caption", `${count(rows.length, "more pane")} waiting`),
        el("ul", "card list queue", rows),
      ],
    );
  };

  const tellLately = async () => {
    const entries = await latestEntries(LATELY, signal);
    fill(
      lately,
      entries.length > 0 && [
        el("h2", "caption", "Lately"),
        el("ul", "card list", entries.map(entryRow)),
      ],
    );
  };

  if (argument) void put(argument);
  onUpdate((update) => {
    if (update.state.error) {
      if (current === undefined) fill(place, el("h1", "", "Decide"));
      return;
    }
    live = update;
    arrange();
  }, signal);
  onHistory(tellLately, signal);
}

function nothingWaits() {
  const words = "When your agent wants to use something that you did not type, it appears here.";
  return el(
    "div",
    "card empty",
    el("h1", "", "Nothing waits for you"),
    el("p", "", words),
    offerNotifications(),
  );
}
