import { FastMCP } from "fastmcp";
import { z } from "zod";

const Hive = z.object({ hive: z.string().describe("The name on the lid.") });
const execute = async () => "It is noted.";

export const apiary = new FastMCP({ name: "apiary", version: "1.0.0", instructions: "Keep the hive records." });

apiary.addTool({ name: "inspect", description: "Note a visit.", execute });
apiary.addTool({
  name: "inspect",
  description: "Note what an inspection found.",
  parameters: Hive.extend({ frames: z.number().default(10), queen: z.boolean().nullable(), mites: z.int().optional() }),
  execute,
});
apiary.addTools(
  ["honey", "wax"].map((crop) => ({
    name: `harvest-${crop}`,
    description: `Note how much ${crop} was taken.`,
    parameters: Hive.extend({ grams: z.string().transform(Number) }),
    execute,
  })),
);
apiary.addTool({ name: "listHives", annotations: { title: "Hives" }, execute });
apiary.addTool({ name: "burn_hive", description: "Destroy a sick hive.", parameters: Hive, execute });
apiary.removeTool("burn_hive");
