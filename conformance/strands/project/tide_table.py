TOOL_SPEC = {
    "name": "tide_table",
    "description": "Give the times of high and low water at a port.",
    "inputSchema": {
        "json": {
            "type": "object",
            "properties": {"port": {"type": "string"}, "days": {"type": "integer"}},
            "required": ["port"],
        }
    },
}


def tide_table(tool, **kwargs):
    return {"toolUseId": tool["toolUseId"], "status": "success", "content": [{"text": "06:10"}]}
