// The agent's notes and the imports that wait for the owner. A batch of them goes onto one pane.

/** @import { Block, Import } from "../types.js" */
/** @import { View } from "./index.js" */
import { ask } from "../api.js";
import { blockRow } from "../block.js";
import { button, count, el, empty, fill, heading, section, toast } from "../dom.js";
import { pagedList } from "../list.js";
import { zone } from "../zone.js";
import { confirmOnPane } from "./decide.js";

/** For each import, where its last batch began. @type {Map<string, number | null>} */
const resumeAt = new Map();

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
    imports.length > 0 && section("Imports", el("ul", "card list", imports.map(importRow))),
    el("section", "stack tight", notes !== none && el("h2", "caption", "Notes"), notes),
  );
}

/** @param {string[]} ids */
async function review(ids) {
  confirmOnPane(await ask("review", ids));
}

/** @param {Import} imported */
function importRow({ id, name, day, records, settled }) {
  const next = button("Review the next batch", "", async () => {
    let start = resumeAt.get(id) ?? null;
    for (let after = start; ;) {
      const batch = await ask("import-batch", { id, after });
      resumeAt.set(id, after);
      if (batch.items.length > 0) return review(batch.items);
      if (batch.next === null && start === null)
        return toast("Nothing of this import is left to confirm.");
      // An earlier record waits again if its confirmation was forgotten, so the search wraps once.
      if (batch.next === null) start = null;
      after = batch.next;
    }
  });
  const about = el(
    "div",
    "stack tight",
    zone(name),
    el("p", "soft small", `${count(records, "record")} in all · ${day} · ${id}`),
  );
  const done = el("span", "soft small", "Nothing of this import is left to confirm.");
  const lineage = el("a", { class: "quiet", href: `#/lineage/${id}` }, "Lineage");
  return el("li", "row apart padded", about, el("div", "row", lineage, settled ? done : next));
}
