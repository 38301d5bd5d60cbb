"""The ways in which hand-written harnesses take their prompt and tools to a model."""

import pytest

from support import findings, flagged, prompt, role, roles, tool_names
from toolint.model import RoleKind, Severity

TOOLS = """
class Tool:
    def schema(self):
        definition = {"name": self.name, "description": self.description, "parameters": {"type": "object"}}
        return {"type": "function", "function": definition}

class WaterPlants(Tool):
    name = "water_plants"
    description = "Water one bed of the garden."

    def run(self):
        return "The bed is wet now."

class PullWeeds(Tool):
    name = "pull_weeds"
    description = "Clear the paths of what has sprung up."

    def run(self):
        return "The paths are clear."
"""
TOLD = "You keep the garden. Call the water_plants tool at dawn. Call the prune_roses tool in March."
AGENT = f"""
from tools import PullWeeds, WaterPlants

class Gardener:
    def __init__(self, provider):
        self.provider = provider
        self.tools = [WaterPlants(), PullWeeds()]

    def step(self, wish):
        messages = [{{"role": "system", "content": "{TOLD}"}}, {{"role": "user", "content": wish}}]
        return self.provider.chat(messages=messages, tools=[each.schema() for each in self.tools])
"""
PROVIDER = """
from openai import OpenAI

def with_retries(send, *args):
    for _ in range(3):
        try:
            return send(*args)
        except TimeoutError:
            pass

class {name}:
    def chat(self, messages, tools):
        return with_retries(self._send, messages, tools)

    def _send(self, messages, tools):
        return OpenAI().chat.completions.create(model="gpt-4.1", messages=messages, tools=tools)
"""
MAIN = """
import os
from agent import Gardener
from cloud import Cloud
from local import Local

if __name__ == "__main__":
    Gardener(Local() if os.getenv("OFFLINE") else Cloud()).step(input())
"""
GARDEN = {
    "tools.py": TOOLS,
    "agent.py": AGENT,
    "cloud.py": PROVIDER.format(name="Cloud"),
    "local.py": PROVIDER.format(name="Local"),
    "main.py": MAIN,
}
BOTH = ["water_plants", "pull_weeds"]


def script(*lines, told=TOLD):
    start = f'from tools import PullWeeds, WaterPlants\nMESSAGES = [{{"role": "system", "content": "{told}"}}]\n'
    return {"tools.py": TOOLS, "main.py": start + "\n".join(lines)}


def send(tools):
    return f"import openai\nopenai.OpenAI().chat.completions.create(model='gpt-4.1', messages=MESSAGES, tools={tools})"


def names_and_severities(folder, files):
    return [(each.tool, each.severity) for each in findings(folder, files) if each.rule == "unknown-tool"]


def test_several_providers_of_one_agent_are_one_role_with_its_name(tmp_path):
    [found] = [each for each in roles(tmp_path, GARDEN) if each.offers and each.kind is not RoleKind.SWEEP]
    assert (found.name, tool_names(found), found.is_complete) == ("Gardener", BOTH, True)
    assert TOLD in prompt(found)
    assert names_and_severities(tmp_path, GARDEN) == [("prune_roses", Severity.ERROR)]


def test_an_agent_whose_provider_is_unknown_is_still_paired(tmp_path):
    found = role(tmp_path, {"tools.py": TOOLS, "agent.py": AGENT}, "Gardener")
    assert (tool_names(found), TOLD in prompt(found)) == (BOTH, True)


@pytest.mark.parametrize(
    "call",
    [
        "import some_sdk\nsome_sdk.Client().complete(model='m', messages=MESSAGES, tools=SCHEMAS)",
        "import json, urllib.request\n"
        "body = json.dumps({'model': 'm', 'messages': MESSAGES, 'tools': SCHEMAS}).encode()\n"
        "urllib.request.urlopen(urllib.request.Request('http://localhost:11434/api/chat', data=body))",
    ],
)
def test_any_call_with_a_model_messages_and_tools_is_a_request(tmp_path, call):
    files = script("SCHEMAS = [WaterPlants().schema(), PullWeeds().schema()]", call)
    assert tool_names(role(tmp_path, files)) == BOTH
    assert names_and_severities(tmp_path, files) == [("prune_roses", Severity.ERROR)]


