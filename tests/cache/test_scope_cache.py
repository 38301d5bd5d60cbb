"""The roles of a scope are kept until something that they were made from changes. No finding shows the difference."""

import ast
import json
import random
import shutil
from pathlib import Path

import pytest

from scratch import Repo
from support import run, write
from toolint.readers import pipeline
from toolint.run import check

AGENT = '''
from agents import Agent, function_tool
from kit import KIT

def tidy(rows):
    return sorted(rows)

@function_tool
def find_order(number: str) -> str:
    """Finds an order."""

def build():
    return Agent(name="shop", instructions="Call the `find_ordex` tool first.", tools=[find_order, *KIT])
'''
KIT = "KIT = []\n\ndef spare(thing):\n    return thing\n"
PROJECT = {"agent.py": AGENT, "kit.py": KIT, "README.md": "A shop.\n"}
MARINA = Path(__file__).parents[1] / "application/marina"


@pytest.fixture
def project(tmp_path):
    return tmp_path / "project"


@pytest.fixture
def read(project, monkeypatch):
    """Edits the project, and holds a command to its run without the cache. Gives the scopes that it had to read."""
    folders, real = [], pipeline.read_scope
    monkeypatch.setattr(pipeline, "read_scope", lambda context: folders.append(context.folder) or real(context))

    def edit_and_run(edits, *arguments):
        write(project, edits)
        arguments = arguments or ("check", "--format", "json")
        fresh = run(project, *arguments, "--no-cache")
        folders.clear()
        got = run(project, *arguments)
        assert (got.exit_code, got.stdout, got.stderr) == (fresh.exit_code, fresh.stdout, fresh.stderr)
        assert "crashed" not in got.stderr
        return list(folders)

    return edit_and_run


@pytest.mark.parametrize(
    "edits",
    [
        {"agent.py": AGENT.replace("return sorted(rows)", "rows = list(rows)\n\n    return rows[::-1]")},
        {"kit.py": KIT.replace("return thing", "return [thing, thing]")},
        {"README.md": "A shop that sells more.\n"},
        {"docs/news.md": "Words.\n", "ci.yaml": "steps: []\n", "data.json": "[1]", "web/page.js": "let x = 1\n"},
        {"billing/__init__.py": "", "billing/sums.py": "def total(prices):\n    return sum(prices)\n"},
    ],
)
def test_an_edit_that_no_role_depends_on_costs_no_reading(read, edits):
    assert read(PROJECT) == [""]
    assert read(edits) == []
    assert read({}, "show", "--format", "json") == []


def test_findings_move_with_their_lines_over_several_edits(project, read):
    read(PROJECT)
    for count in (3, 0, 7):
        assert (
            read(
                {"agent.py": AGENT.replace("    return sorted", "    rows = rows[1:]\n" * count + "    return sorted")}
            )
            == []
        )
        (finding,) = json.loads(run(project, "check", "--format", "json").stdout)["findings"]
        assert finding["line"] == 12 + count


@pytest.mark.parametrize(
    "edits",
    [
        {"agent.py": AGENT.replace("find_ordex", "find_order")},
        {"agent.py": AGENT.replace("return sorted(rows)", "return Agent(name='b', instructions='Use `pay_now`.')")},
        {"agent.py": AGENT.replace("return sorted(rows)", "return sorted(rows")},
        {"agent.py": AGENT.replace("return sorted(rows)", "return rows rows")},
        {"kit.py": KIT.replace("return thing", "KIT.append(thing)")},
        {"kit.py": KIT.replace("return thing", "import plugins")},
        {"hook.py": "from kit import KIT\n\ndef on_start(more):\n    KIT.extend(more)\n"},
        {"kit/__init__.py": "KIT = [print]\n"},
        {"agents.py": "def Agent(**_): ...\ndef function_tool(each): ...\n"},
        {"prompts/system.md": "Call the `find_orders` tool.\n"},
        {"notes.md": "You are a clerk. Call the `find_orders` tool.\n"},
        {"skills/pay/SKILL.md": "---\nname: pay\ndescription: Pays.\n---\nCall the `pay_now` tool.\n"},
        {"clerk.yaml": "name: clerk\nsystem_prompt: Call the `pay_now` tool.\ntools: [find_order]\n"},
        {"toolint.toml": '[[role]]\nname = "shop"\nmodel = "gpt-4o"\n'},
        {".gitignore": "kit.py\n"},
    ],
)
def test_an_edit_that_may_matter_is_read(read, edits):
    read(PROJECT)
    assert read(edits)


