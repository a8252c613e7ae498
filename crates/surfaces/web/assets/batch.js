// A batch as a table, in which a row that is unlike the rest stands out.

/** @import { Batch, Cell, CardValue } from "./types.js" */
import { button, count, el, prose, sentence } from "./dom.js";
import { zone } from "./zone.js";

/** With more columns, each call lists its arguments one under the other. */
const COLUMNS = 5;
const NAMED = 4;

/**
 * @param {Batch} table
 * @param {CardValue[]} values
 */
export function batch({ shared, columns, rows }, values) {
  const stacked = columns.length > COLUMNS;
  /** @param {Cell | undefined} cell */
  const td = (cell) =>
    cell ? draw(cell, columns[cell.column], values[cell.value]) : el("td", "soft small", "absent");
  const lines = rows.map((cells, nth) =>
    el(
      "tr",
      cells.some((cell) => cell.outlier) ? "outlier" : "",
      el("th", { scope: "row" }, String(nth + 1)),
      stacked
        ? cells.map(td)
        : columns.map((_, column) => td(cells.find((cell) => cell.column === column))),
    ),
  );
  const head = el(
    "tr",
    "",
    ["Call", ...columns].map((name) => el("th", { scope: "col" }, name)),
  );
  const reasons = new Set(values.filter((value) => value.gated).map((value) => value.reason));
  return [
    standouts(rows, lines),
    el(
      "table",
      stacked ? "calls stacked" : "calls",
      !stacked && el("thead", "", head),
      el("tbody", "", lines),
    ),
    el("p", "soft small", prose([...reasons].join(" "))),
    shared.length > 0 && same(shared, values),
  ];
}

/**
 * @param {Cell} cell
 * @param {string} column
 * @param {CardValue} value
 */
function draw({ outlier }, column, value) {
  const notes = [
    value.type !== "string" && value.type,
    !value.gated && "passes",
    value.kept && "Accept keeps it",
  ]
    .filter(Boolean)
    .join(", ");
  return el(
    "td",
    "",
    el("span", "column", column),
    el("div", "cell", zone(value.text, "exact"), notes && el("span", "soft small", notes)),
    value.place && zone(value.place),
    community(value),
    outlier && el("span", "outlier-reason", sentence(outlier)),
  );
}

/**
 * How a value stands in the community, which may dispute it.
 * @param {CardValue} value
 */
export function community(value) {
  return value.community && el("p", value.disputed ? "flag" : "why", value.community);
}

/**
 * @param {Cell[][]} rows
 * @param {HTMLElement[]} lines
 */
function standouts(rows, lines) {
  const outlier = rows.flatMap((cells, nth) => {
    const why = cells.find((cell) => cell.outlier)?.outlier;
    return why ? [{ nth, why }] : [];
  });
  if (outlier.length === 0) return null;
  const named = outlier.slice(0, NAMED).map(({ nth, why }) => {
    const jump = button(`Call ${nth + 1}`, "quiet", () =>
      lines[nth].scrollIntoView({ block: "center" }),
    );
    return el("li", "", jump, ` stands out: ${why}.`);
  });
  const more =
    outlier.length > NAMED &&
    el("li", "", `${count(outlier.length - NAMED, "more call")} marked below.`);
  return el("ul", "standouts", named, more);
}

/**
 * @param {Batch["shared"]} shared
 * @param {CardValue[]} values
 */
function same(shared, values) {
  const rows = shared.flatMap(([name, place]) => {
    const value = values[place];
    const why = sentence(
      value.gated
        ? `Needs your decision. ${value.reason} ${value.history}`
        : `Passes: ${value.reason}`,
    );
    return [
      el("dt", "", name, value.type !== "string" && ` (${value.type})`),
      el(
        "dd",
        "",
        zone(value.text, value.gated ? "judged" : ""),
        value.place && zone(value.place),
        community(value),
        el("p", "why", why),
      ),
    ];
  });
  return el(
    "div",
    "stack tight",
    el("h2", "caption", "The same in every call"),
    el("dl", "passing", rows),
  );
}