def test_a_call_that_is_given_no_texts_is_no_request(tmp_path):
    files = script("import shed\nshed.stock(tools=[WaterPlants().schema()], shelf=2)")
    assert [each.name for each in roles(tmp_path, files) if each.kind is RoleKind.AGENT] == []


def test_tools_pass_through_a_context_variable_and_a_thread_pool(tmp_path):
    files = script(
        "from concurrent.futures import ThreadPoolExecutor\nfrom contextvars import ContextVar",
        "LOADED = ContextVar('loaded', default=())",
        "with ThreadPoolExecutor() as pool:",
        "    LOADED.set(list(pool.map(lambda cls: cls().schema(), [WaterPlants, PullWeeds])))",
        send("LOADED.get()"),
    )
    assert tool_names(role(tmp_path, files)) == BOTH


def test_the_result_of_a_future_that_other_code_sets_is_unknown(tmp_path):
    files = script("from concurrent.futures import Future", send("[WaterPlants().schema(), *Future().result()]"))
    assert (tool_names(found := role(tmp_path, files)), found.is_complete) == (["water_plants"], False)


def test_a_package_may_export_its_tools_lazily(tmp_path):
    lazy = "import importlib\ndef __getattr__(name):\n    return getattr(importlib.import_module('tools'), name)"
    files = script("from kit import PullWeeds as Weeds", send("[Weeds().schema()]")) | {"kit/__init__.py": lazy}
    assert tool_names(role(tmp_path, files)) == ["pull_weeds"]


def test_settings_that_git_ignores_are_read_from_their_example(tmp_path):
    files = script(
        "import yaml\nBY_NAME = {'water': WaterPlants, 'weed': PullWeeds}",
        "settings = yaml.safe_load(open('garden.yaml'))",
        send("[BY_NAME[name]().schema() for name in settings['tools']]"),
    )
    found = role(tmp_path, files | {"garden.example.yaml": "tools: [weed]", ".gitignore": "garden.yaml"})
    assert (tool_names(found), found.is_complete) == (["pull_weeds"], True)


def test_what_a_user_may_add_is_an_extension_and_stops_no_error(tmp_path):
    files = script(
        "import json, pathlib, plugins",
        "settings = json.loads((pathlib.Path.home() / 'garden.json').read_text())",
        "tools = [WaterPlants().schema()]",
        "for server in settings.get('mcp_servers', []):\n    tools += plugins.connect(server)",
        send("tools"),
    )
    assert [gap.kind for gap in role(tmp_path, files).gaps] == ["extension"]
    assert names_and_severities(tmp_path, files) == [("prune_roses", Severity.ERROR)]


FLAGGED = (
    "import argparse, plugins\nparser = argparse.ArgumentParser()\nparser.add_argument('--shears', default='')",
    "args = parser.parse_args()\ntools = [WaterPlants().schema()]",
    "if args.shears:\n    tools += plugins.connect(args.shears)",
)


def test_tools_that_only_a_flag_brings_are_an_extension(tmp_path):
    assert names_and_severities(tmp_path, script(*FLAGGED, send("tools"))) == [("prune_roses", Severity.ERROR)]


@pytest.mark.parametrize(
    ("told", "more"),
    [
        ("You keep the garden.", ["    MESSAGES[0]['content'] += ' Call the prune_roses tool.'", send("tools")]),
        (TOLD, ["    " + send("tools").replace("\n", "; ")]),
    ],
)
def test_they_are_none_for_a_text_or_a_role_that_the_same_flag_brings(tmp_path, told, more):
    assert ("prune_roses", Severity.ERROR) not in names_and_severities(tmp_path, script(*FLAGGED, *more, told=told))


BLIND = ("import pickle", send("[WaterPlants().schema(), *pickle.load(open('more', 'rb'))]"))


def test_beside_a_gap_an_order_for_a_name_that_is_defined_nowhere_is_a_warning(tmp_path):
    assert names_and_severities(tmp_path, script(*BLIND)) == [("prune_roses", Severity.WARNING)]


@pytest.mark.parametrize("other", [{"shears.py": "def prune_roses(): ..."}, {"shears.ts": "const a = 'prune_roses';"}])
def test_a_name_that_any_file_defines_proves_nothing_beside_a_gap(tmp_path, other):
    assert names_and_severities(tmp_path, script(*BLIND) | other) == []


