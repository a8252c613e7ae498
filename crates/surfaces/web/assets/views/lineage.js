// Where something came from and what it touched, as a picture that reads downwards.

/** @import { LineageNode } from "../types.js" */
/** @import { View } from "./index.js" */
import { ask } from "../api.js";
import { button, count, el, empty, fill, heading, sentence, time } from "../dom.js";
import { erase, revoke } from "../removal.js";
import { zone } from "../zone.js";

const SVG = "http://www.w3.org/2000/svg";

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
  const traced = await ask("lineage", source, at.signal).finally(() => fill(place));
  const { source: name, nodes, omitted, totals } = traced;
  if (nodes.length === 0)
    return void fill(place, empty("Nothing matches", "The log holds nothing from this source."));
  const summary =
    omitted > 0 ? `${totals} The picture leaves out ${count(omitted, "item")}.` : totals;
  const actions = [
    button("Revoke what came of it", "", () =>
      revoke(source, `Revoke what came of ${name}?`, reload),
    ),
    button("Erase", "", () => erase(source, reload, name)),
  ];
  fill(
    place,
    el("div", "row apart", el("p", "", summary), el("div", "row", actions)),
    picture(nodes, at.signal),
  );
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
 * Each node stands one rank below the lowest of its parents.
 * @param {LineageNode[]} nodes Parents come first.
 * @param {AbortSignal} signal
 */
function picture(nodes, signal) {
  /** @type {Map<string, {rank: number, element: HTMLElement}>} */
  const placed = new Map();
  /** @type {HTMLElement[]} */
  const ranks = [];
  /** @type {[HTMLElement, HTMLElement][]} */
  const edges = [];
  for (const node of nodes) {
    const parents = node.parents.flatMap((id) => placed.get(id) ?? []);
    const [rank, element] = [Math.max(-1, ...parents.map((parent) => parent.rank)) + 1, box(node)];
    (ranks[rank] ??= el("ul", "rank")).append(element);
    placed.set(node.id, { rank, element });
    for (const parent of parents) edges.push([parent.element, element]);
  }
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS(SVG, tag));
  svg.ariaHidden = "true";
  const frame = el("div", "card picture", fill(svg, path), ranks);
  const sizes = new ResizeObserver(() =>
    path.setAttribute("d", edges.map(([from, to]) => curve(from, to)).join("")),
  );
  sizes.observe(frame);
  signal.addEventListener("abort", () => sizes.disconnect());
  return frame;
}

/**
 * @param {HTMLElement} from
 * @param {HTMLElement} to
 */
function curve(from, to) {
  const [x1, y1] = [from.offsetLeft + from.offsetWidth / 2, from.offsetTop + from.offsetHeight];
  const [x2, y2] = [to.offsetLeft + to.offsetWidth / 2, to.offsetTop];
  const middle = (y1 + y2) / 2;
  return `M${x1} ${y1}C${x1} ${middle} ${x2} ${middle} ${x2} ${y2 - 6}v6m-4 -6l4 6l4 -6`;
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
