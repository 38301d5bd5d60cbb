import { listed } from "../capture.ts";
import { toolsOf } from "../mcp_client.ts";
import { laundry } from "./project/laundry.ts";
import { lockers } from "./project/lockers.ts";

await listed("laundry", await toolsOf(laundry));
await listed("lockers", await toolsOf(lockers));
