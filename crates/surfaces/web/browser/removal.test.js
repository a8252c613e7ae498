// The dialogs that erase and revoke: what they say stays, and taking that too.

import assert from "node:assert/strict";
import { button, pageTest, visit } from "./rig.js";

const told = (page, text) => page.locator("#toast").getByText(text).waitFor();
const stays = (page) => page.getByRole("dialog").getByRole("region", { name: "What stays" });
const logged = async (rig) => JSON.stringify(await rig.permit("log", "--all"));

async function startErasing(page, source) {
  await visit(page, `lineage/${source}`);
  await button(page, "Erase").click();
}

pageTest("a record that another import brought first is named, and offered", async (rig) => {
  const rows = (...texts) => texts.map((memory) => JSON.stringify({ memory })).join("\n");
  await rig.permit("import", rig.write("a.jsonl", rows("Locker code 4417")));
  const second = await rig.permit("import", rig.write("b.jsonl", rows("Locker code 4417", "Tea")));
  const page = await rig.signedIn();
  await startErasing(page, second.id);
  await stays(page).getByText("another file brought them first (import u1)").waitFor();
  await stays(page).getByText("Locker code 4417").waitFor();
  await button(page, "Erase for good").click();

  await page.getByRole("heading", { name: "Not all of it is gone" }).waitFor();
  assert.equal(await page.locator("#toast").innerText(), "");
  assert.match(await logged(rig), /Locker code/);
  await button(stays(page), "Erase u2 too").click();
  await page.getByText("u2 · as asked").waitFor();
  await button(page, "Erase for good").click();
  await told(page, /^Erased \d/);
  assert.doesNotMatch(await logged(rig), /Locker code/);
});

pageTest("a second reading of a mail is shown, inert, and can go with the first", async (rig) => {
  const mail = { id: 1, from: "bo@example.com", body: "<img src=x> The locker code is 4417" };
  for (const inbox of [[mail], [mail, { id: 2, from: "cy@example.com", body: "Lunch?" }]]) {
    rig.write("inbox.json", JSON.stringify(inbox));
    await rig.call("mail__read_inbox");
  }
  const page = await rig.signedIn();
  await startErasing(page, "u1");
  await stays(page).getByText(mail.body).waitFor();
  assert.equal(await page.locator("dialog img").count(), 0);
  await button(stays(page), "Erase u2 too").click();
  await page.getByText("This would erase 2 blocks").waitFor();
  assert.match(await logged(rig), /4417/);
  await button(page, "Erase for good").click();
  await told(page, /^Erased \d/);
  assert.doesNotMatch(await logged(rig), /code is 4417/);
});

pageTest("revoking an address names the confirmation that still lets it pass", async (rig) => {
  const to = "eve@example.net";
  const handle = await rig.fromInbox([{ from: to }], { path: "$[0].from" });
  for (const [name, args] of [
    ["mail__send", { to }],
    ["memory_confirm", { handle, tool: "mail__send" }],
  ]) {
    const { reply, pane } = await rig.ask(name, args);
    await rig.permit("review", "accept", pane.id);
    await reply;
  }
  const page = await rig.signedIn();
  await visit(page, "tools");
  await button(page.getByRole("group", { name: "Block r1" }), "Revoke").click();
  await stays(page).getByText("r2 · for any argument of mail__send").waitFor();
  assert.equal((await rig.call("mail__send", { to })).status, "ok");
  await button(stays(page), "Revoke r2 too").click();
  await page
    .getByText(/^To withdraw:r2eve@example.net/)
    .first()
    .waitFor();
  await button(page.getByRole("dialog"), "Revoke").click();
  await told(page, "Revoked.");
  assert.equal((await rig.ask("mail__send", { to })).pane.values[0].standing, "unknown");
});
