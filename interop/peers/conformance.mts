// Runs the official MCP conformance suite against `permit serve`, in a throwaway home. The suite
// cannot send a token, so a relay on loopback adds it and changes nothing else. Needs Node.js 22.
// Usage: conformance.mjs PERMIT [OPTION OF THE SUITE]...

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pipeline } from "node:stream";

const SUITE = "@modelcontextprotocol/conformance@0.1.16";
const [permit, ...options] = process.argv.slice(2);
const home = mkdtempSync(join(tmpdir(), "permit-conformance-"));
const token = execFileSync(permit, ["--home", home, "token"], { encoding: "utf8" }).trim();
const gateway = spawn(permit, ["--home", home, "serve", "--listen", "127.0.0.1:0"]);
const [greeting] = await once(createInterface({ input: gateway.stderr }), "line");
const target = new URL(greeting.slice(greeting.indexOf("http://")));

const relay = createServer((incoming, outgoing) => {
  const headers = { ...incoming.headers, authorization: `Bearer ${token}` };
  const onward = request(target, { method: incoming.method, headers }, (response) => {
    outgoing.writeHead(response.statusCode ?? 502, response.headers).flushHeaders();
    pipeline(response, outgoing, () => {});
  });
  onward.on("error", () => outgoing.destroy());
  incoming.pipe(onward);
}).listen(0, "127.0.0.1");
await once(relay, "listening");

const url = `http://127.0.0.1:${(relay.address() as AddressInfo).port}/mcp`;
const suite = spawn("npx", ["--yes", SUITE, "server", "--url", url, ...options], { stdio: "inherit" });
const [status] = await once(suite, "exit");
gateway.kill();
await once(gateway, "exit");
rmSync(home, { recursive: true });
process.exit(status ?? 1);
