// Dialogs in which the owner writes or confirms something.

/** @import { Child } from "./dom.js" */
import { button, el, fill, oneAtATime, errorBox } from "./dom.js";

/** The most that a keyboard puts in at once, by a swipe, a suggestion or an input method. */
const WORD_LENGTH = 24;
const WORD = /^ ?[\p{L}\p{M}'’]*\p{P}? ?$/u;

/**
 * The dialog stays open, with all that was entered, if `act` fails. `act` may return what to do once
 * it has closed.
 * @param {{title: string, body: Child[], action: string, style?: string}} question
 * @param {() => Promise<(() => unknown) | void>} act
 */
export function dialog({ title, body, action, style = "main" }, act) {
  const errors = el("div");
  const submit = el("button", { type: "submit", class: style }, action);
  const form = el("form", "stack", el("h2", { id: "dialog-title" }, title), body, errors);
  const box = el("dialog", { "aria-labelledby": "dialog-title" }, form);
  form.append(
    el(
      "div",
      "buttons",
      button("Cancel", "", () => box.close()),
      submit,
    ),
  );
  const run = oneAtATime(async () => {
    let next;
    submit.textContent = "Working…";
    try {
      next = await act();
    } catch (error) {
      fill(errors, errorBox(error));
      return;
    } finally {
      submit.textContent = action;
    }
    box.close();
    await next?.();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (!submit.disabled) void run();
  });
  box.addEventListener("close", () => box.remove());
  addEventListener("hashchange", () => box.close(), { once: true });
  document.body.append(box);
  box.showModal();
  return submit;
}

/**
 * A text box that knows whether all of its changes came from the keyboard.
 * @param {string} label
 * @param {string} start
 */
export function editor(label, start = "") {
  const box = el("textarea", { rows: "4", required: "required", "aria-label": label });
  const note = el("p", { class: "soft small", role: "status" });
  let pasted = false;
  box.value = start;
  let before = box.value;
  box.addEventListener("input", (event) => {
    // Undo can bring a paste back, so it is never forgotten.
    pasted ||= !(event instanceof InputEvent) || isPaste(event, before, box.value);
    before = box.value;
    if (pasted) fill(note, "Some of this was pasted, so you will confirm it on a pane first.");
  });
  return {
    element: el("div", "stack tight", box, note),
    words: () => ({ text: box.value, pasted }),
  };
}

/**
 * A phone's keyboard inserts from its clipboard as if it were typing, so only the text can tell.
 * @param {InputEvent} event
 * @param {string} before
 * @param {string} after
 */
function isPaste({ inputType, data }, before, after) {
  if (!inputType.startsWith("insert")) return false;
  if (inputType.startsWith("insertFrom") && inputType !== "insertFromComposition") return true;
  // A composition repeats all of its text with each key.
  const text = data === null || inputType === "insertCompositionText" ? added(before, after) : data;
  if (text.length > WORD_LENGTH) return true;
  return !WORD.test(text) && [...new Intl.Segmenter().segment(text)].length > 1;
}

/**
 * @param {string} before
 * @param {string} after
 */
function added(before, after) {
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === after[head]) head += 1;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail += 1;
  return after.slice(head, after.length - tail);
}
