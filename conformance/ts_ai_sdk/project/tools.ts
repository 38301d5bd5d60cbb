import { dynamicTool, jsonSchema, tool, zodSchema } from "ai";
import { z } from "zod";

const Showing = z.object({ film: z.string(), day: z.string().default("today") });

export const sellSeats = tool({
  description: "Sell seats for a showing.",
  inputSchema: Showing.extend({ seats: z.int().min(1), row: z.string().optional(), voucher: z.string().nullable() }),
  execute: async () => "They are sold.",
});

export const showings = tool({ description: () => "List the showings of a film.", inputSchema: zodSchema(Showing) });

export const dimLights = dynamicTool({
  description: "Dim the lights of a screen.",
  inputSchema: jsonSchema({
    type: "object",
    properties: { screen: { type: "integer" }, percent: { type: "integer" } },
    required: ["screen"],
  }),
  execute: async () => "It is dark.",
});
