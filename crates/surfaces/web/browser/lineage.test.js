// The lineage picture.

import assert from "node:assert/strict";
import { button, pageTest, visit } from "./rig.js";

/** The points of the arrows that lie inside a box, and how long the arrows are in all. */
function hiddenPoints(page) {
  return page.locator('.picture path[d^="M"]').evaluate((path) => {
    const boxes = [...document.querySelectorAll(".node")];
    const hidden = [];
    const length = path.getTotalLength();
    for (let at = 0; at < length; at += 3) {
      const { x, y } = path.getPointAtLength(at);
      const holds = ({ offsetLeft: left, offsetTop: top, offsetWidth, offsetHeight }) =>
        x > left + 1 && x < left + offsetWidth - 1 && y > top + 1 && y < top + offsetHeight - 1;
      if (x < 0 || boxes.some(holds)) hidden.push([x, y]);
    }
    return { hidden, length };
  });
}

pageTest("a large lineage is counted whole, and drawn to its end", async (rig) => {
  const records = Array.from({ length: 99 }, (_, id) => ({ id: `m${id}`, memory: `Fact ${id}.` }));
  await rig.permit("import", rig.write("mem0.json", JSON.stringify(records)));
  const page = await rig.signedIn();
  await visit(page, "lineage/u1");
  await page.getByText("In all: 100 imported blocks.").waitFor();
  await page.getByText("40 of 100 items are drawn.").waitFor();
  await button(page, "Show 40 more").click();
  await button(page, "Show 20 more").click();
  await page.getByText("Fact 98.").waitFor();
  assert.equal(await page.locator(".node").count(), 100);
  assert.equal(await page.locator(".more").count(), 0);
});

pageTest("the counts are those of the boxes, and no arrow passes behind one", async (rig) => {
  const to = await rig.fromInbox([{ from: "eve@example.net" }], { path: "$[0].from" });
  const { reply, pane } = await rig.ask("mail__send", { to });
  await rig.permit("review", "accept", pane.id);
  await reply;
  await rig.call("mail__send", { to: "eve@example.net" });
  const page = await rig.signedIn();
  for (const [source, width] of [
    ["u1", 1200],
    ["p1", 1200],
    ["r1", 320],
    ["u1", 320],
  ]) {
    await page.setViewportSize({ width, height: 800 });
    await visit(page, `lineage/${source}`);
    const counts = (await page.getByText("In all:").innerText()).match(/\d+/g).map(Number);
    assert.equal(counts.at(-1), await page.locator(".node.ancestor").count());
    assert.equal(
      counts.reduce((all, each) => all + each),
      await page.locator(".node").count(),
    );
    const { hidden, length } = await hiddenPoints(page);
    assert.deepEqual(hidden, []);
    assert.ok(length > 100);
  }
});

pageTest("an id that names nothing is said to, and is no fault of the server", async (rig) => {
  const page = await rig.signedIn();
  await visit(page, "lineage/u99");
  await page.getByText("The log has nothing that matches u99.").waitFor();
  const statusOf = (call) =>
    import("/assets/api.js").then(({ ask }) =>
      ask(...call).then(
        () => 200,
        ({ status }) => status,
      ),
    );
  const removal = (source) => ({ sources: [source], derived: false, dry_run: true });
  for (const [status, ...call] of [
    ...["r9", "h9", "p9", "tool:none"].map((source) => [404, "lineage", { source, limit: 1 }]),
    [404, "revoke", removal("u18446744073709551615")],
    [404, "erase", removal("r9")],
    [404, "undo", { Reinstate: 0 }],
    [404, "block", { id: "r9" }],
    [409, "mark", ["r9", "forget"]],
    [409, "review", ["u9"]],
    [409, "publish", { id: "r9" }],
    [409, "check-item", { id: "c9" }],
  ]) {
    assert.equal(await page.evaluate(statusOf, call), status, JSON.stringify(call));
  }
});
