// A list that the server gives by the page.

/** @import { Listing } from "./types.js" */
import { button, el } from "./dom.js";

/** A page can be empty and still have a next one. This many are tried for one press. */
const TRIES = 10;

/**
 * @template T
 * @param {(before: number | undefined) => Promise<Listing<T>>} load
 * @param {(item: T) => HTMLElement} draw
 * @param {Node | null} ifEmpty
 */
export async function pagedList(load, draw, ifEmpty, classes = "card list") {
  const list = el("ul", classes);
  /** @type {number | undefined} */
  let before;
  const loadMore = async () => {
    /** @type {HTMLElement[]} */
    let rows = [];
    for (let tries = 0; rows.length === 0 && !more.hidden && tries < TRIES; tries += 1) {
      const { items, next } = await load(before);
      rows = items.map((item) => draw(item));
      before = next ?? undefined;
      more.hidden = before === undefined;
    }
    list.append(...rows);
    return rows[0];
  };
  const more = button("Show older", "more", async () => {
    const first = await loadMore();
    first?.setAttribute("tabindex", "-1");
    first?.focus({ preventScroll: true });
  });
  const isEmpty = !(await loadMore()) && more.hidden;
  return isEmpty ? ifEmpty : el("div", "stack", list, more);
}