def test_a_server_with_a_gap_is_warned_of_such_a_name_too(tmp_path):
    server = '''
import plugins
from mcp.server.fastmcp import FastMCP
server = FastMCP("garden")
server.add_tool(plugins.find())

@server.tool()
def water_plants(bed: str):
    """Water one bed. Afterwards, call the log_chores tool."""
'''
    assert names_and_severities(tmp_path, {"server.py": server}) == [("log_chores", Severity.WARNING)]


def test_a_server_without_tools_is_not_complete(tmp_path):
    files = {"server.py": 'from mcp.server.fastmcp import FastMCP\nFastMCP("garden", instructions="Dig.").run()'}
    assert not role(tmp_path, files).is_complete


def test_a_text_that_says_what_to_do_without_a_tool_does_not_count_on_it(tmp_path):
    told = "Use the pull_weeds tool on the paths, if you cannot use the pull_weeds tool leave them."
    files = script(send("[WaterPlants().schema()]"), send("[PullWeeds().schema()]"), told=told)
    assert flagged(tmp_path, files) == []


@pytest.mark.parametrize(
    ("message", "expected"),
    [("WaterPlants tool error: no pressure.", []), ("Call the WaterPlants tool again.", ["WaterPlants"])],
)
def test_a_tool_may_label_its_errors_with_its_class(tmp_path, message, expected):
    server = f'''
from mcp.server.fastmcp import FastMCP
server = FastMCP("garden")

@server.tool()
def water_plants(bed: str):
    """Water one bed of the garden."""
    return "{message}"
'''
    assert [name for name, _ in names_and_severities(tmp_path, {"server.py": server})] == expected


def test_the_helper_that_words_a_long_tools_error_is_still_read(tmp_path):
    server = '''
from mcp.server.fastmcp import FastMCP
server = FastMCP("garden")

def advice(error):
    return f"The valve gave {error}, so nothing was watered. Call `water_plant` again in an hour from now."

@server.tool()
def water_plants(bed: str):
    """Water one bed of the garden."""
    total = [[row * column for row in range(400)] for column in range(400)]
    return advice(bed)
'''
    assert [name for name, _ in names_and_severities(tmp_path, {"server.py": server})] == ["water_plant"]


REGISTRY = """
import inspect
TOOLS = {}

def tool(function):
    parameters = inspect.signature(function).parameters.values()
    named = [each for each in parameters if each.kind is not inspect.Parameter.VAR_KEYWORD]
    schema = {
        "type": "object",
        "properties": {each.name: {"type": {int: "integer"}.get(each.annotation, "string")} for each in named},
        "required": [each.name for each in named if each.default is inspect.Parameter.empty],
    }
    TOOLS[function.__name__] = {"name": function.__name__, "description": function.__doc__, "parameters": schema}

@tool
def sow_seeds(bed, rows: int = 1, **more):
    "Put seeds into one bed."

@tool
def read_notes():
    "Give what was written down."
"""


def test_a_registry_may_make_its_schemas_from_signatures(tmp_path):
    files = script(REGISTRY, send("[{'type': 'function', 'function': TOOLS['sow_seeds']}]"))
    [offer] = role(tmp_path, files).offers
    properties = {"bed": {"type": "string"}, "rows": {"type": "integer"}}
    assert offer.tool.schema == {"type": "object", "properties": properties, "required": ["bed"]}


def test_a_pinned_name_is_checked_beside_tools_that_are_always_there(tmp_path):
    kept = "[each for each in TOOLS.values() if each['name'] < 's' or each['name'] in ['sow_seeds', 'sow_bulbs']]"
    files = script(REGISTRY, send(f"[{{'type': 'function', 'function': each}} for each in {kept}]"), told="Dig.")
    assert flagged(tmp_path, files) == [("unknown-tool", "sow_bulbs")]


def test_a_model_class_that_writes_its_own_bind_tools_still_gets_them(tmp_path):
    source = """
from langchain_core.language_models import BaseChatModel
from langchain_core.tools import tool

class Homemade(BaseChatModel):
    def bind_tools(self, tools):
        self.offered = tools
        return self

@tool
def water_plants(bed: str):
    "Water one bed."

Homemade().bind_tools([water_plants]).invoke([("system", "Call the water_plants tool.")])
"""
    assert tool_names(role(tmp_path, {"main.py": source})) == ["water_plants"]


