"""ADK's `root_agent.yaml` and the configs that it refers to. Checked against google-adk 2.17.1.

As ADK's own loader does, this builds the library's objects from the YAML. The ADK reader then finds them on the heap,
beside any agents that are written in Python.
"""

from __future__ import annotations

from typing import Any

from toolint.evaluate.core import plain
from toolint.evaluate.core.trials import innermost
from toolint.evaluate.core.values import MISSING, Args, Class, Instance, Unknown, Value
from toolint.model import Kind, Span
from toolint.project.files import Unreadable, join, normal, parent, stem, suffix
from toolint.readers.builder.reading import Reading
from toolint.readers.frameworks.google_adk import agents
from toolint.readers.frameworks.google_adk.agents import BUILT_INS, LIBRARY
from toolint.syntax.documents import load_document, span_of
from toolint.wire.values import exact, field, items

_PLAIN_KEYS = (
    "name description model instruction static_instruction global_instruction output_key mode "
    "generate_content_config disallow_transfer_to_parent disallow_transfer_to_peers"
)
_WORKFLOW_CLASSES = ("SequentialAgent", "LoopAgent", "ParallelAgent", "Workflow")
_CONNECTIONS = {
    "stdio_server_params": "mcp.StdioServerParameters",
    "sse_connection_params": "google.adk.tools.mcp_tool.SseConnectionParams",
    "streamable_http_connection_params": "google.adk.tools.mcp_tool.StreamableHTTPConnectionParams",
}


def _build_agents(reading: Reading, paths: list[str]) -> None:
    loader = _Loader(reading)
    for path in paths:
        with reading.it.unconditionally():
            loader.from_file(path, Span(path))