def test_a_folder_that_the_code_lists_depends_on_the_names_that_match(read):
    listing = "''.join(each.read_text() for each in sorted(Path('parts').glob('*.part')))"
    agent = "from pathlib import Path" + AGENT.replace('"Call the `find_ordex` tool first."', listing)
    read(PROJECT | {"agent.py": agent, "parts/a.part": "Help."})
    assert read({"parts/a.draft": "Call the `pay_now` tool."}) == []
    assert read({"parts/b.part": "Call the `pay_now` tool."}) == [""]


@pytest.mark.parametrize("folder", ['"."', 'os.path.abspath(".")', "os.path.realpath(os.path.abspath(os.getcwd()))"])
def test_what_the_working_directory_holds_is_the_users(project, read, folder):
    agent = "import os" + AGENT.replace('tool first."', f'tool on " + " ".join(os.listdir({folder}))')
    read(PROJECT | {"agent.py": agent})
    assert read({"sums.py": "LIMIT = 3\n"}) == []
    assert "kit.py" not in json.loads(run(project, "show", "--format", "json").stdout)["roles"][0]["prompt"]


def test_a_module_that_lists_its_own_folder_sees_what_is_there(project, read):
    listing = "os.listdir(os.path.dirname(os.path.abspath(__file__)))"
    read(PROJECT | {"agent.py": "import os" + AGENT.replace('tool first."', f'tool on " + " ".join({listing})')})
    assert read({"sums.py": "LIMIT = 3\n"}) == [""]
    assert "kit.py" in json.loads(run(project, "show", "--format", "json").stdout)["roles"][0]["prompt"]


def test_only_the_project_that_changed_is_read_and_judged(project, read, monkeypatch):
    both = {f"{folder}/{path}": text for folder in "ab" for path, text in (PROJECT | {"pyproject.toml": ""}).items()}
    assert read(both) == ["a", "b"]
    assert read({"b/agent.py": AGENT.replace("first", "now")}) == ["b"]
    judged, real = [], check._findings
    monkeypatch.setattr(check, "_findings", lambda part, *rest: judged.append(part.scope.folder) or real(part, *rest))
    write(project, {"a/agent.py": AGENT.replace("first", "soon")})
    findings = json.loads(run(project, "check", "--format", "json").stdout)["findings"]
    assert [each["file"] for each in findings] == ["a/agent.py", "b/agent.py"]
    assert judged == ["a"]


def test_stored_findings_depend_on_what_the_rules_asked(project, read):
    agent = AGENT.replace("*KIT", "*outside.more()").replace("find_ordex", "ship_parcel") + "import outside\n"
    read(PROJECT | {"agent.py": agent})
    assert "ship_parcel" in run(project, "check").stdout
    assert read({"web/page.js": "function ship_parcel() {}\n"}) == []
    assert "ship_parcel" not in run(project, "check").stdout


def test_a_client_depends_on_the_server_in_another_project(read):
    server = "from fastmcp import FastMCP\nmcp = FastMCP('s')\n@mcp.tool\ndef {}(x: int):\n    'Pays.'\nmcp.run()\n"
    client = """
        from agents import Agent
        from agents.mcp import MCPServerStdio
        server = MCPServerStdio(params={"command": "python", "args": ["../pay/server.py"]})
        Agent(name="a", instructions="Call the `pay_now` tool.", mcp_servers=[server])
    """
    files = {"pay/server.py": server.format("pay_now"), "a/agent.py": client, "b/agent.py": client}
    assert read(files | {f"{each}/pyproject.toml": "" for each in ("a", "b", "pay")}) == ["a", "b", "pay"]
    assert read({"pay/server.py": server.format("pay_later")}) == ["a", "b", "pay"]


