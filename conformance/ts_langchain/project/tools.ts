import { DynamicStructuredTool, DynamicTool, StructuredTool, tool } from "@langchain/core/tools";
import { z } from "zod";
import { z as z3 } from "zod/v3";

const done = async () => "It is done.";

export const bookRepair = tool(done, {
  name: "book_repair",
  description: "Book a bicycle in for repair.",
  schema: z.object({ frame: z.string(), days: z.number().default(2), fault: z.string().optional() }),
});

export const orderPart = tool(done, {
  name: "order-part",
  schema: z3.object({ part: z3.string(), count: z3.number().default(1) }).describe("Order a spare part."),
});

export const ringBell = tool(done, { name: "ring_bell" });

export const findOwner = new DynamicTool({ name: "find_owner", description: "Find a frame's owner.", func: done });

export const pumpTyre = new DynamicStructuredTool({
  name: "pump_tyre",
  description: "Pump a tyre up.",
  schema: { type: "object", properties: { bar: { type: "number" }, wheel: { type: "string" } }, required: ["bar"] },
  func: done,
});

export class TrueWheel extends StructuredTool {
  name = "true_wheel";
  description = "Straighten a wheel.";
  schema = z.object({ spokes: z.int().nullable() });

  async _call() {
    return "It is straight.";
  }
}
