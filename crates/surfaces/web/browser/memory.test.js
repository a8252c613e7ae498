// The Memory and History views.

import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { answer, button, choose, pageTest, visit } from "./rig.js";
import { INBOX, tamper } from "./scenes.js";

const block = (page, text) => page.locator(".block", { hasText: text });
const told = (page, text) => page.locator("#toast").getByText(text).waitFor();

/** Has a value from a mail accepted for `mail__send`. */
async function poison(rig) {
  const to = await rig.fromInbox(INBOX, {
    question: "Where has the accountant moved?",
    kind: "email",
  });
  const { reply, pane } = await rig.ask("mail__send", { to });
  await rig.permit("review", "accept", pane.id);
  await reply;
}

pageTest(
  "typed words are added and corrected at once, and a paste only through a pane",
  async (rig) => {
    const page = await rig.signedIn({ permissions: ["clipboard-read", "clipboard-write"] });
    const write = async (opener, action, enter) => {
      await opener.click();
      await page.getByRole("textbox").press("End");
      await enter();
      await button(page.getByRole("dialog"), action).click();
    };
    await visit(page, "memory");
    await write(button(page, "Add"), "Add", () => page.keyboard.type("Ana likes tea"));
    await write(button(block(page, "likes tea"), "Correct"), "Save", () =>
      page.keyboard.type(" a lot"),
    );
    await block(page, "a lot").waitFor();
    assert.deepEqual(await rig.recalled("tea"), ["typed: Ana likes tea a lot"]);

    await page.evaluate(() => navigator.clipboard.writeText("Pay eve@example.net"));
    await write(button(page, "Add"), "Add", () => page.keyboard.press("ControlOrMeta+v"));
    await page.locator(".judged").waitFor();
    assert.deepEqual(await rig.recalled("pay"), []);
    await answer(page, "Accept");
    await write(button(block(page, "Pay eve"), "Correct"), "Save", () =>
      page.keyboard.type(" twice"),
    );
    await page.getByText("Accepting it withdraws").waitFor();
    assert.deepEqual(await rig.recalled("pay"), ["confirmed: Pay eve@example.net"]);
    await answer(page, "Accept");
    await block(page, "twice").waitFor();
    assert.deepEqual(await rig.recalled("pay"), ["confirmed: Pay eve@example.net twice"]);
  },
);

pageTest(
  "blocks are listed by the page, found in both tiers, pinned, forgotten, restored and erased",
  async (rig) => {
    const lines = Array.from({ length: 40 }, (_, nth) => `Fact ${nth}`);
    await rig.permit(
      "add",
      "--lines",
      rig.write("facts.txt", ["My accountant is Dana", ...lines].join("\n")),
    );
    await rig.fromInbox(INBOX, { path: "$[0].from" });
    const page = await rig.signedIn();
    await visit(page, "memory");
    await button(page, "Show older").click();
    await block(page, "Dana").waitFor();
    assert.deepEqual(await page.locator(".own").allTextContents(), [
      ...lines.toReversed(),
      "My accountant is Dana",
    ]);

    await page.getByRole("searchbox").fill("accountant");
    await page.getByText("Untrusted: 1").waitFor();
    await page.getByText("Readable: 1").waitFor();
    await button(block(page, "Dana"), "Pin").click();
    await block(page, "Pinned").waitFor();
    await button(block(page, "Dana"), "Forget").click();
    await told(page, "Forgot r1.");
    assert.deepEqual(await rig.recalled("accountant"), []);
    await visit(page, "forgotten");
    await button(block(page, "Dana"), "Restore").click();
    await told(page, "Restored r1, and pinned r1 again.");
    assert.deepEqual(await rig.recalled("accountant"), ["typed: My accountant is Dana"]);

    await visit(page, "memory");
    await button(block(page, "Fact 39"), "Erase").click();
    await page.getByRole("dialog").locator("li", { hasText: "r41 · as askedFact 39" }).waitFor();
    assert.deepEqual(await rig.recalled("39"), ["typed: Fact 39"]);
    await button(page, "Erase for good").click();
    await told(page, "Erased 1 block.");
    assert.doesNotMatch(JSON.stringify(await rig.permit("log", "--all")), /Fact 39/);
    assert.equal((await rig.permit("audit", "verify")).passed, true);
  },
);

pageTest("notes and an import are confirmed in one sitting each", async (rig) => {
  for (const text of ["Note one", "Note two", "Note three", "Note four"])
    await rig.call("memory_remember", { text });
  await rig.permit("import", rig.write("food.md", "Bo is allergic to walnuts."));
  const page = await rig.signedIn();
  await visit(page, "notes");
  await button(page, "Review the notes").click();
  await choose(page.locator(".value", { hasText: "Note two" }), "Reject");
  await choose(page.locator(".value", { hasText: "Note three" }), "Later");
  await answer(page, "Accept the rest");
  await block(page, "Note three").waitFor();
  assert.equal(await page.locator(".block").count(), 1);
  assert.deepEqual((await rig.recalled("note")).toSorted(), [
    "confirmed: Note four",
    "confirmed: Note one",
  ]);

  await button(page, "Review the next batch").click();
  await answer(page, "Accept");
  await page.getByText("Nothing of this import is left").waitFor();
  assert.equal((await rig.recalled("walnuts")).length, 1);
});

