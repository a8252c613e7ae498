// Every scene passes the accessibility checker, and fits a phone.

import assert from "node:assert/strict";
import axe from "axe-core";
import { pageTest, readOn } from "./rig.js";
import { tour } from "./scenes.js";

const SETTINGS = [
  { colorScheme: "dark", width: 320 },
  { colorScheme: "light", width: 1200 },
];

pageTest("no scene has a violation, or is wider than its screen", async (rig) => {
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
    }
  });
  assert.deepEqual(found, []);
});
