// One block in a list, with what the owner can do to it.

/** @import { Block, Mark, Written, Zone } from "./types.js" */
import { ask } from "./api.js";
import { dialog, editor } from "./dialog.js";
import { button, byId, count, el, fill, prose, sentence, toast } from "./dom.js";
import { erase, tell } from "./removal.js";
import { confirmOnPane } from "./views/decide.js";
import { own, zone } from "./zone.js";

/**
 * @param {Block} block
 * @param {() => unknown} reload Draws the list again.
 * @param {boolean} isAllowance Whether it is listed as something that a tool may take.
 */
export function blockRow(block, reload, isAllowance = false) {
  const { id, label, forgotten, pinned } = block;
  if (label === "community") return sharedRow(block);
  const isUntrusted = label === "untrusted";
  /** @param {Zone} drawn */
  const draw = (drawn) => (isUntrusted ? zone(drawn) : own(drawn));
  const shown = el("div", "", excerpt(draw(block.text), block));
  const showAll = button("Show all", "quiet", async () => {
    fill(shown, draw((await ask("block", { id })).text));
    showAll.remove();
  });
  /**
   * @param {string} title
   * @param {Mark} mark
   */
  const marking = (title, mark) =>
    button(title, "quiet", async () => {
      const view = row.closest("main > .stack");
      const [report, moved] = await ask("mark", [id, mark]);
      const redraw = () => (view?.isConnected ? reload() : showAgain());
      tell(report, { sources: [id], derived: false }, redraw);
      if (moved.length === 0 || !takeOut(row, [id, ...moved])) await reload();
    });
  const isLive = !isUntrusted && !forgotten;
  const actions = el(
    "div",
    { class: "actions", role: "group", "aria-label": `Block ${id}` },
    block.text.cut + block.skipped > 0 && showAll,
    block.can_confirm && button("Confirm", "quiet", () => review([id])),
    !forgotten && !isAllowance && button("Correct", "quiet", () => correct(block, reload)),
    isLive && !isAllowance && (pinned ? marking("Unpin", "unpin") : marking("Pin", "pin")),
    isLive && marking(isAllowance ? "Revoke" : "Forget", "forget"),
    block.can_publish &&
      button("Publish", "quiet", async () => confirmOnPane(await ask("publish", { id }))),
    forgotten && marking("Restore", "restore"),
    el("a", { class: "quiet", href: `#/lineage/${id}` }, "Lineage"),
    !isAllowance && button("Erase", "quiet", () => erase(id, reload)),
  );
  const row = el(
    "li",
    { class: "block", "data-id": id },
    shown,
    block.about && zone(block.about, "about"),
    el(
      "div",
      "row apart",
      el(
        "p",
        "soft small",
        pinned && el("span", "chip accepted", "Pinned"),
        pinned && " ",
        facts(block),
      ),
      actions,
    ),
  );
  return row;
}

/**
 * Opens the pane on which untrusted blocks are confirmed, with as many of these as it takes.
 * @param {string[]} ids
 */
export async function review(ids) {
  confirmOnPane(await ask("review", ids));
}

/**
 * Says that a search has left out the start of a text.
 * @param {HTMLElement} drawn
 * @param {Block} block
 */
function excerpt(drawn, { skipped }) {
  const words = `${count(skipped, "earlier byte")} … `;
  if (skipped > 0) drawn.querySelector(".text")?.prepend(el("span", "cut", words));
  return drawn;
}

/**
 * A community's item, which is not the owner's to change.
 * @param {Block} item
 */
function sharedRow(item) {
  const link = el("a", { class: "quiet", href: "#/shared" }, "Shared items");
  return el(
    "li",
    "block",
    own(item.text),
    el("div", "row apart", el("p", "soft small", facts(item)), el("div", "actions", link)),
  );
}

/** @param {Block} block */
function facts({ origin, day, id }) {
  return el("span", "", prose([sentence(origin).slice(0, -1), day, id].join(" · ")));
}

/** Draws the present view anew. A pane that is being answered is left alone. */
function showAgain() {
  if (!document.querySelector(".pane.open")) dispatchEvent(new HashChangeEvent("hashchange"));
}

/**
 * Removes every row of these blocks, so that a list keeps its place however many pages of it were
 * loaded. False if it must be drawn anew all the same, since it is now empty or has a count.
 * @param {HTMLElement} row
 * @param {string[]} ids
 */
function takeOut(row, ids) {
  const rows = [...byId("view").querySelectorAll("[data-id]")];
  const going = rows.filter((each) => ids.includes(each.getAttribute("data-id") ?? ""));
  const lists = going.map((each) => each.parentElement);
  const staying = [...(row.parentElement?.children ?? [])].filter((each) => !going.includes(each));
  const follows = (/** @type {Element} */ each) =>
    row.compareDocumentPosition(each) & Node.DOCUMENT_POSITION_FOLLOWING;
  const neighbour = staying.find(follows) ?? staying.at(-1);
  for (const each of going) each.remove();
  neighbour?.setAttribute("tabindex", "-1");
  (neighbour instanceof HTMLElement ? neighbour : byId("view")).focus({ preventScroll: true });
  return lists.every((list) => list?.firstChild && !list.classList.contains("counted"));
}

/** @param {() => unknown} reload */
export function add(reload) {
  const box = editor("Your words");
  const warning =
    "The agent can recall this and may follow it. It lets no value reach a tool without asking.";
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
    async () => afterWriting(await ask("correct", [id, box.words()]), reload),
  );
}

/**
 * @param {Written} written
 * @param {() => unknown} reload
 */
function afterWriting(written, reload) {
  return () => {
    if ("pane" in written) return confirmOnPane(written.pane);
    toast(written.report.summary);
    return reload();
  };
}
