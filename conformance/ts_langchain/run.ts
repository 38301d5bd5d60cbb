import { role } from "../capture.ts";
import { counter, foreman, mechanic, valuer } from "./project/workshop.ts";

const question = { messages: [{ role: "user", content: "Hello." }] };
await role("counter", () => counter.invoke(question));
await role("foreman", () => foreman.invoke(question));
await role("mechanic", () => mechanic.invoke(question));
await role("valuer", valuer);
