import pytest

from sources import argument_texts, reader, results, signatures, tool

HEADER = '''
from typing import Optional
from llama_index.core.agent.workflow import AgentWorkflow, CodeActAgent, FunctionAgent, ReActAgent
from llama_index.core.tools import BaseTool, FunctionTool, QueryEngineTool, ToolMetadata
from llama_index.core.tools.tool_spec.base import BaseToolSpec
from llama_index.core.workflow import Context
from elsewhere import other

def water_rows(ctx: Context, key: str, litres: Optional[int] = None, *, mode="drip") -> list[str]:
    """Water the rows of the garden.

    Args:
        litres (int): For each row.
    """
    raise ValueError("The tap is shut.")
'''
read = reader(HEADER)


def test_a_description_opens_with_the_signature(tmp_path):
    role = read(tmp_path, "gardener = FunctionAgent(tools=[water_rows])")
    assert (role.name, signatures(role)) == ("gardener", "water_rows(key*, litres, mode)")
    assert tool(role, "water_rows").description.flat.splitlines()[:2] == [
        "water_rows(key: str, litres: Optional[int] = None, *, mode='drip') -> list[str]",
        "Water the rows of the garden.",
    ]
    assert argument_texts(role, "water_rows")["litres"] == "For each row."
    assert results(role, "water_rows") == {"The tap is shut."}
    assert role.is_complete


@pytest.mark.parametrize(
    ("agent", "expected"),
    [
        ("FunctionAgent(tools=tools)", "wet_it(litres, mode)"),
        ("AgentWorkflow.from_tools_or_functions(tools)", "wet_it(litres, mode)"),
        ("ReActAgent(tools=tools)", "wet it(litres, mode)"),
        ("ReActAgent.from_tools(tools)", "wet it(litres, mode)"),
        ("CodeActAgent(other, tools=tools)", "water_rows(key*, litres, mode)"),
    ],
)
def test_the_name_depends_on_the_kind_of_agent(tmp_path, agent, expected):
    tools = 'tools = [FunctionTool.from_defaults(water_rows, "wet it", partial_params={"key": other})]\n'
    assert signatures(read(tmp_path, tools + agent)) == expected


def test_specs_query_engines_and_tool_classes(tmp_path):
    source = """
    class Shed(BaseToolSpec):
        spec_functions = ["borrow"]
        def borrow(self, item: str): ...
        def lock(self): ...
    class Gauge(BaseTool):
        name = "unsent"
        @property
        def metadata(self):
            return ToolMetadata("Read the rain gauge.", "rainfall")
    almanac = QueryEngineTool.from_defaults(other, name="old")
    almanac.metadata.name = "almanac"
    FunctionAgent(tools=[*Shed().to_tool_list(), QueryEngineTool.from_defaults(other), almanac, Gauge()])
    """
    expected = "borrow(item*) query_engine_tool(input*) almanac(input*) rainfall(input*)"
    assert signatures(read(tmp_path, source)) == expected


@pytest.mark.parametrize(
    ("allowed", "members", "expected"),
    [
        ("None", "[a, b]", "handoff(to_agent*, reason*)"),
        ("['B']", "[a, b]", "handoff(to_agent*, reason*)"),
        ("[]", "[a, b]", ""),
        ("['C']", "[a, b]", ""),
        ("None", "[a]", ""),
        ("None", "other", "handoff(to_agent*, reason*)?"),
        ("['B']", "[b]", "handoff(to_agent*, reason*)?"),
    ],
)
def test_handoff_needs_a_partner(tmp_path, allowed, members, expected):
    source = f"""
    a, b = FunctionAgent(name="A", can_handoff_to={allowed}), FunctionAgent(name="B")
    AgentWorkflow({members})
    """
    assert signatures(read(tmp_path, source, "A")) == expected


@pytest.mark.parametrize(
    "arguments",
    [
        "tool_retriever=other",
        "tools=other.to_tool_list()",
        "tools=[QueryEngineTool(other, other)]",
        "tools=[FunctionTool.from_defaults(other())]",
        "tools=[FunctionTool.from_defaults(water_rows, **other)]",
        "**other",
    ],
)
def test_what_is_unknown_is_a_gap(tmp_path, arguments):
    assert not read(tmp_path, f"FunctionAgent({arguments})").is_complete


@pytest.mark.parametrize(("hosted", "is_complete"), [("[{'type': 'web_search'}]", False), ("[]", True)])
def test_tools_that_the_model_object_is_given_leave_a_gap(tmp_path, hosted, is_complete):
    source = "from llama_index.llms.openai import OpenAIResponses\n"
    source += f"FunctionAgent(tools=[water_rows], llm=OpenAIResponses(model='m', built_in_tools={hosted}))"
    assert read(tmp_path, source).is_complete is is_complete
