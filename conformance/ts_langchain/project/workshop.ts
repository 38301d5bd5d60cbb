import { SystemMessage } from "@langchain/core/messages";
import { createReactAgent, ToolNode } from "@langchain/langgraph/prebuilt";
import { ChatOpenAI } from "@langchain/openai";
import { createAgent, createMiddleware, todoListMiddleware, toolStrategy } from "langchain";
import { z } from "zod";
import { bookRepair, findOwner, orderPart, pumpTyre, ringBell, TrueWheel } from "./tools.ts";

const model = new ChatOpenAI({ model: "gpt-4.1" });

export const counter = createAgent({
  model,
  systemPrompt: "Take bicycles in.",
  tools: [bookRepair, findOwner, ringBell],
});

export const foreman = createAgent({
  name: "foreman",
  model,
  systemPrompt: new SystemMessage("Plan the day."),
  tools: [bookRepair],
  middleware: [todoListMiddleware(), createMiddleware({ name: "stores", tools: [orderPart] })],
  responseFormat: toolStrategy(z.object({ jobs: z.array(z.string()) }).meta({ title: "Plan" })),
});

export const mechanic = createReactAgent({
  llm: model,
  prompt: "Mend bicycles.",
  tools: new ToolNode([pumpTyre, new TrueWheel()]),
});

export async function valuer() {
  const quote = { name: "quote", description: "Quote a price.", schema: z.object({ pounds: z.number() }) };
  await model.bindTools([quote, findOwner]).invoke([
    ["system", "Value used bicycles."],
    ["user", "Hello."],
  ]);
}
