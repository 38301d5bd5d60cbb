from typing import Annotated

from langchain.tools import ToolRuntime
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool, InjectedToolArg, StructuredTool, Tool, tool
from pydantic import BaseModel, Field


@tool(parse_docstring=True)
def find_ferry(port: str, runtime: ToolRuntime, day: int = 0) -> str:
    """Find the ferries that leave a port.

    Night crossings are included.

    Args:
        port: The port's full name.
        day: Days from today.
    """
    return port


class Booking(BaseModel):
    """Reserve seats on one crossing."""

    crossing: str = Field(description="The crossing's code")
    seats: int = 1
    account: Annotated[str, InjectedToolArg] = ""


@tool("book_seats", args_schema=Booking)
def book(crossing, seats=1, account=""):
    return crossing


class Tides(BaseTool):
    name: str = "tide_table"
    description: str = "Give the times of high water at a port."

    def _run(self, port: Annotated[str, "The port's full name"], run_manager=None) -> str:
        return port


def refund(booking: str, config: RunnableConfig, reason: str = "") -> str:
    """Pay back the fare of a booking.

    Args:
        booking: The booking's code.
    """
    return booking


class Complaint(BaseModel):
    """Pass a complaint on to the harbour office."""

    summary: str


cancel = StructuredTool.from_function(refund, name="cancel_booking", description="Cancel a booking.")
weather = Tool(name="sea_state", func=lambda area: area, description="Give the wave height in a sea area.")