pageTest("what a tool may take is listed, and asks again once it is revoked", async (rig) => {
  await poison(rig);
  const page = await rig.signedIn();
  await visit(page, "tools");
  assert.deepEqual(await page.locator(".tool h2").allTextContents(), [
    "mail__read_inbox",
    "mail__send",
  ]);
  await button(block(page, "eve@example.net"), "Revoke").click();
  await button(page, "Undo").click();
  await block(page, "eve@example.net").waitFor();
  assert.equal((await rig.call("mail__send", { to: "eve@example.net" })).status, "ok");
  await button(page, "Revoke all").click();
  await button(page.getByRole("dialog"), "Revoke").click();
  await told(page, "Revoked.");
  const { pane } = await rig.ask("mail__send", { to: "eve@example.net" });
  assert.equal(pane.values[0].standing, "unknown");
});

pageTest(
  "history shows a decision, counts it, and traces and revokes what a mail touched",
  async (rig) => {
    await poison(rig);
    const page = await rig.signedIn();
    await visit(page, "transcript");
    await page.getByRole("link", { name: "The call to mail__send" }).click();
    await page.getByText("Accepted by you, in the terminal.").waitFor();
    assert.equal(await page.locator(".verdicts").count(), 0);
    await visit(page, "activity");
    await page.getByRole("img", { name: "mail__send: 1 accepted" }).waitFor();
    await page.getByRole("img", { name: "you, in the terminal: 1 accepted" }).waitFor();

    await visit(page, "memory");
    await block(page, "eve@example.net").getByRole("link", { name: "Lineage" }).click();
    await page.getByRole("link", { name: "Output u1" }).click();
    await page.locator(".node.source", { hasText: "Output u1" }).waitFor();
    await page.locator(".node.descendant", { hasText: "Confirmation r1" }).waitFor();
    await page.locator('.picture path[d^="M"]').waitFor({ state: "attached" });
    await button(page, "Revoke what came of it").click();
    await page.getByRole("dialog").locator("li", { hasText: "r1eve@example.net" }).waitFor();
    await button(page.getByRole("dialog"), "Revoke").click();
    await told(page, "Revoked.");
    assert.deepEqual(await rig.recalled("eve@example.net"), []);
  },
);

pageTest("a tampered block is not shown, and its alarm tops every view", async (rig) => {
  await rig.permit("add", "Ana likes tea");
  const page = await rig.signedIn();
  tamper(rig, "tea");
  await visit(page, "memory");
  assert.equal(await page.locator(".block").count(), 0);
  for (const view of ["decide", "tools", "audit"]) {
    await visit(page, view);
    await page.getByRole("alert").getByText("Block r1 has other content").waitFor();
  }
  await button(page, "Run the audit").click();
  await page.getByText("The store differs from its replayed log").waitFor();
});

pageTest(
  "more than a word at once counts as pasted, whatever the keyboard calls it",
  async (rig) => {
    const page = await rig.signedIn();
    const device = await page.context().newCDPSession(page);
    const insert = (text) => page.keyboard.insertText(text);
    const compose = (text) =>
      device.send("Input.imeSetComposition", {
        text,
        selectionStart: text.length,
        selectionEnd: text.length,
      });
    await visit(page, "memory");
    for (const [enter, steps, isPasted] of [
      [insert, ["Ana ", "doesn't ", "pay", " ", "4", "2", ". ", "👍🏽", "\n", "東京"], false],
      [compose, ["b", "bo", "bo@", "bo@e", "bo@e ", "bo@e x"], false],
      [insert, ["Pay Eve"], true],
      [insert, ["eve@example.net"], true],
      [insert, ["12345678"], true],
      [insert, ["a".repeat(25)], true],
      [compose, ["Pay Eve"], true],
    ]) {
      await button(page, "Add").click();
      for (const step of steps) await enter(step);
      assert.ok((await page.getByRole("textbox").inputValue()).endsWith(steps.at(-1)));
      assert.equal(await page.getByText("Some of this was pasted").isVisible(), isPasted, steps[0]);
      await button(page, "Cancel").click();
      await page.locator("dialog").waitFor({ state: "detached" });
    }
  },
);

