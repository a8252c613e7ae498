// Draws a pane: who, where and how much first, each with the record that it came from.

/** @import { Pane } from "./types.js" */
import { batch, standouts } from "./batch.js";
import { el } from "./dom.js";
import { drawValue, fixed } from "./value.js";
import { own, parts } from "./zone.js";

const AGE_MS = 15_000;
const AGO = new Intl.RelativeTimeFormat("en");

/**
 * @typedef {object} Drawn
 * @property {HTMLElement} element
 * @property {HTMLElement} body All that must be seen before the pane is accepted.
 * @property {Map<number, HTMLElement>} values The gated ones by their places, in the order shown.
 * @property {HTMLElement[]} rows Those of a batch.
 */

/**
 * @param {Pane} pane
 * @param {boolean} isAsked Whether it is put to the owner, and not looked back on.
 * @returns {Drawn}
 */
export function drawPane(pane, isAsked) {
  const values = new Map();
  /** @param {number} place */
  const draw = (place) => {
    const drawn = drawValue(pane.values[place], pane.kind !== "keep");
    if (pane.values[place].gated) values.set(place, drawn);
    return drawn;
  };
  const listed = pane.order.filter((place) => !pane.values[place].fixed);
  const table = pane.batch && batch(pane.batch, pane.values);
  const isCallAlone = pane.kind === "call" && !pane.values.some((value) => value.gated);
  const body = el(
    "div",
    "stack",
    parts(pane.body),
    isCallAlone && el("p", "", "No value needs a decision, but the call itself does."),
    pane.batch && table && standouts(pane.batch, table.rows),
    listed.filter((place) => !table || pane.values[place].leading).map(draw),
    table?.element,
    listed.filter((place) => table && !pane.values[place].leading).map(draw),
    fixed(pane.order.map((place) => pane.values[place]).filter((value) => value.fixed)),
    pane.granted.length > 0 &&
      el("div", "stack tight", el("h2", "caption", "The grant that you made"), parts(pane.granted)),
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
      el("span", "soft small", age(pane), pane.tool && ` · ${pane.tool}`, ` · ${pane.id}`),
    ),
    el("div", "sides", body, aside(pane)),
  );
  return { element, body, values, rows: table?.rows ?? [] };
}

/**
 * It counts on from the server's figure, since this device's clock may differ.
 * @param {Pane} pane
 */
function age({ age_ms: atFirst, day }) {
  if (atFirst === null) return day;
  const opened = Date.now() - atFirst;
  const element = el("time", { title: new Date(opened).toLocaleString() });
  const tell = () => {
    element.textContent = ago(Math.floor((Date.now() - opened) / 60_000));
    setTimeout(() => element.isConnected && tell(), AGE_MS);
  };
  tell();
  return element;
}

/** @param {number} minutes */
function ago(minutes) {
  if (minutes < 1) return "just now";
  if (minutes < 120) return AGO.format(-minutes, "minute");
  const hours = Math.floor(minutes / 60);
  return hours < 48 ? AGO.format(-hours, "hour") : AGO.format(-Math.floor(hours / 24), "day");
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
