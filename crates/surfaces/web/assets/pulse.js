// Follows the server's news: the open panes, the transcript and alarms.

/** @import { Pulse, Waiting } from "./types.js" */
import { ask } from "./api.js";
import { canNotify } from "./notify.js";

const RETRY_MS = 1500;

/** @type {Set<(pulse: Pulse) => void>} */
const listeners = new Set();
/** @type {Pulse | undefined} */
let latest;
/** @type {string | undefined} */
let seen;

/**
 * Calls `listener` with the latest news, if there is any yet, and again on each change.
 * @param {(pulse: Pulse) => void} listener
 * @param {AbortSignal} [signal]
 */
export function onPulse(listener, signal) {
  if (signal?.aborted) return;
  listeners.add(listener);
  signal?.addEventListener("abort", () => listeners.delete(listener));
  if (latest) listener(latest);
}

/**
 * Calls `redraw` whenever the history may have changed, one call at a time. The pulse itself tells of
 * whatever makes that fail.
 * @param {() => Promise<unknown>} redraw
 * @param {AbortSignal} signal
 */
export function onHistory(redraw, signal) {
  let [drawn, isBusy] = [-1, false];
  onPulse(async () => {
    if (isBusy) return;
    isBusy = true;
    while (
      !signal.aborted &&
      latest &&
      !latest.state.trouble &&
      latest.state.transcript !== drawn
    ) {
      drawn = latest.state.transcript;
      await redraw().catch(() => {});
    }
    isBusy = false;
  }, signal);
}

/** A browser has only six connections to a server, so of the hidden tabs only one holds a request open. */
export async function followPulse() {
  for (;;) {
    const changed = new AbortController();
    const { signal } = changed;
    document.addEventListener("visibilitychange", () => changed.abort(), { signal });
    const follow = async () => {
      while (!signal.aborted) await beat(signal);
    };
    if (document.hidden && navigator.locks)
      await navigator.locks.request("pulse", { signal }, follow).catch(() => {});
    else await follow();
  }
}

/** @param {AbortSignal} signal */
async function beat(signal) {
  const known = new Map(latest?.panes.map(({ id, headline }) => [id, headline]));
  const watching = document.hasFocus() || canNotify();
  let news;
  try {
    news = await ask("pulse", { seen, known: [...known.keys()], watching }, signal);
  } catch {
    if (signal.aborted) return;
    const state = { transcript: 0, trouble: null, alarms: 0, alarm: null, audit_failed: false };
    if (latest?.connected !== false) tell({ panes: [], state, ...latest, connected: false });
    seen = undefined;
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    return;
  }
  if (news.tag === seen) return;
  seen = news.tag;
  const panes = news.panes.map((/** @type {Waiting} */ pane) => ({
    id: pane.id,
    headline: pane.headline ?? known.get(pane.id),
  }));
  // A read that failed says nothing of the panes.
  tell({
    panes: news.state.trouble ? (latest?.panes ?? []) : panes,
    state: news.state,
    connected: true,
  });
}

/** @param {Pulse} pulse */
function tell(pulse) {
  latest = pulse;
  for (const listener of listeners) listener(pulse);
}
