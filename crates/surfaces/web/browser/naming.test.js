// What a pane names, rows left out, grants and previews.

import assert from "node:assert/strict";
import { answer, armed, button, pageTest, visit } from "./rig.js";
import { INBOX, forwardAll } from "./scenes.js";

const texts = (within, selector) => within.locator(selector).allTextContents();

pageTest("who comes first, long text last, and a fixed value takes one line", async (rig) => {
  await rig.reconfigure(
    (old) => `${old}\n[servers.mail.tools.send]\nfixed = { file = "card.vcf" }`,
  );
  const page = await rig.signedIn();
  const body = "Dear Bo,\r\n\r\nsee you.\rSoon\r\n";
  void rig.call("mail__send", { body, subject: "Lunch", to: "bo@example.com" });
  await armed(page);
  assert.deepEqual(await texts(page, ".value .name"), ["to", "subject", "body"]);
  assert.deepEqual(await texts(page, ".spelled"), ["⟨CR⟩"]);
  assert.deepEqual(await texts(page, ".fixed > span"), ["file: card.vcf"]);
  assert.match(await page.locator(".pane > header").textContent(), /(just now|ago) · mail__send/);
});

pageTest("a row is named by its mail, and can be left out", async (rig) => {
  const page = await rig.signedIn();
  const { reply, pane } = await rig.ask("memory_map", await forwardAll(rig));
  await armed(page);
  assert.deepEqual(await texts(page, "tbody .field:nth-child(2) > .text"), [
    "Invoice 2031",
    "Invoice 2032",
    "102",
    "Invoice 77",
  ]);
  assert.match(await page.locator("tr.outlier").textContent(), /^3.*billing@example.net/);
  const boxes = await page.getByRole("checkbox").all();
  for (const box of boxes) await box.uncheck();
  assert.deepEqual(await texts(page, ".verdicts button"), ["Reject allR"]);
  for (const nth of [0, 1, 3]) await boxes[nth].check();
  assert.equal(await page.locator(".verdicts .accept").count(), 0, "nothing can be kept");
  await answer(page, "Allow 3 of 4 this time only");
  assert.equal((await reply).status, "ok");
  assert.deepEqual(
    rig.sent().map((call) => call.email_id),
    ["102", "105", "115"],
  );
  await visit(page, `transcript/${pane.id}`);
  assert.deepEqual(await texts(page, "tr.left-out th"), ["3Left out"]);
});

pageTest("a grant takes one more click, and allows what it said", async (rig) => {
  const page = await rig.signedIn();
  const report = (body) => ({ to: "bo@example.com", body });
  const first = rig.call("mail__send", report("The first report"));
  await answer(page, "Always allow…");
  await page.getByText("Up to 10 calls a day to mail__send").waitFor();
  assert.match(
    await page.locator(".terms").textContent(),
    /to is exactly:bo@example.com.*body is anything/,
  );
  assert.deepEqual(rig.sent(), []);
  await answer(page, "Allow now and always");
  assert.equal((await first).status, "ok");
  assert.equal((await rig.call("mail__send", report("The second report"))).status, "ok");
  await visit(page, "transcript");
  await page.getByText("The second report").waitFor();
  assert.deepEqual(await texts(page, ".entry .chip"), ["Succeeded", "Succeeded"]);
  await visit(page, "transcript/p1");
  await page.getByText("The grant that you made").waitFor();
});

pageTest("a grant's ceiling, uses and free arguments are worded before it is made", async (rig) => {
  const page = await rig.signedIn();
  const first = rig.call("mail__pay", { to: "bo@example.com", amount: 20 });
  await answer(page, "Always allow…");
  await page.getByText("Up to 10 calls a day").waitFor();
  await page.getByRole("combobox", { name: "to" }).selectOption("Anything");
  await page.getByText("may say to whom or how much").waitFor();
  await page.getByRole("combobox", { name: "to" }).selectOption("Exactly as shown");
  await page.getByRole("combobox", { name: "amount" }).selectOption("Up to…");
  await page.getByLabel("The most that amount may be").fill("-1");
  await page.getByText("A ceiling takes a whole number").waitFor();
  assert.equal(await button(page, "Allow now and always").count(), 0);
  await page.getByLabel("The most that amount may be").fill("50");
  await page.getByRole("spinbutton", { name: "Calls a day" }).fill("2");
  await page.getByText("Up to 2 calls a day").waitFor();
  await page.getByText("any amount from 0 to 50").waitFor();
  await answer(page, "Allow now and always");
  assert.equal((await first).status, "ok");
  assert.equal((await rig.call("mail__pay", { to: "bo@example.com", amount: 50 })).status, "ok");
  await rig.ask("mail__pay", { to: "bo@example.com", amount: 51 });
  assert.equal(rig.sent().length, 2);
});

pageTest("a preview has a row for each element, inside one zone", async (rig) => {
  const page = await rig.signedIn();
  await rig.call("memory_show", { text: `New: ${await rig.fromInbox(INBOX, { path: "$[*]" })}` });
  await page.locator(".zone.preview").waitFor();
  assert.deepEqual(await texts(page, ".preview .marker"), ["1.", "2."]);
  assert.deepEqual((await texts(page, ".preview .key")).slice(0, 3), ["from", "subject", "body"]);
  assert.equal(await page.locator(".pane, .preview :is(a, button)").count(), 0);
});
