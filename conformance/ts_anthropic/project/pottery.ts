import Anthropic from "@anthropic-ai/sdk";
import { betaTool } from "@anthropic-ai/sdk/helpers/beta/json-schema";
import { betaZodTool } from "@anthropic-ai/sdk/helpers/beta/zod";
import { z } from "zod";

const client = new Anthropic();
const COMMON = { model: "claude-sonnet-4-6", max_tokens: 99, messages: [{ role: "user" as const, content: "Hello." }] };
const readKiln: Anthropic.Tool = {
  name: "read_kiln",
  description: "Read a kiln's temperature.",
  input_schema: { type: "object", properties: { kiln: { type: "string" } }, required: ["kiln"] },
};

export async function watcher() {
  await client.messages.create({
    ...COMMON,
    system: [
      { type: "text", text: "Watch the kilns." },
      { type: "text", text: "Never open a hot one.", cache_control: { type: "ephemeral" } },
    ],
    tools: [readKiln, { type: "web_search_20250305", name: "web_search" }],
  });
}

export async function teacher() {
  await client.messages.stream({ ...COMMON, system: "Teach beginners.", tools: [readKiln] }).finalMessage();
}

export async function firer() {
  const fire = betaZodTool({
    name: "fire_kiln",
    description: "Start a firing.",
    inputSchema: z.object({ kiln: z.string(), cone: z.int().default(6), soak: z.number().optional() }),
    run: () => "It is lit.",
  });
  const glaze = betaTool({
    name: "mix_glaze",
    description: "Mix a glaze.",
    inputSchema: { type: "object", properties: { recipe: { type: "string" }, litres: { type: "number" } } },
    run: () => "It is mixed.",
  });
  await client.beta.messages.toolRunner({ ...COMMON, system: "Fire the pots.", tools: [fire, glaze] });
}
