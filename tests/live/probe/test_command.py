"""What is sent for a role, which roles are tried, and what is printed."""

import json
import subprocess
import sys

import pytest

from live.probe.mocks import has_result, obedient, says
from live.probe.projects import PASSED, PROMPT, TOOLS, UNDECIDED, agent, saved, shop, tool, verdict
from support import write
from toolint.live.probe.order import order_for

CONFIGURABLE = """
import os
from agents import Agent, WebSearchTool, function_tool

@function_tool
def find_order(order_id: str):
    "Finds an order."
    open("ran.txt", "w")

@function_tool
def search_web(query: str):
    "Searches."

def build(customer):
    tools = [find_order, WebSearchTool()]
    prompt = f"You work for {os.getenv('SHOP', 'Spokes')}. You talk to {customer}."
    if os.getenv("SEARCH_KEY"):
        tools.append(search_web)
        prompt += " You may search."
    return Agent(name="support", model="small", instructions=prompt, tools=tools)
"""


def roles_tried(result):
    return [role["name"] for role in json.loads(result.stdout)["roles"]]


def test_the_roles_own_prompt_and_tools_are_sent_without_its_saved_conversation(serve, probe):
    server = serve()
    probe(server)
    assert server.chats[0]["tools"] == TOOLS
    assert server.chats[0]["messages"] == [
        {"role": "system", "content": PROMPT},
        {"role": "user", "content": 'Call find_order with order_id "test".'},
    ]


def test_the_default_configuration_is_sent_and_no_tool_runs(serve, probe, tmp_path):
    server = serve()
    result = probe(server, "--format", "json", files={"agent.py": CONFIGURABLE})
    assert server.chats[0]["messages"][0]["content"] == "You work for Spokes. You talk to ."
    assert [each["function"]["name"] for each in server.chats[0]["tools"]] == ["find_order"]
    caveats = " ".join(json.loads(result.stdout)["roles"][0]["caveats"])
    assert "`search_web`" in caveats and "`customer`" in caveats
    assert not (tmp_path / "ran.txt").exists()


def test_a_role_with_no_tool_by_default_gets_all_and_can_not_overflow_for_sure(serve, checks):
    files = {"agent.py": CONFIGURABLE.replace("[find_order, WebSearchTool()]", "[]")}
    assert verdict(checks(serve(), files=files)["first-call"]) == PASSED
    assert verdict(checks(serve(context=20), files=files)["context"]) == UNDECIDED


def test_another_providers_tools_are_sent_as_chat_functions(serve, probe):
    declared = {"name": "find_order", "parameters": {"type": "OBJECT", "properties": {"type": {"type": "STRING"}}}}
    body = {"contents": [], "systemInstruction": {"parts": [{"text": PROMPT}]}}
    server = serve()
    probe(server, files={"support.json": json.dumps(body | {"tools": [{"functionDeclarations": [declared]}]})})
    [sent] = server.chats[0]["tools"]
    assert sent["function"]["parameters"] == {"type": "object", "properties": {"type": {"type": "string"}}}


def test_a_harness_that_reads_calls_from_text_is_sent_no_tools(serve, checks):
    source = """
    from smolagents import CodeAgent, OpenAIServerModel, WebSearchTool
    CodeAgent(tools=[WebSearchTool()], model=OpenAIServerModel("small"), instructions="Be brief.")
    """
    server = serve()
    found = checks(server, files={"agent.py": source})
    assert verdict(found["template"]) == verdict(found["first-call"]) == UNDECIDED
    assert not any("tools" in body for body in server.chats)


@pytest.mark.parametrize(
    ("tools", "words"),
    [
        ([tool("delete_all"), tool("get_time")], "Call get_time with no arguments."),
        (
            [tool("get_time"), tool("get_rate", unit={"enum": ["kg"]}, days={"type": "integer", "minimum": 3})],
            'Call get_rate with unit "kg" and days 3.',
        ),
        (
            [tool("book", name={"type": "string"}, day={"type": "string", "format": "date"}, extra=True)],
            'Call book with name "test" and any values for its other arguments.',
        ),
    ],
)
def test_the_call_that_is_asked_for_is_harmless_and_plain(tools, words):
    assert order_for([each["function"] for each in tools]).words == words


