// Signing in at a provider: to the page, and to a community.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { startProvider } from "./provider.js";
import { PERMIT, button, pageTest, visit } from "./rig.js";

const staff = { email_verified: true, groups: ["all", "staff"] };
const ACCOUNTS = {
  ana: { ...staff, email: "Ana@example.com", site: "north" },
  bo: { ...staff, email: "bo@example.com", site: "south" },
  heir: { ...staff, email: "ana@example.com" },
  guest: { email: "ana@example.com", email_verified: false, groups: ["all"], site: "north" },
};

async function withProvider(rig, client, body) {
  const provider = await startProvider(ACCOUNTS, client);
  try {
    await body(provider.issuer);
  } finally {
    provider.stop();
  }
  rig.faults = rig.faults.filter((fault) => !fault.startsWith("http://127.0.0.1:"));
}

async function firstLine(stream, pattern) {
  for await (const line of createInterface(stream)) if (pattern.test(line)) return line;
  assert.fail(`no line matched ${pattern}`);
}

pageTest("people sign in at the provider, each to their own memory", (rig) =>
  withProvider(rig, { client_secret: "hush", redirect_uris: [rig.url.href] }, async (issuer) => {
    const signIn = { issuer, client_id: "permit", client_secret: "hush" };
    const lines = Object.entries(signIn).map(([key, value]) => `${key} = "${value}"`);
    const tables = ["", "[team]", `url = "${rig.url}"`, "[team.sign_in]", ...lines];
    appendFileSync(join(rig.home, "permit.toml"), tables.join("\n"));
    await rig.halt();
    await rig.serve(rig.url.host);
    await rig.permit("users", "create", "ana", "--email", "ana@example.com");
    await rig.permit("users", "create", "bo", "--subject", "bo");
    for (const name of ["ana", "bo"]) await rig.permit("add", `${name} likes tea`, "--user", name);

    const enter = async (account, outcome) => {
      const page = await rig.newPage();
      await page.goto(`${rig.url}#/memory`);
      await button(page, "Sign in").click();
      await page.getByRole("link", { name: account, exact: true }).click();
      await page.getByText(outcome).waitFor();
      return page;
    };
    await enter("guest", "you are no user here");
    await enter("nobody", "did not sign you in");
    const ana = await enter("ana", "ana likes tea");
    assert.equal(ana.url(), `${rig.url}#/memory`);
    await ana.getByText("Signed in as ana").waitFor();
    await enter("heir", "you are no user here");
    const bo = await enter("bo", "bo likes tea");
    assert.equal(await bo.getByText("ana likes tea").count(), 0);

    await rig.permit("users", "suspend", "ana");
    await button(ana, "Sign in").click();
    await ana.getByText("User ana is suspended").waitFor();
    await visit(bo, "audit");

    // A code that was got in one browser signs no other in.
    const [victim, stranger] = [await rig.newPage(), await rig.newPage()];
    await stranger.goto(rig.url.href);
    await button(stranger, "Sign in").click();
    await stranger.route("**/api/sign-in", (route) => route.abort());
    const offered = stranger.waitForRequest("**/api/sign-in");
    const back = stranger.waitForRequest(/\?code=/);
    await stranger.getByRole("link", { name: "bo", exact: true }).click();
    await victim.goto((await back).url());
    await victim.getByText("not begun in this tab").waitFor();
    const body = JSON.stringify({ ...(await offered).postDataJSON(), verifier: "another" });
    const stolen = await fetch(new URL("/api/sign-in", rig.url), { method: "POST", body });
    assert.equal(stolen.status, 401);
  }),
);

const NATIVE = {
  application_type: "native",
  token_endpoint_auth_method: "none",
  redirect_uris: ["http://127.0.0.1/"],
};

pageTest("a community admits each of the provider's staff once, to their own pool", (rig) =>
  withProvider(rig, NATIVE, async (issuer) => {
    await rig.permit("community", "init");
    const terms = ["--admit", "groups=staff", "--pool-claim", "site", "--scope", "groups"];
    await rig.permit(
      "community",
      "provider",
      "--issuer",
      issuer,
      "--client-id",
      "permit",
      ...terms,
    );
    const server = spawn(PERMIT, [
      "--home",
      rig.home,
      "community",
      "serve",
      "--listen",
      "127.0.0.1:0",
    ]);
    let homes = 0;
    try {
      const url = (await firstLine(server.stderr, /^Listening/)).split(" ").at(-1);
      const joins = async (account, alter = () => {}) => {
        const home = join(rig.home, `member${homes++}`);
        const joining = spawn(PERMIT, ["--home", home, "community", "join", url]);
        const [ended, page] = [once(joining, "close"), await rig.newPage()];
        const address = new URL(await firstLine(joining.stderr, /^http/));
        let said = "";
        joining.stderr.on("data", (chunk) => (said += chunk)).resume();
        joining.stdout.resume();
        const stray = await fetch(`${address.searchParams.get("redirect_uri")}?code=x&state=y`);
        assert.equal(stray.status, 400);
        alter(address.searchParams);
        await page.goto(address.href);
        await page.getByRole("link", { name: account, exact: true }).click({ noWaitAfter: true });
        return (await ended)[0] === 0 ? "joined" : said;
      };
      assert.match(
        await joins("ana", (query) => query.set("nonce", "another key's")),
        /not valid for this key/,
      );
      assert.equal(await joins("ana"), "joined");
      assert.match(await joins("ana"), /admitted before/);
      assert.match(await joins("guest"), /may not join/);
      assert.match(await joins("heir"), /may not join/);
      assert.match(await joins("nobody"), /access_denied/);
      assert.equal(await joins("bo"), "joined");
      const members = await rig.permit("community", "members");
      assert.deepEqual(
        members.map(({ name, pool, weight }) => `${name} ${pool} ${weight}`),
        ["Ana@example.com north 1", "bo@example.com south 1"],
      );
    } finally {
      server.kill();
    }
  }),
);