def test_nested_settings_become_models(tmp_path):
    app = """
        from openai import OpenAI
        from pydantic import BaseModel
        class Desk(BaseModel):
            greeting: str = "Mind the shop."
        class Settings(BaseModel):
            desks: dict[str, Desk]
        told = Settings(**{"desks": {"front": {}}}).desks["front"].greeting
        OpenAI().chat.completions.create(model="gpt-4.1", messages=[{"role": "system", "content": told}])
    """
    assert prompt(role(tmp_path, {"app.py": app})) == "Mind the shop."


def test_a_role_is_named_after_the_public_function_that_its_helpers_serve(tmp_path):
    app = """
        from openai import OpenAI
        TOOLS = [{"type": "function", "function": {"name": "brew_tea", "description": "Make one pot of tea."}}]
        def _streamed(messages):
            return OpenAI().chat.completions.create(model="gpt-4.1", messages=messages, tools=TOOLS, stream=True)
        def _whole(messages):
            return OpenAI().chat.completions.create(model="gpt-4.1", messages=messages, tools=TOOLS)
        def run_shop(streams):
            messages = [{"role": "system", "content": "Mind the shop."}]
            return _streamed(messages) if streams else _whole(messages)
    """
    assert role(tmp_path, {"app.py": app}).name == "run_shop"


@pytest.mark.parametrize(("rules", "count"), [(1, 2), (200, 1)])
def test_a_key_that_picks_one_line_of_a_long_prompt_makes_no_further_roles(tmp_path, rules, count):
    app = f"""
        from openai import OpenAI
        STATES = {{"open": "The shop is open.", "shut": "The shop is shut."}}
        def answer(state):
            told = {"Mind the shop. " * rules!r} + STATES[state]
            OpenAI().chat.completions.create(model="gpt-4.1", messages=[{{"role": "system", "content": told}}])
    """
    assert len(roles(tmp_path, {"app.py": app})) == count


@pytest.mark.parametrize(("lines", "count"), [(10, 1), (100, 12)])
def test_a_key_with_many_texts_makes_roles_only_if_each_adds_much(tmp_path, lines, count):
    months = {f"month_{number}": f"Sow bed {number:02} now. " * lines for number in range(12)}
    app = f"""
        from openai import OpenAI
        MONTHS = {months!r}
        def answer(month):
            told = {"Mind the shop. " * 200!r} + MONTHS[month]
            OpenAI().chat.completions.create(model="gpt-4.1", messages=[{{"role": "system", "content": told}}])
    """
    assert len(roles(tmp_path, {"app.py": app})) == count


@pytest.mark.parametrize(("common", "count"), [(1, 2), (30, 1)])
def test_a_key_that_picks_one_of_many_tools_makes_no_further_roles(tmp_path, common, count):
    app = f"""
        from openai import OpenAI
        def spec(name):
            return {{"type": "function", "function": {{"name": name, "description": "Mind one shelf of the shop."}}}}
        TILLS = {{"cash": spec("count_coins"), "card": spec("read_card")}}
        def answer(till):
            tools = [*(spec(f"stock_shelf_{{number}}") for number in range({common})), TILLS[till]]
            told = [{{"role": "system", "content": "Mind the shop."}}]
            OpenAI().chat.completions.create(model="gpt-4.1", messages=told, tools=tools)
    """
    found = roles(tmp_path, {"app.py": app})
    assert len(found) == count
    assert {"count_coins", "read_card"} <= {name for each in found for name in tool_names(each)}


@pytest.mark.parametrize(("second", "found"), [("else:", []), ("if True:", [("invalid-schema", "brew_tea")])])
def test_a_name_that_rival_branches_require_is_listed_once(tmp_path, second, found):
    app = f"""
        import os
        from openai import OpenAI
        required = []
        if os.getenv("STRICT"):
            required.append("sort")
        {second}
            required.append("sort")
        sort = {{"type": "string", "description": "The sort of tea, such as green."}}
        schema = {{"type": "object", "properties": {{"sort": sort}}, "required": required}}
        tool = {{"name": "brew_tea", "description": "Make one pot of tea.", "parameters": schema}}
        told = [{{"role": "system", "content": "Mind the shop."}}]
        tools = [{{"type": "function", "function": tool}}]
        OpenAI().chat.completions.create(model="gpt-4.1", messages=told, tools=tools)
    """
    assert flagged(tmp_path, {"app.py": app}, select=["invalid-schema"]) == found


