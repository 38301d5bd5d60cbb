"""What each library's model does beyond the agents in `conformance/`."""

import json

import pytest

from support import flagged, prompt, role, roles, tool_names

MCP = """
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";
const server = new McpServer({ name: "shop" });
"""


def schema_of(tmp_path, spelt, zod="4.1.0"):
    code = (
        MCP + f'import {{ Type }} from "typebox";\nserver.registerTool("count", {{ inputSchema: {spelt} }}, () => 1);'
    )
    files = {"a.ts": code, "package.json": json.dumps({"dependencies": {"zod": zod}})}
    return role(tmp_path, files).offers[0].tool.schema


@pytest.mark.parametrize(
    ("spelt", "properties", "required"),
    [
        (
            "{ a: z.string(), b: z.string().optional(), c: z.number().default(1), d: z.string().nullable() }",
            "abcd",
            "ad",
        ),
        ("z.object({ a: z.string() }).extend({ b: z.string().nullish() })", "ab", "a"),
        ('z.object({ a: z.string() }).augment({ b: z.string() }).setKey("c", z.string())', "abc", "abc"),
        ("z.object({ a: z.string(), b: z.string() }).omit({ a: true })", "b", "b"),
        ("z.object({ a: z.string(), b: z.string() }).pick({ a: true }).partial()", "a", ""),
        ("z.object({ a: z.string() }).merge(z.object({ b: z.coerce.number().int().positive() })).shape", "ab", "ab"),
        ("{ a: z.preprocess((x) => x, z.string().optional()), b: fromElsewhere() }", "ab", ""),
        ("z.preprocess((x) => x, z.object({ a: z.string() }))", "", ""),
        ("Type.Object({ a: Type.String(), b: Type.Optional(Type.Integer({ minimum: 1 })) })", "ab", "a"),
        ("Type.Partial(Type.Omit(Type.Object({ a: Type.String(), b: Type.Null() }), ['b']))", "a", ""),
    ],
)
def test_the_fields_of_a_schema(tmp_path, spelt, properties, required):
    schema = schema_of(tmp_path, spelt)
    assert ("".join(schema["properties"]), "".join(schema.get("required", ()))) == (properties, required)


def test_the_keywords_of_a_schema(tmp_path):
    spelt = '{ a: z.array(z.enum(["x", "y"])).min(1).describe("Kinds"), b: z.number().int().max(9).default(2) }'
    assert schema_of(tmp_path, spelt)["properties"] == {
        "a": {"type": "array", "items": {"type": "string", "enum": ["x", "y"]}, "minItems": 1, "description": "Kinds"},
        "b": {"type": "integer", "maximum": 9, "default": 2},
    }


@pytest.mark.parametrize("opening", ["passthrough()", "catchall(z.number())"])
def test_an_open_object_takes_further_properties(tmp_path, opening):
    assert schema_of(tmp_path, f"z.object({{ a: z.string() }}).{opening}")["additionalProperties"] is True


@pytest.mark.parametrize(("zod", "required"), [("^3.25.0", []), ("^4.0.0", ["a"])])
def test_the_version_of_zod_decides_whether_any_is_required(tmp_path, zod, required):
    assert schema_of(tmp_path, "{ a: z.any() }", zod).get("required", []) == required


def test_what_a_handler_returns_and_throws_is_read(tmp_path):
    code = """server.tool("count_stock", "Count one shelf.", { shelf: z.string() }, async ({ shelf }) => {
      if (!shelf) throw new Error("Call list_shelves first.");
      try { return await fetch(shelf); } catch (error) { return { content: [{ text: "Try count_stocks later." }] }; }
    });"""
    [offer] = role(tmp_path, {"a.ts": MCP + code}).offers
    assert {text.flat for text in offer.tool.results} == {"Call list_shelves first.", "Try count_stocks later."}


def test_a_servers_own_list_replaces_the_registered_tools(tmp_path):
    code = """server.registerTool("count_stock", {}, () => 1);
    server.server.setRequestHandler("tools/list", () => ({ tools: [{ name: "count_stock", inputSchema: {} }] }));"""
    assert tool_names(role(tmp_path, {"a.ts": MCP + code})) == ["count_stock"]


