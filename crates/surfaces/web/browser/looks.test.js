// Every scene passes the accessibility checker, and fits a phone.

import assert from "node:assert/strict";
import axe from "axe-core";
import { pageTest, readOn } from "./rig.js";
import { tour } from "./scenes.js";

const SETTINGS = [
  { colorScheme: "dark", width: 320 },
  { colorScheme: "light", width: 1200 },
];

/** The controls that are too small for a finger, and a Sign out that has left the top row. */
function hardToTap() {
  const controls = document.querySelectorAll("button, nav a, a.quiet, summary, label:has(input)");
  const small = [...controls].filter((control) => {
    const { width, height } = control.getBoundingClientRect();
    return control.checkVisibility() && Math.min(width, height) < 43.5;
  });
  const [brand, signOut] = document.querySelectorAll(".brand, #sign-out");
  const wraps = signOut.getBoundingClientRect().top > brand.getBoundingClientRect().bottom;
  const faults = small.map(({ textContent }) => `"${textContent}" is under 44 px`);
  return [...new Set(faults), ...(wraps ? ["Sign out wraps"] : [])];
}

pageTest("no scene has a violation, is wider than its screen, or is hard to tap", async (rig) => {
  const page = await rig.signedIn({ reducedMotion: "reduce" });
  const found = [];
  await tour(rig, page, async (scene) => {
    if (!(await page.evaluate(() => "axe" in globalThis))) await page.evaluate(axe.source);
    for (const { colorScheme, width } of SETTINGS) {
      await page.setViewportSize({ width, height: 800 });
      await page.emulateMedia({ colorScheme });
      // The checker skips the contrast of a button that is not armed yet.
      await readOn(page);
      await page.locator('[aria-disabled="true"]').first().waitFor({ state: "detached" });
      const { violations, passes } = await page.evaluate(() =>
        globalThis.axe.run({ preload: false }),
      );
      assert.ok(passes.some(({ id }) => id === "color-contrast"));
      found.push(
        ...violations.map(
          ({ id, nodes }) => `${scene}, ${colorScheme}: ${id} at ${nodes[0].target}`,
        ),
      );
      const overflows = await page.evaluate(
        () => document.documentElement.scrollWidth > innerWidth,
      );
      if (overflows) found.push(`${scene} is wider than ${width}`);
      if (width === 320)
        found.push(...(await page.evaluate(hardToTap)).map((what) => `${scene}: ${what}`));
    }
  });
  assert.deepEqual(found, []);
});
