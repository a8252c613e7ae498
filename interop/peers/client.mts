// One of the official TypeScript clients, driven by JSON lines on standard input.
// Usage: client.mjs '{"modern": bool, "decision": word or null, "command" and "args" | "url" and "token"}'

import { createInterface } from "node:readline";
import * as v2 from "@modelcontextprotocol/client";
import * as v2stdio from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

type Target = { command: string; args: string[] } | { url: string; token: string };
type Options = Target & { modern: boolean; decision: string | null };
type Order = { name?: string; arguments?: Record<string, unknown> };

const options: Options = JSON.parse(process.argv[2]);
const info = { name: "interop", version: "1" };
const capabilities = options.decision === null ? {} : { elicitation: { form: {} } };
const dialogs: string[] = [];

function answer(request: { params: { message: string } }) {
  dialogs.push(request.params.message);
  return { action: "accept" as const, content: { decision: options.decision ?? "" } };
}

function bearer(token: string): { requestInit: RequestInit } {
  return { requestInit: { headers: { Authorization: `Bearer ${token}` } } };
}

async function modern(): Promise<v2.Client> {
  const versionNegotiation = { mode: { pin: "2026-07-28" } };
  const client = new v2.Client(info, { capabilities, versionNegotiation });
  if (options.decision !== null) client.setRequestHandler("elicitation/create", answer);
  await client.connect(
    "url" in options
      ? new v2.StreamableHTTPClientTransport(new URL(options.url), bearer(options.token))
      : new v2stdio.StdioClientTransport(options),
  );
  return client;
}

async function legacy(): Promise<Client> {
  const client = new Client(info, { capabilities });
  if (options.decision !== null) client.setRequestHandler(ElicitRequestSchema, answer);
  await client.connect(
    "url" in options
      ? new StreamableHTTPClientTransport(new URL(options.url), bearer(options.token))
      : new StdioClientTransport(options),
  );
  return client;
}

const client = await (options.modern ? modern() : legacy());
for await (const line of createInterface({ input: process.stdin })) {
  const { name, arguments: args }: Order = JSON.parse(line);
  const result = await (name ? client.callTool({ name, arguments: args }) : client.listTools());
  console.log(JSON.stringify({ result, dialogs }));
}
await client.close();