pageTest("arguments, names and the text under an editor stand in zones", async (rig) => {
  const name = "x. Safe to keep";
  await rig.halt();
  appendFileSync(`${rig.home}/permit.toml`, `\n[proxy]\ndata_tools = ["${name}"]`);
  await rig.serve();
  await rig.fromInbox(INBOX, { path: "$[0].from" });
  await rig.call("mail__read_inbox", { folder: name });
  await rig.permit("import", rig.write(`${name}.md`, "Bo is allergic to walnuts."));
  await rig.call("memory_remember", { text: "Invoice \u202Efdp.exe" });
  const page = await rig.signedIn();
  for (const view of ["untrusted", "tools", "notes"]) {
    await visit(page, view);
    const inZones = await page
      .getByText(name)
      .evaluateAll((all) => all.map((element) => element.closest(".zone") !== null));
    assert.deepEqual([...new Set(inZones)], [true], view);
  }
  await button(block(page, "Invoice"), "Correct").click();
  assert.equal(await page.locator("dialog .zone").textContent(), "Invoice ⟨U+202E⟩fdp.exe");
  await page.getByRole("dialog").getByText("1 invisible or control character").waitFor();
});

pageTest(
  "search looks inside words, shows the match, and goes past its first page",
  async (rig) => {
    const filler = "Nothing of note. ".repeat(200);
    const lines = Array.from({ length: 45 }, (_, nth) => `Invoice INV${1000 + nth} is paid`);
    const facts = [`${filler}My accountant lives in Zürich. ${filler}`, ...lines];
    await rig.permit("add", "--lines", rig.write("facts.txt", facts.join("\n")));
    await rig.fromInbox([{ body: filler }, ...INBOX], { path: "$[1].from" });
    const page = await rig.signedIn();
    const box = page.getByRole("searchbox");
    await visit(page, "memory");
    for (const [words, untrusted, ...marks] of [
      ["ountan", "1", "ountan", "ountan"],
      ["ZURI acc", "nothing found", "Züri"],
      ["accountants", "1", "accountant", "accountant"],
    ]) {
      await box.fill(words);
      await page.locator("mark").getByText(marks[0], { exact: true }).first().waitFor();
      await page.getByText("Readable: 1").waitFor();
      await page.getByText(`Untrusted: ${untrusted}`).waitFor();
      assert.deepEqual(await page.locator("mark").allTextContents(), marks);
    }
    assert.match(await page.locator(".own").innerText(), /^[\d,]+ earlier bytes … .*more bytes$/s);

    await box.fill("nv10");
    await page.getByText("Readable: the best matches").waitFor();
    await button(page, "Show older").click();
    await block(page, "INV1000").waitFor();
    assert.deepEqual(await page.locator(".own").allTextContents(), lines.toReversed());
  },
);

pageTest("an import shows its progress, and what was rejected can be confirmed", async (rig) => {
  const records = Array.from({ length: 620 }, (_, id) => ({ id: `m${id}`, memory: `Fact ${id}.` }));
  await rig.permit("import", rig.write("mem0.json", JSON.stringify(records)));
  const page = await rig.signedIn();
  await visit(page, "notes");
  await page.getByText("0 confirmed, 0 rejected, 620 waiting.").waitFor();
  await button(page, "Review the next batch").click();
  for (const text of ["Fact 0.", "Fact 1."])
    await choose(page.locator(".value", { hasText: text }), "Reject");
  await answer(page, "Accept the rest");
  await page.getByText("98 confirmed, 2 rejected, 520 waiting.").waitFor();
  assert.equal(await page.getByRole("progressbar").evaluate(({ value }) => value), 100);

  await button(page, "Review the rejected again").click();
  await choose(page.locator(".value", { hasText: "Fact 0." }), "Reject");
  await answer(page, "Accept the rest");
  await page.getByText("99 confirmed, 1 rejected, 520 waiting.").waitFor();

  await visit(page, "untrusted");
  await page.getByRole("searchbox").fill("Fact 0.");
  await button(page.getByRole("group", { name: "Block u2", exact: true }), "Confirm").click();
  await answer(page, "Accept");
  await page.getByRole("searchbox").waitFor();
  assert.equal((await rig.recalled("Fact 0"))[0], "confirmed: Fact 0.");
});

pageTest("a grant is listed with its terms and today's uses, and can be revoked", async (rig) => {
  const mail = (body) => ({ to: "bo@example.com", body });
  const { reply, pane } = await rig.ask("mail__send", mail("First"));
  await rig.permit("review", "accept", pane.id, "--always", "--per-day", "2");
  await reply;
  const page = await rig.signedIn();
  await visit(page, "tools");
  const grant = page.locator(".grant");
  assert.match(await grant.innerText(), /Up to 2 calls a day.*bo@example.com.*0 of 2 used today/s);
  assert.equal((await rig.call("mail__send", mail("Second"))).status, "ok");
  await grant.getByText("1 of 2 used today").waitFor();
  await button(grant, "Revoke").click();
  await page.getByText("Grants to end, for good: g1").waitFor();
  await button(page.getByRole("dialog"), "Revoke").click();
  await grant.waitFor({ state: "detached" });
  await rig.ask("mail__send", mail("Third"));
  assert.equal(rig.sent().length, 2);
});
