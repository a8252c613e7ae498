// The transcript: calls, panes, previews and notices. With an id, one pane of it.

/** @import { Paged, Pane, Part, View, Zone } from "../types.js" */
import { ask } from "../api.js";
import { count, el, empty, fill, heading, sentence, time } from "../dom.js";
import { pagedList } from "../list.js";
import { drawPane } from "../pane.js";
import { onHistory } from "../pulse.js";
import { parts, text, zone } from "../zone.js";

/**
 * @typedef {{id: string, question: string | null, outcome: keyof typeof OUTCOMES, fate: string[],
 *   glimpse: Zone | null, more: number}} Summary
 * @typedef {{values: {name: string | Zone, text: Zone}[], remark: string | null}} Values
 * @typedef {{headline: string, odd_name: Zone | null, outcome: keyof typeof OUTCOMES, calls: Values[],
 *   remark: string | null, reason: string, pane: string | null}} Call
 * @typedef {{time: number, call?: Call, pane?: Summary, preview?: Zone, parts?: Part[]}} Entry
 */

/** Of a pane, and then of a call. */
const OUTCOMES = {
  open: "Waiting",
  accepted: "Accepted",
  once: "Accepted once",
  unrun: "Not run yet",
  lapsed: "Did not run",
  later: "Left for later",
  mixed: "Mixed",
  rejected: "Rejected",
  dismissed: "Dismissed",
  unanswered: "Not answered",
  running: "Running",
  succeeded: "Succeeded",
  returned: "Result returned",
  failed: "Failed",
  unknown: "Outcome unknown",
};

/** @type {View} */
export async function transcript(root, { argument, signal }) {
  if (argument) return showPane(root, argument, signal);
  const place = el("div");
  fill(
    root,
    heading(
      "Transcript",
      "Every call to a sensitive tool, and every pane, preview and notice. Newest first.",
    ),
    place,
  );
  const nothing = empty(
    "Nothing yet",
    "Calls, panes, the agent's previews and notices will be listed here.",
  );
  // Whoever reads older entries keeps their place.
  let hasPaged = false;
  place.addEventListener("click", ({ target }) => {
    hasPaged ||= target instanceof Element && target.matches(".more");
  });
  const draw = async () => {
    const load = (/** @type {unknown} */ before) => ask("transcript", { before }, signal);
    const list = await pagedList(load, entryRow, nothing);
    if (!hasPaged && list?.textContent !== place.textContent) fill(place, list);
  };
  await draw();
  onHistory(draw, signal);
}

/**
 * The newest entries, but for the panes that still wait.
 * @param {number} most
 * @param {AbortSignal} signal
 */
export async function latestEntries(most, signal) {
  /** @type {Paged<Entry>} */
  const { items } = await ask("transcript", { limit: 5 * most }, signal);
  return items.filter((entry) => entry.pane?.outcome !== "open").slice(0, most);
}

/** @param {Entry} entry */
export function entryRow(entry) {
  return el("li", "entry", time(entry.time), el("div", "stack tight", describe(entry)));
}

/** @param {Entry} entry */
function describe({ call, pane, preview, parts: words }) {
  if (call) return describeCall(call);
  if (pane) return describePane(pane);
  if (preview)
    return [
      el("p", "soft", "Preview from the agent. It asks nothing and confirms nothing."),
      zone(preview),
    ];
  return [parts(words ?? [])];
}

/** @param {Call} call */
function describeCall({ headline, odd_name, outcome, calls, remark, reason, pane }) {
  const tables = calls.flatMap(({ values, remark: rest }) => {
    const rows = values.flatMap(({ name, text: value }) => [
      el("dt", "", typeof name === "string" ? name : el("div", "zone", text(name))),
      el("dd", "", zone(value)),
    ]);
    return [rows.length > 0 && el("dl", "passing", rows), rest && el("p", "soft small", rest)];
  });
  return [
    el(
      "div",
      "row apart",
      pane ? el("a", { href: `#/transcript/${pane}` }, headline) : el("p", "", headline),
      chip(outcome),
    ),
    odd_name && zone(odd_name),
    ...tables,
    remark && el("p", "soft small", remark),
    el("p", "soft small", reason),
  ];
}

/** @param {Summary} pane */
function describePane({ id, question, outcome, fate, glimpse, more }) {
  const href = `#/${outcome === "open" ? "decide" : "transcript"}/${id}`;
  return [
    el(
      "div",
      "row apart",
      question
        ? el("a", { href }, question)
        : el("p", "soft", `Pane ${id}, whose text is no longer stored`),
      chip(outcome),
    ),
    glimpse && zone(glimpse),
    more > 0 && el("p", "soft small", `and ${count(more, "more value")}`),
    fate.length > 0 && el("p", "soft small", fate.map(sentence).join(" ")),
  ];
}

/** @param {keyof typeof OUTCOMES} outcome */
function chip(outcome) {
  return el("span", `chip ${outcome}`, OUTCOMES[outcome]);
}

/**
 * @param {HTMLElement} root
 * @param {string} id
 * @param {AbortSignal} signal
 */
async function showPane(root, id, signal) {
  /** @type {Pane} */
  const shown = await ask("pane", { id }, signal);
  const { element } = drawPane(shown, false);
  const footer = el("footer");
  /** @param {Pane} pane */
  const tell = (pane) => {
    const [path, label] = pane.open ? ["decide", "Decide it"] : ["lineage", "Its lineage"];
    const fate = pane.open ? "It still waits for you." : pane.fate.map(sentence).join(" ");
    if (footer.firstChild?.textContent === fate) return;
    fill(footer, el("strong", "fate", fate), el("a", { href: `#/${path}/${pane.id}` }, label));
  };
  tell(shown);
  element.append(footer);
  fill(root, element);
  onHistory(async () => tell(await ask("pane", { id }, signal)), signal);
}
