from fastmcp import FastMCP
from fastmcp.exceptions import ToolError

STOCK = {"leeds": {"brass-bell": 14, "inner-tube": 220}, "porto": {"brass-bell": 3}}

mcp = FastMCP("inventory", instructions="Answers questions about stock. Use `GetStock` for the count of an item.")


@mcp.tool(name="ListWarehouses")
def list_warehouses() -> list[str]:
    """List the code of every warehouse."""
    return sorted(STOCK)


@mcp.tool(name="GetStock")
def get_stock(warehouse: str, item: str) -> str:
    """Count the units of an item that one warehouse holds.

    Args:
        warehouse: The warehouse's code.
        item: The item's catalogue name, such as brass-bell.
    """
    if warehouse not in STOCK:
        raise ToolError(f"There is no warehouse {warehouse}. Call ListWarehouses() for the valid codes.")
    return f"{STOCK[warehouse].get(item, 0)} units of {item} are in {warehouse}."


if __name__ == "__main__":
    mcp.run()
