// Draws the report of an erasure or a revocation: what goes, and what stays.

/** @import { Zone } from "./types.js" */
import { button, el, prose } from "./dom.js";
import { zone } from "./zone.js";

/**
 * @typedef {{id: string, note: string | null, text: Zone | null}} Item
 * @typedef {"by_ids" | "derived" | "within_words" | "reject"} Offer
 * @typedef {{words: string, items: Item[], more: number, ids: string[], offer: Offer | null}} Section
 * @typedef {{headline: string, is_empty: boolean, taken: Section[], left: Section[], beyond_reach: string[], unfinished: string | null, record: number | null}} Report
 * @typedef {{sources: string[], derived: boolean}} Request
 * @typedef {{verb: string, request: Request, widen: (request: Request) => unknown}} Offers
 */

/**
 * What the owner must not miss comes first: beforehand what goes, and afterwards what stays.
 * @param {Report} report
 * @param {Offers} offers
 * @param {boolean} isDone
 */
export function drawReport({ headline, taken, left, beyond_reach, unfinished }, offers, isDone) {
  const reach = beyond_reach.map((words) => el("li", "", prose(words)));
  const going = taken.map((section) => drawSection(section, offers));
  const staying =
    left.length > 0 &&
    el(
      "section",
      { class: "stays stack tight", "aria-label": "What stays" },
      el("h3", "", "What stays"),
      left.map((section) => drawSection(section, offers)),
    );
  const warning = staying && !isDone && going.length > 0 && " Not all of it would be gone.";
  return [
    el("p", "", el("strong", "", headline), warning),
    unfinished !== null && el("p", "problem", unfinished),
    ...(isDone ? [staying, ...going] : [...going, staying]),
    reach.length > 0 &&
      el(
        "details",
        "soft small",
        el("summary", "", "What erasing cannot reach"),
        el("ul", "bullets", reach),
      ),
  ];
}

/**
 * @param {Section} section
 * @param {Offers} offers
 */
function drawSection(section, offers) {
  const { words, items, more, offer } = section;
  const rest = more > 0 ? ` and ${more.toLocaleString("en")} more` : "";
  if (items.every(({ note, text }) => !note && !text)) {
    const ids = items.map(({ id }) => id).join(", ");
    const all = el("p", "", ids ? `${words}: ${ids}${rest}` : `${words}.`);
    return el("div", "row apart", all, drawOffer(section, offers));
  }
  const isEachOffered = offer === "by_ids" && items.length > 1;
  /** @param {Item} item */
  const drawItem = ({ id, note, text }) =>
    el(
      "li",
      "",
      el(
        "div",
        "row apart",
        el("p", "soft small", note ? `${id} · ${note}` : id),
        isEachOffered && drawOffer({ ...section, ids: [id] }, offers),
      ),
      text && zone(text),
    );
  return el(
    "div",
    "stack tight",
    el("p", "", `${words}:`),
    el("ul", "stack tight", items.map(drawItem)),
    rest && el("p", "soft small", rest),
    el("div", "", drawOffer(section, offers)),
  );
}

/**
 * A button only widens the request. The owner then sees what that takes, and confirms it.
 * @param {Section} section
 * @param {Offers} offers
 */
function drawOffer({ offer, ids }, { verb, request, widen }) {
  const { sources } = request;
  /** @type {(what: string, wider: Partial<Request>) => HTMLElement} */
  const too = (what, wider) =>
    button(`${verb} ${what} too`, "", () => widen({ ...request, ...wider }));
  const these = ids.length === 1 ? ids[0] : `these ${ids.length.toLocaleString("en")}`;
  switch (offer) {
    case "by_ids":
      return too(these, { sources: [...sources, ...ids] });
    case "derived":
      return too("what is derived", { derived: true });
    case "within_words":
      return too("it there", { sources: sources.map((it) => it.replace(/^text:/, "part:")) });
    case "reject":
      return el(
        "p",
        "small",
        "To suspend it for everyone, judge and reject it under ",
        el("a", { href: "#/shared" }, "Shared"),
        prose(
          `. To delete its text, ask the operator to run \`permit community remove ${ids[0]}\`.`,
        ),
      );
    default:
      return null;
  }
}
