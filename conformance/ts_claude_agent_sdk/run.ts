// Claude Code is not started. The servers are listed in memory, and the prefix that it gives their tools is added here.

import { listed } from "../capture.ts";
import { toolsOf } from "../mcp_client.ts";
import { SERVERS } from "./project/aquarium.ts";

const tools = [];
for (const [key, server] of Object.entries(SERVERS)) {
  for (const tool of await toolsOf(server.instance)) tools.push({ ...tool, name: `mcp__${key}__${tool.name}` });
}
await listed("keeper", tools);
