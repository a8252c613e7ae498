// What each tool may take without asking.

/** @import { GrantRow, Tool } from "../types.js" */
/** @import { View } from "./index.js" */
import { ask } from "../api.js";
import { blockRow } from "../block.js";
import { button, el, empty, fill, heading, section, time } from "../dom.js";
import { pagedList } from "../list.js";
import { revoke } from "../removal.js";
import { onHistory } from "../updates.js";
import { own, parts, zone } from "../zone.js";

/** With several tools, each starts with only its newest values. */
const FIRST = 5;

/** @type {View} */
export async function tools(root, at) {
  const [granted, kept] = [el("section", "stack tight"), el("div", "stack")];
  const top = el("div");
  let drawnGrants = "";
  const drawGrants = async () => {
    const all = await ask("grants", {}, at.signal);
    if (JSON.stringify(all) === drawnGrants) return;
    drawnGrants = JSON.stringify(all);
    const rows = all.map((grant) => grantRow(grant, reload));
    const none = "None. “Always allow” on a call's pane makes one.";
    fill(
      granted,
      el("h2", "caption", "Grants: calls that run without asking"),
      rows.length > 0 ? el("ul", "card list", rows) : el("p", "card padded soft", none),
    );
  };
  /** @returns {Promise<unknown>} */
  const reload = () => Promise.all([drawGrants(), drawTools(top, kept, reload, at.signal)]);
  await reload();
  fill(root, top, granted, kept);
  onHistory(drawGrants, at.signal);
}

/**
 * @param {GrantRow} grant
 * @param {() => unknown} reload
 */
function grantRow({ id, pane, tool, terms, used_today, per_day, made, ends }, reload) {
  const isSpent = used_today >= per_day;
  const uses = `${used_today} of ${per_day} used today${isSpent ? ", so the next call asks" : ""}`;
  const facts = el(
    "p",
    "soft small",
    el("span", isSpent ? "chip open" : "chip", uses),
    ` ${id} · made `,
    time(made),
    ends !== null && [" · ends ", time(ends)],
  );
  const actions = el(
    "div",
    { class: "actions", role: "group", "aria-label": `Grant ${id}` },
    button("Revoke", "quiet", () => revoke(id, `Ask again before such calls to ${tool}?`, reload)),
    el("a", { class: "quiet", href: `#/transcript/${pane}` }, "Its pane"),
    el("a", { class: "quiet", href: `#/lineage/${id}` }, "Its uses"),
  );
  return el("li", "block grant", parts(terms), el("div", "row apart", facts, actions));
}

/**
 * @param {HTMLElement} top
 * @param {HTMLElement} place
 * @param {() => unknown} reload
 * @param {AbortSignal} signal
 */
async function drawTools(top, place, reload, signal) {
  const { tools: all, every_tool, declared } = await ask("tools", {}, signal);
  const values = declared.map((text) => el("li", "block", own(text)));
  const cards = await Promise.all(all.map((tool) => card(tool, reload, signal)));
  fill(top, heading("What tools may take without asking", every_tool));
  fill(
    place,
    values.length > 0 && section("Declared in permit.toml", el("ul", "card list", values)),
    cards.length > 0
      ? [el("h2", "caption", "Values, by tool"), ...cards]
      : empty(
          "No value is kept for a tool",
          "A value that you keep for a tool is listed here, and can be revoked.",
        ),
  );
}

/**
 * @param {Tool} tool
 * @param {() => unknown} reload
 * @param {AbortSignal} signal
 */
async function card(tool, reload, signal) {
  const { key, name, unusual_name, has_confirmed_values, takes } = tool;
  /** @param {number | undefined} before */
  const load = (before) =>
    ask("blocks", { group: { granted: key }, before, limit: before ? undefined : FIRST }, signal);
  const values =
    has_confirmed_values &&
    (await pagedList(load, (block) => blockRow(block, reload, true), null, "list"));
  const revokeAll =
    values &&
    button("Revoke all", "quiet", () =>
      revoke(`allowed:${key}`, `Revoke all that ${name} may take?`, reload),
    );
  const header = el(
    "header",
    "",
    el("div", "row apart", el("h2", "", name), revokeAll && el("div", "actions", revokeAll)),
    unusual_name && zone(unusual_name),
    takes.map((words) => el("p", "soft small", `By permit.toml, it takes ${words}.`)),
  );
  return el("section", "card tool", header, values);
}
