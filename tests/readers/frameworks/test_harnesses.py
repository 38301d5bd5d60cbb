"""Harnesses with no framework."""

import pytest

from support import findings, flagged, role, roles, tool_names

NAMES = ["unknown-tool", "hidden-tool"]
REGISTRY = """
    TOOLS = {}
    def tool(function):
        schema = {"name": function.__name__, "description": function.__doc__, "parameters": {"type": "object"}}
        TOOLS[function.__name__] = {"type": "function", "function": schema}
        return function
"""
PLUGINS = {
    "registry.py": REGISTRY,
    "plugins/__init__.py": "",
    "plugins/rooms.py": "from registry import tool\n@tool\ndef book_room(): 'Reserve a room.'",
    "plugins/food.py": "from registry import tool\n@tool\ndef order_lunch(): 'Order food.'",
}
ASK = """
from openai import OpenAI
def ask(prompt, tools):
    OpenAI().chat.completions.create(model="m", messages=[{"role": "system", "content": prompt}], tools=tools)
"""


@pytest.mark.parametrize(
    "loading",
    [
        "from plugins import food, rooms",
        "for found in pkgutil.iter_modules(plugins.__path__): import_module(f'plugins.{found.name}')",
        "for _, name, _ in pkgutil.walk_packages(plugins.__path__, 'plugins.'): import_module(name)",
        "for path in Path(plugins.__file__).parent.glob('[!_]*.py'): import_module('.' + path.stem, 'plugins')",
        "for name in os.listdir('plugins'):\n    if not name.startswith('_'): __import__('plugins.' + name[:-3])",
    ],
)
def test_a_registry_filled_at_import(tmp_path, loading):
    main = "import os, pkgutil, plugins\nfrom importlib import import_module\nfrom pathlib import Path\n"
    main += f"from registry import TOOLS\n{ASK}\n{loading}\nask('Call `book_rooms`.', list(TOOLS.values()))"
    files = PLUGINS | {"main.py": main}
    assert tool_names(role(tmp_path, files)) == ["order_lunch", "book_room"]
    assert flagged(tmp_path, files, select=NAMES) == [("unknown-tool", "book_rooms")]


def test_a_registry_filled_by_names_that_we_cannot_know_proves_nothing(tmp_path):
    main = f"import sys, importlib\nfrom registry import TOOLS\n{ASK}\n"
    main += "for name in sys.argv: importlib.import_module(name)\nask('Call `book_room`.', list(TOOLS.values()))"
    assert not role(tmp_path, PLUGINS | {"main.py": main}).is_complete


def test_roles_with_allow_and_deny_lists_in_yaml(tmp_path):
    main = f"import sys, yaml\nfrom plugins import food, rooms\nfrom registry import TOOLS\n{ASK}"
    main += """
def start(name):
    rules = yaml.safe_load(open("roles.yaml"))[name]
    allowed = [key for key in rules.get("allow", TOOLS) if key not in rules.get("deny", [])]
    ask(open(f"prompts/{name}.md").read(), [TOOLS[key] for key in allowed])
start(sys.argv[1])
"""
    files = PLUGINS | {"main.py": main, "roles.yaml": "host: {allow: [book_room]}\ncook: {deny: [book_room]}"}
    files |= {"prompts/host.md": "Call `book_room`.", "prompts/cook.md": "Call `order_lunch`, then call `book_room`."}
    assert {each.name: tool_names(each) for each in roles(tmp_path, files)} == {
        "host": ["book_room"],
        "cook": ["order_lunch"],
    }
    assert flagged(tmp_path, files, select=NAMES) == [("hidden-tool", "book_room")]


def test_subclasses_with_a_prompt_and_a_class_registry(tmp_path):
    main = f"""{ASK}
class Tool:
    known = {{}}
    def __init_subclass__(cls): Tool.known[cls.name] = cls
    def spec(self): return {{"type": "function", "function": {{"name": self.name}}}}
class Book(Tool): name = "book_room"
class Lunch(Tool): name = "order_lunch"
class Base:
    def think(self): ask(self.system_prompt, [Tool.known[name]().spec() for name in self.tools])
class Host(Base):
    system_prompt, tools = "Call `book_room`.", ["book_room"]
class Cook(Base):
    system_prompt, tools = "Call `book_room` first.", ["order_lunch"]
"""
    assert {each.name for each in roles(tmp_path, {"main.py": main})} == {"Host", "Cook"}
    assert flagged(tmp_path, {"main.py": main}, select=NAMES) == [("hidden-tool", "book_room")]


