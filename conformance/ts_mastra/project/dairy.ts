import { anthropic } from "@ai-sdk/anthropic";
import { openai } from "@ai-sdk/openai";
import { Agent } from "@mastra/core/agent";
import { createTool } from "@mastra/core/tools";
import { createStep, createWorkflow } from "@mastra/core/workflows";
import { z } from "zod";

const model = anthropic("claude-sonnet-4-6");
const Wheel = z.object({ wheel: z.string(), weeks: z.int().default(8), shelf: z.string().optional() });

const turnWheel = createTool({
  id: "turn-wheel",
  description: "Turn a wheel of cheese over.",
  inputSchema: Wheel,
  execute: async () => "It is turned.",
});
const readVat = createTool({ id: "read-vat", description: "Read the vat's temperature.", execute: async () => 32 });

const ripen = createWorkflow({ id: "ripening", description: "Ripen a wheel.", inputSchema: Wheel, outputSchema: Wheel })
  .then(createStep({ id: "wait", inputSchema: Wheel, outputSchema: Wheel, execute: async (step) => step.inputData }))
  .commit();

export const cellarer = new Agent({
  id: "cellarer",
  name: "cellarer",
  description: "Looks after the cellar.",
  instructions: "Keep the cellar damp.",
  model,
  tools: { turnWheel, "read vat.now": readVat, "2nd-turn": turnWheel },
});

export const maker = new Agent({
  id: "maker",
  name: "maker",
  instructions: ["Make cheese.", "Waste no milk."],
  model,
  tools: () => ({ readVat }),
  agents: { cellar: cellarer },
  workflows: { ripen },
});

// For an OpenAI model, Mastra makes every parameter required.
export const grader = new Agent({
  id: "grader",
  name: "grader",
  instructions: () => ({ role: "system", content: "Grade the wheels." }),
  model: openai.chat("gpt-4.1"),
  tools: { turnWheel, readVat },
  defaultOptions: { activeTools: ["turnWheel"] },
});
