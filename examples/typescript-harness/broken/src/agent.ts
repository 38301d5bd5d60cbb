import { readFileSync } from "node:fs";
import Anthropic from "@anthropic-ai/sdk";
import { tools } from "./tools.js";

function ask(promptFile: string, repository: string, task: string) {
  const template = readFileSync(new URL(`../prompts/${promptFile}`, import.meta.url), "utf8");
  return new Anthropic().messages.create({
    model: process.env.MODEL!,
    max_tokens: 1024,
    system: template.replaceAll("{{repository}}", repository),
    tools,
    messages: [{ role: "user", content: task }],
  });
}

export const writer = (repository: string) => ask("writer.md", repository, "Write the notes.");

export const reviewer = (repository: string, notes: string) => ask("reviewer.md", repository, notes);
