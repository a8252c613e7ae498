// The calls of the last days, and how often the gate asked: by day, by tool and by decider.

/** @import { Activity } from "../types.js" */
/** @import { View } from "./index.js" */
import { ask } from "../api.js";
import { count, el, empty, fill, heading, section } from "../dom.js";
import { pagedList } from "../list.js";
import { entryRow } from "./transcript.js";

/** @typedef {{name: string, tally: Activity["reviewed"]}} Row */

/** What became of a pane, and then of a call. */
const KINDS = {
  accepted: "accepted",
  mixed: "answered in different ways",
  rejected: "rejected",
  later: "left for later",
  dismissed: "dismissed",
  undecided: "not answered",
  succeeded: "succeeded",
  returned: "with a result from the client",
  failed: "failed",
  unknown: "with an unknown outcome",
  running: "running",
};
const ORDER = /** @type {(keyof typeof KINDS)[]} */ (Object.keys(KINDS));

/** @type {View} */
export async function activity(root, { signal }) {
  const counts = await ask("activity", {}, signal);
  const [days, tools, deciders, calls] = [
    counts.days,
    counts.tools,
    counts.deciders,
    counts.calls,
  ].map(rowsOf);
  const span = `the last ${days.length} days`;
  const both = `${count(sum(calls), "call")} and ${count(sum(days), "pane")}`;
  const words = counts.is_cut
    ? `The newest ${both} of ${span}; older ones are not counted.`
    : `${both} in ${span}.`;
  const list = await pagedList(
    (before) => ask("transcript", { before, calls_only: true }, signal),
    entryRow,
    null,
  );
  const texts = { name: "Texts", tally: counts.reviewed };
  fill(
    root,
    heading(
      "What ran, and what was asked",
      `${words} A batch counts as one call. A call to a data tool counts only if it had a pane.`,
    ),
    sum(calls) + sum(days) === 0 &&
      empty(
        "No calls or panes lately",
        "Once there are some, you can see here what ran, which tools ask the most, and who answers.",
      ),
    (calls.length > 0 || counts.accepted_and_not_run > 0) &&
      ranking("Calls", calls, callRemarks(calls, counts)),
    sum(days) > 0 && [
      el(
        "section",
        "card padded stack",
        el("div", "row apart", el("h2", "", "Panes by day"), legend(days)),
        chart(days),
      ),
      el("div", "pair", ranking("Panes by tool", tools), ranking("Panes by decider", deciders)),
    ],
    total(texts) > 0 && ranking("Notes, imports and edits that you reviewed", [texts]),
    list && section("Every call, newest first", list),
  );
}

/** @param {Activity["days"]} tallies */
function rowsOf(tallies) {
  return Object.entries(tallies).map(([name, tally]) => ({ name, tally }));
}

/**
 * @param {Row[]} calls
 * @param {Activity} counts
 */
function callRemarks(calls, { calls_with_no_pane, accepted_and_not_run }) {
  return [
    calls.length > 0 && `${calls_with_no_pane} of ${count(sum(calls), "call")} needed no pane.`,
    accepted_and_not_run > 0 && `Accepted, and not run: ${accepted_and_not_run}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** @param {Row} row */
function total({ tally }) {
  return ORDER.reduce((all, kind) => all + (tally[kind] ?? 0), 0);
}

/** @param {Row[]} rows */
function sum(rows) {
  return rows.reduce((all, row) => all + total(row), 0);
}

/** @param {Row} row */
function inWords({ tally }) {
  const present = ORDER.filter((kind) => tally[kind]);
  return present.map((kind) => `${tally[kind]?.toLocaleString("en")} ${KINDS[kind]}`).join(", ");
}

/** @param {Row[]} rows */
function legend(rows) {
  const present = ORDER.filter((kind) => rows.some(({ tally }) => tally[kind]));
  return el(
    "ul",
    "row legend",
    present.map((kind) => el("li", "", el("i", kind), KINDS[kind])),
  );
}

/**
 * @param {Row} row
 * @param {Row[]} rows
 */
function meter(row, rows) {
  const label = `${row.name}: ${inWords(row) || "none"}`;
  const pieces = ORDER.filter((kind) => row.tally[kind]).map((kind) => {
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
function ranking(title, rows, remark = "") {
  const items = rows
    .toSorted((a, b) => total(b) - total(a))
    .map((row) =>
      el(
        "li",
        "",
        el("div", "row apart", row.name, el("b", "", total(row).toLocaleString("en"))),
        meter(row, rows),
        el("p", "soft small", inWords(row)),
      ),
    );
  return el(
    "section",
    "card padded stack ranking",
    el("h2", "", title),
    items.length > 0 && el("ol", "tallies", items),
    remark && el("p", "soft small", remark),
  );
}
