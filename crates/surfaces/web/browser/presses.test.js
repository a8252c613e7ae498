// Which presses count on a pane with several values.

import assert from "node:assert/strict";
import { ONCE, armed, button, pageTest } from "./rig.js";

const LONG = Array.from({ length: 150 }, (_, nth) => `Line ${nth}`).join("\n");
const LINES = LONG.split("\n").length;

const marks = (page) =>
  page.locator(".choices :checked").evaluateAll((radios) => radios.map(({ value }) => value));

/** The lines of the long value that are on the screen. */
function linesInView(page) {
  return page.locator(".judged .text", { hasText: "Line 0" }).evaluate((text) => {
    const lines = [...text.childNodes].filter((node) => node instanceof Text);
    return lines.flatMap((line, nth) => {
      const range = new Range();
      range.selectNode(line);
      const { top, bottom } = range.getBoundingClientRect();
      return top >= 0 && bottom <= innerHeight ? [nth] : [];
    });
  });
}

/** Presses `key` until `isDone`, and counts the lines that were shown before the last press. */
async function linesShownBy(page, key, isDone, shown = new Set()) {
  for (let presses = 0; !(await isDone()); presses += 1) {
    assert.ok(presses < 20, "the key gets nowhere");
    await armed(page);
    for (const nth of await linesInView(page)) shown.add(nth);
    await page.keyboard.press(key);
  }
  return shown.size;
}

pageTest(
  "a value cannot be marked accepted on a pane that has just arrived or moved",
  async (rig) => {
    const page = await rig.signedIn();
    await page.getByText("Nothing waits for you").waitFor();
    // From within the page, so that a busy machine cannot make the presses late.
    await page.evaluate(() => {
      globalThis.pressAll = () => {
        for (const key of ["a", "o"])
          document.activeElement.dispatchEvent(
            new KeyboardEvent("keydown", { key, bubbles: true }),
          );
        document.querySelector('[value="accept"]').click();
      };
      const arrival = new MutationObserver(() => {
        if (!document.querySelector(".choices")) return;
        arrival.disconnect();
        pressAll();
      });
      arrival.observe(document.body, { childList: true, subtree: true });
    });
    void rig.call("mail__send", { file: "first", to: "second" });
    await armed(page);
    assert.deepEqual(await marks(page), []);
    await page.evaluate(() => {
      document.querySelector("main").style.setProperty("margin-top", "6px");
      pressAll();
    });
    assert.deepEqual(await marks(page), []);

    await armed(page);
    await page.keyboard.press("a");
    assert.deepEqual(await marks(page), ["accept"]);
  },
);

pageTest("a key goes back to the part of a value that was jumped over", async (rig) => {
  const page = await rig.signedIn();
  const reply = rig.call("mail__send", { body: LONG, to: "bo@example.com" });
  await armed(page);
  const atFirst = new Set(await linesInView(page));
  await page.keyboard.press("j");
  const areBothMarked = async () => (await marks(page)).length === 2;
  assert.equal(await linesShownBy(page, "a", areBothMarked, atFirst), LINES);
  await armed(page);
  await page.keyboard.press("Enter");
  assert.equal((await reply).status, "ok");
});

pageTest(
  "Enter on a button shows what was jumped over, but rejecting needs no look",
  async (rig) => {
    const page = await rig.signedIn();
    let sent = 0;
    page.on("request", (request) => (sent += Number(request.url().endsWith("/api/decide"))));
    const reply = rig.call("mail__send", { body: LONG });
    await armed(page);
    const atFirst = new Set(await linesInView(page));
    await button(page, ONCE).focus();
    const isSent = () =>
      page.evaluate(() => new Promise(requestAnimationFrame)).then(() => sent > 0);
    assert.equal(await linesShownBy(page, "Enter", isSent, atFirst), LINES);
    assert.equal((await reply).status, "ok");

    await page.getByText("Nothing waits for you").waitFor();
    const next = rig.call("mail__send", { body: LONG });
    await armed(page);
    await page.keyboard.press("r");
    assert.equal((await next).status, "declined");
  },
);

pageTest("Enter sends the answers that were chosen by mouse", async (rig) => {
  const page = await rig.signedIn();
  const reply = rig.call("mail__send", { subject: "first", to: "second" });
  await armed(page);
  for (const radio of await page.getByRole("radio", { name: ONCE }).all()) await radio.check();
  await armed(page);
  await page.keyboard.press("Enter");
  assert.equal((await reply).status, "ok");
});
