import { listed } from "../capture.ts";
import { toolsOf } from "../mcp_client.ts";
import { apiary } from "./project/apiary.ts";

await listed("apiary", await toolsOf(apiary));

// A timer of the server would keep Node alive.
process.exit();
