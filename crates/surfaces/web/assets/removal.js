// Erasing and revoking. Each first shows what it would do, and afterwards whatever it left.

/** @import { Request } from "./report.js" */
/** @import { Report } from "./types.js" */
import { ask } from "./api.js";
import { dialog } from "./dialog.js";
import { button, el, fill, errorBox, toast } from "./dom.js";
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
  /** @param {boolean} dry_run */
  const run = (dry_run) => ask(isErasure ? "erase" : "revoke", { ...request, dry_run });
  const [action, style] = isErasure ? ["Erase for good", "danger"] : [verb, "main"];
  const submit = dialog({ title, body, action, style }, async () => {
    const report = await run(false);
    return () => {
      tell(report, request, removal.reload);
      return removal.reload();
    };
  });
  /** @param {Request} latest */
  const widen = async (latest) => {
    request = latest;
    derived.checked = latest.derived;
    submit.disabled = true;
    fill(place, el("p", "soft", "Looking through the log…"));
    const report = await run(true).catch((error) => {
      if (request === latest) fill(place, errorBox(error));
    });
    if (!report || request !== latest) return;
    fill(place, drawReport(report, { verb, request, widen }, false));
    submit.disabled = report.is_empty;
  };
  derived.addEventListener("change", () => widen({ ...request, derived: derived.checked }));
  return widen(first);
}

/**
 * Shows what an operation came to. A toast passes, so it serves only if nothing stays.
 * @param {Report} report
 * @param {Request} request What to add to, if the owner wants more to go.
 * @param {() => unknown} reload
 */
export function tell(report, request, reload) {
  const takeBack = async () => {
    tell(await ask("undo", report.undo), request, reload);
    await reload();
  };
  const undo = report.undo ? takeBack : undefined;
  if (report.left.length === 0 && report.unfinished === null) return toast(report.summary, undo);
  const verb = report.beyond_reach.length > 0 ? "Erase" : "Revoke";
  const box = el("dialog", { "aria-labelledby": "report-title" });
  /** @param {Request} wider */
  const widen = (wider) => {
    box.close();
    return confirm({ verb, title: `${verb} more?`, reload }, wider);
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
      el("div", "report stack tight", drawReport(report, { verb, request, widen })),
      el("div", "buttons", buttons),
    ),
  );
  box.addEventListener("close", () => box.remove());
  addEventListener("hashchange", () => box.close(), { once: true });
  document.body.append(box);
  box.showModal();
}