class _Loader:
    def __init__(self, reading: Reading) -> None:
        self._faults = reading.faults
        self._it = reading.it
        self._built: dict[str, Value] = {}

    def from_file(self, path: str, asked_at: Span) -> Value:
        if path not in self._built:
            self._built[path] = _unknown(f"`{path}` can't be read, or refers to itself", asked_at)
            try:
                config = load_document(self._it.files, path)
                if not isinstance(config, dict):
                    raise Unreadable(path, "it is not a mapping of an agent's keys")
            except Unreadable as error:
                self._faults.append(error.fault._replace(span=asked_at) if error.missing else error.fault)
            else:
                self._built[path] = self._agent(config, span_of(config.get("name"), Span(path)))
        return self._built[path]

    def _agent(self, config: dict[Any, Any], at: Span) -> Value:
        it = self._it
        kind = (exact(config.get("agent_class")) or "LlmAgent").rpartition(".")[2]
        keywords = {key: plain.from_data(it, config[key]) for key in _PLAIN_KEYS.split() if key in config}
        keywords.setdefault("name", plain.from_data(it, stem(at.file)))
        keywords["sub_agents"] = it.seq([self._reference(each, at) for each in items(config.get("sub_agents"))])
        self._graph_nodes(config.get("edges"), at)
        if kind in _WORKFLOW_CLASSES or (kind not in ("LlmAgent", "Agent") and "instruction" not in config):
            return self._make("google.adk.agents.BaseAgent", at, keywords)
        tools = [self._tool(each, at) for each in items(config.get("tools"))]
        if kind not in ("LlmAgent", "Agent"):
            tools.append(_unknown(f"the class `{kind}` may add tools", span_of(config["agent_class"], at)))
        keywords["tools"] = it.seq(tools)
        for key in ("input_schema", "output_schema"):
            if key in config:
                keywords[key] = self._code(field(config[key], "name") or config[key], at)
        for key in ("before_model_callback", "before_agent_callback"):
            callbacks = items(config.get(f"{key}s"))
            keywords[key] = it.seq([self._code(field(each, "name"), at) for each in callbacks])
        return self._make("google.adk.agents.LlmAgent", at, keywords)

    def _reference(self, entry: object, at: Span) -> Value:
        if (path := exact(field(entry, "config_path"))) and suffix(path) in (".yaml", ".yml"):
            place, file = span_of(field(entry, "config_path"), at), normal(join(parent(at.file), path))
            if path.startswith("/") or file.startswith("../"):
                return _unknown(f"`{path}` lies outside the project", place)
            return self.from_file(file, place)
        if isinstance(entry, dict) and "instruction" in entry:
            return self._agent(entry, span_of(entry.get("name"), at))
        return self._code(field(entry, "code"), at)

    def _graph_nodes(self, edges: object, at: Span) -> None:
        """Builds the agents among a workflow's nodes."""
        if isinstance(edges, str) and suffix(edges) in (".yaml", ".yml"):
            self._reference({"config_path": edges}, at)
        elif field(edges, "config_path", "instruction"):
            self._reference(edges, at)
        elif isinstance(edges, (dict, list)):
            for part in edges.values() if isinstance(edges, dict) else edges:
                self._graph_nodes(part, at)

    def _tool(self, entry: object, at: Span) -> Value:
        it, spelt, args = self._it, field(entry, "name"), field(entry, "args")
        name, at = exact(spelt) or "", span_of(spelt, span_of(entry, at))
        kind = name.rpartition(".")[2] if "." not in name or LIBRARY.owns(name) else None
        if kind == "AgentTool":
            return self._make(f"google.adk.tools.{kind}", at, {"agent": self._reference(field(args, "agent"), at)})
        if kind == "LongRunningFunctionTool":
            return self._make(f"google.adk.tools.{kind}", at, {"func": self._code(field(args, "func"), at)})
        if kind in ("McpToolset", "MCPToolset"):
            return self._mcp_toolset(args, at)
        if kind in BUILT_INS:
            dotted = f"google.adk.tools.{kind}"
            return self._make(dotted, at, self._keywords(args)) if kind[0].isupper() else it.external(dotted)
        found = self._code(spelt, at)
        if isinstance(found, Class):
            return _unknown(f"`{name}` is built from its config at run time", at)
        if args and innermost(found) and not isinstance(found, Instance):  # a factory
            return it.apply(found, Args([self._make("types.SimpleNamespace", at, self._keywords(args))], {}, at))
        return found

    def _mcp_toolset(self, args: object, at: Span) -> Value:
        keywords = self._keywords(args)
        for key, cls in _CONNECTIONS.items():
            given = field(args, key)
            if key == "stdio_server_params":
                given = given or field(field(args, "stdio_connection_params"), "server_params")
            if given:
                keywords["connection_params"] = self._make(cls, at, self._keywords(given))
        return self._make("google.adk.tools.McpToolset", at, keywords)

    def _code(self, spelt: object, at: Span) -> Value:
        """What a dotted path names in the project's Python. ADK for Java names classes in the same way."""
        importer, at = self._it.importer, span_of(spelt, at)
        dotted = exact(spelt) or ""
        source, _, name = dotted.rpartition(".")
        level = int(dotted.startswith("."))
        location = importer.search_path.find(at.file, source.lstrip("."), level, [name]) if source or level else None
        module = importer.load(location) if location else None
        if module and module.fault:
            self._faults.append(module.fault)
        value = importer.member(module, name) if module else MISSING
        if value is MISSING:
            return _unknown(f"`{dotted}` is not in the project's Python" if dotted else "an entry has no name", at)
        return self._it.settle(value)

    def _keywords(self, args: object) -> dict[str, Value]:
        pairs = args.items() if isinstance(args, dict) else ()
        return {str(key): plain.from_data(self._it, value) for key, value in pairs}

    def _make(self, cls: str, at: Span, keywords: dict[str, Value]) -> Value:
        made = self._it.apply(self._it.external(cls), Args([], keywords, at))
        if isinstance(made, Instance):
            made.span = at
        return made


def _unknown(reason: str, at: Span) -> Unknown:
    return Unknown("config", reason, at, Kind.OPAQUE)


READER = agents.READER._replace(load_configs=_build_agents)
