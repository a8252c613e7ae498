// Where something came from and what it touched, as a picture that reads downwards.

/** @import { Lineage, LineageNode } from "../types.js" */
/** @import { View } from "./index.js" */
import { Refused, ask } from "../api.js";
import { withArrows } from "../arrows.js";
import { button, count, el, empty, fill, heading, sentence, time } from "../dom.js";
import { erase, revoke } from "../removal.js";
import { zone } from "../zone.js";

/** How many items are drawn at first, and the least that each press adds. */
const PAGE = 40;

/** @type {View} */
export async function lineage(root, at) {
  const source = at.argument;
  const reload = () => lineage(root, at);
  const top = heading("Lineage", "Where something came from, and everything that it touched.");
  const place = el("div", "stack");
  fill(root, top, picker(source), place);
  if (!source) {
    const words =
      "Follow a block's Lineage link, or name a source above, such as `u7`, `p4`, `tool:mail__read_inbox`, `day:2031-04-09` or `decider:model`.";
    return void fill(place, empty("Pick a source", words));
  }
  fill(place, el("p", { class: "soft", role: "status" }, "Looking through the log…"));
  /** @param {number} limit */
  const trace = (limit) => ask("lineage", { source, limit }, at.signal);
  let traced;
  try {
    traced = await trace(PAGE);
  } catch (error) {
    fill(place);
    if (!(error instanceof Refused) || error.status !== 404) throw error;
    return void fill(place, empty("Nothing matches", error.message));
  }
  if (traced.nodes.length === 0) return void fill(place, empty("Nothing matches", traced.totals));
  const name = traced.source;
  const actions = [
    button("Revoke what came of it", "", () =>
      revoke(source, `Revoke what came of ${name}?`, reload),
    ),
    button("Erase", "", () => erase(source, reload, name)),
  ];
  /** @param {Lineage} drawn */
  const draw = ({ nodes, omitted, totals, ancestors }) => {
    const origin = ancestors > 0 && ` It came from ${count(ancestors, "earlier item")}.`;
    const step = Math.min(omitted, Math.max(PAGE, nodes.length));
    const more = button(`Show ${step.toLocaleString("en")} more`, "more", async () => {
      const had = new Set(nodes.map(({ id }) => id));
      const wider = await trace(nodes.length + step);
      draw(wider);
      // What is added stands in its place in time, which may be far up.
      const first = wider.nodes.findIndex(({ id }) => !had.has(id));
      place.querySelectorAll("a")[first]?.focus();
    });
    const all = count(nodes.length + omitted, "item");
    fill(
      place,
      el("div", "row apart", el("p", "", totals, origin), el("div", "row", actions)),
      picture(nodes, at.signal),
      omitted > 0 && [
        el("p", "soft small centred", `${nodes.length.toLocaleString("en")} of ${all} are drawn.`),
        more,
      ],
    );
  };
  draw(traced);
}

/** @param {string} source */
function picker(source) {
  const box = el("input", {
    type: "text",
    "aria-label": "Source",
    placeholder: "r12, u7 or tool:NAME",
    autocomplete: "off",
    spellcheck: "false",
    autocapitalize: "off",
  });
  box.value = source;
  const form = el("form", "search", box, el("button", { type: "submit" }, "Trace"));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    location.hash = `#/lineage/${encodeURIComponent(box.value.trim())}`;
  });
  return form;
}

/**
 * @param {LineageNode[]} nodes Parents come first.
 * @param {AbortSignal} signal
 */
function picture(nodes, signal) {
  const places = new Map(nodes.map(({ id }, nth) => [id, nth]));
  /** @type {number[][]} */
  const children = nodes.map(() => []);
  nodes.forEach(({ parents }, nth) => {
    for (const parent of parents.flatMap((id) => places.get(id) ?? [])) children[parent].push(nth);
  });
  return withArrows(nodes.map(box), children, signal);
}

/** @param {LineageNode} node */
function box({ id, noun, role, standing, time: when, about, text }) {
  const href = `#/${noun === "pane" ? "transcript" : "lineage"}/${encodeURIComponent(id)}`;
  return el(
    "li",
    `node ${role}`,
    el(
      "div",
      "row apart",
      el("a", { href }, `${sentence(noun).slice(0, -1)} ${id}`),
      el("span", "chip", standing),
    ),
    text && zone(text),
    el(
      "p",
      "soft",
      about.map((words) => `${words} · `),
      time(when),
    ),
  );
}
