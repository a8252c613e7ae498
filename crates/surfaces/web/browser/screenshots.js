// Saves every scene, wide and narrow, light and dark.
// Usage: node screenshots.js FOLDER [BLOCKS]. With BLOCKS, only the views of a store of that size.

import { join } from "node:path";
import { Rig, launch } from "./rig.js";
import { INBOX, everyView, tour } from "./scenes.js";

const [folder, blocks] = process.argv.slice(2);
const rig = new Rig(await launch());
await rig.serve();
const page = await rig.signedIn();

async function look(name) {
  for (const [size, width] of [
    ["narrow", 380],
    ["wide", 1200],
  ]) {
    await page.setViewportSize({ width, height: 640 });
    for (const colorScheme of ["dark", "light"]) {
      await page.emulateMedia({ colorScheme });
      await page.waitForTimeout(colorScheme === "dark" && name.startsWith("pane") ? 1000 : 0);
      await page.screenshot({
        path: join(folder, `${name}.${size}.${colorScheme}.png`),
        fullPage: true,
      });
    }
  }
}

try {
  if (blocks) {
    const half = Array.from(
      { length: Number(blocks) / 2 },
      (_, nth) => `Customer ${nth} pays invoice ${7 * nth} by transfer`,
    );
    await rig.fromInbox(INBOX, { path: "$[0].from" });
    await rig.permit("add", "--lines", rig.write("facts.txt", half.join("\n")));
    const exported = half.map((text, nth) => ({ id: `m${nth}`, memory: `${text}, late` }));
    await rig.permit("import", rig.write("mem0.json", JSON.stringify(exported)));
    await everyView(page, "large", look);
  } else {
    await tour(rig, page, look);
  }
} finally {
  await rig.stop();
  await rig.browser.close();
}
