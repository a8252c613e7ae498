// A home that runs a curated community, and is one of its reviewers.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import axe from "axe-core";
import { PERMIT, armed, button, pageTest, until, visit } from "./rig.js";

const TEXT = "<img src=x onerror=alert(1)> Reset the r\u043euter \u202Efirst";

async function isAccessible(page) {
  if (!(await page.evaluate(() => "axe" in globalThis))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => globalThis.axe.run({ preload: false }));
  assert.deepEqual(
    violations.map(({ id }) => id),
    [],
  );
}

pageTest(
  "an item is published, listed as readable, spot-checked and withdrawn, and is inert throughout",
  async (rig) => {
    await rig.permit("community", "init", "--curated", "1", "--epoch", "2s");
    const words = ["--home", rig.home, "community", "serve", "--listen", "127.0.0.1:0"];
    const server = spawn(PERMIT, words, { stdio: ["ignore", "ignore", "pipe"] });
    try {
      const [line] = await once(createInterface(server.stderr), "line");
      const invite = ["invite", "--pool", "<b>ops</b>", "--reviewer"];
      const { invitation } = await rig.permit("community", ...invite);
      await rig.permit("community", "join", line.split(" ").at(-1), invitation);
      const { reply, pane } = await rig.ask("memory_remember", { text: TEXT, confirm: true });
      await rig.permit("review", "accept", pane.id);
      await reply;
      const page = await rig.signedIn({ reducedMotion: "reduce" });
      const answer = async (label, state) => {
        await armed(page);
        await button(page, label).click();
        await until(
          async () => (await rig.permit("community", "items", "--state", state)).length > 0,
        );
        await visit(page, "shared");
      };

      await rig.permit("add", "What you typed cannot be published");
      await visit(page, "memory");
      await button(page, "Publish").click();
      await page.getByRole("heading", { name: "Share this with your community?" }).waitFor();
      await answer(/^Accept/, "candidate");
      await rig.permit("forget", "r2");
      await page.getByText("Look-alike letters").waitFor();
      assert.match(await page.locator(".zone").innerText(), /^<img src=x.*⟨U\+202E⟩first$/s);
      await button(page, "Judge c1").click();
      await page
        .getByText("0 of the 1 endorsements needed here. Your decision will be shared")
        .waitFor();
      await answer(/^Accept/, "promoted");

      // With its own copy forgotten, the agent still recalls the community's.
      for (const { id, label } of await rig.permit("recall", "reset"))
        if (label === "confirmed") await rig.permit("forget", id);
      const [item, ...others] = await until(async () => {
        const found = await rig.permit("recall", "reset");
        return found.length > 0 && found;
      });
      assert.deepEqual([item.label, others], ["community", []]);
      await page.getByText("You are m0, in the pool <b>ops</b>. Your verdicts have").waitFor();
      await page.getByText("It claims no statistical bound.").waitFor();
      await visit(page, "memory");
      const listed = page.locator(".block", { hasText: "Promoted by your community for reading" });
      assert.ok((await listed.innerText()).includes(item.id));
      assert.equal(await page.getByText("The memory is empty").count(), 0);
      await isAccessible(page);
      await page.getByRole("searchbox").fill("reset");
      await page.getByText("Readable: 1").waitFor();
      assert.equal(await listed.count(), 1);

      await rig.permit("community", "spot-check", "c1", "m0");
      await rig.permit("community", "finding", "m0", "<script>alert(2)</script>");
      await rig.permit("community", "sync");
      for (const [view, shown] of [
        ["identities", "<script>alert(2)</script>"],
        ["community-log", "admitted m0 to the pool <b>ops</b>"],
        ["shared", "You are asked to look at these again"],
      ]) {
        await visit(page, view);
        await page.getByText(shown).waitFor();
        await isAccessible(page);
        assert.equal(await page.locator("main img, main script").count(), 0);
      }
      await button(page, "Judge c1").first().click();
      await answer(/^Reject/, "gone");
      await page.getByText("c1. Evicted.").waitFor();
      await visit(page, "memory");
      await page.getByText("The memory is empty").waitFor();
    } finally {
      server.kill();
    }
  },
);

pageTest("the operator sees the figures that `permit plan` gives", async (rig) => {
  const geometry = ["--hostile", "2", "--hostile-seats", "1"];
  await rig.permit("community", "init", ...geometry);
  const figures = await rig.permit("plan", ...geometry);
  const page = await rig.signedIn({ reducedMotion: "reduce" });
  await visit(page, "identities");
  await page.getByText(`at most ${figures.poison_bound.toExponential(2)}`).waitFor();
  await isAccessible(page);
});