def test_a_name_cleaned_by_a_pattern_stays_unknown(tmp_path):
    main = f"import re\n{ASK}\nname = re.sub(r'[^a-z_]', '_', f'mcp_{{input()}}').strip('_')\n"
    main += "ask('Hi.', [{'type': 'function', 'function': {'name': name}}])"
    found = role(tmp_path, {"main.py": main})
    assert (tool_names(found), found.is_complete) == ([], False)


def test_a_request_posted_by_hand(tmp_path):
    main = """
        import requests
        from plugins import rooms
        from registry import TOOLS
        body = {"model": "m", "messages": [{"role": "system", "content": "Call `book_rooms`."}]}
        body["tools"] = list(TOOLS.values())
        requests.post("http://localhost:8080/v1/chat/completions", json=body, timeout=30)
        requests.post("http://localhost:8080/metrics", json={"count": 1})
    """
    files = PLUGINS | {"main.py": main}
    request = role(tmp_path, files).request
    assert (request.api, request.is_local, request.timeout) == ("openai-chat", True, 30)
    assert flagged(tmp_path, files, select=NAMES) == [("unknown-tool", "book_rooms")]


def test_a_hermes_plugin(tmp_path):
    plugin = """
        SCHEMA = {"description": "Reserve a room. Call `list_room` first.", "parameters": {"type": "object"}}
        def register(ctx):
            ctx.register_tool(name="book_room", toolset="rooms", schema=SCHEMA, handler=lambda args: "Booked it.")
            ctx.register_tool("list_rooms", "rooms", {"description": "Name the free rooms."}, print, check_fn=bool)
    """
    found = role(tmp_path, {"plugin.py": plugin})
    assert (tool_names(found), found.is_complete) == (["book_room", "list_rooms"], False)
    assert flagged(tmp_path, {"plugin.py": plugin}, select=NAMES) == [("unknown-tool", "list_room")]


def test_a_sender_that_an_object_keeps_as_an_attribute(tmp_path):
    model = """
        class Model:
            def __init__(self, respond):
                self.respond = respond
            def answer(self, prompt, tools):
                return self.respond(prompt, tools)
    """
    main = """
        from plugins import rooms
        from provider import MODEL
        from registry import TOOLS
        def work():
            MODEL.answer("Call `book_rooms`.", list(TOOLS.values()))
    """
    files = {
        "model.py": model,
        "provider.py": f"from model import Model{ASK}MODEL = Model(respond=ask)",
        "main.py": main,
    }
    found = role(tmp_path, PLUGINS | files)
    assert (tool_names(found), found.is_complete) == (["book_room"], True)


def test_naming_a_file_does_not_make_a_request_of_its_call_to_a_provider_layer(tmp_path):
    """`chat` is also how Ollama's client is called."""
    layer = """
        import ollama
        class Layer:
            def chat(self, messages, tools):
                return ollama.chat(model="m", messages=messages, tools=tools)
    """
    loop = """
        class Loop:
            def __init__(self, layer, prompt, tools=()):
                self.layer, self.prompt, self.tools = layer, prompt, tools
            def step(self):
                messages = [{"role": "system", "content": self.prompt}]
                return self.layer.chat(messages, self.tools)
    """
    main = """
        from loop import Loop
        from plugins import rooms
        from registry import TOOLS
        def serve(layer):
            Loop(layer, "Call `book_rooms`.", list(TOOLS.values())).step()
    """
    files = PLUGINS | {"layer.py": layer, "loop.py": loop, "main.py": main}
    for paths in ((), ("loop.py",)):
        found = findings(tmp_path, files, *paths, select=NAMES)
        assert [(each.tool, each.severity) for each in found] == [("book_rooms", "error")]