def test_a_tool_whose_server_we_lose_track_of_still_counts(tmp_path):
    files = {
        "a.ts": MCP + 'server.tool("place_order", "Call count_stock first.", () => 1);',
        "b.ts": 'export const plugin = { setUp(host) { host.tool("count_stock", "Count one shelf.", () => 1); } };',
    }
    assert (tool_names(role(tmp_path, files)), flagged(tmp_path, files)) == (["place_order", "count_stock"], [])


AI = """
import { generateText, tool } from "ai";
import { openai } from "@ai-sdk/openai";
const made = tool({ description: "Looks in one ledger." });
"""


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ("", []),
        ('activeTools: ["countStock"]', [("hidden-tool", "placeOrder")]),
        ('activeTools: ["countStock"], prepareStep: () => ({})', []),
        ("activeTools: chosen", []),
    ],
)
def test_active_tools_hide_the_others(tmp_path, more, expected):
    tools = '{ countStock: made, placeOrder: tool({ description: "Order more of an item." }) }'
    code = f'export const go = (chosen) => generateText({{ system: "Call `placeOrder`.", tools: {tools}, {more} }});'
    assert flagged(tmp_path, {"a.ts": AI + code}) == expected


def test_a_providers_tool_has_the_providers_name(tmp_path):
    found = role(tmp_path, {"a.ts": AI + "generateText({ tools: { lookUp: openai.tools.webSearch({}) } });"})
    assert (tool_names(found), "lookUp" in found.peers) == (["web_search"], True)


def test_a_body_that_is_posted_is_a_request(tmp_path):
    code = """
    const post = (body) => fetch("http://localhost:8080/v1/chat/completions", { body: JSON.stringify(body) });
    export const clerk = () => post({
      model: "m",
      messages: [{ role: "system", content: "Count." }],
      tools: [{ type: "function", function: { name: "count_stock" } }],
    });"""
    found = role(tmp_path, {"a.js": code}, "clerk")
    assert (prompt(found), tool_names(found)) == ("Count.", ["count_stock"])


@pytest.mark.parametrize(
    "code",
    [
        'twilio.messages.create({ to: "1", body: "Your model is ready." });',
        'fetch("https://x/v1/messages/count_tokens", { body: JSON.stringify({ model: "m", messages: [] }) });',
        'import { Server } from "socket.io";\nnew Server({ name: "chat" });',
        '// generateText({ system: "Count." });\nconst note = "new McpServer(x)"; import "ai";',
    ],
)
def test_a_look_alike_is_no_role(tmp_path, code):
    assert roles(tmp_path, {"a.ts": code}) == []


def test_a_langchain_template_is_filled_and_its_model_has_its_tools(tmp_path):
    code = """
    import { ChatPromptTemplate } from "@langchain/core/prompts";
    import { tool } from "@langchain/core/tools";
    import { ChatOpenAI } from "@langchain/openai";
    const count = tool(() => "1", { name: "count_stock" });
    const template = ChatPromptTemplate.fromMessages([["system", "Call {first}. {{Go}}"], ["human", "{question}"]]);
    export const clerk = (question) =>
      template.pipe(new ChatOpenAI().bindTools([count])).invoke({ first: count.name, question });"""
    found = role(tmp_path, {"a.ts": code})
    assert (found.prompts[0].text.exact, tool_names(found)) == ("Call count_stock. {Go}", ["count_stock"])


def test_claude_options_mean_what_they_do_in_python(tmp_path):
    code = """
    import { query } from "@anthropic-ai/claude-agent-sdk";
    query({ prompt: "Go.", options: {
      systemPrompt: "Call the `Bash` tool.", tools: ["Read"], settingSources: [],
      agents: { scout: { description: "Looks.", prompt: "Look.", tools: ["Read"] } },
    } });"""
    assert {each.name: tool_names(each) for each in roles(tmp_path, {"a.ts": code})} == {
        "a": ["Read"],
        "scout": ["Read"],
    }
    assert flagged(tmp_path, {"a.ts": code}) == [("hidden-tool", "Bash")]


@pytest.mark.parametrize(
    ("name", "is_complete"),
    [("search_shop_tools", False), ("toolSearch", False), ("load_tool", False), ("webSearchTool", True)],
)
def test_a_search_for_tools_may_find_further_ones(tmp_path, name, is_complete):
    code = MCP + f'server.registerTool("{name}", {{ description: "Looks for it." }}, () => 1);'
    assert role(tmp_path, {"a.ts": code}).is_complete is is_complete


def padding(variable, lines):
    return f"{variable} = {variable} + 1;\n" * lines


