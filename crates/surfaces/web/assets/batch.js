// A batch as a table: a row for each call, named by its records. A row that is unlike the rest
// stands out.

/** @import { Batch, BatchRow, CardValue } from "./types.js" */
import { button, count, el, prose, sentence } from "./dom.js";
import { community, place, records } from "./value.js";
import { zone } from "./zone.js";

/** With more columns, each call lists its arguments one under the other. */
const COLUMNS = 4;
const NAMED = 4;

/**
 * @param {Batch} table
 * @param {CardValue[]} values
 */
export function batch({ columns, rows }, values) {
  const isStacked = columns.length > COLUMNS;
  const varying = rows.flatMap(({ cells }) => cells.map(([, at]) => values[at]));
  const hasRecords = varying.some((value) => value.records.length > 0);
  const hasFlags = rows.some(({ flags }) => flags.length > 0);
  /**
   * @param {BatchRow} row
   * @param {number} nth
   */
  const draw = ({ cells, flags, left_out: isLeftOut }, nth) => {
    const byColumn = new Map(cells);
    const own = columns.map((name, column) => {
      const at = byColumn.get(column);
      return at === undefined
        ? !isStacked && el("td", "soft small", "absent")
        : cell(name, values[at]);
    });
    const about = [
      ...cells.flatMap(([, at]) => records({ ...values[at], doubt: null })),
      ...flags.map((flag) => el("p", "outlier-reason", capital(flag))),
    ];
    return el(
      "tr",
      `${flags.length > 0 ? "outlier" : ""} ${isLeftOut ? "left-out" : ""}`,
      el("th", { scope: "row" }, el("span", "", String(nth + 1)), el("span", "out", "Left out")),
      own,
      (hasRecords || hasFlags) && el("td", "about", about),
    );
  };
  const drawn = rows.map(draw);
  const last = hasRecords ? ["The record that it came from"] : hasFlags ? ["Stands out"] : [];
  const head = ["Row", ...columns, ...last].map((name) => el("th", { scope: "col" }, name));
  const reasons = new Set(varying.filter((value) => value.gated).map((value) => value.reason));
  const element = el(
    "div",
    "stack tight",
    el(
      "table",
      isStacked ? "calls stacked" : "calls",
      !isStacked && el("thead", "", el("tr", "", head)),
      el("tbody", "", drawn),
    ),
    el(
      "p",
      "why",
      prose([...reasons, "A value outside the table is the same in every row."].join(" ")),
    ),
  );
  return { element, rows: drawn };
}

/**
 * A flag may start with an argument's name, whose case must stay.
 * @param {string} flag
 */
function capital(flag) {
  return flag.includes(": ") ? `${flag}.` : sentence(flag);
}

/**
 * @param {string} column
 * @param {CardValue} value
 */
function cell(column, value) {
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
    place(value),
    community(value),
  );
}

/**
 * @param {Batch} table
 * @param {HTMLElement[]} drawn
 */
export function standouts({ rows }, drawn) {
  const odd = rows.flatMap(({ flags }, nth) => (flags.length > 0 ? [{ nth, flags }] : []));
  if (odd.length === 0) return null;
  const named = odd.slice(0, NAMED).map(({ nth, flags }) => {
    const jump = button(`Row ${nth + 1}`, "quiet", () =>
      drawn[nth].scrollIntoView({ block: "center" }),
    );
    return el("li", "", jump, ` stands out (${flags.join("; ")}).`);
  });
  const more =
    odd.length > NAMED && el("li", "", `${count(odd.length - NAMED, "more row")} marked below.`);
  return el("ul", "standouts", named, more);
}
