import { writeFileSync } from "node:fs";
import { tools } from "./tools.js";

writeFileSync("tools.json", JSON.stringify(tools, null, 2) + "\n");
