"""Which code is evaluated for a role, what the role is called, and when its tools count as all known."""

import pytest

from support import findings, flagged, prompt, role, roles, tool_names
from toolint.model import Exposure, Severity
from toolint.project.limits import Limits

SDK = 'import OpenAI from "openai";\nconst client = new OpenAI();\n'
TOOL = 'const tool = (name) => ({ type: "function", function: { name, description: `Opens ${name}.` } });\n'
SEND = 'client.chat.completions.create({ model: "m", messages: [{ role: "system", content: SYSTEM }], tools: TOOLS })'


def send(system, tools):
    return SEND.replace("SYSTEM", system).replace("TOOLS", tools)


def app(code):
    return {"app.ts": SDK + TOOL + code}


def test_a_helper_gives_one_role_for_each_caller(tmp_path):
    files = {
        "llm.ts": SDK + f"export const ask = (system, tools) => retry(() => {send('system', 'tools')});\n"
        "function retry(send) { try { return send(); } catch { return send(); } }",
        "agents.ts": 'import { ask } from "./llm.js";\n'
        + TOOL
        + 'export function clerk() { return ask("Count.", [tool("count_stock")]); }\n'
        'export const buyer = async () => ask("Buy.", [tool("place_order")]);',
    }
    found = {each.id: (prompt(each), tool_names(each), each.is_complete) for each in roles(tmp_path, files)}
    assert found == {
        "agents.ts:clerk": ("Count.", ["count_stock"], True),
        "agents.ts:buyer": ("Buy.", ["place_order"], True),
    }


def test_a_class_gets_its_tools_from_whoever_makes_it(tmp_path):
    code = f"""
    export class Clerk {{
      private constructor(private system: string, private tools: object[]) {{}}
      static async create() {{ return new Clerk("Count.", [tool("count_stock")]); }}
      async *run(question: string) {{ while (true) {{ yield await this.#turn(); }} }}
      #turn() {{ return {send("this.system", "this.tools")}; }}
    }}"""
    found = role(tmp_path, app(code), "Clerk")
    assert (prompt(found), tool_names(found), found.is_complete) == ("Count.", ["count_stock"], True)


def test_a_callback_that_a_library_is_handed_is_evaluated(tmp_path):
    code = f"""export function POST() {{
      const tools = [tool("count_stock")];
      return stream({{ execute: async ({{ writer }}) => {send('"Count."', "tools")} }});
    }}"""
    assert tool_names(role(tmp_path, app(code), "POST")) == ["count_stock"]


def test_a_helper_that_nothing_calls_has_a_gap(tmp_path):
    found = role(tmp_path, app(f"export const ask = (tools) => {send(repr('Call `count_stock`.'), 'tools')};"))
    assert not found.is_complete


REGISTRY = """
export class Registry {
  private tools = new Map();
  add(made) { this.tools.set(made.function.name, made); }
  list() { return [...this.tools.values()]; }
}
export const registry = new Registry();
"""
MAIN = SDK + TOOL + 'import { registry } from "./registry";\nregistry.add(tool("count_stock"));\n'
MAIN += f"export const clerk = () => {send(repr('Call the `place_order` tool.'), 'registry.list()')};"
PLUGIN = 'import { registry } from "./registry";\n' + TOOL


def test_a_registry_that_nothing_else_fills_is_complete(tmp_path):
    assert flagged(tmp_path, {"registry.ts": REGISTRY, "main.ts": MAIN}) == [("unknown-tool", "place_order")]


def test_a_tool_that_registers_itself_is_found(tmp_path):
    files = {"registry.ts": REGISTRY, "main.ts": MAIN, "orders.ts": PLUGIN + 'registry.add(tool("place_order"));'}
    found = role(tmp_path, files)
    assert (tool_names(found), found.is_complete) == (["count_stock", "place_order"], True)


def test_a_registration_that_was_not_reached_leaves_a_gap(tmp_path):
    plugin = PLUGIN + "export function install(names) { for (const name of names) registry.add(tool(name)); }"
    assert not role(tmp_path, {"registry.ts": REGISTRY, "main.ts": MAIN, "plugin.ts": plugin}).is_complete


