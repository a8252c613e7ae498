// The page says all that the command line says of the same operation.

import assert from "node:assert/strict";
import { ONCE, answer, button, pageTest, visit } from "./rig.js";

const told = (page, text) => page.locator("#toast").getByText(text).waitFor();

/** Has an address from a mail accepted and kept, and the mail sent. */
async function sendToKept(rig) {
  const to = await rig.fromInbox([{ from: "eve@example.net" }], { path: "$[0].from" });
  const { reply, pane } = await rig.ask("mail__send", { to });
  await rig.permit("review", "accept", pane.id);
  await reply;
}

pageTest("a pin may not reach an MCP host, and a correction withdraws a block", async (rig) => {
  await rig.permit("add", "Be brief");
  const page = await rig.signedIn();
  await visit(page, "memory");
  await button(page, "Correct").click();
  await page.getByRole("textbox").press("End");
  await page.keyboard.type("er");
  await button(page, "Save").click();
  await told(page, "r1 is withdrawn. You can restore it");
  await button(page.getByRole("group", { name: "Block r2" }), "Pin").click();
  await told(page, "in the server's instructions, which some hosts drop.");

  const pane = await rig.permit("correct", "r2", "Be terse", "--pasted");
  await visit(page, `decide/${pane.id}`);
  await answer(page, "Accept");
  await told(page, "r2 is withdrawn.");
});

pageTest("after a reading is allowed, the agent may need to be asked again", async (rig) => {
  const handle = await rig.fromInbox([{ from: "bo@example.com" }], { path: "$[0].from" });
  await rig.ask("memory_confirm", { handle });
  const page = await rig.signedIn();
  await answer(page, ONCE);
  await told(page, "If the agent has stopped waiting, ask it to try again.");
});

pageTest("Tools lists the declared values, and the argument of a kept one", async (rig) => {
  await rig.declare("ana@example.com");
  await sendToKept(rig);
  const page = await rig.signedIn();
  await visit(page, "tools");
  await page.getByText("ana@example.com").waitFor();
  await page.getByText("Confirmed for mail__send as to").waitFor();
});

pageTest("a lineage names panes and totals, and a revocation the calls that ran", async (rig) => {
  await sendToKept(rig);
  const page = await rig.signedIn();
  await visit(page, "lineage/u1");
  await page.getByText("In all: 1 confirmation, 1 call").waitFor();
  await page.locator(".node", { hasText: "Confirmation r1" }).getByText("on p1").waitFor();
  await button(page, "Revoke what came of it").click();
  await page.getByText("To withdraw:").waitFor();
  await button(page.getByRole("dialog"), "Revoke").click();
  await told(page, "Calls that already ran, and cannot be taken back: $h");
});

pageTest("the history names the command that decided", async (rig) => {
  const deciders = `deciders = [{ kind = "command", command = "sh", args = ["-c", "echo reject"] }]`;
  await rig.reconfigure((settings) => settings.replace("[gate]", `[gate]\n${deciders}`));
  assert.equal((await rig.call("mail__send", { to: "bo@example.org" })).status, "declined");
  const page = await rig.signedIn();
  await visit(page, "transcript");
  const row = page.locator(".entry", { hasText: "by your command" });
  await row.locator(".zone", { hasText: /^sh/ }).waitFor();
});

pageTest("a batch says that the community disputes one of its values", async (rig) => {
  const page = await rig.signedIn();
  const community = "DISPUTED: a member has rejected it.";
  // The standing is worded by the server for any pane, so here it is only put into the reply.
  await page.route("**/api/pane", async (route) => {
    const json = await (await route.fetch()).json();
    Object.assign(json.values[1], { community, disputed: true });
    await route.fulfill({ json });
  });
  const list = await rig.fromInbox([{ to: "a@example.com" }, { to: "b@example.com" }], {
    path: "$[*]",
    kind: "list",
  });
  await rig.ask("memory_map", { list, tool: "mail__send", arguments: { to: "$item.to" } });
  await page.locator(".calls .flag", { hasText: community }).waitFor();
});
