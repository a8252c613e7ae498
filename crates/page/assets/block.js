// One block in a list, with what the owner can do to it.

/** @import { Block, Zone } from "./types.js" */
import { ask } from "./api.js";
import { dialog, editor } from "./ask.js";
import { button, byId, el, fill, sentence, toast } from "./dom.js";
import { erase } from "./removal.js";
import { confirmOnPane } from "./views/decide.js";
import { own, zone } from "./zone.js";

/**
 * @param {Block} block
 * @param {() => unknown} reload Draws the list again.
 * @param {boolean} isAllowance Whether it is listed as something that a tool may take.
 */
export function blockRow(block, reload, isAllowance = false) {
  const { id, label, forgotten, pinned } = block;
  const isUntrusted = label === "untrusted";
  /** @param {Zone} drawn */
  const draw = (drawn) => (isUntrusted ? zone(drawn) : own(drawn));
  const shown = el("div", "", draw(block.text));
  const showAll = button("Show all", "quiet", async () => {
    fill(shown, draw((await ask("block", { id })).text));
    showAll.remove();
  });
  /**
   * @param {string} title
   * @param {[string, string]} marks What to do, and what undoes it.
   * @param {string} done
   */
  const marking = (title, [mark, undo], done) =>
    button(title, "quiet", async () => {
      await ask("mark", { id, mark });
      toast(`${id} ${done}`, async () => {
        await ask("mark", { id, mark: undo });
        toast("Undone.");
        await reload();
      });
      if (mark.endsWith("pin")) await reload();
      else takeOut(row);
    });
  const isLive = !isUntrusted && !forgotten;
  const actions = el(
    "div",
    { class: "actions", role: "group", "aria-label": `Block ${id}` },
    block.text.cut > 0 && showAll,
    !forgotten && !isAllowance && button("Correct", "quiet", () => correct(block, reload)),
    isLive &&
      !isAllowance &&
      !pinned &&
      marking("Pin", ["pin", "unpin"], "is pinned into every conversation."),
    isLive && !isAllowance && pinned && marking("Unpin", ["unpin", "pin"], "is no longer pinned."),
    isLive &&
      marking(
        isAllowance ? "Revoke" : "Forget",
        ["forget", "restore"],
        isAllowance ? "is revoked." : "is forgotten.",
      ),
    forgotten && marking("Restore", ["restore", "forget"], "is readable again."),
    el("a", { class: "quiet", href: `#/lineage/${id}` }, "Lineage"),
    !isAllowance && button("Erase", "quiet", () => erase(id, reload)),
  );
  const facts = [!isAllowance && sentence(block.origin).slice(0, -1), block.day, id]
    .filter(Boolean)
    .join(" · ");
  const row = el(
    "li",
    "block",
    shown,
    block.about && zone(block.about, "about"),
    el(
      "div",
      "row apart",
      el("p", "soft small", pinned && el("span", "chip accepted", "Pinned"), pinned && " ", facts),
      actions,
    ),
  );
  return row;
}

/**
 * The list keeps its place, however many pages of it were loaded.
 * @param {HTMLElement} row
 */
function takeOut(row) {
  const neighbour = row.nextElementSibling ?? row.previousElementSibling;
  row.remove();
  neighbour?.setAttribute("tabindex", "-1");
  (neighbour instanceof HTMLElement ? neighbour : byId("view")).focus({ preventScroll: true });
}

/** @param {() => unknown} reload */
export function add(reload) {
  const box = editor("Your words");
  const warning =
    "The agent may read this, and pass any address, name or number in it to any tool without asking.";
  dialog(
    { title: "Add to memory", body: [box.element, el("p", "soft small", warning)], action: "Add" },
    async () => afterWriting(await ask("add", box.words()), reload),
  );
}

/**
 * @param {Block} block
 * @param {() => unknown} reload
 */
async function correct({ id, label }, reload) {
  const { raw, text } = await ask("block", { id });
  if (raw === null) return toast(`${id} is too large to edit here.`);
  const box = editor("The corrected text", raw);
  // A text box obeys the controls that a zone spells out.
  const before = el(
    "div",
    "stack tight",
    el("p", "caption", "As it is now"),
    label === "untrusted" ? zone(text) : own(text),
  );
  const effect =
    label === "typed"
      ? "The new words take the place of the old, which you can restore."
      : "An edit never raises trust by itself: you will confirm the new text on a pane.";
  dialog(
    {
      title: `Correct ${id}`,
      body: [before, box.element, el("p", "soft small", effect)],
      action: "Save",
    },
    async () => afterWriting(await ask("correct", { id, ...box.words() }), reload),
  );
}

/**
 * @param {{block?: string, pane?: string}} written
 * @param {() => unknown} reload
 */
function afterWriting({ block, pane }, reload) {
  return () => {
    if (pane) return confirmOnPane(pane);
    toast(`Stored as ${block}.`);
    return reload();
  };
}
