// What each tool may take without asking.

/** @import { Tool } from "../types.js" */
/** @import { View } from "./index.js" */
import { ask } from "../api.js";
import { blockRow } from "../block.js";
import { button, el, empty, fill, heading, section } from "../dom.js";
import { pagedList } from "../list.js";
import { revoke } from "../removal.js";
import { own, zone } from "../zone.js";

/** With several tools, each starts with only its newest values. */
const FIRST = 5;

/** @type {View} */
export async function tools(root, at) {
  const { tools: all, every_tool, declared } = await ask("tools", {}, at.signal);
  const reload = () => tools(root, at);
  const values = declared.map((text) => el("li", "block", own(text)));
  const cards = await Promise.all(all.map((tool) => card(tool, reload, at.signal)));
  fill(
    root,
    heading("What tools may take without asking", every_tool),
    values.length > 0 && section("Declared in permit.toml", el("ul", "card list", values)),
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
