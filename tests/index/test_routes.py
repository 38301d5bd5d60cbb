import pytest

from indexes import index_of
from toolint.index.routes import Routes, Triggers

BUILD = "from agents import Agent\ndef build():\n    return Agent()"
DESK = "from agents import Agent\nclass Desk:\n    def staff(self):\n        return Agent()"


def distances(folder, files, trigger="Agent"):
    """By file and line. Only kit.py shows the signs of a framework."""
    routes = Routes(index_of(folder, files), {"kit.py": Triggers({trigger}, set())})
    return {(file, line): mark.distance for file, lines in routes.lines.items() for line, mark in lines.items()}


@pytest.mark.parametrize(
    ("trigger", "source"),
    [
        ("Agent", "Agent()"),
        ("Agent", "agents.Agent[None](name='a')"),
        ("Agent", "from agents import Agent as Helper; Helper()"),
        ("Agent", "class Clerk(Agent): pass"),
        ("Agent", "def f(): return [Agent() for _ in 'ab']"),
        ("completions.create", "self.client().chat.completions.create()"),
        ("tool", "@server.tool\ndef f(): pass"),
        ("tool", "@server.tool()\ndef f(): pass"),
        ("tools.append", "agent.tools.append(saw)"),
        ("tools.append", "agent.tools += [saw]"),
        ("tools.append", "agent.tools = [saw]"),
        ("tools.append", "self.agent.tools.extend([saw])"),
        ("post(json)", "http.post(url, json=body)"),
        ("post(json)", "http.post(url, **options)"),
        ("post(json.model)", "http.post(url, json=body)"),
        ("post(json.model)", "http.post(url, json={'model': name})"),
        ("post(json.model)", "http.post(url, json={**base, 'stream': True})"),
        ("list_tools(@)", "@server.list_tools()\ndef f(): pass"),
        ("list_tools(@)", "server.list_tools()(f)"),
        ("post(json)", "from httpx import post as send; send(url, json=body)"),
    ],
)
def test_a_trigger_marks_its_line(tmp_path, trigger, source):
    assert distances(tmp_path, {"kit.py": source}, trigger) == {("kit.py", 1): 0}


@pytest.mark.parametrize(
    ("trigger", "source"),
    [
        ("Agent", "UserAgent()"),
        ("Agent", "Agent.describe()"),
        ("Agent", "def f(agent: Agent): return isinstance(agent, Agent)"),
        ("Agent", "note = 'Agent()'  # Agent()"),
        ("completions.create", "orders.create()"),
        ("tools.append", "agent.power_tools.append(saw)"),
        ("tools.append", "self.tools = [saw]"),
        ("tools.append", "print(agent.tools)"),
        ("post(json)", "@app.post('/orders')\ndef f(): pass"),
        ("post(json)", "http.post(url, json_body=body)"),
        ("post(json.model)", "http.post(url, json={'order': 7})"),
        ("list_tools(@)", "session.list_tools(**options)"),
        ("post(json)", "from httpx import post as send; send(url)"),
    ],
)
def test_a_look_alike_marks_nothing(tmp_path, trigger, source):
    assert distances(tmp_path, {"kit.py": source}, trigger) == {}


def test_a_trigger_counts_only_in_a_file_with_the_signs(tmp_path):
    assert distances(tmp_path, {"kit.py": "Agent()", "spies.py": "Agent()"}) == {("kit.py", 1): 0}


@pytest.mark.parametrize(
    "caller",
    [
        "from kit import build\nbuild()",
        "from kit import build as make\nmake()",
        "from kit import *\nbuild()",
        "import kit\nkit.build()",
        "from front import build\nbuild()",
        ("from front import assemble\nassemble()"),
        "from kit import build\ndef start(): return [build() for _ in 'ab']",
    ],
)
def test_a_caller_is_one_step_away(tmp_path, caller):
    files = {"kit.py": BUILD, "front.py": "from kit import build, build as assemble", "use.py": caller}
    assert distances(tmp_path, files) == {("kit.py", 3): 0, ("use.py", 2): 1}


@pytest.mark.parametrize(
    "source", ["def build(): pass\nbuild()", "from vendor import build\nbuild()", "import kit\nimage.build()"]
)
def test_a_call_of_a_namesake_is_on_no_route(tmp_path, source):
    assert distances(tmp_path, {"kit.py": BUILD, "use.py": source}) == {("kit.py", 3): 0}


def test_each_level_of_callers_is_one_further_and_the_nearest_counts(tmp_path):
    files = {
        "kit.py": BUILD,
        "team.py": "from kit import build\ndef team():\n    print('hiring')\n    return build()",
        "office.py": "from team import team\ndef office(): return team()",
        "start.py": "from office import office\nfrom kit import build\noffice()\noffice(), build()",
    }
    expected = {("kit.py", 3): 0, ("team.py", 4): 1, ("office.py", 2): 2, ("start.py", 3): 3, ("start.py", 4): 1}
    assert distances(tmp_path, files) == expected


def test_recursion_ends(tmp_path):
    assert distances(tmp_path, {"kit.py": "def build():\n    Agent()\n    build()"}) == {
        ("kit.py", 2): 0,
        ("kit.py", 3): 1,
    }


def test_a_method_with_no_namesake_counts_in_any_file(tmp_path):
    assert distances(tmp_path, {"kit.py": DESK, "use.py": "given.staff()"}) == {("kit.py", 4): 0, ("use.py", 1): 1}


def test_a_method_with_a_namesake_counts_only_in_a_file_that_knows_its_class(tmp_path):
    choir = "class Score:\n    def staff(self): pass\nscore.staff()"
    files = {"kit.py": DESK, "use.py": "from kit import Desk\ndesk = Desk()\ndesk.staff()", "choir.py": choir}
    assert distances(tmp_path, files) == {("kit.py", 4): 0, ("use.py", 2): 1, ("use.py", 3): 1}


def test_a_subclass_is_a_caller(tmp_path):
    files = {"kit.py": DESK, "use.py": "from kit import Desk\nclass Front(Desk): pass\nFront()"}
    assert distances(tmp_path, files) == {("kit.py", 4): 0, ("use.py", 2): 1, ("use.py", 3): 2}


def test_the_distances_within_some_lines(tmp_path):
    routes = Routes(index_of(tmp_path, {"kit.py": BUILD + "\nbuild()"}), {"kit.py": Triggers({"Agent"}, set())})
    found = [
        sorted(mark.distance for mark in routes.marks("kit.py", lines))
        for lines in (range(1, 3), range(3, 4), range(1, 99))
    ]
    assert (found, routes.marks("other.py", range(1, 99))) == ([[], [0], [0, 1]], [])
