// Lists the tools of an MCP server that is in the same process.

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";

export async function toolsOf(server: { connect(transport: any): Promise<unknown> }) {
  const [near, far] = InMemoryTransport.createLinkedPair();
  const client = new Client({ name: "conformance", version: "1.0.0" });
  await Promise.all([server.connect(far), client.connect(near)]);
  const { tools } = await client.listTools();
  await client.close();
  return tools;
}
