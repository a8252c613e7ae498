// Signing in: by a link from the terminal, or at the team's provider.

import { ask, hasSession, signIn } from "./api.js";
import { el, explain, fill, oneAtATime, errorBox, prose } from "./dom.js";

const ATTEMPT = "permit-attempt";

/** Uses up the link or the code that the address holds. Gives the reason if it is refused. */
export async function enter() {
  const link = /^#link=(.*)/.exec(location.hash)?.[1];
  const answer = new URLSearchParams(location.search);
  if (link === undefined && !answer.has("state")) return "";
  const attempt = JSON.parse(sessionStorage.getItem(ATTEMPT) ?? "{}");
  sessionStorage.removeItem(ATTEMPT);
  history.replaceState(null, "", `/${link === undefined ? (attempt.view ?? "") : ""}`);
  const code = answer.get("code");
  // Otherwise another site could sign this browser in to someone else's memory.
  if (link === undefined && answer.get("state") !== attempt.state)
    return "That sign-in was not begun in this tab. Sign in again.";
  const offer = link === undefined ? code && { code, verifier: attempt.verifier } : { link };
  if (!offer) return "The provider did not sign you in. Try again, or ask the operator.";
  return signIn(offer).then(() => "", explain);
}

/**
 * @param {HTMLElement} main
 * @param {string} refusal
 */
export async function askToSignIn(main, refusal) {
  const reply = await ask("provider", { begin: false }).catch(() => ({ offered: false }));
  const offered = "offered" in reply && reply.offered;
  const button = el("button", { type: "button", class: "primary" }, "Sign in");
  button.addEventListener("click", oneAtATime(goToProvider));
  const words = offered
    ? "Your team's provider will ask who you are."
    : "Run `permit page` in a terminal, and open the link that it prints. A link works once.";
  const card = el(
    "div",
    "card empty",
    el("h1", "", offered ? "Sign in with your team's account" : "Sign in from your terminal"),
    el("p", "", prose(words)),
    offered && el("p", "", button),
  );
  fill(main, el("div", "stack", refusal && errorBox(refusal), card));
  document.title = "Sign in · permit";
  // The link opens in a tab of its own.
  addEventListener("storage", () => hasSession() && location.reload());
}

async function goToProvider() {
  const reply = await ask("provider", { begin: true });
  if ("offered" in reply) return;
  const { url, state, verifier } = reply;
  sessionStorage.setItem(ATTEMPT, JSON.stringify({ state, verifier, view: location.hash }));
  location.assign(url);
}
