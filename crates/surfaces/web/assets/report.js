// Draws the report of an operation: what it did, what goes, and what stays.

/** @import { Item, Report, Section } from "./types.js" */
import { button, el, prose } from "./dom.js";
import { zone } from "./zone.js";

/**
 * @typedef {{sources: string[], derived: boolean}} Request
 * @typedef {{verb: string, request: Request, widen: (request: Request) => unknown}} Offers
 */

/**
 * What the owner must not miss comes first: beforehand what goes, and afterwards what stays.
 * @param {Report} report
 * @param {Offers} [offers] For a removal, how to take more.
 */
export function drawReport(report, offers, isDone = true) {
  const { headline, tone, facts, sections, left, beyond_reach, unfinished } = report;
  const rows = facts.flatMap(([name, figure]) => [el("dt", "", name), el("dd", "", figure)]);
  const going = sections.map((section) => drawSection(section, offers));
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
    el("p", tone, el("strong", "", headline), warning),
    unfinished !== null && el("p", "problem", unfinished),
    rows.length > 0 && el("dl", "facts", rows),
    ...(isDone ? [staying, ...going] : [...going, staying]),
    beyond_reach.length > 0 &&
      el(
        "details",
        "soft small",
        el("summary", "", "What erasing cannot reach"),
        bullets(beyond_reach),
      ),
  ];
}

/** @param {string[]} points */
function bullets(points) {
  const items = points.map((point) => el("li", "", prose(point)));
  return items.length > 0 && el("ul", "bullets", items);
}

/**
 * @param {Section} section
 * @param {Offers} [offers]
 */
function drawSection(section, offers) {
  const { words, items, more, points, quote, offer, advice } = section;
  const rest = more > 0 ? ` and ${more.toLocaleString("en")} more` : "";
  const action = advice ? el("p", "soft small", prose(advice)) : drawOffer(section, offers);
  const hasDetail = points.length > 0 || quote || items.some(({ note, text }) => note || text);
  if (!hasDetail) {
    const ids = items.map(({ id }) => id).join(", ");
    return el(
      "div",
      "row apart",
      el("p", "", ids ? `${words}: ${ids}${rest}` : `${words}.`),
      action,
    );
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
    items.length > 0 && el("ul", "stack tight", items.map(drawItem)),
    bullets(points),
    quote && zone(quote),
    rest && el("p", "soft small", rest),
    action && el("div", "", action),
  );
}

/**
 * A button only widens the request. The owner then sees what that takes, and confirms it.
 * @param {Section} section
 * @param {Offers} [offers]
 */
function drawOffer({ offer, ids }, offers) {
  if (!offers) return null;
  const { verb, request, widen } = offers;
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
