// Which presses count.

import assert from "node:assert/strict";
import { ONCE, armed, button, choose, pageTest, visit } from "./rig.js";

const LONG = Array.from({ length: 150 }, (_, nth) => `Line ${nth}`).join("\n");
const LINES = LONG.split("\n").length;

const marks = (page) =>
  page.locator(".choices :checked").evaluateAll((radios) => radios.map(({ value }) => value));

/** The lines of the long value that are on the screen, and not under the buttons. */
function linesInView(page) {
  return page.locator(".judged .text", { hasText: "Line 0" }).evaluate((text) => {
    const lines = [...text.childNodes].filter((node) => node instanceof Text);
    const end = document.querySelector(".pane > footer").getBoundingClientRect().top;
    return lines.flatMap((line, nth) => {
      const range = new Range();
      range.selectNode(line);
      const { top, bottom } = range.getBoundingClientRect();
      return top >= 0 && bottom <= end ? [nth] : [];
    });
  });
}

/** Pages with Space to the end, and counts the lines that were shown. */
async function linesShownBySpace(page, shown) {
  for (let presses = 0; await page.locator(".read-on").isVisible(); presses += 1) {
    assert.ok(presses < 60, "the key gets nowhere");
    await page.keyboard.press("Space");
    await page.waitForTimeout(200);
    for (const nth of await linesInView(page)) shown.add(nth);
  }
  return shown.size;
}

/** Presses keys from within the page, so that a busy machine cannot make them late. */
function pressAtOnce(page, ...keys) {
  return page.evaluate((all) => {
    for (const key of all)
      document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  }, keys);
}

pageTest("a value cannot be marked on a pane that has just arrived", async (rig) => {
  const page = await rig.signedIn();
  await page.getByText("Nothing waits for you").waitFor();
  await page.evaluate(() => {
    const arrival = new MutationObserver(() => {
      if (!document.querySelector(".choices")) return;
      arrival.disconnect();
      document.activeElement.dispatchEvent(
        new KeyboardEvent("keydown", { key: "a", bubbles: true }),
      );
      document.querySelector('[value="accept"]').click();
    });
    arrival.observe(document.body, { childList: true, subtree: true });
  });
  void rig.call("memory_remember", { text: ["Ana likes tea", "Bo likes gin"], confirm: true });
  await page.getByText("so that did not count").waitFor();
  assert.deepEqual(await marks(page), []);
  await page.waitForTimeout(700);
  await page.keyboard.press("a");
  assert.deepEqual(await marks(page), ["accept"]);
});

pageTest("the buttons are in view, and accept nothing that has not been", async (rig) => {
  const page = await rig.signedIn({ viewport: { width: 1280, height: 800 } });
  const reply = rig.call("mail__send", { body: LONG, to: "bo@example.com" });
  await armed(page);
  const { x, y, width, height } = await button(page, ONCE).boundingBox();
  assert.ok(y + height <= 800);
  assert.equal(await page.locator(".judged").last().textContent(), LONG);
  const atFirst = new Set(await linesInView(page));
  await page.mouse.click(x + width / 2, y + height / 2);
  await page.getByText("Not all of it has been shown").waitFor();
  await pressAtOnce(page, ..."aoaoaoagaoao");
  assert.equal(await page.evaluate(() => scrollY), 0, "a key that accepts does not page");

  await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
  await button(page, "Show what was skipped ↑").waitFor();
  for (const nth of await linesInView(page)) atFirst.add(nth);
  await page.keyboard.press("o");
  assert.equal(await linesShownBySpace(page, atFirst), LINES);
  assert.equal((await rig.permit("review", "list")).length, 1);
  await page.keyboard.press("o");
  assert.equal((await reply).status, "ok");
});

pageTest("a run of presses does not go on to accept the next pane", async (rig) => {
  await rig.ask("mail__send", { to: "bo@example.com" });
  const { pane: next } = await rig.ask("mail__send", { to: "eve@example.net" });
  const page = await rig.signedIn();
  await armed(page);
  // The presses carry their own times, which a busy machine cannot stretch.
  await page.evaluate(async () => {
    const press = (timeStamp) => {
      const event = new KeyboardEvent("keydown", { key: "a", bubbles: true });
      Object.defineProperty(event, "timeStamp", { value: timeStamp });
      document.activeElement.dispatchEvent(event);
    };
    let last = performance.now();
    for (let onNext = 0; onNext < 8;) {
      press(Math.min(performance.now(), last + 300));
      last = performance.now();
      if (document.querySelector(".pane")?.textContent.includes("eve@")) onNext += 1;
      await new Promise((resolve) => setTimeout(resolve, 200));
    }
  });
  const open = await rig.permit("review", "list");
  assert.deepEqual(
    open.map(({ id }) => id),
    [next.id],
  );
});

pageTest("Reject counts straight after a scroll, and needs no look", async (rig) => {
  const page = await rig.signedIn();
  const reply = rig.call("mail__send", { body: LONG });
  await armed(page);
  await page.evaluate(() => {
    scrollTo(0, document.body.scrollHeight);
    document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key: "r", bubbles: true }));
  });
  assert.equal((await reply).status, "declined");
});

pageTest("Enter counts straight after a mark, and marks outlast another view", async (rig) => {
  const page = await rig.signedIn();
  const notes = ["Ana likes tea", "Bo likes gin", "Cy likes jam"];
  const reply = rig.call("memory_remember", { text: notes, confirm: true });
  await page.getByRole("heading", { name: "Let the agent recall these 3 notes?" }).waitFor();
  await choose(page.locator(".value").first(), "Reject");
  await visit(page, "memory");
  await visit(page, "decide");
  await armed(page);
  assert.deepEqual(await marks(page), ["reject"]);
  await pressAtOnce(page, "j", "a", "o", "Enter");
  assert.equal((await reply).status, "ok");
  assert.deepEqual(await rig.recalled("likes"), ["confirmed: Bo likes gin"]);
});

pageTest("Enter sends the answers that were chosen by mouse", async (rig) => {
  const page = await rig.signedIn();
  const reply = rig.call("mail__send", { subject: "first", to: "second" });
  await button(page, "Decide value by value").click();
  for (const value of await page.locator(".value").all()) await choose(value, ONCE);
  await page.keyboard.press("Enter");
  assert.equal((await reply).status, "ok");
});
