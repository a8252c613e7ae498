// The blocks of both tiers, newest first, and the search across them.

/** @import { Block } from "../types.js" */
/** @import { View } from "./index.js" */
import { ask } from "../api.js";
import { add, blockRow } from "../block.js";
import { button, el, empty, fill, heading, errorBox, section } from "../dom.js";
import { pagedList } from "../list.js";

const PAUSE_MS = 200;

/** @type {View} */
export const readable = blockView({
  name: "readable",
  title: "What your agent can recall",
  words: "Only what you typed or confirmed, and what a community of yours has promoted.",
  ifEmpty: [
    "The memory is empty",
    "Add something that your agent should know, such as who your accountant is.",
  ],
});

/** @type {View} */
export const untrusted = blockView({
  name: "untrusted",
  title: "What your agent cannot read",
  words:
    "Tool output, pastes, imports and the agent's own notes. The agent holds only handles to them. What you confirmed of them has a copy under Readable.",
  ifEmpty: [
    "Nothing untrusted is stored",
    "What tools return is kept here, out of the agent's sight.",
  ],
});

/** @type {View} */
export const forgotten = blockView({
  name: "forgotten",
  title: "What was forgotten",
  words:
    "The agent cannot recall these blocks, and they let no value through, though another block may hold the same text. They stay on disk until you erase them.",
  ifEmpty: ["Nothing is forgotten", "What you or the agent forget can be restored from here."],
});

/**
 * @param {{name: "readable" | "untrusted" | "forgotten", title: string, words: string, ifEmpty: [string, string]}} about
 * @returns {View}
 */
function blockView({ name, title, words, ifEmpty }) {
  return async (root, { signal }) => {
    const label = "Search readable and untrusted blocks";
    const box = el("input", {
      type: "search",
      placeholder: "Search all blocks",
      "aria-label": label,
      autocomplete: "off",
    });
    const results = el("div", "stack");
    let latest = 0;
    /** @param {Block} block */
    const row = (block) => blockRow(block, reload);

    const browse = async () => {
      const pinned =
        name === "readable" ? (await ask("blocks", { group: "pinned" }, signal)).items : [];
      /** @param {typeof name | "promoted"} group */
      const listOf = (group) =>
        pagedList((before) => ask("blocks", { group, before }, signal), row, null);
      const list = await listOf(name);
      const promoted = name === "readable" && (await listOf("promoted"));
      if (pinned.length === 0 && !promoted) return [list ?? empty(...ifEmpty)];
      return [
        pinned.length > 0 &&
          section("Pinned into every conversation", el("ul", "card list", pinned.map(row))),
        list && section(promoted ? "Your own, newest first" : "Newest first", list),
        promoted && section("From your community", promoted),
      ];
    };

    /** @param {string} query */
    const search = async (query) => {
      const found = await ask("search", query, signal);
      /** @type {[string, Block[]][]} */
      const tiers = [
        ["Readable", found.readable],
        ["Untrusted", found.untrusted],
      ];
      if (name === "untrusted") tiers.reverse();
      return tiers.map(([tier, blocks]) => {
        const amount =
          blocks.length === found.limit
            ? `the best ${found.limit}`
            : blocks.length || "nothing found";
        return section(`${tier}: ${amount}`, el("ul", "card list counted", blocks.map(row)));
      });
    };

    const reload = async () => {
      const [mine, query] = [(latest += 1), box.value.trim()];
      const slow = setTimeout(
        () =>
          mine === latest &&
          query &&
          fill(
            results,
            el(
              "p",
              "soft",
              "Searching. The first search of new untrusted blocks has to index them.",
            ),
          ),
        1000,
      );
      const drawn = await (query ? search(query) : browse()).catch((error) => [errorBox(error)]);
      clearTimeout(slow);
      if (mine === latest) fill(results, drawn);
    };

    let pause = 0;
    box.addEventListener("input", () => {
      clearTimeout(pause);
      pause = setTimeout(reload, PAUSE_MS);
    });
    const adding = name === "readable" && button("Add", "main", () => add(reload));
    fill(
      root,
      heading(title, words, adding),
      name !== "forgotten" && el("search", "", box),
      results,
    );
    await reload();
  };
}
