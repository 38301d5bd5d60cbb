"""Which groups of tools GitHub Copilot gives an agent. Its products name the tools in a group differently."""

from __future__ import annotations

from toolint.model.host import Withheld
from toolint.readers.hosts.lists import listed_names, runs_commands
from toolint.readers.hosts.markdown_agents.agent import Agent, Selection, names, other_names
from toolint.readers.hosts.spellings import folded

_HOST = "copilot"


def select(agent: Agent) -> Selection:
    groups = names(_HOST, "tools")
    entries = listed_names(agent.data.get("tools"))
    if agent.data.get("tools") is None or any(entry.flat == "*" for entry in entries):
        return Selection(groups, gap="MCP servers and the editor's extensions may give it further tools")
    group_of = {folded(name): group for name, group in other_names(_HOST).items()}
    group_of |= {name: name for name in groups} | {folded(name): "" for name in names(_HOST, "others")}
    chosen: set[str] = set()
    outside = []
    for entry in entries:
        parts = folded(entry.flat).split("/")
        if parts[0] in group_of:
            chosen.update(group_of.get(part, "") for part in parts)
        else:
            outside.append(entry)
    if "search" in chosen:  # VS Code still reads files for a list from before `read` was a group
        chosen.add("read")
    # A bare name may be one of the user's own sets of tools, and those can hold anything.
    bare = [entry for entry in outside if "/" not in entry.flat]
    doubt = bare and Withheld(f"No name in its list gives it, unless `{bare[0].flat}` is a tool set", is_certain=False)
    return Selection(
        [group for group in groups if group in chosen],
        gap="the editor adds tools of its own, and MCP servers may add more",
        withheld=dict.fromkeys(set(groups) - chosen, doubt) if doubt else {},
        unknown=bare,
        may_run_commands=any(runs_commands(entry.flat) for entry in outside),
    )