@pytest.mark.parametrize(
    "more",
    [
        "export function start(plugin) { plugin.fill(tools); }\napp.use(start);",
        "export function start(more) { Object.assign(tools, more); }\napp.use(start);",
        "app.on('tool', (each) => tools.push(each));",
        "export function start(all) { tools = all; }\napp.use(start);",
    ],
)
def test_a_list_that_code_which_has_not_run_may_fill_leaves_a_gap(tmp_path, more):
    code = f"let tools = [];\nexport const clerk = () => {send(repr('Count.'), 'tools')};\n{more}"
    assert not role(tmp_path, app(code)).is_complete


def test_a_field_that_another_file_may_add_to_leaves_a_gap(tmp_path):
    code = (
        f"export class Clerk {{ tools = [tool('count_stock')]; ask() {{ return {send(repr('Go.'), 'this.tools')}; }} }}"
    )
    assert role(tmp_path, app(code)).is_complete
    assert not role(tmp_path, app(code) | {"b.ts": "export const equip = (c, t) => c.tools.push(t);"}).is_complete


@pytest.mark.parametrize("caller", ["", "export const equip = (clerk: Clerk, more) => clerk.refit(more);"])
def test_a_table_of_tools_that_a_method_may_replace_leaves_a_gap(tmp_path, caller):
    code = f"""export class Clerk {{
      tools = {{ count: tool("count_stock") }};
      refit(more) {{ this.tools = {{ more }}; }}
      ask() {{ return {send('"Count."', "Object.values(this.tools)")}; }}
    }}"""
    assert role(tmp_path, app(code) | {"b.ts": caller}).is_complete == (not caller)


@pytest.mark.parametrize("start", ["[]", "undefined"])
def test_a_field_that_a_method_without_arguments_sets_is_known(tmp_path, start):
    code = f"""export class Clerk {{
      tools = {start};
      async init() {{ this.tools = [tool("count_stock")]; }}
      ask() {{ return {send('"Count."', "this.tools")}; }}
    }}"""
    found = role(tmp_path, app(code))
    assert (tool_names(found), found.is_complete) == (["count_stock"], True)


@pytest.mark.parametrize(
    "tools",
    [
        "[...known, ...(await other.listTools())]",
        "known.concat(JSON.parse(process.env.MORE))",
        "(await other.listTools()).map((each) => tool(each.name))",
        "[...known, ...wrap().map(more).orElse([])]",
        "(other.each((name) => known.push(tool(name))), known)",
        "(other.names.forEach((name) => known.push(tool(name))), known)",
        "(fill(known), known)",
        "(other.registerAll(known), known)",
        "(new other.Kit(known).install(), known)",
        "(other.merge({ known }, other.extras), known)",
        "(other.retry(async () => { known.push(...(await other.load())); }), known)",
        "({ more: [], ...other.options() }).more",
        "JSON.parse(JSON.stringify(known, other.tidy))",
        "JSON.parse(JSON.stringify(known), other.revive)",
        "[...known, ...(await import(process.env.PLUGIN)).tools]",
        "[...known, ...missing.tools]",
    ],
)
def test_tools_from_code_that_we_cannot_follow_leave_a_gap(tmp_path, tools):
    code = f"""import {{ other, wrap }} from "elsewhere";
    import * as missing from "./missing.js";
    function fill(list) {{ for (let n = 0; n < 1e9; n++) if (n > 1e8) list.push(tool("late")); }}
    export async function clerk() {{ const known = [tool("count_stock")]; return {send('"Count."', tools)}; }}"""
    assert not role(tmp_path, app(code)).is_complete


def test_a_tool_behind_a_key_is_an_error_and_one_behind_a_parameter_a_warning(tmp_path):
    def severity(test):
        tools = f'[tool("count_stock"), ...({test} ? [tool("place_order")] : [])]'
        [found] = findings(tmp_path, app(f"export const clerk = (may) => {send(repr('Call `place_order`.'), tools)};"))
        return found.rule, found.severity

    assert severity("process.env.SHOP_KEY") == ("hidden-tool", Severity.ERROR)
    assert severity("may") == ("hidden-tool", Severity.WARNING)


def test_one_test_on_both_the_prompt_and_the_tools_is_no_fault(tmp_path):
    system = '(model.includes("a") || model.includes("b") ? "Answer." : "Call `place_order`.")'
    code = f"""export function clerk(model) {{
      const isPlain = model.includes("a") || model.includes("b");
      return {send(system, 'isPlain ? [] : [tool("place_order")]')};
    }}"""
    assert flagged(tmp_path, app(code)) == []


