from mcp import types
from mcp.server import Server

AMOUNT = {"type": "object", "properties": {"cents": {"type": "integer"}, "note": {"type": "string"}}}
ACTIONS = {"charge": "Charge a customer's card.", "refund": "Pay money back to a card."}


async def list_tools(context, params):
    schema = {**AMOUNT, "required": ["cents"]}
    tools = [types.Tool(name=f"{name}_card", description=text, input_schema=schema) for name, text in ACTIONS.items()]
    return types.ListToolsResult(tools=tools)


till = Server("till", on_list_tools=list_tools)
