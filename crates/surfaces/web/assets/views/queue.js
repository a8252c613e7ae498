// The panes that wait behind the one that is shown.

/** @import { Waiting } from "../updates.js" */
import { ask } from "../api.js";
import { dialog } from "../dialog.js";
import { button, count, el, toast } from "../dom.js";
import { zone } from "../zone.js";

/**
 * @param {Waiting[]} open
 * @param {string | undefined} shown The pane that needs no row.
 * @param {(ids: string[], request: () => Promise<void>) => Promise<void>} answering Runs a request
 *   that answers these panes.
 */
export function drawQueue(open, shown, answering) {
  const others = open.filter(({ id }) => id !== shown);
  if (others.length === 0) return [];
  const title = `${count(others.length, others.length < open.length ? "more pane" : "pane")} waiting`;
  const rejecting =
    open.length > 1 &&
    button(`Reject all ${open.length} panes…`, "quiet", () => rejectAll(open, answering));
  const links = others.map((pane) =>
    el("li", "", el("a", { href: `#/decide/${pane.id}` }, row(pane))),
  );
  return [
    el("div", "row apart", el("h2", "caption", title), rejecting),
    el("ul", "card list queue", links),
  ];
}

/** @param {Waiting} pane */
function row({ id, headline, glimpse }) {
  return [el("div", "row apart", headline, el("span", "soft small", id)), glimpse && zone(glimpse)];
}

/**
 * A pane that arrives while the dialog is open is not among them.
 * @param {Waiting[]} panes
 * @param {Parameters<typeof drawQueue>[2]} answering
 */
function rejectAll(panes, answering) {
  const ids = panes.map(({ id }) => id);
  const words =
    "None of them runs, and nothing is kept. This is no verdict on any value: notes go on waiting, and a community hears nothing of it.";
  const rows = panes.map((pane) => el("li", "stack tight", row(pane)));
  const list = el(
    "ul",
    { class: "report queue stack", tabindex: "0", "aria-label": "Panes" },
    rows,
  );
  const question = {
    title: `Reject ${count(ids.length, "pane")}?`,
    body: [el("p", "", words), list],
    action: "Reject them",
    style: "danger",
  };
  dialog(question, () => answering(ids, async () => toast((await ask("reject-all", ids)).summary)));
}
