// The blocks of both tiers, newest first, and the search across them.

/** @import { Block, Tier } from "../types.js" */
/** @import { View } from "./index.js" */
import { ask } from "../api.js";
import { add, blockRow } from "../block.js";
import { button, el, empty, failure, fill, heading, section } from "../dom.js";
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
    let searching = new AbortController();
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
    const search = (query) => {
      /** @type {Tier[]} */
      const tiers = name === "untrusted" ? ["untrusted", "readable"] : ["readable", "untrusted"];
      const ended = AbortSignal.any([signal, searching.signal]);
      return Promise.all(tiers.map((tier) => matches(query, tier, row, ended)));
    };

    /** @returns {Promise<void>} */
    const reload = async () => {
      const [mine, query] = [(latest += 1), box.value.trim()];
      searching.abort();
      searching = new AbortController();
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
      const drawn = await (query ? search(query) : browse()).catch((error) => [
        failure(error, reload),
      ]);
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

/**
 * What one tier holds of these words, under a heading that counts it.
 * @param {string} words
 * @param {Tier} tier
 * @param {(block: Block) => HTMLElement} row
 * @param {AbortSignal} signal
 */
async function matches(words, tier, row, signal) {
  const seen = new Set();
  let isAll = false;
  /** @param {number | undefined} before */
  const load = async (before) => {
    const { items, next, is_all } = await ask("search", { words, tier, before }, signal);
    const unseen = items.filter(({ id }) => !seen.has(id));
    isAll = is_all && (before === undefined || seen.size === 0);
    for (const { id } of unseen) seen.add(id);
    return { items: unseen, next };
  };
  const list = await pagedList(load, row, null, "card list counted");
  const some = seen.size > 0 ? "the best matches" : "nothing among the newest blocks";
  const amount = isAll ? seen.size || "nothing found" : some;
  return section(`${tier === "readable" ? "Readable" : "Untrusted"}: ${amount}`, list);
}
