// What a project's `run.ts` uses to tell the mock which role is speaking.

async function post(path: string, body: unknown) {
  const reply = await fetch(process.env.CONFORMANCE_MOCK + path, { method: "POST", body: JSON.stringify(body) });
  await reply.text();
}

/** The first request that `run` makes is that role's. An error fails the recording. */
export async function role(name: string, run: () => unknown) {
  await post("/role", name);
  await run();
  await post("/role", null);
}

/** Runs each function as the role that its key names. */
export async function eachFunction(functions: Record<string, () => unknown>) {
  for (const [name, run] of Object.entries(functions)) await role(name, run);
}

/** For an MCP server: its `tools/list` reply. */
export async function listed(name: string, tools: unknown[]) {
  await role(name, () => post("/tools/list", { tools }));
}
