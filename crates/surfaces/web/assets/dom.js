// Builds elements. A string only ever becomes a text node or an attribute's value.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Record<string, string>} attributes Its classes, or all its attributes.
 * @param {(Child | Child[])[]} children
 */
export function el(tag, attributes = "", ...children) {
  const element = document.createElement(tag);
  const all = typeof attributes === "string" ? { class: attributes } : attributes;
  for (const [name, value] of Object.entries(all)) if (value) element.setAttribute(name, value);
  return fill(element, ...children);
}

/**
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {(Child | Child[])[]} children
 */
export function fill(parent, ...children) {
  const fragment = new DocumentFragment();
  for (const child of children.flat()) if (child) fragment.append(child);
  parent.replaceChildren(fragment);
  return parent;
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * A button that cannot be pressed again while its action runs, and tells what went wrong.
 * @param {string} label
 * @param {string} classes
 * @param {() => unknown} action
 */
export function button(label, classes, action) {
  const element = el("button", { type: "button", class: classes }, label);
  element.addEventListener("click", oneAtATime(action));
  return element;
}

/** @param {() => unknown} action */
export function oneAtATime(action) {
  let busy = false;
  return async () => {
    if (busy) return;
    busy = true;
    try {
      await action();
    } catch (error) {
      toast(explain(error));
    } finally {
      busy = false;
    }
  };
}

/**
 * Our own sentence, in which `backticks` mark a command.
 * @param {string} words
 */
export function prose(words) {
  return words.split("`").map((part, nth) => (nth % 2 ? el("code", "", part) : part));
}

/** @param {string} words */
export function sentence(words) {
  return words.charAt(0).toUpperCase() + words.slice(1) + (/[.?]$/.test(words) ? "" : ".");
}

/** @param {unknown} error */
export function explain(error) {
  return error instanceof Error ? error.message : String(error);
}

/** @param {unknown} error */
export function errorBox(error) {
  return el("p", { class: "problem", role: "alert" }, prose(explain(error)));
}

/**
 * What went wrong with a load, and a button that starts it again.
 * @param {unknown} error
 * @param {() => unknown} retry
 */
export function failure(error, retry) {
  return el("div", "stack tight", errorBox(error), el("div", "", button("Try again", "", retry)));
}

/**
 * @param {string} title
 * @param {string} words
 * @param {Child} [action]
 */
export function empty(title, words, action) {
  return el("div", "card empty", el("h2", "", title), el("p", "", prose(words)), action);
}

/**
 * @param {string} title
 * @param {string} words
 * @param {Child[]} actions
 */
export function heading(title, words, ...actions) {
  const top = el("div", "row apart", el("h1", "", title), el("div", "row", actions));
  return el("header", "stack tight", top, el("p", "soft", prose(words)));
}

/**
 * @param {string} title
 * @param {Child} content
 */
export function section(title, content) {
  return el("section", "stack tight", el("h2", "caption", title), content);
}

/**
 * @param {number} number
 * @param {string} noun
 */
export function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

const TIME = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
});

/** @param {number} milliseconds */
export function time(milliseconds) {
  const date = new Date(milliseconds);
  return el(
    "time",
    { datetime: date.toISOString(), title: date.toLocaleString() },
    TIME.format(date),
  );
}

let toastTimer = 0;

/**
 * @param {string} words
 * @param {() => unknown} [undo]
 */
export function toast(words, undo) {
  const place = byId("toast");
  fill(place, el("div", "", el("span", "", prose(words)), undo && button("Undo", "", undo)));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(place), (undo ? 12_000 : 3000) + 50 * words.length);
}
