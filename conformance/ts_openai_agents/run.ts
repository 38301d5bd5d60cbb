import { run } from "@openai/agents";
import { role } from "../capture.ts";
import * as theatre from "./project/theatre.ts";

for (const agent of Object.values(theatre)) await role(agent.name, () => run(agent, "Hello."));
