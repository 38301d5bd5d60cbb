import functools

from mcp.server.mcpserver import Context, MCPServer
from pydantic import BaseModel, Field

bakery = MCPServer("bakery", instructions="Run the ovens.")


class Batch(BaseModel):
    recipe: str
    loaves: int = 12


def logged(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return function(*args, **kwargs)

    return wrapper


@bakery.tool()
async def schedule(batch: Batch, context: Context, oven: int = Field(description="From 1 to 3.")) -> str:
    """Put a batch in an oven's queue.

    Args:
        batch: What to bake.
    """
    return "It is queued."


@bakery.tool("stock_level", title="Stock")
@logged
def stock(ingredient: str, unit: str | None = None) -> str:
    """Say how much of an ingredient is left."""
    return "Two sacks."


@bakery.tool()
def label(text: str, **styles) -> str:
    """Print a shelf label."""
    return "It is printed."


@bakery.tool()
def discard() -> str:
    """Throw out yesterday's bread."""
    return "It is gone."


@bakery.resource("recipes://all")
def recipes() -> str:
    return "Rye, spelt."


def register_timers(server, stages):
    for stage, minutes in stages.items():

        def start(tray: int, minutes: int = minutes) -> str:
            return "The timer runs."

        server.add_tool(start, name=f"time_{stage}", description=f"Start the timer for the {stage} of a tray.")


register_timers(bakery, {"proof": 90, "bake": 40})
bakery.remove_tool("discard")
