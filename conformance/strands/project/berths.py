from strands import ToolContext, tool


@tool
def find_berth(length: float, draught: float = 2.0, agent=None) -> str:
    """Find a free berth for a boat.

    Args:
        length: Length in metres.
        draught: Draught in metres.

    Rules:
        Strands drops this heading along with the arguments.

    Returns:
        The berth's number.
    """
    return "B4"


@tool(name="book_berth", context="call")
def book(berth: str, call: ToolContext, nights: int = 1) -> str:
    return berth
