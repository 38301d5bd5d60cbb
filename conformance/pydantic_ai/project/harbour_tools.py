from dataclasses import replace
from typing import Annotated

from pydantic import BaseModel, Field
from pydantic_ai import FunctionToolset, RunContext, Tool


class Booking(BaseModel):
    """Reserve a berth for one vessel."""

    vessel: str
    nights: int = 1


berths = FunctionToolset(instructions="Berths are numbered from the harbour mouth.")


@berths.tool_plain
def free(length: Annotated[float, Field(description="In metres.")], shore_power: bool = False) -> list[str]:
    """List the berths that are free tonight.

    Args:
        length: The length of the hull.
        shore_power: Only berths with a socket.

    Returns:
        Berth numbers, nearest first.

    Ask again after noon.
    """
    return []


@berths.tool_plain
def book(booking: Booking) -> str:
    return booking.vessel


@berths.tool(name="evict")
def remove_vessel(ctx: RunContext[None], vessel: str) -> str:
    """Order a vessel to leave its berth."""
    return vessel


def tide(day: str) -> str:
    """Give the times of high and low water.

    :param day: An ISO date.
    :returns: Four times of day.
    """
    return day


def wind(hours: int = 6) -> str:
    """Forecast the wind at the breakwater."""
    return str(hours)


def dredge(channel: str) -> str:
    """Send the dredger to a channel."""
    return channel


async def never(ctx, definition):
    return None


async def in_knots(ctx, definitions):
    return [replace(each, description="Forecast in knots.") if each.name == "wind" else each for each in definitions]


class Weather(FunctionToolset):
    def __init__(self):
        super().__init__([tide, Tool(dredge, prepare=never)])
        self.add_function(wind)
