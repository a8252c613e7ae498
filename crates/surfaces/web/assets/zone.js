// Draws the server's zones. What is spelled out or flagged was decided there.

/** @import { Part, Run, Zone } from "./types.js" */
import { count, el, prose } from "./dom.js";

const ALIKES_SHOWN = 3;

/**
 * Somebody else's text, in its marked frame, with its warnings.
 * @param {Zone} drawn
 */
export function zone(drawn, classes = "") {
  return el("div", classes, el("div", "zone", text(drawn)), flags(drawn));
}

/**
 * Text that the owner typed or confirmed. It is as inert, but has no frame.
 * @param {Zone} drawn
 */
export function own(drawn) {
  return el("div", "own", text(drawn), flags(drawn));
}

/**
 * @param {Zone} drawn
 * @param {number} skipped The bytes that were left out before it.
 */
export function text({ runs, cut }, skipped = 0) {
  return el(
    "div",
    "text",
    skipped > 0 && el("span", "cut", `${count(skipped, "earlier byte")} … `),
    runs.map(run),
    cut > 0 && el("span", "cut", ` … ${count(cut, "more byte")}`),
  );
}

/** @param {Pick<Zone, "alikes" | "hidden" | "reordered">} drawn */
export function flags({ alikes, hidden, reordered }) {
  const more = alikes.length - ALIKES_SHOWN;
  return [
    alikes.length > 0 &&
      el(
        "div",
        "flag",
        el("strong", "", "Look-alike letters from another script. Spelled out:"),
        alikes.slice(0, ALIKES_SHOWN).map((word) => el("div", "text", word)),
        more > 0 && `and ${count(more, "more word")}`,
      ),
    reordered.length > 0 &&
      el(
        "div",
        "flag",
        el(
          "strong",
          "",
          "Right-to-left text can change the order above. As stored, from left to right:",
        ),
        el("div", "text stored", reordered.join("\n")),
      ),
    hidden > 0 &&
      el(
        "div",
        "flag",
        el("strong", "", `${count(hidden, "invisible or control character")}, spelled out above.`),
      ),
  ];
}

/** @param {Part[]} all */
export function parts(all) {
  /** @param {Part} part */
  const draw = (part) =>
    "zone" in part
      ? zone(part.zone)
      : el("p", part.tone === "quiet" ? "faint" : part.tone, prose(part.say));
  return all.length > 0 && el("div", "parts", all.map(draw));
}

/** @param {Run} run */
function run({ kind, text: words, highlighted }) {
  const drawn = kind === "plain" ? words : el("span", kind, words);
  return highlighted ? el("mark", "", drawn) : drawn;
}
