import pytest

import sources
import support
from support import prompt, tool_names
from toolint.model import TRUE

HEADER = """
import outside
from deepagents import FilesystemMiddleware, HarnessProfile, SubAgent, create_deep_agent, register_harness_profile
from deepagents.backends import CompositeBackend, LocalShellBackend, StateBackend
from langchain.agents.middleware import TodoListMiddleware

def find_book(title: str):
    "Find a book in the catalogue by its title."

def lend_book(card: str):
    "Lend the chosen book to a reader."
"""
FILES = ["ls", "read_file", "write_file", "edit_file", "delete", "glob", "grep"]
read = sources.reader(HEADER)


def agent(folder, arguments, name="clerk"):
    return read(folder, f"clerk = create_deep_agent({arguments})", name)


def test_defaults(tmp_path):
    role = agent(tmp_path, "'openai:gpt-4o', [find_book], system_prompt='Help.'")
    assert (tool_names(role), prompt(role), role.is_complete) == ([*FILES, "task", "find_book"], "Help.", True)


@pytest.mark.parametrize(
    ("arguments", "present", "absent"),
    [
        ("backend=LocalShellBackend()", "execute", "write_todos"),
        ("backend=CompositeBackend(default=LocalShellBackend(), routes={})", "execute", ""),
        ("backend=lambda runtime: StateBackend(runtime)", "ls", "execute"),
        ("middleware=[TodoListMiddleware()]", "write_todos", "execute"),
        ("model='openai:gpt-5.3-codex'", "write_todos", ""),
        ("middleware=[FilesystemMiddleware(tools=['ls', 'read_file'])]", "ls read_file task", "grep"),
        ("subagents=[{'name': 'far', 'description': 'Remote.', 'graph_id': 'x'}]", "start_async_task", "far"),
    ],
)
def test_settings_bring_tools(tmp_path, arguments, present, absent):
    role = agent(tmp_path, arguments)
    assert role.is_complete
    assert set(present.split()) <= {offer.tool.name for offer in role.offers if offer.when is TRUE}
    assert set(tool_names(role)).isdisjoint(absent.split())


@pytest.mark.parametrize(
    "arguments", ["tools=outside.tools()", "middleware=[outside.Thing()]", "subagents=outside.team()", "**outside.x"]
)
def test_what_is_unknown_is_a_gap(tmp_path, arguments):
    assert not agent(tmp_path, arguments).is_complete


@pytest.mark.parametrize(
    ("more", "expected"), [("", ["find_book"]), ("tools=[]", []), ("tools=[lend_book]", ["lend_book"])]
)
def test_a_subagent_inherits_only_the_users_tools(tmp_path, more, expected):
    spec = f"SubAgent(name='aide', description='Helps.', system_prompt='Help.', {more})"
    role = agent(tmp_path, f"tools=[find_book], middleware=[TodoListMiddleware()], subagents=[{spec}]", "aide")
    assert (tool_names(role), role.is_complete) == ([*FILES, *expected], True)


def test_the_users_tool_replaces_a_built_in(tmp_path):
    role = read(tmp_path, "def grep(word: str):\n    'Search the notes.'\ncreate_deep_agent(tools=[grep])")
    assert not sources.tool(role, "grep").builtin


@pytest.mark.parametrize(("key", "has_grep"), [("openai", False), ("openai:gpt-4o", False), ("anthropic", True)])
def test_a_profile_applies_to_its_model(tmp_path, key, has_grep):
    source = f"register_harness_profile('{key}', HarnessProfile(excluded_tools=frozenset({{'grep'}})))\n"
    assert ("grep" in tool_names(read(tmp_path, source + "create_deep_agent('openai:gpt-4o')"))) is has_grep


@pytest.mark.parametrize(
    ("name", "arguments", "requirement", "is_flagged"),
    [
        ("write_todos", "", "deepagents", False),
        ("write_todos", "", "deepagents>=0.3,<0.8", False),
        ("write_todos", "", "deepagents==0.7.32", True),
        ("execute", "", "deepagents", True),
        ("execute", "backend=outside.Box()", "deepagents", False),
        ("shelf_checker", "subagents=[{'name': 'shelf_checker', 'runnable': outside.graph}]", "deepagents", False),
    ],
)
def test_names_are_checked(tmp_path, name, arguments, requirement, is_flagged):
    source = f"create_deep_agent(system_prompt='Call the `{name}` tool first.', {arguments})"
    found = support.flagged(tmp_path, {"app.py": HEADER + source, "requirements.txt": requirement})
    assert [tool for _, tool in found if tool] == [name] * is_flagged


@pytest.mark.parametrize("helper", ["append_to_system_message", "outside.extend"])
def test_a_middleware_that_adds_to_the_system_message_keeps_the_prompt(tmp_path, helper):
    source = f"""
        from deepagents.middleware._utils import append_to_system_message
        from langchain.agents.middleware import wrap_model_call
        @wrap_model_call
        def remember(request, handler):
            return handler(request.override(system_message={helper}(request.system_message, "Be kind.")))
        clerk = create_deep_agent(system_prompt="Mind the desk.", middleware=[remember])
    """
    told = prompt(read(tmp_path, source, "clerk"))
    assert "Mind the desk." in told and ("Be kind." in told) == (helper != "outside.extend")
