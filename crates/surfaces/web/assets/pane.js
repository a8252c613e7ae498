// Draws a pane: the values to judge, where they came from, and then all else that the call carries.

/** @import { Excerpts, Field, Pane, CardValue } from "./types.js" */
import { batch, community } from "./batch.js";
import { count, el, prose, sentence } from "./dom.js";
import { flags, own, parts, text, zone } from "./zone.js";

/** A value of up to this many characters is set large. */
const SHORT = 64;

/**
 * @param {Pane} pane
 * @param {boolean} isAsked Whether it is put to the owner, and not looked back on.
 */
export function drawPane(pane, isAsked) {
  const gated = pane.batch ? [] : pane.values.filter((value) => value.gated);
  const passing = pane.batch ? [] : pane.values.filter((value) => !value.gated);
  const values = gated.map((value) => judged(value, pane.kind === "keep"));
  const isCallAlone = pane.kind === "call" && gated.length === 0;
  const body = el(
    "div",
    "stack",
    parts(pane.body),
    isCallAlone && el("p", "", "No value needs a decision, but the call itself does."),
    pane.batch && batch(pane.batch, pane.values),
    values,
    passing.length > 0 && passes(passing),
  );
  const element = el(
    "article",
    {
      class: `pane ${pane.kind} ${isAsked ? "open" : ""}`,
      tabindex: "-1",
      "aria-labelledby": "question",
    },
    el(
      "header",
      "",
      el("h1", { id: "question" }, pane.question),
      el("span", "soft small", `${pane.id} · ${pane.day}`),
    ),
    el("div", "sides", aside(pane), body),
  );
  return { element, body, values };
}

/** @param {Pane} pane */
function aside({ instruction, sources }) {
  if (!instruction && sources.length === 0) return null;
  const typed =
    instruction &&
    el(
      "div",
      "instruction",
      el("h2", "caption", "You last typed in this conversation"),
      own(instruction[0]),
      el("p", "soft small", instruction[1]),
    );
  const trail =
    sources.length > 0 &&
    el("details", "sources", el("summary", "caption", "How it got here"), parts(sources.slice(1)));
  return el("aside", { class: "stack", "aria-label": "Context" }, typed, trail);
}

/**
 * @param {CardValue} value
 * @param {boolean} isOneOfAList
 */
function judged(value, isOneOfAList) {
  const length = value.text.runs.reduce((sum, run) => sum + run.text.length, 0);
  const type = value.type !== "string" && el("span", "soft", value.type);
  const reason = isOneOfAList ? value.reason : `${value.reason} ${value.history}`;
  return el(
    "div",
    { class: "value", role: "group", tabindex: "-1", "aria-label": value.name },
    (!isOneOfAList || type) && el("h2", "name", value.name, type),
    zone(value.text, length <= SHORT && !isOneOfAList ? "judged short" : "judged"),
    place(value),
    parts(value.replaces),
    value.excerpt && excerpts(value.excerpt),
    community(value),
    el("div", "row apart last", el("p", "why", prose(reason))),
  );
}

/** @param {CardValue} value */
function place({ place: pointer }) {
  return pointer && el("div", "", el("p", "why", "Its place, as a JSON Pointer:"), zone(pointer));
}

/** @param {Excerpts} found */
function excerpts({ places, more, partial }) {
  const how = partial ? ", but only inside something longer" : "";
  const drawn = places.map(([origin, fields], nth) =>
    excerpt(`${nth === 0 ? "Found" : "Also found"} in ${origin}${how}`, fields),
  );
  const rest = more > 0 ? `It is in ${count(more, "more place")} too. ` : "";
  const doubt = places.length > 1 && el("p", "why", `${rest}It may have come from any of them.`);
  return [...drawn, doubt];
}

/**
 * @param {string} caption
 * @param {Field[]} fields
 */
function excerpt(caption, fields) {
  const rows = fields.map(({ name, text: words, skipped }) =>
    name ? [el("dt", "", text(name)), el("dd", "", text(words, skipped))] : [text(words, skipped)],
  );
  return el(
    "figure",
    "excerpt",
    el("figcaption", "caption", caption),
    el("div", "zone", fields[0].name ? el("dl", "", rows.flat()) : rows.flat()),
    // The highlighted field repeats the value, whose warnings stand above.
    fields.slice(0, -1).flatMap((field) => flags(field.text)),
  );
}

/** @param {CardValue[]} values */
function passes(values) {
  const rows = values.flatMap((value) => [
    el("dt", "", value.name),
    el("dd", "", zone(value.text), place(value), el("p", "why", sentence(value.reason))),
  ]);
  return el(
    "div",
    "stack tight",
    el("h2", "caption", "Also in this call, with no decision needed"),
    el("dl", "passing", rows),
  );
}
