// Draws one value of a pane, with the records that it came from.

/** @import { CardRecord, CardValue } from "./types.js" */
import { el, prose, sentence } from "./dom.js";
import { flags, parts, text, zone } from "./zone.js";

/** A value of up to this many characters that says who, where or how much is set large. */
const SHORT = 48;

/**
 * @param {CardValue} value
 * @param {boolean} isNamed A text to keep needs no name.
 */
export function drawValue(value, isNamed) {
  const length = value.text.runs.reduce((sum, run) => sum + run.text.length, 0);
  const size = value.leading && !value.content ? ` leading ${length <= SHORT ? "short" : ""}` : "";
  const reason = value.gated
    ? `${value.reason} ${value.history}`
    : sentence(`Needs no decision: ${value.reason}`);
  const hasRecords = value.records.length > 0;
  const type = value.type !== "string" && el("span", "soft", value.type);
  return el(
    "div",
    { class: "value", role: "group", tabindex: "-1", "aria-label": value.name },
    (isNamed || type) && el("h2", "name", value.name, type),
    el(
      "div",
      "about",
      zone(value.text, (value.gated ? "judged" : "passed") + size),
      place(value),
      hasRecords && records(value, reason),
      parts(value.replaces),
      community(value),
      el("div", "row apart last", !hasRecords && el("p", "why", prose(reason))),
    ),
  );
}

/**
 * The owner's own settings put these there, so they take one quiet line.
 * @param {CardValue[]} values
 */
export function fixed(values) {
  const named = values.map((value) =>
    el("span", "", `${value.name}: `, text(value.text), place(value)),
  );
  return values.length > 0 && el("div", "fixed", "Fixed by your settings:", named);
}

/** @param {CardValue} value */
export function place({ place: pointer }) {
  return pointer && el("div", "", el("p", "why", "Its place, as a JSON Pointer:"), zone(pointer));
}

/**
 * How a value stands in the community, which may dispute it.
 * @param {CardValue} value
 */
export function community(value) {
  return value.community && el("p", value.disputed ? "flag" : "why", value.community);
}

/**
 * @param {CardValue} value
 * @param {string} lead Words that share a line with the first caption.
 */
export function records({ records: all, doubt }, lead = "") {
  const drawn = all.map(({ caption, fields }, nth) =>
    record({ caption: nth === 0 ? `${lead} ${caption}`.trim() : caption, fields }),
  );
  return [...drawn, doubt && el("p", doubt[1] ? "flag" : "why", doubt[0])];
}

/** @param {CardRecord} shown */
function record({ caption, fields }) {
  const rows = fields.map(([name, words]) =>
    el("div", "field", name && el("span", "key", text(name)), text(words)),
  );
  return el(
    "figure",
    "record",
    el("figcaption", "why", prose(caption)),
    rows.length > 0 && el("div", "zone", rows),
    fields.flatMap(([, words]) => flags(words)),
  );
}
