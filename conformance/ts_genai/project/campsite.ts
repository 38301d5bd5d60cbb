import { type FunctionDeclaration, GoogleGenAI, Type } from "@google/genai";
import { z } from "zod";

const client = new GoogleGenAI({});
const model = "gemini-2.5-flash";

const findPitch: FunctionDeclaration = {
  name: "find_pitch",
  description: "Find a free pitch.",
  parameters: {
    type: Type.OBJECT,
    properties: { nights: { type: Type.INTEGER }, shade: { type: Type.BOOLEAN } },
    required: ["nights"],
  },
};
const sellWood = {
  name: "sellWood",
  description: "Sell firewood.",
  parametersJsonSchema: z.toJSONSchema(z.object({ bags: z.int().default(1), pitch: z.string().optional() })),
};

export async function warden() {
  const tools = [{ functionDeclarations: [findPitch, sellWood] }, { googleSearch: {} }];
  const config = { systemInstruction: "Run the site.", tools };
  await client.models.generateContent({ model, contents: "Hello.", config });
}

export async function shop() {
  const config = { systemInstruction: ["Run the shop.", "Be brief."], tools: [{ functionDeclarations: [sellWood] }] };
  await client.chats.create({ model, config }).sendMessage({ message: "Hello." });
}

export async function gate() {
  const chat = client.chats.create({ model, config: { tools: [{ functionDeclarations: [sellWood] }] } });
  await chat.sendMessage({
    message: "Hello.",
    config: { systemInstruction: "Greet campers.", tools: [{ functionDeclarations: [findPitch] }] },
  });
}