def test_a_prompt_is_quoted_in_the_encoding_that_the_code_gives(read):
    agent = AGENT.replace('"Call the `find_ordex` tool first."', "open('p.txt', encoding='latin-1').read()")
    read(PROJECT | {"agent.py": agent, "p.txt": "Café: call the `find_ordex` tool.".encode("latin-1")})
    assert read({}, "check") == []


def test_a_scope_that_json_cannot_hold_is_read_each_time(read):
    tool = "{name = 'book', description = 'Books a day.', input_schema.properties.day.default = 2026-01-31}"
    files = {"clerk.toml": f"name = 'clerk'\nsystem_prompt = 'Call the `pay_now` tool.'\ntools = [{tool}]\n"}
    assert [read(files), read({}, "check")] == [[""], [""]]


def test_the_earlier_commit_comes_from_the_cache(project, read):
    Repo(project, {path: text.replace("find_ordex", "find_order") for path, text in PROJECT.items()}).commit()
    assert read({}) == [""]
    renamed = AGENT.replace("find_order", "look_up").replace("find_ordex", "find_order")
    assert read({"agent.py": renamed}) == [""]
    assert read({}, "check", "--since", "HEAD") == []
    assert "in this change" in run(project, "check").stdout


def test_a_stored_output_is_not_reused_once_a_named_word_is_dropped(project, results, read):
    repo = Repo(project, PROJECT | {"old.py": "def find_ordex(): ...\nspare_word = 1\n"})
    repo.commit()
    read({}, "check")
    stored = [each.read_bytes() for each in results.glob("*.outcome")]
    read({"old.py": "def find_ordex(): ...\n"}, "check")
    assert [each.read_bytes() for each in results.glob("*.outcome")] == stored
    # The same files, against a commit at which the name was a tool.
    write(project, {"agent.py": AGENT.replace("find_order", "find_ordex")})
    repo.commit()
    read({"agent.py": AGENT}, "check")
    assert "in this change" in run(project, "check").stdout


def test_nothing_of_a_text_can_be_read_from_the_cache(results, read):
    read(PROJECT | {"agent.py": AGENT.replace("first", "with swordfish")}, "check")
    assert len(list(results.iterdir())) == 5
    assert not any(word in each.read_bytes() for each in results.iterdir() for word in (b"swordfish", b"find_ordex"))


def test_few_versions_of_a_scope_are_kept(results, read):
    for number in range(5):
        read(PROJECT | {"kit.py": f"{KIT}\nSIZE = {number}\n"})
    assert len(list(results.glob("*.scope"))) == 3
    assert read({"kit.py": f"{KIT}\nSIZE = 3\n"}) == []


def random_edit(project, rng):
    path = rng.choice(sorted(project.rglob("*.py")))
    source, name = path.read_text(), path.relative_to(project).as_posix()
    functions = [
        each for each in ast.walk(ast.parse(source)) if isinstance(each, (ast.FunctionDef, ast.AsyncFunctionDef))
    ]
    if not functions or rng.random() < 0.2:
        return {name.replace(".py", f"_{rng.randrange(99)}.py"): rng.choice([source, "LIMIT = 3\n"])}
    statement, lines = rng.choice(rng.choice(functions).body), source.split("\n")
    added = rng.choice(["return None", "spare = 1", "tools.clear()", "import os", "'You are a harbour clerk.'"])
    lines[statement.end_lineno : statement.end_lineno] = [" " * statement.col_offset + added] * rng.randint(1, 3)
    return {name: "\n".join(lines).encode()}


@pytest.mark.parametrize("seed", range(2))
def test_random_edits_to_an_application_never_change_the_findings(project, read, seed):
    shutil.copytree(MARINA, project)
    rng, commands = random.Random(seed), [("check",), ("check", "--format", "json")]
    was_read = [bool(read(random_edit(project, rng), *rng.choice(commands))) for _ in range(8)]
    assert set(was_read[1:]) == {True, False}
