import OpenAI from "openai";
import { zodFunction, zodResponsesFunction } from "openai/helpers/zod";
import { z } from "zod";

const client = new OpenAI();
const model = "gpt-4.1";
const RULES = "You help ferry passengers.";
const PIER = { type: "object", properties: { pier: { type: "string" }, day: { type: "string" } }, required: ["pier"] };
const BOARDS = ["sailings", "delays"].map((kind) => ({
  name: `list_${kind}`,
  description: `List the ${kind} at a pier.`,
  parameters: PIER,
}));
const Crossing = z.object({ sailing: z.string(), adults: z.int().default(1), car: z.string().nullish() });
const BOOKING = { name: "book_crossing", description: "Book a crossing.", parameters: Crossing };

export async function chat() {
  await client.chat.completions.create({
    model,
    messages: [
      { role: "developer", content: RULES },
      { role: "user", content: "Hello." },
    ],
    tools: [...BOARDS.map((board) => ({ type: "function" as const, function: board })), zodFunction(BOOKING)],
  });
}

export async function responses() {
  await client.responses.create({
    model,
    instructions: RULES,
    input: "Hello.",
    tools: [{ type: "function", strict: false, ...BOARDS[0] }, zodResponsesFunction(BOOKING), { type: "web_search" }],
  });
}

function nextTide() {
  return "At noon.";
}

export async function runner() {
  await client.chat.completions
    .runTools({
      model,
      messages: [{ role: "system", content: RULES }],
      tools: [
        { type: "function", function: { function: nextTide, description: "Give the next tide.", parameters: PIER } },
        zodFunction({ name: "cancel", parameters: Crossing.pick({ sailing: true }), function: () => "It is off." }),
      ],
    })
    .finalContent();
}
