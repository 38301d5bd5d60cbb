"""Where evaluation loses track, an agent still gets the tools and the prompt that may flow into its request."""

import pytest

from support import findings, prompt, roles, tool_names
from toolint.model import RoleKind, Severity
from toolint.project.limits import Limits
from toolint.readers.traced.roles import TRACED

TOLD = (
    "You run the counter of a tea shop, and you answer briefly. Weigh the leaves before you brew, "
    "and never serve a cold pot. Ask each guest which blend they like, and how strong they want it. "
    "Say what a pot costs before you make it, and offer milk and sugar with every black tea. "
    "Before you finish, call the ring_till tool."
)
OWN = ["brew_tea", "serve_pot", "weigh_leaves"]
TOOLS = (
    "class Tool:\n    def schema(self):\n        return {'name': self.name, 'description': self.description}\n"
    + "".join(
        f"class {name.title().replace('_', '')}(Tool):\n    name = '{name}'\n    description = 'Will {name} at once.'\n"
        "    def run(self):\n        return self.ask_the_kitchen()\n"
        for name in OWN
    )
)
CLEANING = "WIPE = {'name': 'wipe_table', 'description': 'Wipe one table.', 'parameters': {'type': 'object'}}\n"
AGENT = """
from openai import OpenAI

class Counter:
    def __init__(self, kit, briefing):
        self.kit, self.briefing = kit, briefing

    def answer(self, question):
        messages = [{"role": "system", "content": self.briefing.text()}, {"role": "user", "content": question}]
        return OpenAI().chat.completions.create(model="gpt-4.1", messages=messages, tools=self.kit.schemas())
"""
PARTS = """
from tools import BrewTea, ServePot, WeighLeaves

class Kit:
    def __init__(self):
        self.all = [BrewTea(), ServePot(), WeighLeaves()]

    def schemas(self):
        return [{"type": "function", "function": each.schema()} for each in self.all]

class Briefing:
    def text(self):
        return %s
"""
MAIN = """
from agent import Counter
from parts import Briefing, Kit

def serve(socket):
    counter = Counter(Kit(), Briefing())
    counter.answer(socket.read())
    socket.send("The shop is closed now, so please come back on another day of the week, or write us a letter.")
"""
# No call is followed, as if each took too long.
STARVED = Limits(call_depth=1)


def shop(text=f"{TOLD!r}", **more):
    return {"tools.py": TOOLS + CLEANING, "agent.py": AGENT, "parts.py": PARTS % text, "main.py": MAIN} | more


def agent(folder, files, limits=STARVED):
    [found] = [each for each in roles(folder, files, limits=limits) if each.kind is RoleKind.AGENT]
    return found


def is_traced(role):
    return TRACED in [gap.reason for gap in role.gaps]


def test_only_what_may_flow_into_the_request_is_taken(tmp_path):
    role = agent(tmp_path, shop())
    assert (role.name, sorted(tool_names(role)), prompt(role)) == ("Counter", OWN, TOLD)
    assert is_traced(role) and not role.is_complete


def test_a_prompt_file_is_found_by_its_name(tmp_path):
    files = shop("open('prompts/counter.md').read()", **{"prompts/counter.md": TOLD, "prompts/cellar.md": TOLD.upper()})
    role = agent(tmp_path, files)
    assert is_traced(role) and prompt(role) == TOLD


def test_so_is_any_prose_that_lies_beside_the_code_which_names_it(tmp_path):
    policy = TOLD.replace("You run", "Run")
    assert prompt(agent(tmp_path, shop("open('policy.md').read()", **{"policy.md": policy}))) == policy


def test_what_other_code_adds_to_the_field_of_a_record_is_taken(tmp_path):
    briefing = "from dataclasses import dataclass\n@dataclass\nclass Briefing:\n    rules: str = ''\n"
    briefing += "    def text(self):\n        return self.rules\n"
    hook = f"from briefing import Briefing\ndef prepare(sheet: Briefing):\n    sheet.rules += {TOLD!r}\n"
    main = MAIN.replace("from parts import Briefing, Kit", "from briefing import Briefing\nfrom parts import Kit")
    assert prompt(agent(tmp_path, shop("''", **{"briefing.py": briefing, "hook.py": hook, "main.py": main}))) == TOLD


@pytest.mark.parametrize(("limits", "severity"), [(STARVED, Severity.WARNING), (Limits(), Severity.ERROR)])
def test_a_traced_role_proves_nothing(tmp_path, limits, severity):
    [finding] = findings(tmp_path, shop(), limits=limits)
    assert (finding.tool, finding.span.file, finding.severity) == ("ring_till", "parts.py", severity)


def test_a_tool_that_was_not_traced_is_not_called_hidden(tmp_path):
    assert findings(tmp_path, shop(repr(TOLD.replace("ring_till", "wipe_table"))), limits=STARVED) == []


def test_an_evaluated_role_is_left_as_it_is(tmp_path):
    role = agent(tmp_path, shop(), Limits())
    assert role.is_complete and not is_traced(role)


def test_no_role_is_made_up_without_a_prompt(tmp_path):
    assert not any(map(is_traced, roles(tmp_path, shop("input()"), limits=STARVED)))


def test_tracing_stops_with_its_budget(tmp_path):
    assert not any(map(is_traced, roles(tmp_path, shop(), limits=STARVED._replace(tracing_steps=3))))


def test_tools_that_are_only_described_in_a_prompt_need_no_name_that_an_api_takes(tmp_path):
    app = f"""
        import vendor
        from langchain_core.tools import tool
        from langchain_google_genai import ChatGoogleGenerativeAI
        @tool("Brew Tea")
        def brew(): "Make one pot of tea from loose leaves."
        @tool("Serve Pot")
        def serve(): "Carry the pot to the table of a guest."
        @tool("Weigh Leaves")
        def weigh(): "Put the dry leaves on the scales."
        told = {TOLD.partition(" Before")[0]!r} + " Reply in JSON. " + vendor.describe([brew, serve, weigh])
        ChatGoogleGenerativeAI(model="gemini-2.5-flash").invoke([("system", told)])
    """
    assert len(agent(tmp_path, {"app.py": app}, Limits()).offers) == 3
    assert findings(tmp_path, {"app.py": app}) == []


def test_a_role_in_a_script_is_not_traced(tmp_path):
    script = f"""import OpenAI from "openai";
const messages = [{{ role: "system", content: "{TOLD} Reply in JSON." }}];
export const ask = () => new OpenAI().chat.completions.create({{ model: "gpt-4.1", messages }});
"""
    unused = "".join(CLEANING.replace("WIPE", each.upper()).replace("table", each) for each in ("tray", "sink"))
    files = shop(**{"web.ts": script, "cleaning.py": unused})
    found = {each.name: each for each in roles(tmp_path, files, limits=STARVED)}
    assert sorted(tool_names(found["Counter"])) == OWN
    assert found["ask"].writes_its_calls and not found["ask"].offers


def test_tools_that_were_lost_in_a_file_that_does_not_parse_are_not_traced_there(tmp_path):
    server = "import more\nfrom fastmcp import FastMCP\ns = FastMCP('shop')\ns.add_tool(more.pour)"
    files = {"tools.py": TOOLS, "server.py": server, "more.py": "def pour(:\n"}
    assert [each.rule for each in findings(tmp_path, files, select=["unreadable-file"])] == ["unreadable-file"]
