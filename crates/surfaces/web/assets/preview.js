// A preview: text with rows and named lines, all inside one zone's frame.

/** @import { Preview, PreviewLine } from "./types.js" */
import { count, el } from "./dom.js";
import { flags, text } from "./zone.js";

/** @param {Preview} shown */
export function preview({ lines, more }) {
  const rest =
    more > 0 && el("p", "cut", `… ${count(more, "more line")}, which permit log shows whole`);
  const zones = lines.flatMap(({ name, text: words }) => [name ?? [], words ?? []].flat());
  const warnings = {
    alikes: [...new Set(zones.flatMap(({ alikes }) => alikes))],
    reordered: zones.flatMap(({ reordered }) => reordered),
    hidden: zones.reduce((sum, { hidden }) => sum + hidden, 0),
  };
  return el("div", "", el("div", "zone preview", lines.map(line), rest), flags(warnings));
}

/** @param {PreviewLine} drawn */
function line({ depth, marker, name, text: words }) {
  return el(
    "div",
    `line depth-${depth} ${/\d/.test(marker) ? "starts" : ""}`,
    marker && el("span", "marker", marker),
    name && el("span", "key", text(name)),
    words && text(words),
  );
}
