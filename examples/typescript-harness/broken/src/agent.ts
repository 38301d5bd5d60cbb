import { readFileSync } from "node:fs";
import Anthropic from "@anthropic-ai/sdk";
import { tools } from "./tools.js";

export function ask(role: "writer" | "reviewer", repository: string, task: string) {
  const system = readFileSync(`prompts/${role}.md`, "utf8").replaceAll("{{repository}}", repository);
  return new Anthropic().messages.create({
    model: process.env.MODEL!,
    max_tokens: 1024,
    system,
    tools,
    messages: [{ role: "user", content: task }],
  });
}
