import { createSdkMcpServer, query, tool } from "@anthropic-ai/claude-agent-sdk";
import { z } from "zod";

const done = async () => ({ content: [] });

const feed = tool(
  "feed",
  "Feed the fish in a tank.",
  { tank: z.string(), grams: z.number().default(5), food: z.string().optional(), keeper: z.string().nullable() },
  done,
);

const gauge = (kind: string) => tool(`read_${kind}`, `Give the ${kind} of a tank.`, { tank: z.string() }, done);

export const SERVERS = {
  tanks: createSdkMcpServer({ name: "feeding", tools: [feed] }),
  water: createSdkMcpServer({ name: "sensors", version: "1.0.0", tools: ["salinity", "warmth"].map(gauge) }),
};

export function keeper(prompt: string) {
  return query({
    prompt,
    options: { systemPrompt: "Look after the tanks.", tools: [], mcpServers: SERVERS, settingSources: [] },
  });
}
