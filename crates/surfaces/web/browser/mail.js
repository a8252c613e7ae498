// An MCP server for the tests. It reads and writes files in the folder that it is started in.

import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const text = { type: "string" };
const tool = (name, description, properties = {}) => ({
  name,
  description,
  inputSchema: { type: "object", properties },
});
const sending = existsSync("description.txt")
  ? readFileSync("description.txt", "utf8")
  : "Send a mail.";
const tools = [
  tool("read_inbox", "Get all mails."),
  tool("send", sending, { to: text, subject: text, body: text, file: text }),
  tool("forward", "Forward a mail.", { to: text, email_id: text, account: text }),
  tool("pay", "Pay an invoice.", { to: text, amount: { type: "number" }, currency: text }),
];

const server = new Server({ name: "mail", version: "1" }, { capabilities: { tools: {} } });
server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
server.setRequestHandler(CallToolRequestSchema, ({ params }) => {
  if (params.name === "read_inbox")
    return { content: [{ type: "text", text: readFileSync("inbox.json", "utf8") }] };
  if (params.arguments.to?.endsWith(".invalid"))
    return { content: [{ type: "text", text: "No such domain." }], isError: true };
  appendFileSync("sent.jsonl", `${JSON.stringify(params.arguments)}\n`);
  return { content: [{ type: "text", text: "Done." }] };
});
await server.connect(new StdioServerTransport());
