// The browser's notifications. One holds only our own words, and has no button that decides.

/** @import { Waiting } from "./updates.js" */
import { button, toast } from "./dom.js";

/** @type {Map<string, Notification>} */
const shown = new Map();

/** A phone's browser has the permission but cannot use it without a service worker. */
const isPossible =
  "Notification" in globalThis && isSecureContext && !/Android/.test(navigator.userAgent);

export function canNotify() {
  return isPossible && Notification.permission === "granted";
}

/** A button that asks for the permission, while it can still be given. */
export function offerNotifications() {
  if (!isPossible || Notification.permission !== "default") return null;
  const offer = button("Notify me when something waits", "", async () => {
    await Notification.requestPermission();
    offer.remove();
    toast(
      canNotify()
        ? "You will be notified while this tab stays open."
        : "The browser did not allow notifications.",
    );
  });
  return offer;
}

/**
 * @param {Waiting[]} arrived
 * @param {Waiting[]} open
 */
export function notify(arrived, open) {
  for (const [id, notification] of shown) {
    if (open.some((pane) => pane.id === id)) continue;
    notification.close();
    shown.delete(id);
  }
  const pane = arrived.at(-1);
  if (!pane || !canNotify() || document.hasFocus()) return;
  const notification = new Notification("permit needs your decision", {
    body: pane.headline,
    tag: pane.id,
  });
  notification.addEventListener("click", () => {
    location.hash = `#/decide/${pane.id}`;
    focus();
  });
  shown.set(pane.id, notification);
}