@pytest.mark.parametrize(("first", "exposure"), [("find_tools", Exposure.DEFERRED), ("count_stock", Exposure.VISIBLE)])
def test_a_tool_that_waits_to_be_loaded_is_deferred_only_beside_a_search(tmp_path, first, exposure):
    tools = f'[tool("{first}"), ...[tool("place_order")].filter((each) => loaded.has(each.function.name))]'
    found = role(tmp_path, app(f"const loaded = new Set();\nexport const clerk = () => {send(repr('Go.'), tools)};"))
    assert [offer.exposure for offer in found.offers] == [Exposure.VISIBLE, exposure]


def test_a_server_that_another_package_of_the_workspace_wraps_is_found(tmp_path):
    files = {
        "package.json": '{"workspaces": ["packages/*"]}',
        "packages/kit/package.json": '{"name": "kit", "main": "dist/index.js"}',
        "packages/kit/src/index.ts": """
            import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
            export function serve(name, tools) {
              const server = new McpServer({ name });
              for (const [key, each] of Object.entries(tools)) server.registerTool(key, each, each.run);
            }""",
        "packages/shop/package.json": '{"name": "shop", "dependencies": {"kit": "workspace:*"}}',
        "packages/shop/main.ts": 'import { serve } from "kit";\nserve("shop", { count_stock: {} });',
    }
    found = role(tmp_path, files, "shop")
    assert (found.span.file, tool_names(found), found.is_complete) == ("packages/shop/main.ts", ["count_stock"], True)


def test_a_request_in_a_callback_is_found_though_its_wrapper_is_not_followed(tmp_path):
    code = f"""
    import {{ storage }} from "tracing";
    function traced(work) {{ return storage.run({{}}, () => work()); }}
    function ask(system, tools) {{ return traced(async () => {send("system", "tools")}); }}
    export function clerk() {{ return ask("Count.", [tool("count_stock")]); }}
    """
    found = role(tmp_path, app(code))
    assert (found.name, prompt(found), tool_names(found)) == ("clerk", "Count.", ["count_stock"])


def test_what_follows_the_last_request_of_a_route_is_not_evaluated(tmp_path):
    files = app(f"""
    async function ask(system) {{
      const reply = await {send("system", "[]")};
      return (await import("./report")).of(reply);
    }}
    async function main() {{ await ask("Count."); }}
    main();""")
    found = role(tmp_path, files | {"report.ts": "export const of = (reply) => reply;"})
    assert prompt(found) == "Count." and "report.ts" not in found.reads


@pytest.mark.parametrize("caller", ["export async function main() { BODY }", "BODY"])
def test_a_function_runs_to_its_end_while_a_caller_has_a_request_to_come(tmp_path, caller):
    body = "const tools = await prepare();\n" + send('"Count."', "tools")
    code = f"""async function prepare() {{ await {send('"Plan."', "[]")}; return [tool("count_stock")]; }}\n"""
    found = {prompt(each): tool_names(each) for each in roles(tmp_path, app(code + caller.replace("BODY", body)))}
    assert found == {"Plan.": [], "Count.": ["count_stock"]}


def test_each_round_of_a_loop_gets_to_its_request(tmp_path):
    code = f"""export async function main() {{
      for (const name of ["count_stock", "place_order"]) {{
        const tools = [tool(name)];
        const reply = await {send("`Call ${name}.`", "tools")};
        console.log(reply);
      }}
    }}"""
    assert sorted(map(tool_names, roles(tmp_path, app(code)))) == [["count_stock"], ["place_order"]]


def test_a_request_keeps_its_tools_though_the_way_to_it_took_every_step(tmp_path):
    choices = " : ".join(f'process.env.SHOP_{n} ? [tool("count_{n}")]' for n in range(6))
    code = f"""const tools = {choices} : [];
    export function clerk() {{
      for (let a = 0; a < 4000; a++) for (let b = 0; b < 4000; b++) a * b;
      return {send('"Count."', "tools")};
    }}"""
    (found,) = roles(tmp_path, app(code), limits=Limits(script_start_steps=2_000, overdraft_steps=0))
    assert tool_names(found) == [f"count_{n}" for n in range(6)]


@pytest.mark.parametrize("file", ["FILES[kind]", '"built.md"', 'kind ? "count.md" : "built.md"'])
def test_a_file_that_the_source_lacks_may_be_in_the_build(tmp_path, file):
    system = "fs.readFileSync(`${import.meta.dirname}/" + f"${{{file}}}`, 'utf8')"
    code = f"""import fs from "node:fs";
    const FILES = {{ count: "count.md" }};
    export const clerk = (kind) => {send(system, "[]")};"""
    assert flagged(tmp_path, app(code) | {"count.md": "Count the shelves."}) == []


