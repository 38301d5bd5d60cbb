import berths
import tide_table
from pydantic import BaseModel
from strands import Agent, tool
from strands.models.openai import OpenAIModel
from strands.multiagent import Swarm

model = OpenAIModel(model_id="gpt-4o")


class Quote(BaseModel):
    """The price of a stay."""

    total: float
    note: str = ""


class Fuel:
    @tool(description="Order diesel for a berth.")
    def order_fuel(self, berth: str, litres: int = 50) -> str:
        return berth


@tool(inputSchema={"json": {"type": "object", "properties": {"channel": {"type": "integer"}}}})
def radio(**settings) -> str:
    """Call a boat on the radio."""
    return "over"


def forgotten(berth: str) -> str:
    """Never decorated, so never sent."""
    return berth


clerk = Agent(model, name="clerk", tools=[berths], structured_output_model=Quote)
pilot = Agent(model, name="pilot", description="Guides boats in.", tools=[tide_table, "berths:find_berth"])

shared = [[Fuel().order_fuel], forgotten, clerk, pilot.as_tool(name="ask_pilot"), "./tide_table.py"]
master = Agent(model, tools=shared, system_prompt=[{"text": "Run the harbour."}])
shared.append(berths.book)
master.tool_registry.process_tools([radio])

day = Agent(model, name="day_watch", tools=[radio])
night = Agent(model, name="night_watch")
watch = Swarm([day, night])
