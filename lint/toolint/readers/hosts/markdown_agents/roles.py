"""Makes a role of each agent, from what its host's module says of its tools."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from toolint.model import Fault, Gap, Offer, Prompt, Role, Scope, Span, Tool
from toolint.model.companions import Known
from toolint.model.host import Host
from toolint.project.files import Unreadable, suffix
from toolint.readers.context import Context
from toolint.readers.hosts.companions import Companions
from toolint.readers.hosts.markdown_agents import copilot, gemini, opencode
from toolint.readers.hosts.markdown_agents.agent import Agent, Selection, names, other_names, table
from toolint.readers.hosts.spellings import counterpart, folded, near_miss
from toolint.syntax.documents import span_of
from toolint.syntax.frontmatter import read_frontmatter
from toolint.wire.values import exact

_PRODUCTS = {"gemini-cli": "Gemini", "opencode": "(?i:opencode)", "copilot": "Copilot", "": "Claude|Codex|Cursor"}


def read_roles(context: Context, hosts: Mapping[str, str]) -> Scope:
    configs = opencode.Configs(context.files)
    selectors = {"gemini-cli": gemini.select, "opencode": configs.select, "copilot": copilot.select}
    agents: list[Agent] = []
    faults: list[Fault] = []
    for path, host in hosts.items():
        context.progress(path)
        try:
            agents += _agent_in(context, path, host) if suffix(path) == ".md" else configs.agents_in(path)
        except Unreadable as error:
            faults.append(error.fault)
    peers = frozenset(agent.name for agent in agents)
    companions = Companions(context)
    known = {host: companions.names_with(*peers, *names(host, "agents")) for host in {each.host for each in agents}}
    roles = []
    for agent in agents:
        with context.guard.contained("this file", Span(agent.path)):
            if agent.data.get("disable") is not True:
                beside = companions.of(agent.path, agent.body, names=known[agent.host])
                roles.append(_role(agent, selectors[agent.host](agent), peers, beside))
    return Scope(context.folder, tuple(roles), faults=(*faults, *configs.faults))


def _agent_in(context: Context, path: str, host: str) -> Iterator[Agent]:
    data, body, _ = read_frontmatter(context.files, path)
    name = exact(data.get("name")) or path.rpartition("/")[2].partition(".")[0]
    agent = Agent(path, host, name, data, body)
    if host != "gemini-cli" or gemini.is_loaded(agent):
        yield agent


def _role(agent: Agent, chosen: Selection, peers: frozenset[str], companions: Known) -> Role:
    start = span_of(agent.data.get("name") or agent.name, Span(agent.path))
    key = next((key for wanted in ("tools", "permission") for key in agent.data if key == wanted), None)
    at = span_of(key, start)
    host = _host(agent, chosen, at)
    return Role(
        name=str(agent.name),
        reader=agent.host,
        span=start,
        prompts=(Prompt(agent.body),),
        offers=tuple(Offer(_built_in(name, at)) for name in dict.fromkeys(chosen.offered)),
        gaps=host.elsewhere,
        tools_span=at if key else None,
        host=host,
        has_host_tools=True,
        peers=peers,
        tool_names=tuple(entry for entry in chosen.unknown if entry.flat in {*host.misnamed, *host.unrecognised}),
        reads=chosen.reads,
        companions=companions,
    )


def _host(agent: Agent, chosen: Selection, at: Span) -> Host:
    facts, tools = table(agent.host), names(agent.host, "tools")
    tool_of = {name: name for name in tools} | other_names(agent.host)
    by_letters = {folded(name): tool for name, tool in tool_of.items()}
    spelt, for_others = _words(agent)
    # A model takes `WebFetch` for `web_fetch`, so in a prompt that is the tool. In a list it matches nothing.
    misnamed = {entry.flat: right for entry in chosen.unknown if (right := _meant(entry.flat, agent.host, tool_of))}
    built_ins = {word: tool for word in spelt if (tool := by_letters.get(folded(word))) and word not in misnamed}
    for word in spelt - built_ins.keys():
        # One who spells it both ways writes for both hosts.
        if (right := _foreign(word, agent.host)) and right not in spelt and not (word.isalpha() and word.islower()):
            misnamed[word] = right
    unrecognised = {entry.flat for entry in chosen.unknown} - misnamed.keys() if chosen.refusal else ()
    shell = facts["shell"]
    absent = {word: tool for word, tool in (built_ins | {shell: shell}).items() if tool not in chosen.offered}
    # If the list misnames the shell, that is the fault, and not each command.
    has_shell = shell in {*chosen.offered, *(misnamed.get(entry.flat) for entry in chosen.unknown)}
    return Host(
        lacking=tuple(_built_in(word, at) for word, tool in sorted(absent.items()) if word in built_ins),
        withheld={word: why for word, tool in absent.items() if (why := chosen.withheld.get(tool))},
        accepted=frozenset(for_others | built_ins.keys() - absent.keys()).difference(chosen.offered, misnamed),
        misnamed=misnamed,
        unrecognised=dict.fromkeys(unrecognised, f"{facts['title']} has no such tool. {chosen.refusal}"),
        shell=None if chosen.may_run_commands or has_shell else shell,
        elsewhere=(Gap(at, chosen.gap),) if chosen.gap else (),
    )


def _words(agent: Agent) -> tuple[set[str], set[str]]:
    """Those of its prompt, apart from those that stand only in lines about another host."""
    others = "|".join(pattern for host, pattern in _PRODUCTS.items() if host != agent.host)
    own: set[str] = set()
    aside: set[str] = set()
    for line in agent.body.flat.split("\n"):
        (aside if re.search(others, line) else own).update(re.findall(r"[\w-]+", line, re.ASCII))
    return own, aside - own


def _meant(entry: str, host: str, tool_of: Mapping[str, str]) -> str:
    return near_miss(entry, tool_of) or _foreign(entry, host)


def _foreign(name: str, host: str) -> str:
    """Copilot passes over other products' names, so that one file can serve them all."""
    return "" if host == "copilot" else counterpart(name, host)


def _built_in(name: str, at: Span) -> Tool:
    return Tool(name, at, schema_is_complete=False, builtin=True)
