// Sends one request with each Node client, whole and streamed. The clients get no URL and no key from here.
import assert from "node:assert";

const send = globalThis.fetch;
globalThis.fetch = (target, ...rest) => {
  assert.equal(new URL(target.url ?? target).hostname, "127.0.0.1", "a client was not redirected");
  return send(target, ...rest);
};

const { default: OpenAI } = await import("openai");
const { default: Anthropic } = await import("@anthropic-ai/sdk");
const { GoogleGenAI } = await import("@google/genai");
const { generateText, streamText } = await import("ai");
const providers = { ...(await import("@ai-sdk/openai")), ...(await import("@ai-sdk/anthropic")) };

const [chat, claude, gemini] = [new OpenAI(), new Anthropic(), new GoogleGenAI({})];
const asked = [{ role: "user", content: "Hello" }];
const turn = (prompt) => ({ model: "m", messages: [{ role: "system", content: prompt }, ...asked] });
const responses = (instructions) => ({ model: "m", instructions, input: "Hello" });
const messages = (system) => ({ model: "m", system, messages: asked, max_tokens: 9 });
const contents = (systemInstruction) => ({ model: "m", contents: "Hello", config: { systemInstruction } });

const clients = {
  chat: async (p) => (await chat.chat.completions.create(turn(p))).choices[0].message.content,
  "chat-stream": (p) => chat.chat.completions.stream(turn(p)).finalContent(),
  responses: async (p) => (await chat.responses.create(responses(p))).output_text,
  "responses-stream": async (p) => (await chat.responses.stream(responses(p)).finalResponse()).output[0].content[0].text,
  anthropic: async (p) => (await claude.messages.create(messages(p))).content[0].text,
  "anthropic-stream": (p) => claude.messages.stream(messages(p)).finalText(),
  gemini: async (p) => (await gemini.models.generateContent(contents(p))).text,
  "gemini-stream": async (p) => (await (await gemini.models.generateContentStream(contents(p))).next()).value.text,
};
for (const maker of ["openai", "anthropic"]) {
  const options = (system) => ({ model: providers[maker]("m"), system, prompt: "Hello", maxOutputTokens: 9 });
  clients[`ai-${maker}`] = async (p) => (await generateText(options(p))).text;
  clients[`ai-${maker}-stream`] = (p) => streamText(options(p)).text;
}

for (const [name, ask] of Object.entries(clients)) {
  assert.equal(await ask(`Client ${name}.`), "Done.", name);
  console.log(name);
}
