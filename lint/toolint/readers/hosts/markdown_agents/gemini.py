"""Which tools Gemini CLI gives a subagent."""

from __future__ import annotations

from toolint.model.host import Withheld
from toolint.readers.hosts.lists import listed_names, runs_commands
from toolint.readers.hosts.markdown_agents.agent import Agent, Selection, names, other_names

_HOST = "gemini-cli"
_OUTSIDE = ("mcp_", "discovered_tool_")


def is_loaded(agent: Agent) -> bool:
    return agent.data.get("kind") != "remote" and not agent.path.rpartition("/")[2].startswith("_")


def select(agent: Agent) -> Selection:
    tools, former = names(_HOST, "tools"), other_names(_HOST)
    entries = listed_names(agent.data.get("tools"))
    listed = [former.get(entry.flat, entry.flat) for entry in entries]
    inherits = agent.data.get("tools") is None or "*" in listed
    outside = [name for name in listed if name.startswith(_OUTSIDE) and not name.startswith("mcp__")]
    never = Withheld("Gemini CLI never gives it to a subagent")
    withheld = dict.fromkeys(names(_HOST, "never_in_subagent"), never)
    chosen = tools if inherits else [name for name in (*listed, *names(_HOST, "always")) if name in tools + outside]
    is_open = inherits or agent.data.get("mcp_servers") or any("*" in name for name in outside)
    return Selection(
        [name for name in chosen if name not in withheld and "*" not in name],
        gap="MCP servers may give it further tools" if is_open else None,
        withheld=withheld,
        unknown=[entry for entry in entries if entry.flat not in ("*", *tools, *former, *outside)],
        refusal="It refuses to load an agent that lists one",
        may_run_commands=any(map(runs_commands, outside)),
    )
