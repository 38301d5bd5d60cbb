from google.adk.agents import LlmAgent, LoopAgent
from google.adk.tools import FunctionTool, LongRunningFunctionTool, ToolContext, exit_loop, google_search, load_memory
from google.adk.tools.agent_tool import AgentTool
from google.adk.tools.base_toolset import BaseToolset
from pydantic import BaseModel

MODEL = "gemini-2.5-flash"


class Sample(BaseModel):
    row: int
    symptom: str = "spots"


def count_trees(variety: str, tool_context: ToolContext, row: int | None = None) -> dict:
    """Count the trees of one variety.

    Args:
        variety: Its common name.
        row: Count this row only.
    """
    return {"trees": 12}


def order_spraying(rows: list[int], litres: float = 5.0) -> dict:
    """Order a contractor to spray some rows."""
    return {"status": "pending"}


class Valves(BaseToolset):
    def open_valve(self, row: int, minutes: int = 10) -> str:
        """Water one row."""
        return "The water is on."

    async def get_tools(self, readonly_context=None):
        return [FunctionTool(self.open_valve)]


scout = LlmAgent(name="scout", model=MODEL, description="Searches the web for pest alerts.", tools=[google_search])
lab = LlmAgent(name="lab", model=MODEL, description="Names the disease in a leaf sample.", input_schema=Sample)
picker = LlmAgent(name="picker", model=MODEL, description="Plans the harvest.", tools=[count_trees])
packer = LlmAgent(
    name="packer",
    model=MODEL,
    description="Plans the packing.",
    tools=[load_memory],
    disallow_transfer_to_parent=True,
    disallow_transfer_to_peers=True,
)
grader = LlmAgent(name="grader", model=MODEL, instruction="Grade the fruit until it passes.", tools=[exit_loop])
grading = LoopAgent(name="grading", sub_agents=[grader], max_iterations=1)
root_agent = LlmAgent(
    name="foreman",
    model=MODEL,
    instruction="Run the orchard in {season?}.",
    tools=[count_trees, LongRunningFunctionTool(order_spraying), Valves(tool_name_prefix="east")],
    sub_agents=[picker, packer, grading],
)
root_agent.tools += [AgentTool(helper) for helper in (scout, lab)]
