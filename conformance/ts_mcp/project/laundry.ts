import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";

const say = (text: string) => async () => ({ content: [{ type: "text" as const, text }] });
const Load = z.object({ ticket: z.string().describe("The number on the bag."), kilos: z.number().positive() });

export const laundry = new McpServer({ name: "laundry", version: "1.0.0" }, { instructions: "Run the machines." });

laundry.registerTool(
  "start_wash",
  {
    title: "Wash",
    description: "Start a machine. " + "The door stays locked until it ends.",
    inputSchema: {
      ...Load.shape,
      degrees: z.number().int().default(40),
      softener: z.string().optional(),
      machine: z.string().nullable(),
      note: z.string().nullish(),
      spin: z.enum(["slow", "fast"]).catch("slow"),
      extra: z.any(),
    },
  },
  say("It runs."),
);
laundry.registerTool("weigh-bag", { title: "Weigh", inputSchema: Load.pick({ ticket: true }) }, say("Four kilos."));
laundry.registerTool(
  "split_load",
  { description: "Split a heavy load in two.", inputSchema: Load.refine((load) => load.kilos > 8) },
  say("It is split."),
);
laundry.tool("free_machines", "List the machines that are free.", say("Two and five."));
laundry.tool("find_bag", { surname: z.string() }, say("Shelf three."));
laundry.tool("opening_hours", "Give the opening hours.", { readOnlyHint: true }, say("Eight to six."));

for (const [stage, minutes] of Object.entries({ dry: 50, press: 15 })) {
  const description = `Book a load in to ${stage}, which takes ${minutes} minutes.`;
  laundry.registerTool(`book_${stage}`, { description, inputSchema: Load.partial().shape }, say("It is booked."));
}

laundry.tool("bleach", "Bleach a load.", say("It is white.")).disable();
laundry.tool("starch", "Starch a load.", say("It is stiff.")).remove();
const fold = laundry.tool("fold", "Fold a load.", say("It is folded."));
fold.update({ name: "fold_and_bag", description: "Fold a load and bag it." });
