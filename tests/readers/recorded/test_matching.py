import pytest

from recordings import chat, checked, edit, places, record
from support import roles, tool_names

PROMPT = "You help the customers of a shop. Call `find_orders` first, then call `issue_refund`."
TOOLS = {"find_orders": "List the orders of one customer."}
BOTH = TOOLS | {"issue_refund": "Pay one order back to its customer."}


def agent(prompt=f'"{PROMPT}"', name="support"):
    return f"""
        import os
        from agents import Agent
        from plugins import load_tools

        Agent(name="{name}", instructions={prompt}, tools=load_tools())
    """


def written(folder, name="support"):
    return next(role for role in roles(folder, {}) if role.name == name)


def test_a_recording_closes_the_gaps_of_the_role_that_sent_it(tmp_path):
    assert not checked(tmp_path, files={"agent.py": agent()})["findings"]
    record(tmp_path, {}, chat(PROMPT, TOOLS))
    report = checked(tmp_path)
    assert (places(report), report["gaps"]) == ([("error", "unknown-tool", "agent.py", 5)], [])
    assert "support" in report["findings"][0]["roles"]
    assert tool_names(written(tmp_path)) == ["find_orders"]


def test_a_role_that_is_sent_all_that_it_names_is_clean(tmp_path):
    record(tmp_path, {"agent.py": agent()}, chat(PROMPT, BOTH))
    report = checked(tmp_path, "--select", "unknown-tool,incomplete-role")
    assert (report["findings"], report["gaps"]) == ([], [])


def test_the_gaps_open_again_when_the_prompt_changes(tmp_path):
    record(tmp_path, {"agent.py": agent()}, chat(PROMPT, BOTH))
    edit(tmp_path, "agent.py", "`issue_refund`", "`track_parcel`")
    report = checked(tmp_path)
    assert [each for each in places(report) if each[0] == "error"] == []
    assert not written(tmp_path).is_complete


@pytest.mark.parametrize(
    "files",
    [
        {"agent.py": agent('"You write poems about the sea, and nothing else at all."')},
        {"agent.py": agent(), "twin.py": agent(name="twin")},
    ],
    ids=["another prompt", "two roles alike"],
)
def test_a_role_that_may_not_have_sent_it_keeps_its_gaps(tmp_path, files):
    record(tmp_path, files, chat(PROMPT, BOTH))
    assert not written(tmp_path).is_complete


def test_a_branch_that_was_not_recorded_may_have_tools_of_its_own(tmp_path):
    prompt = f'"{PROMPT}" + (" Call `search_web` for news." if os.getenv("SEARCH") else "")'
    record(tmp_path, {"agent.py": agent(prompt)}, chat(PROMPT, BOTH))
    assert [each for each in places(checked(tmp_path)) if each[0] == "error"] == []
    record(tmp_path, {}, chat(f"{PROMPT} Call `search_web` for news.", BOTH | {"search_web": "Find pages on the web."}))
    assert (checked(tmp_path)["findings"], written(tmp_path).is_complete) == ([], True)


def test_a_tool_of_another_role_is_hidden_and_reported_once(tmp_path):
    billing = """
        from agents import Agent, function_tool

        @function_tool
        def issue_refund(order_number: str):
            "Pay one order back to its customer."

        Agent(name="billing", instructions="You settle accounts.", tools=[issue_refund])
    """
    record(tmp_path, {"agent.py": agent(), "billing.py": billing}, chat(PROMPT, TOOLS))
    assert places(checked(tmp_path, "--select", "unknown-tool,hidden-tool")) == [
        ("error", "hidden-tool", "agent.py", 5)
    ]


def test_a_recording_at_the_top_of_a_monorepo_joins_the_project_that_sent_it(tmp_path):
    record(tmp_path, {"backend/agent.py": agent(), "backend/requirements.txt": ""}, chat(PROMPT, TOOLS))
    for paths in ((), ("backend",)):
        report = checked(tmp_path, *paths)
        assert (places(report), report["gaps"]) == ([("error", "unknown-tool", "backend/agent.py", 5)], [])
    assert checked(tmp_path, "toolint-requests")["findings"]


def test_a_recording_takes_the_config_of_a_role_of_its_name(tmp_path):
    config = '[[role]]\nname = "help-customers-shop"\ncontext = 20'
    record(tmp_path, {"toolint.toml": config}, chat(PROMPT, BOTH))
    assert [each[:2] for each in places(checked(tmp_path))] == [("error", "context-overflow")]


LIBRARY_PROMPT = "Here is an example with made-up tools. Call the `document_qa` tool, then answer.\n"
GARDEN = """
    from smolagents import {kind}, OpenAIModel, tool
    from settings import load

    @tool
    def water_bed(number: int) -> str:
        "Water one bed of the garden."

    prompt = "Plan the week. Call `water_bed` daily." {more}
    {kind}(tools=[water_bed], model=OpenAIModel("gpt-4.1"), instructions=prompt)
"""
WATER = {"water_bed": "Water one bed of the garden.", "final_answer": "Give the answer. Then call `shut_down`."}


@pytest.mark.parametrize(("kind", "tools"), [("ToolCallingAgent", WATER), ("CodeAgent", None)])
def test_a_frameworks_own_prompt_and_tools_are_not_the_projects_faults(tmp_path, kind, tools):
    prompt = LIBRARY_PROMPT + "Plan the week. Call `water_bed` daily."
    record(tmp_path, {"garden.py": GARDEN.format(kind=kind, more="")}, chat(prompt, tools))
    assert checked(tmp_path, "--select", "unknown-tool,hidden-tool")["findings"] == []


def test_text_that_may_be_a_frameworks_or_loaded_at_run_time_is_a_warning(tmp_path):
    prompt = LIBRARY_PROMPT + "Plan the week. Call `water_bed` daily."
    record(tmp_path, {"garden.py": GARDEN.format(kind="ToolCallingAgent", more="+ load()")}, chat(prompt, WATER))
    [finding] = checked(tmp_path, "--select", "unknown-tool,hidden-tool")["findings"]
    assert (finding["severity"], finding["tool"]) == ("warning", "document_qa")


def test_a_prompt_that_is_loaded_at_run_time_is_checked_in_the_recording(tmp_path):
    record(
        tmp_path, {"agent.py": agent('"You help the customers of a shop. " + load_tools.text()')}, chat(PROMPT, TOOLS)
    )
    [finding] = checked(tmp_path)["findings"]
    assert (finding["severity"], finding["tool"], finding["file"].endswith(".json")) == ("error", "issue_refund", True)


def test_a_request_without_tools_may_rightly_name_some(tmp_path):
    as_text = "To look an order up, call `find_orders`. Write it as `Action: NAME` on a line of its own."
    record(tmp_path, {}, chat(as_text), chat(PROMPT, BOTH), chat(PROMPT))
    assert checked(tmp_path)["findings"] == []
    record(tmp_path, {}, chat("You write the weekly letter. Call `find_orders` for the news."))
    assert [each[:2] for each in places(checked(tmp_path))] == [("error", "hidden-tool")]
