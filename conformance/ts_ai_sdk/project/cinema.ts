import { openai } from "@ai-sdk/openai";
import { generateText, streamText, ToolLoopAgent, toolSearch } from "ai";
import { z } from "zod";
import * as all from "./tools.ts";

const model = openai.chat("gpt-4.1");

export async function boxOffice() {
  const refund = { description: "Refund a ticket.", inputSchema: z.object({ ticket: z.string() }) };
  await generateText({
    model,
    instructions: "Sell tickets.",
    prompt: "Hello.",
    tools: { sell_seats: all.sellSeats, showings: all.showings, "refund-ticket": refund },
  });
}

export async function usher() {
  const tools = { ...all };
  await streamText({ model, system: "Seat people.", prompt: "Hello.", tools, activeTools: ["dimLights"] }).text;
}

export async function critic() {
  await generateText({
    model: openai("gpt-4.1"),
    instructions: [{ role: "system", content: "Review films." }],
    prompt: "Hello.",
    tools: { lookUp: openai.tools.webSearch({}), showings: all.showings },
  });
}

export const manager = new ToolLoopAgent({
  model,
  instructions: "Run the cinema.",
  tools: { showings: all.showings, dimLights: { ...all.dimLights, deferLoading: true }, findTools: toolSearch() },
});
