import os

from google.adk.agents import Agent

from .tools import book_seat, get_forecast, search_trains

MODEL = os.getenv("TRAVEL_MODEL", "gemini-2.5-flash")

booker = Agent(
    name="booker",
    model=MODEL,
    description="Reserves seats on a train that the traveller has chosen.",
    instruction="Check with `search_trains` that the train still runs, then call `book_seat` for each passenger.",
    tools=[book_seat],
)

instruction = """You plan day trips by train.
Call `search_trains` to find a connection. Once the traveller has chosen one, hand over to `booker`.
Call `get_forecast` before you suggest anything outdoors.
"""
tools = [search_trains]
if os.getenv("WEATHER_API_KEY"):
    tools.append(get_forecast)

root_agent = Agent(name="planner", model=MODEL, instruction=instruction, tools=tools, sub_agents=[booker])
