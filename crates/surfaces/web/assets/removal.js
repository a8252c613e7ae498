// Erasing and revoking. Each first shows what it would do, and afterwards whatever it left.

/** @import { Report, Request } from "./report.js" */
import { ask } from "./api.js";
import { dialog } from "./ask.js";
import { button, el, fill, problem, toast } from "./dom.js";
import { drawReport } from "./report.js";

/**
 * @typedef {object} Removal
 * @property {"Erase" | "Revoke"} verb
 * @property {string} title
 * @property {() => unknown} reload
 */

/**
 * @param {string} source
 * @param {() => unknown} reload
 * @param {string} name The source as it may be drawn.
 */
export function erase(source, reload, name = source) {
  const request = { sources: [source], derived: false };
  return confirm({ verb: "Erase", title: `Erase ${name}?`, reload }, request);
}

/**
 * @param {string} source
 * @param {string} title
 * @param {() => unknown} reload
 */
export function revoke(source, title, reload) {
  return confirm({ verb: "Revoke", title, reload }, { sources: [source], derived: false });
}

/**
 * The button works only once the dry run of the latest request is on the screen.
 * @param {Removal} removal
 * @param {Request} first
 */
function confirm(removal, first) {
  const { verb, title } = removal;
  const isErasure = verb === "Erase";
  const place = el("div", { class: "report stack tight", role: "status", tabindex: "0" });
  const derived = el("input", { type: "checkbox" });
  const body = [
    isErasure &&
      el("p", "", "What is erased is destroyed, in the transcript too. This cannot be undone."),
    isErasure && el("label", "check", derived, "Also erase everything derived from it"),
    place,
  ];
  let request = first;
  /** @type {(dry_run: boolean) => Promise<Report>} */
  const run = (dry_run) => ask(verb.toLowerCase(), { ...request, dry_run });
  const [action, style] = isErasure ? ["Erase for good", "danger"] : [verb, "main"];
  const submit = dialog({ title, body, action, style }, async () => {
    const report = await run(false);
    return () => conclude(removal, request, report);
  });
  /** @param {Request} latest */
  const widen = async (latest) => {
    request = latest;
    derived.checked = latest.derived;
    submit.disabled = true;
    fill(place, el("p", "soft", "Looking through the log…"));
    const report = await run(true).catch((error) => {
      if (request === latest) fill(place, problem(error));
    });
    if (!report || request !== latest) return;
    fill(place, drawReport(report, { verb, request, widen }, false));
    submit.disabled = report.is_empty;
  };
  derived.addEventListener("change", () => widen({ ...request, derived: derived.checked }));
  return widen(first);
}

/**
 * A toast passes, so it serves only if nothing stays.
 * @param {Removal} removal
 * @param {Request} request
 * @param {Report} report
 */
function conclude(removal, request, report) {
  const { verb, reload } = removal;
  const { record, left, unfinished, is_empty, headline } = report;
  const undo = async () => {
    const { restored } = await ask("undo-revocation", { record });
    toast(restored > 0 ? "Undone." : "Nothing is left to bring back.");
    await reload();
  };
  if (left.length === 0 && unfinished === null) {
    toast(is_empty ? headline : `${verb}d.`, record === null ? undefined : undo);
    return reload();
  }
  tellWhatStays(removal, request, report, record === null ? null : undo);
  return reload();
}

/**
 * For a block that was forgotten, or revoked by its own button.
 * @param {string} id
 * @param {Report} report
 * @param {() => Promise<unknown>} undo
 * @param {() => unknown} reload
 */
export function tellWhatOutlasts(id, report, undo, reload) {
  tellWhatStays(
    { verb: "Revoke", title: "", reload },
    { sources: [id], derived: false },
    report,
    undo,
  );
}

/**
 * @param {Removal} removal
 * @param {Request} request
 * @param {Report} report
 * @param {(() => Promise<unknown>) | null} undo
 */
function tellWhatStays(removal, request, report, undo) {
  const { verb } = removal;
  const box = el("dialog", { "aria-labelledby": "report-title" });
  /** @param {Request} wider */
  const widen = (wider) => {
    box.close();
    return confirm({ ...removal, title: `${verb} more?` }, wider);
  };
  const buttons = [
    undo && button("Undo", "", () => undo().then(() => box.close())),
    button("Close", "main", () => box.close()),
  ];
  fill(
    box,
    el(
      "div",
      "stack",
      el("h2", { id: "report-title" }, "Not all of it is gone"),
      el("div", "report stack tight", drawReport(report, { verb, request, widen }, true)),
      el("div", "buttons", buttons),
    ),
  );
  box.addEventListener("close", () => box.remove());
  addEventListener("hashchange", () => box.close(), { once: true });
  document.body.append(box);
  box.showModal();
}
