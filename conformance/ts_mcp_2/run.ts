import { listed } from "../capture.ts";
import { toolsOf } from "../mcp_client.ts";
import { dome, telescope } from "./project/observatory.ts";

await listed("telescope", await toolsOf(telescope));
await listed("dome", await toolsOf(dome));
