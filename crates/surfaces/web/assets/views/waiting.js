// The agent's notes and the imports that wait for the owner. A batch of them goes onto one pane.

/** @import { Block, Import, Progress } from "../types.js" */
/** @import { View } from "./index.js" */
import { ask } from "../api.js";
import { blockRow, review } from "../block.js";
import { button, count, el, empty, failure, fill, heading, section, toast } from "../dom.js";
import { pagedList } from "../list.js";
import { zone } from "../zone.js";
import { confirmOnPane } from "./decide.js";

/** More than a pane takes. */
const MOST_OFFERED = 1000;
const SETTLED = "Nothing of this import is left to confirm.";

/** For each import, where its last batch began. @type {Map<string, number | null>} */
const resumeAt = new Map();
/** For each import, the rejected records that were on a pane again. @type {Map<string, Set<string>>} */
const shownAgain = new Map();

/** @type {View} */
export async function waiting(root, at) {
  const reload = () => waiting(root, at);
  /** @type {string[]} */
  const listed = [];
  /** @param {Block} note */
  const row = (note) => {
    listed.push(note.id);
    reviewNotes.hidden = false;
    return blockRow(note, reload);
  };
  const reviewNotes = button("Review the notes", "main", () => review(listed));
  reviewNotes.hidden = true;
  const none = empty(
    "No notes wait",
    "When the agent notes something down, you can confirm it here, many at a time.",
  );
  const notes = await pagedList(
    (before) => ask("blocks", { group: "notes", before }, at.signal),
    row,
    none,
  );
  const imports = await ask("imports", {}, at.signal);
  fill(
    root,
    heading(
      "What waits to be confirmed",
      "The agent cannot recall its own notes, or an import, until you confirm them.",
      reviewNotes,
    ),
    imports.length > 0 &&
      section(
        "Imports",
        el(
          "ul",
          "card list",
          imports.map((each) => importRow(each, at.signal)),
        ),
      ),
    el("section", "stack tight", notes !== none && el("h2", "caption", "Notes"), notes),
  );
}

/**
 * @param {Import} imported
 * @param {AbortSignal} signal
 */
function importRow({ id, name, day, records }, signal) {
  const next = button("Review the next batch", "", async () => {
    let start = resumeAt.get(id) ?? null;
    for (let after = start; ;) {
      const batch = await ask("import-batch", { id, after });
      resumeAt.set(id, after);
      if (batch.items.length > 0) return review(batch.items);
      if (batch.next === null && start === null) return toast(SETTLED);
      // An earlier record waits again if its confirmation was forgotten, so the search wraps once.
      if (batch.next === null) start = null;
      after = batch.next;
    }
  });
  const lineage = el("a", { class: "quiet", href: `#/lineage/${id}` }, "Lineage");
  const bar = el("progress", { max: String(records), "aria-label": `Reviewed records of ${id}` });
  const counts = el("div", "small", "Counting…");
  const actions = el("div", "row", next, lineage);

  /** @returns {Promise<void>} */
  const tell = async () => {
    try {
      const { confirmed, rejected, waiting: left } = await progress(id, signal);
      bar.value = confirmed + rejected.length;
      const [yes, no, open] = [confirmed, rejected.length, left].map((n) => n.toLocaleString("en"));
      fill(counts, `${yes} confirmed, ${no} rejected, ${open} waiting. `, left === 0 && SETTLED);
      const again = button("Review the rejected again", "", () => reviewAgain(id, rejected));
      fill(actions, left > 0 && next, rejected.length > 0 && again, lineage);
    } catch (error) {
      fill(counts, failure(error, tell));
    }
  };
  void tell();
  const facts = el("p", "soft small", `${count(records, "record")} in all · ${day} · ${id}`);
  return el("li", "stack tight padded", zone(name), facts, bar, counts, actions);
}

/**
 * The server counts a few hundred records at a time, so that a large import holds nothing up.
 * @param {string} id
 * @param {AbortSignal} signal
 */
async function progress(id, signal) {
  const all = { confirmed: 0, waiting: 0, rejected: /** @type {string[]} */ ([]) };
  /** @type {number | null} */
  let after = 0;
  while (after !== null) {
    /** @type {Progress} */
    const some = await ask("import-progress", { id, after }, signal);
    all.confirmed += some.confirmed;
    all.waiting += some.waiting;
    all.rejected.push(...some.rejected);
    after = some.next;
  }
  return all;
}

/**
 * One pane may not take them all, so each time goes on where the last one ended.
 * @param {string} id
 * @param {string[]} rejected Oldest first.
 */
async function reviewAgain(id, rejected) {
  const shown = shownAgain.get(id) ?? new Set();
  const unshown = rejected.filter((record) => !shown.has(record));
  const ids = (unshown.length > 0 ? unshown : rejected).slice(0, MOST_OFFERED);
  const pane = await ask("review", ids);
  const { values } = await ask("pane", { id: pane });
  shownAgain.set(
    id,
    new Set([...(unshown.length > 0 ? shown : []), ...ids.slice(0, values.length)]),
  );
  confirmOnPane(pane);
}