def test_a_long_dispatcher_leaves_steps_for_the_tool_itself(tmp_path):
    names = [f"count_{each}" for each in "abcde"]
    code = f"""
import {{ Server }} from "@modelcontextprotocol/sdk/server/index.js";
const server = new Server({{ name: "shop" }});
server.setRequestHandler("tools/list", () => ({{ tools: {names}.map((name) => ({{ name, inputSchema: {{}} }})) }}));
function count() {{
  let total = 0;
  {padding("total", 200)}
  return {{ content: [{{ type: "text", text: "The shelf is empty today." }}] }};
}}
server.setRequestHandler("tools/call", (request) => {{
  let calls = 0;
  {padding("calls", 600)}
  switch (request.params.name) {{ {"".join(f'case "{name}": return count();' for name in names)} }}
}});
"""
    results = role(tmp_path, {"a.ts": code}).offers[0].tool.results
    assert "The shelf is empty today." in [each.flat for each in results]


def test_a_costly_wrapper_leaves_steps_for_each_tool_and_keeps_its_lines(tmp_path):
    shelves = [f"shelf_{each}" for each in "abcdefgh"]
    handlers = (
        f'{{ name: "{each}", description: "Count.", handler(reply) {{ let n = 0;\n{padding("n", 30)}'
        f' reply.lines.push("There is nothing on {each} today."); }} }}'
        for each in shelves
    )
    code = f"""{MCP}
class Reply {{
  lines = [];
  format() {{ let n = 0;\n{padding("n", 2000)} return "It says this: " + this.lines.join(); }}
}}
function run(tool) {{
  let n = 0;\n{padding("n", 320)}
  const reply = new Reply();
  tool.handler(reply);
  return {{ content: [{{ type: "text", text: reply.format() }}] }};
}}
for (const tool of [{",".join(handlers)}]) server.registerTool(tool.name, tool, () => run(tool));
"""
    last = role(tmp_path, {"a.ts": code}).offers[-1].tool
    assert "There is nothing on shelf_h today." in [each.flat for each in last.results]


@pytest.mark.parametrize(("last", "answer"), [("close();", "All is well."), ('return "It is shut.";', "It is shut.")])
def test_a_finally_block_may_give_the_answer(tmp_path, last, answer):
    code = (
        MCP + f'server.registerTool("count", {{}}, () => {{ try {{ return "All is well."; }} finally {{ {last} }} }});'
    )
    assert answer in [each.flat for each in role(tmp_path, {"a.ts": code}).offers[0].tool.results]


def test_a_tool_whose_factory_runs_twice_has_its_schema_both_times(tmp_path):
    imports = """
        import { DynamicStructuredTool } from "@langchain/core/tools";
        import { z } from "zod";"""
    weigher = """
        export function weigher() {
          const schema = z.object({ crate: z.string() });
          return new DynamicStructuredTool({ name: "weigh", description: "Weigh.", schema, func: async () => "1" });
        }
    """
    router = """
        import { ChatOpenAI } from "@langchain/openai";
        import { weigher } from "./weigher.js";
        function list() { return [weigher()]; }
        export function router(model: string) {
          const tools = list();
          return new DynamicStructuredTool({
            name: "route", description: "Pass on.", schema: z.object({}),
            func: async (q) => new ChatOpenAI({ model }).bindTools(tools).invoke([["system", "You weigh crates."]]),
          });
        }
    """
    main = """
        import { createAgent } from "langchain";
        import { router } from "./agent.js";
        createAgent({ model: "gpt-4.1", systemPrompt: "You route.", tools: [router("gpt-4.1")] });
    """
    files = {"weigher.ts": imports + weigher, "agent.ts": imports + router, "main.ts": main}
    (offer,) = role(tmp_path, files, "router").offers
    assert list(offer.tool.schema["properties"]) == ["crate"]


@pytest.mark.parametrize(("version", "name"), [("^0.21.1", "restock"), ("^0.22.0", "workflow-restock")])
def test_mastra_has_not_always_put_a_prefix_before_a_workflow(tmp_path, version, name):
    code = """import { Agent } from "@mastra/core/agent";
    export const clerk = new Agent({ name: "clerk", instructions: "Count.", workflows: { restock: {} } });"""
    files = {"a.ts": code, "package.json": json.dumps({"dependencies": {"@mastra/core": version}})}
    assert tool_names(role(tmp_path, files)) == [name]
