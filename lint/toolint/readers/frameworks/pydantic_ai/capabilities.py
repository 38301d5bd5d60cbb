"""Adds Pydantic AI capabilities to a role: bundles of tools and instructions, provider tools, and tool search."""

from __future__ import annotations

import re
from dataclasses import replace

from toolint.evaluate.core.choices import merge
from toolint.evaluate.core.trials import innermost
from toolint.evaluate.core.values import Instance, Value, span_of
from toolint.model import FALSE, TRUE, Exposure, SearchPolicy, Tool, any_of
from toolint.readers.builder.request_settings import read_request
from toolint.readers.builder.role_builder import RoleBuilder
from toolint.readers.frameworks.pydantic_ai import library as lib
from toolint.readers.frameworks.pydantic_ai import toolsets
from toolint.wire.hosted import other_names

# Checked against pydantic-ai 2.84. By class, the name that is shown.
_NATIVE = {
    "AdvisorTool": "advisor",
    "CodeExecutionTool": "code_execution",
    "ComputerTool": "computer",
    "FileSearchTool": "file_search",
    "ImageGenerationTool": "image_generation",
    "MemoryTool": "memory",
    "UrlContextTool": "web_fetch",
    "WebFetchTool": "web_fetch",
    "WebSearchTool": "web_search",
    "XSearchTool": "x_search",
}
# What else each is sent as. That depends on the model, which a run can replace.
_SENT_AS = {
    "code_execution": ("code_execution_20260120", "code_interpreter", "nova_code_interpreter"),
    "computer": ("computer_toolset_20260801", "computer_use"),
    "memory": ("memory_20250818",),
    "web_fetch": ("web_fetch_20260209", "url_context"),
    "web_search": ("web_search_20260209", "google_search"),
}
_SEARCHES_ITSELF = r"gpt-(?:5\.[4-9](?!-nano)|[6-9])"  # with the Responses API
_SEARCH_NAMES = ("search_tools", "tool_search", "tool_search_tool_bm25", "tool_search_tool_regex")
_CATALOGUE_TOKENS = 70