def test_of_many_roles_the_largest_for_each_model_come_first(serve, probe):
    files = {f"{name}.json": saved(prompt=PROMPT * size) for size, name in enumerate("abcd", 2)}
    files["e.json"] = saved(model="large")
    server = serve("vllm", models=("small", "large"))
    result = probe(server, "--format", "json", files=files)
    assert roles_tried(result) == ["c", "d", "e"]
    assert "Not tried: `a`, `b`" in result.stderr
    assert roles_tried(probe(server, "--format", "json", "--role", "a", "--role", "b", files=files)) == ["a", "b"]


def test_a_hosted_role_beside_a_local_one_is_left_out(serve, probe):
    files = {"local.py": agent(), "hosted.py": agent(client="", model="gpt-4.1").replace("support", "triage")}
    result = probe(serve("vllm"), "--format", "json", files=files)
    assert (roles_tried(result), result.exit_code) == (["support"], 0)


def test_expect_picks_the_roles_that_have_that_tool(serve, probe):
    files = shop() | {"stock.json": saved(tools=[tool("count_stock")])}
    result = probe(serve(), "--format", "json", "--ask", "Any bells?", "--expect", "count_stock", files=files)
    assert roles_tried(result) == ["stock"]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (("--role", "suport"), "`support`"),
        (("--ask", "Hi", "--expect", "find_orders"), "`find_order`"),
        (("--expect", "find_order"), "--ask"),
        (("--times", "3"), "--ask"),
        (("--ask", " "), "--ask"),
        (("--key-env", "NO_SUCH_KEY"), "`NO_SUCH_KEY` is not set"),
    ],
)
def test_a_mistake_is_reported_before_anything_is_sent(serve, probe, flags, words):
    server = serve()
    result = probe(server, *flags)
    assert (result.exit_code, words in result.stderr, server.seen) == (2, True, []), result.stderr


def test_a_project_without_a_role(serve, probe):
    result = probe(serve(), files={"notes.txt": "Nothing."})
    assert (result.exit_code, "No agent role" in result.stderr) == (2, True)


def test_text_shows_the_reply_the_blame_and_the_remedy_and_keeps_progress_apart(serve, probe):
    leak = says('<tool_call>{"name": "find_order", "arguments": {}}</tool_call>')
    result = probe(serve("vllm", answer=lambda body: leak if has_result(body) else obedient(body)))
    assert result.exit_code == 1
    for words in ("FAIL  second-call", "<tool_call>", "blame: server", "help: Start vLLM", "6 passed, 1 failed"):
        assert words in result.stdout
    assert "Trying `support`: second-call" in result.stderr and "Trying" not in result.stdout


def test_the_json_has_its_promised_keys(serve, probe):
    server = serve()
    report = json.loads(probe(server, "--format", "json").stdout)
    assert (report["version"], report["server"]) == (1, {"url": f"{server.url}/v1", "kind": "llama.cpp"})
    first = {"name": "model", "role": "support", "passed": True, "blame": None, "detail": "`small` is listed."}
    assert first.items() <= report["checks"][0].items()


@pytest.mark.parametrize(
    ("command", "unwanted"), [("check", ("httpx", "toolint.live")), ("--help", "toolint.live.probe")]
)
def test_other_commands_load_none_of_it(tmp_path, command, unwanted):
    script = (
        f"import sys; from toolint.cli import cli; cli([{command!r}], standalone_mode=False); "
        f"print([name for name in sys.modules if name.startswith({unwanted!r})])"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=write(tmp_path, shop()), capture_output=True, text=True)
    assert done.stdout.endswith("\n[]\n"), done.stderr
