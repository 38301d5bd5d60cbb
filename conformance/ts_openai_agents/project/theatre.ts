import { Agent, handoff, tool, webSearchTool } from "@openai/agents";
import { z } from "zod";

const execute = async () => "It is done.";
const Cue = z.object({ cue: z.int(), seconds: z.number().default(3), note: z.string().optional() });
const PROP = {
  type: "object" as const,
  properties: { prop: { type: "string" }, act: { type: "integer" } },
  required: ["prop" as const],
};

async function raiseCurtain() {
  return "It is up.";
}

const runCue = tool({ name: "run-Cue.now", description: "Run a lighting cue.", parameters: Cue, execute });
const curtain = tool({ description: "Raise the curtain.", parameters: z.object({}), execute: raiseCurtain });
const flash = tool({ name: "fire_flash", description: "Fire a flash.", parameters: Cue, isEnabled: false, execute });
const fetchProp = tool({
  name: "fetch_prop",
  description: "Fetch a prop.",
  parameters: { ...PROP, additionalProperties: true },
  strict: false,
  execute,
});
const mendProp = tool({
  name: "mend_prop",
  description: "Mend a prop.",
  parameters: { ...PROP, additionalProperties: false },
  execute,
});

export const lighting = new Agent({ name: "Lighting Box", instructions: "Light the stage.", tools: [runCue, flash] });

export const props = new Agent({
  name: "Props & Sets",
  instructions: "Look after the props.",
  handoffDescription: "Knows where everything is.",
  tools: [fetchProp, mendProp],
});

export const manager = Agent.create({
  name: "Stage Manager",
  instructions: (_context, agent) => `You are the ${agent.name}.`,
  tools: [
    curtain,
    webSearchTool(),
    lighting.asTool({ toolDescription: "Ask about the lights." }),
    props.asTool({ toolName: "ask-props", parameters: z.object({ prop: z.string() }) }),
  ],
  handoffs: [props, handoff(lighting, { toolNameOverride: "call-lights", inputType: Cue, onHandoff: () => {} })],
});

export const deputy = manager.clone({ name: "Deputy", tools: [curtain, runCue], handoffs: [lighting] });
