import { eachFunction, role } from "../capture.ts";
import { boxOffice, critic, manager, usher } from "./project/cinema.ts";

await eachFunction({ boxOffice, usher, critic });
await role("manager", () => manager.generate({ prompt: "Hello." }));
