from dataclasses import dataclass
from typing import Annotated, Literal

from agents import Agent, FunctionTool, RunContextWrapper, Runner, WebSearchTool, function_tool, handoff
from pydantic import BaseModel, Field


class Vessel(BaseModel):
    name: str
    draught: float = Field(2.0, description="In metres.")


class Reason(BaseModel):
    summary: str
    urgent: bool = False


@function_tool
def assign_berth(context: RunContextWrapper, vessel: Vessel, side: Literal["port", "starboard"] = "port") -> str:
    """Assign a free berth to an arriving vessel.

    Deep berths go to deep vessels first.

    Args:
        vessel: The arriving vessel.
        side: The side that lies to the quay.
    """
    return "Berth 4."


@function_tool(name_override="tide_table", strict_mode=False)
async def tides(day: Annotated[str, "An ISO date."], station: str | None = None) -> str:
    """Give the times of high and low water.

    Parameters
    ----------
    day : str
        The day to look up.
    """
    return "High water is at noon."


@function_tool(use_docstring_info=False, description_override="Sound the fog horn once.")
def sound_horn() -> str:
    """For maintainers only."""
    return "It sounded."


@function_tool(is_enabled=False)
def close_harbour() -> str:
    """Close the harbour to all traffic."""
    return "It is closed."


@dataclass
class Crane:
    label: str

    def lift(self, tonnes: float, slowly: bool = False) -> str:
        """Lift a load off a vessel.

        :param tonnes: The load's weight.
        """
        return "It is ashore."


def gauge(quantity):
    async def invoke(context, arguments):
        return "It reads 3."

    schema = {"type": "object", "properties": {"sensor": {"type": "string"}}, "required": ["sensor"]}
    return FunctionTool(f"read_{quantity}", f"Read the {quantity} at one sensor.", schema, invoke)


customs = Agent(name="Customs & Excise", instructions="Clear cargo.", handoff_description="Clears cargo.")
pilot = Agent(name="Pilot Desk", instructions="Guide vessels in.", tools=[tides, *map(gauge, ("wind", "swell"))])
cranes = [function_tool(Crane(label).lift, name_override=f"lift_{label}") for label in ("north", "south")]
master = Agent(
    name="Harbour Master",
    instructions=lambda context, agent: f"You are the {agent.name}.",
    tools=[assign_berth, sound_horn, close_harbour, WebSearchTool(), pilot.as_tool(None, "Ask a pilot for advice.")],
    handoffs=[
        customs,
        handoff(pilot, tool_name_override="call_pilot", on_handoff=lambda c, r: None, input_type=Reason),
    ],
)
master.tools.extend(cranes)
customs.handoffs.append(master)
night = master.clone(
    name="Night Watch", tools=[tool for tool in master.tools if tool.name != "sound_horn"], handoffs=[]
)

if __name__ == "__main__":
    print(Runner.run_sync(master, input()).final_output)
