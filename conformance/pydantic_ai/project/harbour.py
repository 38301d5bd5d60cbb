from harbour_tools import Booking, Weather, berths, dredge, in_knots, tide, wind
from pydantic import BaseModel
from pydantic_ai import Agent, CodeExecutionTool, NativeOutput, RunContext, Tool, ToolOutput
from pydantic_ai.capabilities import Capability, NativeTool, PrefixTools, WebSearch

MODEL = "openai-chat:gpt-4o"


class Refusal(BaseModel):
    reason: str


def hand_over(note: str, urgent: bool = False) -> str:
    """Pass the case to the harbour master."""
    return note


office = Agent(
    MODEL,
    system_prompt="You run a harbour office.",
    toolsets=[
        berths.prefixed("berth").filtered(lambda ctx, tool: tool.name != "berth_evict"),
        Weather().prepared(in_knots).renamed({"tide_table": "tide"}),
    ],
    output_type=[Booking, Refusal, hand_over, str],
)


@office.instructions
def season(ctx: RunContext[None]) -> str:
    return "It is the high season."


pilot = Agent(
    MODEL,
    tools=[tide, Tool(wind, defer_loading=True)],
    capabilities=[
        Capability(
            id="works", description="Harbour works.", instructions="Warn first.", tools=[dredge], defer_loading=True
        ),
        PrefixTools(Capability(toolsets=[berths]), prefix="quay"),
    ],
    output_type=list[str],
)
clerk = Agent(MODEL, name="night_clerk", output_type=[ToolOutput(Booking, name="confirm"), int])
optional = Agent(MODEL, output_type=Refusal | None)
analyst = Agent(
    "openai:gpt-4o", capabilities=[WebSearch(), NativeTool(CodeExecutionTool())], output_type=NativeOutput(Refusal)
)
relief = Agent(MODEL, instructions="You stand in at weekends.")


def run_relief():
    return relief.run_sync("Hello", toolsets=[Weather()], instructions="Be brief.", output_type=Refusal)