def test_a_request_is_reached_past_a_table_of_models_that_is_filled_at_start_up(tmp_path):
    models = """
        KNOWN = {}
        def register(name, address):
            KNOWN[name] = address
        def address_of(name):
            if name not in KNOWN:
                raise KeyError(name)
            return KNOWN[name]
    """
    app = """
        from openai import OpenAI
        from models import address_of
        def send(messages, names):
            for name in names:
                try:
                    address = address_of(name)
                except KeyError:
                    continue
                return OpenAI(base_url=address).chat.completions.create(model=name, messages=messages)
        def summarise(day):
            send([{"role": "system", "content": "Sum up the day in the garden."}], ["small"])
    """
    start = "import models\ndef start(settings):\n    models.register(settings.name, settings.address)\n"
    found = roles(tmp_path, {"models.py": models, "app.py": app, "start.py": start})
    assert [prompt(each) for each in found if each.kind is RoleKind.AGENT] == ["Sum up the day in the garden."]


@pytest.mark.parametrize(("lines", "told"), [(10, ("big", "small")), (20_000, ("big",))])
def test_a_huge_result_is_checked_in_the_role_with_the_most_tools(tmp_path, lines, told):
    app = """
        from agents import Agent, function_tool
        @function_tool
        def read_manual():
            "Give the manual of the shop."
            return "Error: " + open("manual.txt").read()
        @function_tool
        def brew_tea():
            "Make one pot of tea."
        Agent(name="small", instructions="Mind the shop.", tools=[read_manual])
        Agent(name="big", instructions="Mind the shop.", tools=[read_manual, brew_tea])
    """
    found = roles(tmp_path, {"app.py": app, "manual.txt": "Mind the shop.\n" * lines})
    assert tuple(sorted(each.name for each in found if each.offers[0].tool.results)) == told


BREW = (
    "{'type': 'function', 'name': 'brew_tea', 'description': 'Make one pot of tea.', 'parameters': {'type': 'object'}}"
)


@pytest.mark.parametrize(
    "code",
    [
        "agent = vendor.Agent()\nagent.set_tools([BREW])\nagent.set_system_prompt(TOLD)",
        'vendor.connect().session.update(session={"instructions": TOLD, "tools": [BREW]})',
    ],
)
def test_setters_and_the_session_of_a_realtime_api_make_a_role(tmp_path, code):
    found = role(tmp_path, {"app.py": f"import vendor\nBREW = {BREW}\nTOLD = 'Mind the shop.'\n{code}\n"})
    assert (prompt(found), tool_names(found), found.is_complete) == ("Mind the shop.", ["brew_tea"], False)


def test_counting_the_tokens_of_a_prompt_makes_no_role(tmp_path):
    app = """
        import httpx
        body = {"model": "claude-sonnet-4-5", "system": "Call the brew_tea tool.", "messages": []}
        httpx.post("https://api.anthropic.com/v1/messages/count_tokens", json=body)
    """
    assert roles(tmp_path, {"app.py": app}) == []


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        ("if request['method'] == 'tools/list':\n    print(TOOLS)", "server"),
        ("print({'method': 'tools/list'})", "sweep"),
    ],
)
def test_code_that_answers_for_the_list_of_tools_is_a_server(tmp_path, code, kind):
    [found] = roles(tmp_path, {"app.py": f"TOOLS = [{BREW}]\n{code}\n"})
    assert (found.kind.name.lower(), tool_names(found)) == (kind, ["brew_tea"])


def test_a_tool_that_is_written_out_for_each_provider_is_judged_by_each_form(tmp_path):
    app = """
        import anthropic
        from google import genai
        from google.genai import types
        NAME, ABOUT, SCHEMA = "brew_tea", "Make one pot of tea.", {"type": "object", "properties": {}}
        def brew_tea():
            return "The pot is ready."
        tools = [{"name": NAME, "description": ABOUT, "input_schema": SCHEMA}]
        anthropic.Anthropic().messages.create(model="claude-sonnet-4-5", messages=[], tools=tools, max_tokens=9)
        declared = types.FunctionDeclaration(name=NAME, description=ABOUT, parameters_json_schema=SCHEMA)
        config = types.GenerateContentConfig(tools=[types.Tool(function_declarations=[declared])])
        genai.Client().models.generate_content(model="gemini-2.5-flash", contents="Tea?", config=config)
    """
    assert flagged(tmp_path, {"app.py": app}) == []


