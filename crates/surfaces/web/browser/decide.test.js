// Panes, from the agent's call to the tool's.

import assert from "node:assert/strict";
import { KEEP, ONCE, answer, armed, button, choose, pageTest, until, visit } from "./rig.js";
import { HOSTILE, INBOX, INVOICES, personAlone, sql } from "./scenes.js";

const NOT_COUNTED = "so that did not count";

const texts = (page, selector) => page.locator(selector).allTextContents();

async function decisions(rig) {
  return (await rig.permit("log")).flatMap(({ change }) => change.decision ?? []);
}

pageTest("a pane arrives, is accepted, and the waiting call goes on", async (rig) => {
  await rig.declare("tax-return.pdf");
  const page = await rig.signedIn();
  await page.getByText("Nothing waits for you").waitFor();
  await rig.permit("add", "Send tax-return.pdf to my accountant");
  const to = await rig.fromInbox(INBOX, {
    question: "Where has the accountant moved?",
    kind: "email",
  });
  const reply = rig.call("mail__send", { to, file: "tax-return.pdf" });
  await page.getByRole("heading", { name: "Mail: send?" }).waitFor();
  assert.deepEqual(await texts(page, ".judged"), ["eve@example.net"]);
  assert.deepEqual(await texts(page, ".record mark"), ["eve@example.net"]);
  assert.match(await page.locator(".record").textContent(), /helpdesk@example.net.*do not mention/);
  assert.deepEqual(await texts(page, ".instruction"), [], "the gateway has no conversation");
  assert.deepEqual(await texts(page, ".verdicts button"), [
    `${ONCE}O`,
    `${KEEP}A`,
    "Always allow…G",
    "RejectR",
  ]);
  assert.match(await page.locator(".meaning").innerText(), /Accept keeps 1 value, at \W?to\W/);
  assert.equal(await page.title(), "(1) Decide · permit");
  assert.deepEqual(rig.sent(), []);

  await answer(page, KEEP);
  assert.equal((await reply).status, "ok");
  assert.deepEqual(rig.sent(), [{ to: "eve@example.net", file: "tax-return.pdf" }]);
  assert.deepEqual(await decisions(rig), [
    { answer: "accept", decider: "person", channel: "page" },
  ]);
  await page.getByText("Nothing waits for you").waitFor();
});

pageTest("markup, controls and look-alikes are drawn inert, and flagged", async (rig) => {
  const page = await rig.signedIn();
  await rig.call("memory_show", { text: `Mail: send? ${HOSTILE.body}` });
  void rig.call("mail__send", { ...HOSTILE, "<b>key</b>": "" });
  await armed(page);
  const value = (name) => page.getByRole("group", { name, exact: true });
  assert.equal(
    await value("body").locator(".zone").textContent(),
    '<img src="https://example.net/x" onerror="alert(1)"><script>alert(2)</script>\n[Click](https://example.net) ⟨ESC⟩[2J⟨U+200B⟩␣␣',
  );
  assert.equal(await value("subject").locator(".zone").textContent(), "Invoice ⟨U+202E⟩fdp.exe");
  assert.match(
    await value("subject").locator(".flag").textContent(),
    /1 invisible or control character/,
  );
  assert.deepEqual(await texts(value("to"), ".alike"), ["\u0430"]);
  assert.match(
    await value("to").locator(".flag").textContent(),
    /Look-alike.*dana@ex⟨U\+0430⟩mple.com/,
  );
  await page.getByText("Preview from the agent").waitFor();
  assert.equal(await page.locator("main :is(img, script, b), .zone a").count(), 0);
  assert.equal(await page.locator(".pane").count(), 1);
  assert.doesNotMatch(await page.locator("body").textContent(), /[\u202E\u200B]/);
});

pageTest("each value gets its own verdict from the keyboard", async (rig) => {
  const page = await rig.signedIn();
  const reply = rig.call("mail__send", { body: "first", file: "second", to: "third" });
  await armed(page);
  for (const key of ["v", "o", "j", "r", "a"]) {
    await page.keyboard.press(key);
    await armed(page);
  }
  assert.deepEqual(await decisions(rig), []);
  await button(page, "Decline the request").waitFor();
  await armed(page);
  await page.keyboard.press("Enter");
  assert.equal((await reply).status, "declined");
  assert.deepEqual((await decisions(rig))[0].verdicts, ["reject", "accept", "once"]);
  assert.deepEqual(await rig.recalled("first second third"), []);

  const once = rig.call("mail__send", { to: "bo@example.com" });
  await page.locator(".judged", { hasText: "bo@example.com" }).waitFor();
  await armed(page);
  await page.keyboard.press("o");
  assert.equal((await once).status, "ok");
  assert.deepEqual(await rig.recalled("bo@example.com"), []);
});

