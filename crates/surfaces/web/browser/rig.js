// A throwaway home with `permit serve`, an agent that speaks MCP to it, and a browser.

import assert from "node:assert/strict";
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { promisify } from "node:util";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { chromium } from "playwright-core";

export const PERMIT =
  process.env.PERMIT_BIN ?? join(import.meta.dirname, "../../../../target/debug/permit");
export const ONCE = "Allow this time only";
export const KEEP = "Accept and keep";
const PATIENCE_MS = 120_000;

export function launch() {
  const executablePath = execFileSync("sh", [
    "-c",
    "command -v chromium || command -v chromium-browser",
  ])
    .toString()
    .trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu"] });
}

let shared;

/** A test with a rig of its own. It also fails on a script error, or a request to another server. */
export function pageTest(name, body) {
  if (!shared) after(async () => (await shared).close());
  shared ??= launch();
  test(name, async (context) => {
    const rig = new Rig(await shared);
    context.after(() => rig.stop());
    await rig.serve();
    await body(rig);
    assert.deepEqual(rig.faults, []);
  });
}

export class Rig {
  faults = [];
  #contexts = [];

  constructor(browser, home = mkdtempSync(join(tmpdir(), "permit-page-"))) {
    this.browser = browser;
    this.home = home;
    const server = {
      command: process.execPath,
      args: [join(import.meta.dirname, "mail.js")],
      cwd: ".",
      data_tools: ["read_inbox"],
    };
    const lines = Object.entries(server).map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
    this.write("permit.toml", ["[gate]", 'wait = "10m"', "[servers.mail]", ...lines].join("\n"));
  }

  write(name, text) {
    writeFileSync(join(this.home, name), text);
    return join(this.home, name);
  }

  async permit(...words) {
    const options = { maxBuffer: 1 << 28 };
    return JSON.parse(
      (await promisify(execFile)(PERMIT, ["--home", this.home, "--json", ...words], options))
        .stdout,
    );
  }

  async serve(address = "127.0.0.1:0") {
    this.server = spawn(PERMIT, ["--home", this.home, "serve", "--listen", address], {
      stdio: ["ignore", "ignore", "pipe"],
    });
    const [line] = await once(createInterface(this.server.stderr), "line");
    assert.match(line, /^Listening/);
    this.url = new URL("/", line.split(" ").at(-1));
    this.token = (await this.permit("token")).token;
    const requestInit = { headers: { Authorization: `Bearer ${this.token}` } };
    this.agent = new Client({ name: "agent", version: "1" });
    const transport = new StreamableHTTPClientTransport(new URL("/mcp", this.url), { requestInit });
    await this.agent.connect(transport, { timeout: PATIENCE_MS });
  }

  /** Restarts the server at its address, with edited settings. */
  async reconfigure(edit) {
    await this.halt();
    this.write("permit.toml", edit(readFileSync(join(this.home, "permit.toml"), "utf8")));
    await this.serve(this.url.host);
  }

  /** Lets these texts reach any tool with no pane. */
  declare(...texts) {
    return this.reconfigure((old) => `${old}\n[memory]\ndeclared = ${JSON.stringify(texts)}`);
  }

  async halt() {
    await this.agent?.close();
    if (this.server.kill()) await once(this.server, "exit");
  }

  async stop({ keepsHome = false } = {}) {
    await Promise.all(this.#contexts.map((context) => context.close()));
    await this.halt();
    if (!keepsHome) rmSync(this.home, { recursive: true });
  }

  /** The agent's reply. A call that is still waiting when the test ends is no fault. */
  call(name, args = {}) {
    const reply = this.agent
      .callTool({ name, arguments: args }, undefined, { timeout: 600_000 })
      .then((result) => result.structuredContent);
    reply.catch(() => {});
    return reply;
  }

  /** Starts a call, and waits until its pane is open. */
  async ask(name, args) {
    const before = (await this.permit("review", "list")).length;
    const reply = this.call(name, args);
    const panes = await until(async () => {
      const open = await this.permit("review", "list");
      return open.length > before && open;
    });
    return { reply, pane: panes.at(-1) };
  }

  /** The handle of a part of the inbox. */
  async fromInbox(inbox, query) {
    this.write("inbox.json", JSON.stringify(inbox));
    const { handle } = await this.call("mail__read_inbox");
    return (await this.call("memory_query", { question: "Which one?", from: [handle], ...query }))
      .handle;
  }

  sent() {
    const path = join(this.home, "sent.jsonl");
    return existsSync(path)
      ? readFileSync(path, "utf8")
          .trim()
          .split("\n")
          .map((line) => JSON.parse(line))
      : [];
  }

  async recalled(query) {
    return (await this.permit("recall", query)).map(({ text, label }) => `${label}: ${text}`);
  }

  /** A browser profile of its own, which has not signed in. */
  async newPage(options = {}) {
    const context = await this.browser.newContext({
      viewport: { width: 1200, height: 800 },
      ...options,
    });
    this.#contexts.push(context);
    context.setDefaultTimeout(PATIENCE_MS);
    context.on("weberror", (error) => this.faults.push(String(error.error())));
    context.on(
      "request",
      (request) =>
        new URL(request.url()).origin !== this.url.origin && this.faults.push(request.url()),
    );
    context.on(
      "console",
      (message) =>
        /Content Security|Trusted/.test(message.text()) && this.faults.push(message.text()),
    );
    return context.newPage();
  }

  async signedIn(options) {
    const page = await this.newPage(options);
    await page.goto((await this.permit("page")).link);
    await page.getByRole("button", { name: "Sign out" }).waitFor();
    return page;
  }
}

export async function until(condition) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const result = await condition();
    if (result) return result;
    assert.ok(Date.now() < deadline, `never held: ${condition}`);
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}

/** Opens a view, and waits until it is drawn. */
export async function visit(page, path) {
  await page.evaluate(async (hash) => {
    history.replaceState(null, "", hash);
    dispatchEvent(new HashChangeEvent("hashchange"));
  }, `#/${path}`);
  await page.locator("main > .stack:not([aria-busy]) h1").waitFor();
}

export function button(within, name) {
  return within.getByRole("button", { name, exact: true });
}

/** Waits until the pane has stood still for long enough to take an answer. */
export async function armed(page) {
  await page.evaluate(() => new Promise((resolve) => setTimeout(resolve, 60)));
  await page.locator('.verdicts [aria-disabled="false"]').first().waitFor();
}

/** Pages through the pane, if there is one, until all of it has been on the screen. */
export async function readOn(page) {
  await page.evaluate(async () => {
    do {
      document.querySelector(".read-on:not([hidden])")?.click();
      await new Promise((resolve) => setTimeout(resolve, 120));
    } while (document.querySelector(".read-on:not([hidden])"));
  });
}

/** Presses one of a pane's own buttons as a person would: once the pane is read and still. */
export async function answer(page, name) {
  const target = button(page.locator(".verdicts"), name);
  await armed(page);
  await readOn(page);
  await armed(page);
  await target.click();
}

/** Marks one of a pane's values, likewise. */
export async function choose(value, name) {
  const target = value.getByRole("radio", { name, exact: true });
  await target.scrollIntoViewIfNeeded();
  await armed(value.page());
  await target.check();
}
