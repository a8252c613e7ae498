// How often the gate asked: by day, by tool and by decider.

/** @import { View } from "../types.js" */
import { ask } from "../api.js";
import { count, el, empty, fill, heading } from "../dom.js";

/**
 * @typedef {{accepted: number, rejected: number, undecided: number}} Tally
 * @typedef {{name: string, tally: Tally}} Row
 */

const KINDS = /** @type {const} */ (["accepted", "rejected", "undecided"]);

/** @type {View} */
export async function activity(root, { signal }) {
  /** @type {{days: Row[], tools: Row[], deciders: Row[], cut_at: number | null}} */
  const { days, tools, deciders, cut_at } = await ask("activity", {}, signal);
  const all = days.reduce((sum, row) => sum + total(row), 0);
  const span = `the last ${days.length} days`;
  const words = cut_at
    ? `The newest ${count(cut_at, "pane")} of ${span}; older ones are not counted.`
    : `${count(all, "pane")} in ${span}.`;
  const legend = el(
    "ul",
    "row legend",
    KINDS.map((kind) => el("li", "", el("i", kind), kind)),
  );
  fill(
    root,
    heading("How often you were asked", words),
    all === 0
      ? empty(
          "No panes lately",
          "Once there are some, you can see here which tools ask the most, and who answers.",
        )
      : [
          el(
            "section",
            "card padded stack",
            el("div", "row apart", el("h2", "", "By day"), legend),
            chart(days),
          ),
          el("div", "pair", ranking("By tool", tools), ranking("By decider", deciders)),
        ],
  );
}

/** @param {Row} row */
function total({ tally }) {
  return tally.accepted + tally.rejected + tally.undecided;
}

/**
 * @param {Row} row
 * @param {Row[]} rows
 */
function meter(row, rows) {
  const label = `${row.name}: ${KINDS.map((kind) => `${row.tally[kind]} ${kind}`).join(", ")}`;
  const pieces = KINDS.filter((kind) => row.tally[kind] > 0).map((kind) => {
    const piece = el("i", kind);
    piece.style.setProperty("--count", String(row.tally[kind]));
    return piece;
  });
  const bar = el("div", { class: "meter", role: "img", "aria-label": label, title: label }, pieces);
  bar.style.setProperty("--share", String(total(row) / Math.max(...rows.map(total))));
  return bar;
}

/** @param {Row[]} days */
function chart(days) {
  const columns = days.map((day) =>
    el(
      "li",
      "",
      el("div", "column", total(day) > 0 && String(total(day)), meter(day, days)),
      String(Number(day.name.slice(-2))),
    ),
  );
  return el("ol", "days", columns);
}

/**
 * @param {string} title
 * @param {Row[]} rows
 */
function ranking(title, rows) {
  const items = rows
    .toSorted((a, b) => total(b) - total(a))
    .map((row) =>
      el(
        "li",
        "",
        el("div", "row apart", row.name, el("b", "", total(row).toLocaleString("en"))),
        meter(row, rows),
      ),
    );
  return el("section", "card padded stack", el("h2", "", title), el("ol", "tallies", items));
}
