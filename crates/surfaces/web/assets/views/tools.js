// What each tool may take without asking.

/** @import { Block, View, Zone } from "../types.js" */
import { ask } from "../api.js";
import { blockRow } from "../block.js";
import { button, el, empty, fill, heading } from "../dom.js";
import { pagedList } from "../list.js";
import { revoke } from "../removal.js";
import { zone } from "../zone.js";

/** @typedef {{key: string, name: string, odd_name: Zone | null, confirmed_values: boolean, any_literal: boolean, round_trip: boolean}} Tool */

/** With several tools, each starts with only its newest values. */
const FIRST = 5;

/** @type {View} */
export async function tools(root, at) {
  /** @type {{tools: Tool[], typed_values_pass: boolean}} */
  const { tools: all, typed_values_pass } = await ask("tools", {}, at.signal);
  const reload = () => tools(root, at);
  const typed = typed_values_pass
    ? "Every tool also takes the values declared in permit.toml, and words just typed in its conversation."
    : "Declared and typed values need your decision too, since `first_use` is on.";
  const cards = await Promise.all(all.map((tool) => card(tool, reload, at.signal)));
  fill(
    root,
    heading("What tools may take without asking", typed),
    cards.length > 0
      ? cards
      : empty(
          "No tool has been allowed anything",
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
  const { key, name, odd_name, confirmed_values, any_literal, round_trip } = tool;
  /** @param {number | undefined} before */
  const load = (before) =>
    ask("shelf", { shelf: { granted: key }, before, limit: before ? undefined : FIRST }, signal);
  const values =
    confirmed_values &&
    (await pagedList(
      load,
      (/** @type {Block} */ block) => blockRow(block, reload, true),
      null,
      "list",
    ));
  const revokeAll =
    values &&
    button("Revoke all", "quiet", () =>
      revoke(`allowed:${key}`, `Revoke all that ${name} may take?`, reload),
    );
  const header = el(
    "header",
    "",
    el("div", "row apart", el("h2", "", name), revokeAll && el("div", "actions", revokeAll)),
    odd_name && zone(odd_name),
    any_literal &&
      el(
        "p",
        "soft small",
        "A data tool: it takes any of the agent's own words. This is set in permit.toml.",
      ),
    round_trip &&
      el("p", "soft small", "It takes ids from its own server's output, by the round_trip rule."),
  );
  return el("section", "card tool", header, values);
}
