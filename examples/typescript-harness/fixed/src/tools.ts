import type Anthropic from "@anthropic-ai/sdk";

export const tools: Anthropic.Tool[] = [
  {
    name: "list_merged_changes",
    description: "List the pull requests that were merged after a tag.",
    input_schema: {
      type: "object",
      properties: { tag: { type: "string", description: "The last release's tag." } },
      required: ["tag"],
    },
  },
  {
    name: "save_draft",
    description: "Store release notes as an unpublished draft.",
    input_schema: {
      type: "object",
      properties: { notes: { type: "string", description: "The notes, in Markdown." } },
      required: ["notes"],
    },
  },
];