def test_a_body_that_is_chosen_as_it_is_encoded_is_a_request(tmp_path):
    code = """function ask(messages, tools) {
      const body = JSON.stringify(process.env.PLAIN ? { model: "m", messages } : { model: "m", messages, tools });
      return fetch(`${process.env.URL}/chat/completions`, { method: "POST", body });
    }
    export const clerk = () => ask([{ role: "system", content: "Count." }], [tool("count_stock")]);"""
    found = roles(tmp_path, {"app.ts": TOOL + code})
    assert ("Count.", ["count_stock"]) in [(prompt(each), tool_names(each)) for each in found]


@pytest.mark.parametrize("address", ["/v1/messages", "/messages"])
@pytest.mark.parametrize(("chat_tool", "count"), [('tool("count_stock")', 0), ("FLAT", 1)])
def test_each_request_of_a_module_is_held_to_its_own_api(tmp_path, address, chat_tool, count):
    code = f"""const FLAT = {{ name: "count_stock", description: "Count.", input_schema: {{ type: "object" }} }};
    export const one = (messages) =>
      fetch(`${{base}}/chat/completions`, {{ body: JSON.stringify({{ model: "m", messages, tools: [{chat_tool}] }}) }});
    export const other = (messages) =>
      fetch(`${{base}}{address}`, {{ body: JSON.stringify({{ model: "m", messages, tools: [FLAT] }}) }});"""
    assert len(findings(tmp_path, {"app.ts": TOOL + code}, select=["invalid-schema"])) == count


@pytest.mark.parametrize(("second", "count"), [("tools", 1), ('[made("place_order")]', 2)])
def test_one_call_on_the_models_of_two_providers_gives_a_role_for_each_list_of_tools(tmp_path, second, count):
    code = f"""import {{ tool }} from "langchain";
    import {{ ChatOpenAI }} from "@langchain/openai";
    import {{ ChatOllama }} from "@langchain/ollama";
    const made = (name) => tool(() => "", {{ name, description: `Opens ${{name}}.` }});
    const tools = [made("count_stock")];
    const model = process.env.LOCAL ? new ChatOllama().bindTools(tools) : new ChatOpenAI().bindTools({second});
    export const clerk = () => model.invoke([{{ role: "system", content: "Count." }}]);"""
    found = [tool_names(each) for each in roles(tmp_path, {"app.ts": code})]
    assert found == [["count_stock"], ["place_order"]][:count]


PREPARE = "async function prepare() { await PLAN; return [TOOL]; } const clerk = (tools) => COUNT;"


@pytest.mark.parametrize(
    "code",
    [
        "const tools = []; async function warm() { await PLAN; tools.push(TOOL); } await warm();"
        "export const clerk = () => COUNT;",
        PREPARE + "clerk(await prepare());",
        PREPARE + "clerk(await prepare()).catch(console.error);",
        PREPARE + "export async function main() { clerk(await prepare()); }",
        "export class Clerk { tools = []; async warm() { await PLAN; this.tools.push(TOOL); }"
        "count() { const tools = this.tools; return COUNT; } }",
    ],
    ids=["global", "argument", "chained", "inner-argument", "field"],
)
def test_a_tool_that_is_added_after_a_request_is_not_missed(tmp_path, code):
    code = code.replace("TOOL", 'tool("count_stock")').replace("PLAN", send('"Plan."', "[]"))
    files = app(code.replace("COUNT", send(repr("Call the `count_stock` tool."), "tools")))
    counters = [each for each in roles(tmp_path, files) if "count_stock" in prompt(each)]
    assert any(tool_names(each) == ["count_stock"] for each in counters) and flagged(tmp_path, files) == []


def test_a_model_whose_name_ends_in_tool_is_still_called(tmp_path):
    code = """import { ChatOpenAI } from "@langchain/openai";
    const with_tool = new ChatOpenAI();
    export const clerk = () => with_tool.invoke([{ role: "system", content: "Count." }]);"""
    assert prompt(role(tmp_path, {"app.ts": code})) == "Count."