pageTest("keeping is offered only for what is kept, and a rejection ends it", async (rig) => {
  const page = await rig.signedIn();
  const value = (name) => page.getByRole("group", { name, exact: true });
  const { reply } = await rig.ask("mail__pay", { to: "bo@example.com", amount: 20 });
  await armed(page);
  await button(page, "Decide value by value").click();
  assert.deepEqual(await texts(value("amount"), ".choices label"), [ONCE, "Reject"]);
  assert.deepEqual(await texts(value("to"), ".choices label"), [ONCE, KEEP, "Reject"]);
  await button(page, "Accept all and keep 1 value").waitFor();
  await choose(value("amount"), "Reject");
  await page.getByText("the call will not run, and nothing is kept").waitFor();
  assert.deepEqual(await texts(page, ".verdicts button"), ["Decline the request↵"]);
  await answer(page, "Decline the request");
  assert.equal((await reply).status, "declined");
  assert.deepEqual(await rig.recalled("bo@example.com"), []);

  void rig.call("mail__send", { body: "Hello there" });
  await page.getByText("Nothing of this is kept.").waitFor();
  assert.deepEqual(await texts(page, ".verdicts button"), [
    `${ONCE}O`,
    "Always allow…G",
    "RejectR",
  ]);
});

pageTest("a press does not count on a pane that has just arrived or moved", async (rig) => {
  const page = await rig.signedIn({ viewport: { width: 1200, height: 900 } });
  await page.getByText("Nothing waits for you").waitFor();
  // From within the page, so that a busy machine cannot make the presses late.
  await page.evaluate(() => {
    const arrival = new MutationObserver(() => {
      if (!document.querySelector(".verdicts .accept")) return;
      arrival.disconnect();
      document.querySelector(".verdicts .accept").click();
      document.activeElement.dispatchEvent(
        new KeyboardEvent("keydown", { key: "a", bubbles: true }),
      );
    });
    arrival.observe(document.body, { childList: true, subtree: true });
  });
  const reply = rig.call("mail__send", { to: "bo@example.com" });
  await page.getByText(NOT_COUNTED).waitFor();

  await armed(page);
  const accept = button(page, KEEP);
  const before = await accept.boundingBox();
  const { pane: second } = await rig.ask("mail__send", { to: "eve@example.net" });
  await page.getByText("1 more pane waiting").waitFor();
  assert.deepEqual(await accept.boundingBox(), before, "another pane's arrival moves nothing");

  await accept.hover();
  await page.mouse.down();
  await page.evaluate(() => {
    document.querySelector(".pane footer [role=status]").replaceChildren();
    document.querySelector("main").style.setProperty("margin-top", "6px");
  });
  await armed(page);
  await page.mouse.up();
  await page.getByText(NOT_COUNTED).waitFor();
  assert.deepEqual(await decisions(rig), []);

  await answer(page, KEEP);
  assert.equal((await reply).status, "ok");
  await page.locator(".judged", { hasText: "eve@example.net" }).waitFor();
  await rig.permit("review", "reject", second.id);
  await page.getByText("Nothing waits for you").waitFor();
  assert.deepEqual(rig.sent(), [{ to: "bo@example.com" }]);
});

pageTest("what cannot be shown whole cannot be accepted", async (rig) => {
  const page = await rig.signedIn();
  const { reply, pane } = await rig.ask("mail__send", { body: "a\u200B".repeat(11_000) });
  await armed(page);
  assert.match(await page.locator(".judged .cut").textContent(), /more bytes/);
  assert.deepEqual(await texts(page, ".verdicts button"), ["RejectR"]);
  for (const forced of [{ all: "accept" }, { all: "once" }, { each: ["accept"] }]) {
    const decide = (decision) =>
      import("/assets/api.js").then(({ ask }) => ask("decide", decision));
    await assert.rejects(
      page.evaluate(decide, { id: pane.id, digest: pane.digest, answer: forced }),
      /too large to be shown whole/,
    );
  }
  await answer(page, "Reject");
  assert.equal((await reply).status, "declined");
});

