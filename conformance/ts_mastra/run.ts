import { role } from "../capture.ts";
import * as dairy from "./project/dairy.ts";

for (const agent of Object.values(dairy)) await role(agent.name, () => agent.generate("Hello."));