class Capabilities:
    """Some capabilities act on all of an agent's tools, so they wait for `finish`."""

    def __init__(self, builder: RoleBuilder, model: Value) -> None:
        self.builder = builder
        self.model, request = read_request(builder.it, model, "openai-responses", ())
        self.api = "openai-chat" if (self.model or "").startswith("openai-chat:") else request.api
        self.preparers: list[Value] = []
        self.search: Instance | None = None
        self.loadable = FALSE
        self.loaded: set[str] = set()  # the tools that come with a capability, not through a search

    def add(self, capabilities: Value) -> None:
        self.builder.each(capabilities, self._add)

    def add_native(self, tools: Value) -> None:
        self.builder.each(tools, self._add_native)

    def finish(self) -> None:
        builder = self.builder
        for prepare in self.preparers:
            toolsets.prepared(builder, 0, prepare)
        options = self.search.attrs if self.search else {}
        toolsets.defer_chosen(builder, 0, options.get("tools"))
        hidden = [offer for offer in builder.offers if offer.exposure is Exposure.DEFERRED]
        searchable = any_of(offer.when for offer in hidden if self.loaded.isdisjoint(_spellings(offer.tool)))
        loaders = []
        if searchable is not FALSE:
            is_native = self.api == "openai-responses" and re.search(_SEARCHES_ITSELF, self.model or "")
            name = (
                "tool_search" if is_native else builder.it.string(options.get("function_tool_name")) or "search_tools"
            )
            builder.it.under(searchable, lambda: builder.builtin(name, None if is_native else "queries*", tokens=170))
            builder.peers.update(_SEARCH_NAMES)
            loaders.append(name)
        if self.loadable is not FALSE:
            builder.it.under(self.loadable, lambda: builder.builtin("load_capability", "id*", tokens=80))
            builder.framework_tokens += _CATALOGUE_TOKENS
            loaders.append("load_capability")
        if loaders:
            limit = options.get("max_results", 10)
            loads = limit if isinstance(limit, int) and searchable is not FALSE else None
            builder.search = SearchPolicy("Pydantic AI", tuple(loaders), loads=loads)

    def _add(self, capability: Value) -> None:
        builder, it = self.builder, self.builder.it
        if not (isinstance(capability, Instance) and capability.is_a(lib.CAPABILITY)):
            if innermost(capability):
                self.add(it.seq([toolsets.call_with_context(builder, capability)]))
            else:
                builder.unresolved(capability)
            return
        marks = builder.mark(), len(builder.prompts)
        self._add_contents(capability)
        self._add_overridden(capability)
        if lib.DEFER_LOADING.is_set(capability):
            deferred = it.truth(lib.DEFER_LOADING.get(capability))
        else:
            deferred = it.truth(it.attribute(capability, "defer_loading", None))
        if it.narrow(deferred) is TRUE:
            self._hide(capability, *marks)
        elif deferred is not FALSE:
            builder.peers.add("load_capability")

    def _add_contents(self, capability: Instance) -> None:
        builder, it, mark = self.builder, self.builder.it, self.builder.mark()
        if capability.is_a(lib.BUNDLE):
            toolsets.add_own(builder, capability)
        elif capability.is_a(lib.TOOLSET_CAPABILITY):
            toolsets.add_toolset(builder, it.attribute(capability, "toolset"))
        elif capability.is_a(lib.COMBINED_CAPABILITY):
            self.add(it.attribute(capability, "capabilities"))
        elif capability.is_a(lib.WRAPPER_CAPABILITY):
            self.add(it.seq([it.attribute(capability, "wrapped")]))
            if capability.is_a(lib.PREFIX_TOOLS):
                toolsets.prefixed(builder, mark, capability)
        elif capability.is_a(lib.PREPARE_TOOLS):
            self._prepare_with(it.attribute(capability, "prepare_func"))
        elif capability.is_a(lib.HOOKS):
            self._prepare_with(capability.attrs.get("prepare_tools"))
            builder.each(lib.HOOK_FUNCTIONS["prepare_tools"].get(capability), self._prepare_with)
            for name in lib.REQUEST_HOOKS:
                builder.each(it.seq([capability.attrs.get(name)]), self._request_hook)
                builder.each(lib.HOOK_FUNCTIONS[name].get(capability), self._request_hook)
        elif capability.is_a(lib.TOOL_SEARCH):
            self.search = capability
        elif capability.is_a(lib.NATIVE_TOOL):
            self.add_native(it.seq([it.attribute(capability, "tool")]))
        elif capability.is_a(lib.MCP_CAPABILITY):
            toolsets.add_server(builder, capability)
        elif capability.model in lib.NATIVE_OR_LOCAL:
            self._add_native_or_local(capability, *lib.NATIVE_OR_LOCAL[capability.model])

    def _add_overridden(self, capability: Instance) -> None:
        builder, it = self.builder, self.builder.it
        for name, take in {
            "get_instructions": lambda method: toolsets.add_instructions(builder, it.call(method)),
            "get_toolset": lambda method: toolsets.add_toolset(builder, it.call(method)),
            "get_native_tools": lambda method: self.add_native(it.call(method)),
            "get_builtin_tools": lambda method: self.add_native(it.call(method)),
            "prepare_tools": self._prepare_with,
            **dict.fromkeys(lib.REQUEST_HOOKS, self._request_hook),
        }.items():
            if toolsets.overrides(capability, name):
                take(it.attribute(capability, name))
        if toolsets.overrides(capability, "get_wrapper_toolset", "for_run", "for_agent"):
            builder.gap("a capability may change its tools for each run", capability.span)

    def _prepare_with(self, function: Value) -> None:
        if function is not None:
            self.preparers.append(merge(self.builder.it.path, function, None))

    def _request_hook(self, hook: Value) -> None:
        function = innermost(hook)
        if function is None or re.search("tool|request_parameters", self.builder.it.source_of(function)):
            self.builder.gap("a hook may change the tools of each request", span_of(function))

    def _add_native(self, tool: Value) -> None:
        builder = self.builder
        kind = tool.type_name.rpartition(".")[2] if isinstance(tool, Instance) else ""
        if kind in _NATIVE:
            self._offer_native(_NATIVE[kind], kind)
        elif kind == "MCPServerTool" and isinstance(tool, Instance):
            toolsets.add_server(builder, tool)
        elif innermost(tool):
            self.add_native(builder.it.seq([toolsets.call_with_context(builder, tool)]))
        else:
            builder.unresolved(tool)

    def _add_native_or_local(self, capability: Instance, native: str, local: str, parameters: str) -> None:
        """Which of the two is sent depends on the model, so the other one's name is never reported."""
        builder, it = self.builder, self.builder.it
        fallback = it.settle(capability.attrs.get("local"))
        is_own = not (fallback is None or isinstance(fallback, bool) or it.is_string(fallback))
        builder.peers |= {native, local}
        is_local = capability.attrs.get("native") is False or (bool(fallback) and self.api == "openai-chat")
        mark = builder.mark()
        if is_own:
            is_toolset = isinstance(fallback, Instance) and fallback.is_a(lib.TOOLSET)
            builder.each(
                it.seq([fallback]),
                lambda one: (toolsets.add_toolset if is_toolset else toolsets.add_tool)(builder, one),
            )
        elif is_local:
            builder.builtin(local, parameters)
        if not is_local:
            builder.peers.update(offer.tool.name for offer in builder.offers[mark:])
            del builder.offers[mark:]
            builder.unfollowed(mark)
            self._offer_native(native)

    def _offer_native(self, name: str, *aliases: str) -> None:
        names = other_names(name, *_SENT_AS.get(name, ()))
        is_renamed = name == "code_execution" and self.api == "openai-responses"
        self.builder.builtin("code_interpreter" if is_renamed else name, aliases=aliases, other_names=names)
        self.builder.peers |= names

    def _hide(self, capability: Instance, mark: int, prompts: int) -> None:
        builder, it = self.builder, self.builder.it
        toolsets.defer_chosen(builder, mark, True)
        builder.unfollowed(mark)
        self.loaded.update(offer.tool.name for offer in builder.offers[mark:])
        self.loadable |= it.path
        # Its instructions arrive with its tools, so they count among what one of those says.
        texts = [prompt.text for prompt in builder.prompts[prompts:]]
        del builder.prompts[prompts:]
        if len(builder.offers) > mark:
            first = builder.offers[mark]
            builder.offers[mark] = replace(first, tool=replace(first.tool, results=(*first.tool.results, *texts)))
        else:
            for text in texts:
                builder.add_prompt(text, "occasional")
        builder.words.add(it.string(it.attribute(capability, "id", None)) or "")
        toolsets.add_instructions(builder, it.attribute(capability, "description", None))


def _spellings(tool: Tool) -> tuple[str, ...]:
    return (tool.name, *tool.aliases)
