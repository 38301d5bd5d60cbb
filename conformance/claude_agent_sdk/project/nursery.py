from dataclasses import replace
from typing import Annotated, NotRequired, TypedDict

from claude_agent_sdk import ClaudeAgentOptions, create_sdk_mcp_server, tool


class Sowing(TypedDict):
    bed: Annotated[str, "The label of the bed"]
    rows: NotRequired[int]


@tool("sow.seeds", "Record that a bed was sown.", Sowing)
async def sow(args):
    return {"content": []}


def gauge(kind):
    @tool(f"read {kind}", f"Give the latest {kind} reading of a bed.", {"bed": str, "hours": int | None})
    async def read(args):
        return {"content": []}

    return read


SERVERS = {
    "beds": create_sdk_mcp_server("planting", tools=[sow]),
    "glass.house": create_sdk_mcp_server("sensors", tools=[gauge(kind) for kind in ("moisture", "warmth")]),
}

grower = ClaudeAgentOptions(model="claude-sonnet-4-6", system_prompt="Look after the beds.", mcp_servers=SERVERS)
planner = replace(grower, tools=["Task", "Read", "TodoWrite"], disallowed_tools=["mcp__glass_house__read_warmth"])
auditor = ClaudeAgentOptions(
    model="claude-sonnet-4-6",
    system_prompt={"type": "preset", "preset": "claude_code", "append": "Change nothing."},
    mcp_servers=SERVERS,
    disallowed_tools=["Bash", "Cron*", "Write(/etc/*)", "mcp__beds"],
    env={"ENABLE_TOOL_SEARCH": "false"},
    output_format={
        "type": "json_schema",
        "schema": {"type": "object", "properties": {"is_sound": {"type": "boolean"}}},
    },
)
