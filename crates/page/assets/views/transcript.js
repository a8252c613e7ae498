// The transcript: everything that was put before the owner. With an id, one pane of it.

/** @import { Paged, Pane, Part, View, Zone } from "../types.js" */
import { ask } from "../api.js";
import { count, el, empty, fill, heading, sentence, time } from "../dom.js";
import { pagedList } from "../list.js";
import { drawPane } from "../pane.js";
import { parts, zone } from "../zone.js";

/**
 * @typedef {{id: string, question: string, outcome: keyof typeof OUTCOMES, glimpse: Zone | null, more: number}} Summary
 * @typedef {{time: number, pane?: Summary, preview?: Zone, parts?: Part[], erased?: string}} Entry
 */

const OUTCOMES = {
  open: "Waiting",
  accepted: "Accepted",
  once: "Accepted once",
  later: "Left for later",
  mixed: "Partly accepted",
  rejected: "Rejected",
  dismissed: "Dismissed",
  unanswered: "Not answered",
};

/** @type {View} */
export async function transcript(root, { argument, signal }) {
  if (argument) return showPane(root, await ask("pane", { id: argument }, signal));
  fill(root, heading("Transcript", "Everything that was put before you, newest first."));
  const nothing = empty(
    "Nothing yet",
    "Panes, the agent's previews and notices will be listed here.",
  );
  root.append(
    (await pagedList((before) => ask("transcript", { before }, signal), entryRow, nothing)) ?? "",
  );
}

/**
 * The newest entries, but for the panes that still wait.
 * @param {number} most
 * @param {AbortSignal} signal
 */
export async function latestEntries(most, signal) {
  /** @type {Paged<Entry>} */
  const { items } = await ask("transcript", { limit: 4 * most }, signal);
  return items.filter((entry) => entry.pane?.outcome !== "open").slice(0, most);
}

/** @param {Entry} entry */
export function entryRow(entry) {
  return el("li", "entry", time(entry.time), el("div", "stack tight", describe(entry)));
}

/** @param {Entry} entry */
function describe({ pane, preview, parts: words, erased }) {
  if (preview)
    return [
      el("p", "soft", "Preview from the agent. It asks nothing and confirms nothing."),
      zone(preview),
    ];
  if (!pane) return [erased ? el("p", "soft", `Pane ${erased} was erased.`) : parts(words ?? [])];
  const href = `#/${pane.outcome === "open" ? "decide" : "transcript"}/${pane.id}`;
  return [
    el(
      "div",
      "row apart",
      el("a", { href }, pane.question),
      el("span", `chip ${pane.outcome}`, OUTCOMES[pane.outcome]),
    ),
    pane.glimpse && zone(pane.glimpse),
    pane.more > 0 && el("p", "soft small", `and ${count(pane.more, "more value")}`),
  ];
}

/**
 * @param {HTMLElement} root
 * @param {Pane} pane
 */
function showPane(root, pane) {
  const { element } = drawPane(pane, false);
  const [path, label] = pane.open ? ["decide", "Decide it"] : ["lineage", "Its lineage"];
  const fate = pane.open ? "It still waits for you." : pane.fate.map(sentence).join(" ");
  element.append(
    el("footer", "", el("strong", "fate", fate), el("a", { href: `#/${path}/${pane.id}` }, label)),
  );
  fill(root, element);
}
