// Follows the server's updates: the open panes, the transcript and alarms.

/** @import { QueueRow, State } from "./types.js" */
import { ask, mayPass } from "./api.js";
import { canNotify } from "./notify.js";

/** @typedef {QueueRow & {id: string}} Waiting */
/** @typedef {{panes: Waiting[], state: State, connected: boolean}} Live */

export const RETRY_MS = 1500;

/** @type {Set<(live: Live) => void>} */
const listeners = new Set();
/** @type {Live | undefined} */
let latest;
/** @type {string | undefined} */
let seen;

/**
 * Calls `listener` with the latest update, if there is any yet, and again on each change.
 * @param {(live: Live) => void} listener
 * @param {AbortSignal} [signal]
 */
export function onUpdate(listener, signal) {
  if (signal?.aborted) return;
  listeners.add(listener);
  signal?.addEventListener("abort", () => listeners.delete(listener));
  if (latest) listener(latest);
}

/**
 * Calls `redraw` whenever the history may have changed, one call at a time, and again if it fails.
 * @param {() => Promise<unknown>} redraw
 * @param {AbortSignal} signal
 */
export function onHistory(redraw, signal) {
  let [drawn, isBusy] = [-1, false];
  onUpdate(async () => {
    if (isBusy) return;
    isBusy = true;
    while (!signal.aborted && latest && !latest.state.error && latest.state.transcript !== drawn) {
      drawn = latest.state.transcript;
      await redraw().catch(async (error) => {
        if (!mayPass(error)) return;
        drawn = -1;
        await pause(RETRY_MS);
      });
    }
    isBusy = false;
  }, signal);
}

/** @param {number} milliseconds */
export function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** A browser has only six connections to a server, so of the hidden tabs only one holds a request open. */
export async function followUpdates() {
  for (;;) {
    const changed = new AbortController();
    const { signal } = changed;
    document.addEventListener("visibilitychange", () => changed.abort(), { signal });
    const follow = async () => {
      while (!signal.aborted) await poll(signal);
    };
    if (document.hidden && navigator.locks)
      await navigator.locks.request("updates", { signal }, follow).catch(() => {});
    else await follow();
  }
}

/** @param {AbortSignal} signal */
async function poll(signal) {
  const known = new Map(latest?.panes.map((pane) => [pane.id, pane]));
  const watching = document.hasFocus() || canNotify();
  let update;
  try {
    update = await ask("updates", { seen, known: [...known.keys()], watching }, signal);
  } catch {
    if (signal.aborted) return;
    const state = { transcript: 0, error: null, alarms: 0, alarm: null, audit_failed: false };
    if (latest?.connected !== false) tell({ panes: [], state, ...latest, connected: false });
    seen = undefined;
    await pause(RETRY_MS);
    return;
  }
  if (update.tag === seen) return;
  seen = update.tag;
  const panes = update.panes.map(([id, row]) => ({
    id,
    ...(row ?? known.get(id) ?? { headline: `Pane ${id}`, glimpse: null }),
  }));
  // A read that failed says nothing of the panes.
  tell({
    panes: update.state.error ? (latest?.panes ?? []) : panes,
    state: update.state,
    connected: true,
  });
}

/** @param {Live} live */
function tell(live) {
  latest = live;
  for (const listener of listeners) listener(live);
}
