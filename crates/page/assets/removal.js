// Erasing and revoking. Each first shows what it would do.

import { ask } from "./api.js";
import { dialog } from "./ask.js";
import { el, fill, problem, prose, toast } from "./dom.js";

/** @typedef {{effects: string[], is_empty: boolean, limits?: string[], record?: number | null}} Outcome */

/** @param {string[]} sentences */
function bullets(sentences) {
  return el(
    "ul",
    "bullets",
    sentences.map((words) => el("li", "", prose(words))),
  );
}

/**
 * The button works only once the latest dry run is on the screen.
 * @param {HTMLElement} place
 * @param {HTMLButtonElement} submit
 * @param {() => Promise<Outcome>} dryRun
 */
function previewer(place, submit, dryRun) {
  let latest = 0;
  return async () => {
    const mine = (latest += 1);
    submit.disabled = true;
    fill(place, el("p", "soft", "Looking through the log…"));
    const outcome = await dryRun().catch((error) => void fill(place, problem(error)));
    if (!outcome || mine !== latest) return;
    const limits =
      outcome.limits &&
      el(
        "details",
        "soft small",
        el("summary", "", "What erasing cannot reach"),
        bullets(outcome.limits),
      );
    fill(place, bullets(outcome.effects), limits);
    submit.disabled = outcome.is_empty;
  };
}

/**
 * @param {string} source
 * @param {() => unknown} reload
 * @param {string} name The source as it may be drawn.
 */
export function erase(source, reload, name = source) {
  const effects = el("div", { class: "stack tight", role: "status" });
  const derived = el("input", { type: "checkbox" });
  const body = [
    el("p", "", "The text is destroyed, in the transcript too. This cannot be undone."),
    el("label", "check", derived, "Also erase everything derived from it"),
    effects,
  ];
  /** @param {boolean} dry_run */
  const run = (dry_run) => ask("erase", { source, derived: derived.checked, dry_run });
  const submit = dialog(
    { title: `Erase ${name}?`, body, action: "Erase for good", style: "danger" },
    async () => {
      const { unfinished } = await run(false);
      return () => {
        toast(unfinished ?? "Erased.");
        return reload();
      };
    },
  );
  const preview = previewer(effects, submit, () => run(true));
  derived.addEventListener("change", preview);
  return preview();
}

/**
 * @param {string} source
 * @param {string} title
 * @param {() => unknown} reload
 */
export function revoke(source, title, reload) {
  const effects = el("div", { class: "stack tight", role: "status" });
  const submit = dialog({ title, body: [effects], action: "Revoke" }, async () => {
    const { record } = await ask("revoke", { source, dry_run: false });
    const undo = async () => {
      await ask("undo-revocation", { record });
      toast("Undone.");
      await reload();
    };
    return () => {
      toast("Revoked.", record === null ? undefined : undo);
      return reload();
    };
  });
  return previewer(effects, submit, () => ask("revoke", { source, dry_run: true }))();
}
