from typing import Annotated

from fastmcp import Context, FastMCP
from fastmcp.dependencies import Depends
from fastmcp.server.transforms import ResourcesAsTools
from fastmcp.server.transforms.search import RegexSearchTransform
from fastmcp.tools import Tool, tool
from fastmcp.tools.tool_transform import ArgTransform
from pydantic import Field

vault = FastMCP("vault")
loans = FastMCP("loans")
museum = FastMCP("museum", instructions="Look after the collection.")
kiosk = FastMCP("kiosk", transforms=[RegexSearchTransform(always_visible=["opening_hours"])])


def ledger():
    return {}


@vault.tool
def locate(number: Annotated[str, "The accession number."], context: Context, book=Depends(ledger)) -> str:  # noqa: B008
    """Say where an object is kept.

    Rules:
        Never give a shelf to a visitor.

    Returns:
        The room and the shelf.
    """
    return "Room 2."


@vault.tool("deaccession", tags={"trustees"})
def remove(number: str) -> str:
    """Remove an object from the collection."""
    return "It is removed."


class Courier:
    def __init__(self, server):
        for speed in ("standard", "express"):
            server.tool(self.ship, name=f"ship_{speed}", description=f"Ship an object by {speed} courier.")

    def ship(self, number: str, insured: int = Field(0, description="In euros.")) -> str:
        return "It is on its way."


def search_rows(sql_like: str, table: str = "objects", limit: int = 20) -> str:
    """Search a table of the catalogue."""
    return "Two rows match."


@tool(name="humidity")
def read_humidity(room: int) -> str:
    """Read a room's relative humidity."""
    return "It is 48%."


@kiosk.tool
def opening_hours(day: str) -> str:
    """Say when the museum is open."""
    return "From nine to five."


Courier(loans)
kiosk.tool(search_rows)
vault.disable(tags={"trustees"})
vault.mount(loans, namespace="loan", tool_names={"ship_express": "rush"})
museum.mount(vault, namespace="vault")
museum.add_tool(read_humidity)
museum.add_tool(
    Tool.from_tool(
        Tool.from_function(search_rows),
        name="search_catalogue",
        transform_args={"sql_like": ArgTransform(name="words"), "table": ArgTransform(hide=True)},
    )
)
museum.add_transform(ResourcesAsTools(museum))