@pytest.mark.parametrize(
    ("mark", "parameter", "expected"),
    [
        ("@Injectable()", "private readonly kit: Kit", ["count_stock"]),
        ("@Injectable()", "@Inject('OTHER') private readonly kit: Kit", []),
        ("", "private readonly kit: Kit", []),
    ],
)
def test_a_container_hands_a_service_to_a_decorated_class(tmp_path, mark, parameter, expected):
    code = f"""
    import {{ Inject, Injectable }} from "@nestjs/common";
    {mark} export class Kit {{
      constructor(private readonly clerk: Clerk) {{}}
      all() {{ return [tool("count_stock")]; }}
    }}
    {mark} export class Clerk {{
      constructor({parameter}) {{}}
      ask() {{ return {send('"Count."', "this.kit.all()")}; }}
    }}"""
    assert tool_names(role(tmp_path, app(code))) == expected


@pytest.mark.parametrize(
    ("making", "is_complete"),
    [
        ("const kit = (globalThis.kit ??= make());", True),
        ("const held = global as any; const kit = held.kit || make(); held.kit = kit;", True),
        ("if (!globalThis.kit) globalThis.kit = make(); const kit = globalThis.kit;", True),
        ("const kit = globalThis.kit ?? make();", False),
    ],
)
def test_an_object_that_a_module_keeps_on_the_global_one(tmp_path, making, is_complete):
    code = f'const make = () => [tool("count_stock")];\n{making}\n' + send('"Count."', "kit")
    assert role(tmp_path, app(code)).is_complete is is_complete


def test_a_callback_takes_its_tools_from_the_callers_of_its_factory(tmp_path):
    files = {
        "make.ts": """
            import { Agent } from "@mastra/core/agent";
            export function make({ name, build }) {
              return new Agent({ name, instructions: "Count.", tools: (context) => build(context) });
            }""",
        "clerk.ts": """
            import { make } from "./make.js";
            const count = { description: "Counts the stock.", execute: () => 1 };
            export const clerk = make({ name: "clerk", build: () => ({ count }) });""",
    }
    assert tool_names(role(tmp_path, files, "clerk")) == ["count"]


@pytest.mark.parametrize(
    "call", ["other.log(known)", "other.retry(() => known.length)", "new other.Cache().set(known, 60)"]
)
def test_a_library_that_only_reads_a_list_leaves_it_closed(tmp_path, call):
    code = f"""import {{ other }} from "elsewhere";
    export function clerk() {{ const known = [tool("count_stock")]; {call}; return {send('"Count."', "known")}; }}"""
    assert role(tmp_path, app(code)).is_complete


@pytest.mark.parametrize(
    ("mark", "member", "is_complete"),
    [
        ("@Injectable()", "onModuleInit() { this.tools.push(tool('late')); }", False),
        ("", "onModuleInit() { this.tools.push(tool('late')); }", True),
        ("@Injectable()", "@Inject('MORE') more;", False),
        ("@Injectable()", "more;", True),
    ],
)
def test_a_framework_may_fill_an_object_of_a_decorated_class(tmp_path, mark, member, is_complete):
    code = f"""import {{ Inject, Injectable }} from "@nestjs/common";
    {mark} export class Clerk {{
      tools = [tool("count_stock")];
      {member}
      run() {{ return {send('"Count."', "[...this.tools, ...(this.more ?? [])]")}; }}
    }}"""
    assert role(tmp_path, app(code)).is_complete is is_complete


@pytest.mark.parametrize(
    ("code", "is_complete"),
    [
        ("install(server)", False),
        ("server.extras.addTools(more)", False),
        ("for (const each of more) server.registerTool(...each)", False),
        ("watch(server)", True),
        ("server.registerResource('stock', 'depot://stock', {}, watch)", True),
    ],
)
def test_a_library_may_register_tools_with_a_server(tmp_path, code, is_complete):
    source = f"""import {{ McpServer }} from "@modelcontextprotocol/sdk/server/mcp.js";
    import {{ install, more, watch }} from "elsewhere";
    const server = new McpServer({{ name: "depot" }});
    server.registerTool("count_stock", {{ description: "Count a shelf." }}, () => ({{ content: [] }}));
    {code}"""
    found = role(tmp_path, {"app.ts": source})
    assert (tool_names(found), found.is_complete) == (["count_stock"], is_complete)


def test_a_tool_that_runs_as_a_task_is_a_tool(tmp_path):
    source = """import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
    const server = new McpServer({ name: "depot" });
    server.experimental.tasks.registerToolTask("count_stock", { description: "Count a shelf." }, {});"""
    found = role(tmp_path, {"app.ts": source})
    assert (tool_names(found), found.is_complete) == (["count_stock"], True)
