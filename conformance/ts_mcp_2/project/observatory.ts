import { fromJsonSchema, McpServer, Server } from "@modelcontextprotocol/server";
import Type from "typebox";
import * as z from "zod";

const done = async () => ({ content: [{ type: "text" as const, text: "It is done." }] });
const Target = z.object({ star: z.string(), seconds: z.int().default(30), filter: z.string().optional() });

export const telescope = new McpServer({ name: "telescope", version: "1.0.0" }, { instructions: "Watch the sky." });

telescope.registerTool("expose", { description: "Take one picture of a star.", inputSchema: Target }, done);
telescope.registerTool(
  "track",
  { description: "Follow a star.", inputSchema: z.preprocess((given) => given, Target.omit({ seconds: true })) },
  done,
);
telescope.registerTool(
  "focus",
  { description: "Move the mirror.", inputSchema: { steps: z.number().catch(0), reason: z.unknown() } },
  done,
);
telescope.registerTool(
  "park",
  { inputSchema: fromJsonSchema({ type: "object", properties: { cover: { type: "boolean" } } }) },
  done,
);
telescope.registerTool("point_at_sun", { description: "Look at the sun." }, done).disable();

const Gust = z.object({ seconds: z.int().default(30), unit: z.string().optional() });
const Slit = Type.Object({ degrees: Type.Number(), slowly: Type.Optional(Type.Boolean()) });

export const dome = new Server({ name: "dome", version: "1.0.0" }, { capabilities: { tools: {} } });

dome.setRequestHandler("tools/list", () => ({
  tools: [
    { name: "turn_dome", description: "Turn the slit to a bearing.", inputSchema: Slit as any },
    { name: "read_wind", description: "Read the wind speed.", inputSchema: z.toJSONSchema(Gust) as any },
  ],
}));
