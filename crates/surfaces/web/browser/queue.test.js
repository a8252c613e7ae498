// Which pane is shown: the queue, links, panes that end elsewhere, and the page with none.

import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ONCE, PERMIT, answer, armed, button, choose, pageTest, visit } from "./rig.js";

const asked = (page, text) => page.locator(".pane.open", { hasText: text }).waitFor();
const notice = (page, text) => page.locator(".notice", { hasText: text }).waitFor();
const openPanes = async (rig) => (await rig.permit("review", "list")).map(({ id }) => id);

async function mailTo(rig, ...names) {
  const replies = [];
  for (const name of names)
    replies.push((await rig.ask("mail__send", { body: "Hello", to: `${name}@example.com` })).reply);
  return replies;
}

pageTest("rows say who each pane is about, and all that were listed are rejected", async (rig) => {
  const replies = await mailTo(rig, "ana", "bo", "<b>cy</b>");
  await rig.ask("memory_remember", { text: "Dana likes tea", confirm: true });
  const page = await rig.signedIn();
  await page.getByText("3 more panes waiting").waitFor();
  const rows = await page.locator(".queue .zone").allTextContents();
  assert.match(rows.join("|"), /bo@example.com.*\|.*<b>cy<\/b>@example.com.*\|.*Dana likes tea/);

  await button(page, "Reject all 4 panes…").click();
  await page.getByRole("dialog").getByText("ana@example.com").waitFor();
  await mailTo(rig, "late");
  await button(page, "Reject them").click();
  for (const reply of replies) assert.equal((await reply).status, "declined");
  await asked(page, "late@example.com");
  assert.deepEqual(await openPanes(rig), ["p5"]);
  assert.deepEqual(rig.sent(), []);
  assert.equal(await page.locator(".notice").count(), 0);
  await visit(page, "notes");
  await page.getByText("Dana likes tea").waitFor();
});

pageTest("marks are still there after a look at another pane or view, and Back", async (rig) => {
  await rig.ask("memory_remember", { text: ["Note one", "Note two", "Note three"], confirm: true });
  await mailTo(rig, "bo");
  const page = await rig.signedIn();
  const note = page.locator(".value", { hasText: "Note two" });
  await choose(note, "Reject");
  await page.locator(".queue a").click();
  await asked(page, "bo@example.com");
  await page.goBack();
  assert.ok(await note.getByRole("radio", { name: "Reject" }).isChecked());
  await page.getByRole("link", { name: "Memory" }).click();
  await page.getByText("The memory is empty").waitFor();
  await page.goBack();
  await answer(page, "Accept the rest");
  await asked(page, "bo@example.com");
  assert.deepEqual((await rig.recalled("note")).toSorted(), [
    "confirmed: Note one",
    "confirmed: Note three",
  ]);
});

pageTest("a pane that is answered elsewhere says so, and no key reaches the next", async (rig) => {
  await mailTo(rig, "ana", "bo");
  const page = await rig.signedIn();
  await armed(page);
  await rig.permit("review", "reject", "p1");
  await notice(page, "Pane p1 ended while you had it open. Rejected by you, in the terminal.");
  await page.locator(".pane", { hasText: "ana@example.com" }).waitFor();
  assert.equal(await page.locator(".verdicts").count(), 0);
  await page.keyboard.press("o");
  await button(page, "Show the next pane").click();
  await asked(page, "bo@example.com");
  assert.deepEqual(await openPanes(rig), ["p2"]);

  await rig.permit("review", "reject", "p2");
  await page.getByText("Nothing waits for you").waitFor();
  await mailTo(rig, "cy");
  await asked(page, "cy@example.com");
  await notice(page, "Pane p2 ended");
  await answer(page, ONCE);
  await page.getByText("Nothing waits for you").waitFor();
  assert.equal(await page.locator(".notice").count(), 0);
});

pageTest("a link opens its own pane: decided, unknown, or through signing in", async (rig) => {
  await mailTo(rig, "ana", "bo", "cy");
  await rig.permit("review", "reject", "p2");
  const page = await rig.newPage();
  await page.goto(`${rig.url}#/decide/p3`);
  await page.getByText("Pane p3 opens once you have signed in.").waitFor();
  const tab = await page.context().newPage();
  await tab.goto((await rig.permit("page")).link);
  for (const each of [tab, page]) await asked(each, "cy@example.com");

  await page.goto(`${rig.url}#/decide/p2`);
  await notice(page, "Pane p2 no longer waits. Rejected by you");
  await page.locator(".pane", { hasText: "bo@example.com" }).waitFor();
  await page.getByText("2 panes waiting").waitFor();
  await page.goto(`${rig.url}#/decide/p99`);
  await page.getByText("There is no pane p99.").waitFor();
  assert.equal(await page.locator(".pane").count(), 0);
  await button(page, "Show the next pane").click();
  await asked(page, "ana@example.com");
});

pageTest("a load that fails is tried again, with no reload", async (rig) => {
  await rig.permit("add", "Ana likes tea");
  await rig.call("memory_show", { text: "A preview" });
  const page = await rig.signedIn();
  await page.route(/api\/(pane|transcript|blocks|tools)$/, (route) => route.abort());
  await mailTo(rig, "bo");
  await button(page, "Try again").waitFor();
  await page.unrouteAll();
  await asked(page, "bo@example.com");
  await page.locator(".entry", { hasText: "A preview" }).waitFor();

  for (const [view, name, shown] of [
    ["memory", "blocks", "Ana likes tea"],
    ["tools", "tools", "mail__read_inbox"],
  ]) {
    await page.route(`**/api/${name}`, (route) => route.abort(), { times: 1 });
    await visit(page, view);
    await button(page, "Try again").click();
    await page.getByText(shown).waitFor();
  }

  await rig.halt();
  await page.getByText("No news can reach this page").waitFor();
  await visit(page, "activity");
  await rig.serve(rig.url.host);
  await page.getByText("What ran, and what was asked").waitFor();
});

pageTest("the empty page says whether an agent is connected, and leads to a pane", async (rig) => {
  const page = await rig.signedIn();
  const done = () => page.locator(".steps h3:has(.chip)").allTextContents();
  await page.getByText("An agent is connected.").waitFor();
  await rig.agent.close();
  await page.getByText("No agent is connected. One was last active on").waitFor();
  assert.deepEqual(await done(), ["Put your agent's tools behind permitDone"]);

  const host = new Client({ name: "host", version: "1" });
  const transport = new StdioClientTransport({
    command: PERMIT,
    args: ["--home", rig.home, "mcp"],
  });
  try {
    await host.connect(transport, { timeout: 120_000 });
    await page.getByText("An agent is connected.").waitFor();
    assert.equal((await done()).length, 2);
    process.kill(transport.pid, "SIGKILL");
    await page.getByText("No agent is connected.").waitFor();
  } finally {
    await host.close();
  }

  await button(page, "Try a practice pane").click();
  await answer(page, "Reject");
  await page.getByText("Nothing waits for you").waitFor();
  assert.deepEqual(await rig.recalled("review"), []);
});