def test_a_factory_that_is_handed_some_tools_makes_no_request(tmp_path):
    files = script(
        "import openai",
        "def ask(messages, tools):",
        "    return openai.OpenAI().chat.completions.create(model='m', messages=messages, tools=tools)",
        "def make_delegate(messages, tools):",
        "    def delegate(job):",
        "        return ask([{'role': 'user', 'content': job}], tools)",
        "    return delegate",
        "delegate = make_delegate(messages=MESSAGES, tools=[WaterPlants().schema()])",
        "ask(MESSAGES, [WaterPlants().schema(), PullWeeds().schema()])",
        told="You keep the garden. Call the pull_weeds tool at dawn.",
    )
    assert not [each for each in findings(tmp_path, files) if each.severity is Severity.ERROR]


@pytest.mark.parametrize(
    ("ordered", "expected"), [("water_plants", []), ("pull_weeds", [("hidden-tool", "pull_weeds")])]
)
def test_a_last_call_may_repeat_a_passage_about_the_agents_tools(tmp_path, ordered, expected):
    files = script(
        "import openai",
        f"RULES = 'Call the {ordered} tool at dawn. {'Keep to the paths, and shut the gate. ' * 6}'",
        "create = openai.OpenAI().chat.completions.create",
        "def told(text): return [{'role': 'system', 'content': text}]",
        "create(model='m', messages=told('Work. ' + RULES), tools=[WaterPlants().schema()])",
        "openai.OpenAI().chat.completions.create(model='m', messages=told('Sum up. ' + RULES))",
    )
    assert flagged(tmp_path, files, select=["hidden-tool"]) == expected


def test_a_template_that_code_loads_and_no_role_shows_is_swept(tmp_path):
    files = script(
        "import jinja2, vendor",
        "vendor.keep(jinja2.Environment(loader=jinja2.FileSystemLoader('prompts')).get_template('late.j2').render())",
        send("[WaterPlants().schema()]"),
        told="You keep the garden.",
    )
    found = names_and_severities(tmp_path, files | {"prompts/late.j2": TOLD})
    assert found == [("prune_roses", Severity.WARNING)]


@pytest.mark.parametrize(
    ("told", "expected"),
    [
        ("Steps:\\n1. water_plants\\n2. pull_weeds\\n3. trim_plants", [("trim_plants", Severity.WARNING)]),
        ("Steps:\\n1. water_plants\\n2. pull_weeds\\n3. send_invoice", []),
    ],
)
def test_beside_a_gap_a_name_about_the_same_things_needs_no_order(tmp_path, told, expected):
    files = script("import vendor", send("[WaterPlants().schema(), PullWeeds().schema(), *vendor.tools()]"), told=told)
    assert names_and_severities(tmp_path, files) == expected


def test_a_key_that_may_leave_the_same_tools_makes_no_further_roles(tmp_path):
    files = script(
        "import os, vendor",
        "is_wet = os.getenv({'clay': 'CLAY_IS_WET', 'sand': 'SAND_IS_WET'}[os.environ['SOIL']])",
        send("[PullWeeds().schema()] + ([] if is_wet else [WaterPlants().schema()])"),
    )
    assert len([each for each in roles(tmp_path, files) if each.kind is not RoleKind.SWEEP]) == 1


@pytest.mark.parametrize(("told", "expected"), [(TOLD, ["prune_roses"]), ("Call the prune_roses tool in March.", [])])
def test_an_agents_file_with_unknown_tools_is_checked_if_it_names_the_projects(tmp_path, told, expected):
    files = script(send("[WaterPlants().schema()]"), told="Keep the garden.")
    files["agents/night.yaml"] = f"name: night\nmodel: m\nsystem_prompt: {told}\ntools:\n  patterns: ['*']\n"
    assert [name for name, _ in names_and_severities(tmp_path, files)] == expected


def test_a_folder_that_is_read_as_a_file_is_no_missing_file(tmp_path):
    source = """
        from pathlib import Path
        from agents import Agent
        notes = (Path(__file__).parent / "").read_text()
        Agent(name="gardener", instructions="You keep the garden. " + notes)
    """
    assert findings(tmp_path, {"app.py": source}) == []
