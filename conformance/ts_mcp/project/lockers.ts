import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { Type } from "@sinclair/typebox";
import { z } from "zod";
import { zodToJsonSchema } from "zod-to-json-schema";

const DOOR = { type: "object", properties: { door: { type: "integer" } }, required: ["door"] } as const;
const Rental = z.object({ size: z.enum(["small", "large"]), days: z.number().default(1) });
const Fault = Type.Object({
  door: Type.Integer(),
  urgent: Type.Boolean({ default: false }),
  details: Type.Optional(Type.String()),
});

export const lockers = new Server({ name: "lockers", version: "1.0.0" }, { capabilities: { tools: {} } });

lockers.setRequestHandler(ListToolsRequestSchema, async () => ({
  tools: [
    ...["open", "shut"].map((verb) => ({ name: `${verb}_door`, description: `Make it ${verb}.`, inputSchema: DOOR })),
    { name: "rent_locker", description: "Rent a locker.", inputSchema: zodToJsonSchema(Rental) },
    { name: "report_fault", description: "Report a broken locker.", inputSchema: Fault },
  ],
}));