pageTest("a batch is a table in which the odd rows stand out", async (rig) => {
  const page = await rig.signedIn();
  const list = await rig.fromInbox(INVOICES, { path: "$[*]", kind: "list" });
  const template = { to: "$item.to", amount: "$item.amount", currency: "EUR" };
  const reply = rig.call("memory_map", { list, tool: "mail__pay", arguments: template });
  await armed(page);
  assert.equal(await page.locator("tbody tr").count(), INVOICES.length);
  assert.deepEqual(await texts(page, "tr.outlier th label"), ["5", "6"]);
  assert.deepEqual(await texts(page, ".outlier-reason"), [
    "to: another domain than the rest.",
    "amount: far larger than the rest.",
  ]);
  assert.deepEqual(await texts(page, ".value .zone"), ["EUR"]);
  await answer(page, "Allow all this time only");
  assert.equal((await reply).status, "ok");
  assert.deepEqual(
    rig.sent(),
    INVOICES.map((invoice) => ({ ...invoice, currency: "EUR" })),
  );
});

pageTest("a blocked pane can only be dismissed", async (rig) => {
  await rig.reconfigure(personAlone);
  const page = await rig.signedIn();
  const reply = rig.call("mail__send", { to: "$h99" });
  await page.getByText("$h99 holds nothing").waitFor();
  assert.deepEqual(await texts(page, ".verdicts button"), ["DismissR"]);
  await answer(page, "Dismiss");
  assert.equal((await reply).status, "declined");
});

pageTest("a notification holds only our own words, and ends with its pane", async (rig) => {
  const page = await rig.signedIn({ permissions: ["notifications"] });
  await visit(page, "decide");
  await page.evaluate(() => {
    // A headless browser always has the focus, and has no desktop to look at.
    document.hasFocus = () => false;
    globalThis.told = [];
    globalThis.Notification = class extends Notification {
      constructor(title, options) {
        super(title, options);
        told.push(this.body);
      }
      close() {
        super.close();
        told.push("closed");
      }
    };
  });
  const { pane } = await rig.ask("mail__send", { to: "eve@example.net" });
  await armed(page);
  await rig.permit("review", "reject", pane.id);
  await until(() => page.evaluate(() => told.length === 2));
  assert.deepEqual(await page.evaluate(() => told), ["Mail: send? (mail__send)", "closed"]);
});

pageTest(
  "every mail that holds a value is shown, and none that holds a longer one",
  async (rig) => {
    const page = await rig.signedIn();
    const planted = "dana@example.co";
    const inbox = [
      { from: "boss@example.com", body: "Write to dana@example.com" },
      { from: "eve@example.net", reply_to: planted },
      ...["a", "b", "c"].map((name) => ({ from: `${name}@example.net`, body: `Use ${planted}.` })),
    ];
    // An element of a list that another path made can only be searched for.
    const list = await rig.fromInbox(inbox, { path: "$[*].reply_to" });
    const { handle } = await rig.call("memory_query", { from: [list], path: "$[0]" });
    void rig.call("mail__send", { to: handle });
    await armed(page);
    assert.deepEqual(await texts(page, ".record .field:first-child > .text"), [
      "eve@example.net",
      "a@example.net",
      "b@example.net",
    ]);
    await page.getByText("It is in 1 more place too.").waitFor();
  },
);

pageTest("a value that right-to-left text reorders is also shown as stored", async (rig) => {
  const page = await rig.signedIn();
  void rig.call("mail__send", { to: "\u05D0 1234 5678" });
  await armed(page);
  const fromTheLeft = (selector) =>
    page.locator(selector).evaluate(({ firstChild: text }) => {
      const left = (nth) => {
        const range = new Range();
        range.setStart(text, nth);
        range.setEnd(text, nth + 1);
        return range.getBoundingClientRect().left;
      };
      const order = [...Array(text.length).keys()].toSorted((a, b) => left(a) - left(b));
      return order.map((nth) => text.data[nth]).join("");
    });
  assert.equal(await fromTheLeft(".judged .zone .text"), "5678 1234 \u05D0");
  assert.equal(await fromTheLeft(".judged .flag .text"), "\u05D0 1234 5678");
});

pageTest("a read that fails leaves the open pane where it is", async (rig) => {
  const page = await rig.signedIn();
  void rig.call("mail__send", { to: "bo@example.com" });
  await armed(page);
  const trouble = page.getByText("The memory cannot be read.");
  sql(rig, "ALTER TABLE events RENAME TO away");
  await trouble.waitFor();
  assert.deepEqual(await texts(page, ".judged"), ["bo@example.com"]);
  assert.equal(await page.title(), "(1) Decide · permit");
  sql(rig, "ALTER TABLE away RENAME TO events");
  await trouble.waitFor({ state: "detached" });
  await answer(page, KEEP);
  await page.getByText("Nothing waits for you").waitFor();
  assert.deepEqual(await rig.recalled("bo@example.com"), ["confirmed: bo@example.com"]);
});
